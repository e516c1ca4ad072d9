"""`init --user`: wires an agent's own settings in the user's home, which hold wherever the agent is started."""

import json
import os

from hive_lsp.core.agents.record import Agent, HookFile
from hive_lsp.core.agents.registry import WITH_HOOKS
from hive_lsp.core.agents.shared import HOOK
from hive_lsp.features.agents import set_up
from hive_lsp.repo.git import Repo
from hive_lsp.repo.setup_plan import Options, Plan


def plan_in_home(options: Options = Options()) -> Plan:  # noqa: B008
    return Plan(Repo(os.path.expanduser("~")), options._replace(user=True))


def install(plan: Plan) -> None:
    """Without names, it wires the agents whose folder is in the home."""
    names = set_up.named(plan) if plan.options.agents else [n for n, a in WITH_HOOKS.items() if _is_installed(a)]
    if not names and not plan.options.agents:
        plan.notes.append(f"No agent has settings in your home. Pass --agents with any of {','.join(WITH_HOOKS)}.")
    for agent in (for_user(WITH_HOOKS[name]) for name in names):
        planned = len(plan.actions)
        set_up.wire(plan, agent)
        if agent.left_to_do and len(plan.actions) > planned:
            plan.notes.append(agent.left_to_do)


def uninstall(plan: Plan) -> None:
    set_up.unwire(plan, [for_user(agent) for agent in WITH_HOOKS.values()])


def gap_of(agent: Agent) -> str | None:
    """What the project's files cannot do for this agent, unless the user's own settings are wired to do it."""
    if not agent.user or not agent.user.needed_because or set_up.hook_files(plan_in_home(), for_user(agent)):
        return None
    return agent.user.needed_because


def command_for(agent: Agent) -> str:
    return f"hive-lsp init --agents {agent.name} --user"


def note_gaps(plan: Plan) -> None:
    """The step of a project's `init` that says which of its agents need the user's own settings too."""
    for agent in WITH_HOOKS.values():
        if plan.actions and set_up.hook_files(plan, agent) and (gap := gap_of(agent)):
            plan.notes.append(f"{gap}. To mend that on this machine: {command_for(agent)}")


def for_user(agent: Agent) -> Agent:
    """The agent's record, with the user's files in place of the project's, and commands that say so."""
    assert agent.user and agent.hooks
    folder = _folder(agent)
    location = os.path.join(folder, agent.user.hooks)
    if isinstance(agent.hooks, HookFile):
        entries = json.loads(json.dumps(agent.hooks.entries).replace(HOOK, f"{HOOK} --user"))
        agent = agent._replace(hooks=agent.hooks._replace(path=location, entries=entries))
    else:
        script = agent.hooks.script.replace(HOOK, f"{HOOK} --user")
        agent = agent._replace(hooks=agent.hooks._replace(folders=(location,), script=script))
    assert agent.user
    servers = [file._replace(path=os.path.join(folder, file.path), is_users=True) for file in agent.user.mcp_files]
    return agent._replace(mcp_files=tuple(servers), left_to_do=agent.user.left_to_do)


def _folder(agent: Agent) -> str:
    assert agent.user
    moved = agent.user.variable and os.environ.get(agent.user.variable)
    return os.path.abspath(moved or os.path.join(os.path.expanduser("~"), agent.user.folder))


def _is_installed(agent: Agent) -> bool:
    assert agent.user
    below, slash, _ = agent.user.hooks.partition("/")
    return os.path.isdir(os.path.join(_folder(agent), below if slash and not agent.user.folder else ""))

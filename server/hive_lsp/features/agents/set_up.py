"""The step of `init` that wires hooks and the MCP server into the project files of coding agents."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from hive_lsp.core.agents.record import Agent, HookFile, HookScripts
from hive_lsp.core.agents.registry import WITH_HOOKS, canonical_name
from hive_lsp.core.agents.shared import SERVER
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.errors import UserError
from hive_lsp.features.agents.hook_entries import CALLS_US, with_hooks, without_hooks
from hive_lsp.features.agents.mcp_entries import with_server, without_server
from hive_lsp.features.agents.signs import has_files, sign_of
from hive_lsp.repo.extras import has_extra, missing_extra
from hive_lsp.repo.setup_plan import Plan

TextChange = Callable[[str], str]


def install(plan: Plan) -> None:
    names = named(plan) if plan.options.agents else _detected(plan)
    # `--no-hooks` is about git's. It spares an agent's too, unless the agent was asked for by name.
    wants_hooks = plan.options.hooks or bool(plan.options.agents)
    for agent in (WITH_HOOKS[name] for name in names):
        planned = len(plan.actions)
        wire(plan, agent, hooks=wants_hooks)
        if agent.left_to_do and len(plan.actions) > planned and wants_hooks:
            plan.notes.append(agent.left_to_do)
    if names and not has_extra("mcp"):
        plan.notes.append(f"For the agents, {missing_extra('mcp')}")


def wire(plan: Plan, agent: Agent, *, hooks: bool = True, servers: bool = True) -> None:
    """Plans the edits that give one agent our hooks and our MCP server."""
    edits: dict[str, dict[str, TextChange]] = {}
    if servers:
        edits = {file.path: {"MCP": partial(with_server, file)} for file in agent.mcp_files if file.is_read}
        for file in (file for file in agent.mcp_files if not file.is_read and SERVER in _text_of(plan, file.path)):
            edit_settings(plan, file.path, [partial(without_server, file), nothing_if_bare], "it is never read")
    if hooks and isinstance(agent.hooks, HookFile):
        edits.setdefault(agent.hooks.path, {})["hooks"] = partial(with_hooks, agent.hooks)
    for path, changes in edits.items():
        edit_settings(plan, path, list(changes.values()), f"{' and '.join(reversed(changes))} for {agent.name}")
    if hooks and isinstance(agent.hooks, HookScripts):
        _add_scripts(plan, agent.hooks, agent.name)


def hook_files(plan: Plan, agent: Agent) -> dict[str, str]:
    """The text of each file through which the agent calls our hook."""
    texts = {path: _text_of(plan, path) for path in _hook_paths(agent)}
    return {path: text for path, text in texts.items() if CALLS_US.search(text)}


def uninstall(plan: Plan) -> None:
    unwire(plan, WITH_HOOKS.values())


def unwire(plan: Plan, agents: Iterable[Agent]) -> None:
    removals: dict[str, list[TextChange]] = {}
    for agent in agents:
        if isinstance(agent.hooks, HookFile):
            removals.setdefault(agent.hooks.path, []).append(without_hooks)
        elif agent.hooks:
            for path in _hook_paths(agent):
                if _text_of(plan, path).replace("\r\n", "\n") == agent.hooks.script:
                    plan.write(path, None, f"a hook for {agent.name}")
        for file in agent.mcp_files:
            removals.setdefault(file.path, []).append(partial(without_server, file))
    for path, changes in removals.items():
        if SERVER in _text_of(plan, path):
            edit_settings(plan, path, [*changes, nothing_if_bare], "an agent's calls to hive-lsp")


def nothing_if_bare(text: str) -> str:
    """An empty text in place of settings that set nothing."""
    return "" if re.sub(r"\s", "", text) in ("{}", '{"version":1}') else text


def edit_settings(plan: Plan, path: str, changes: Sequence[TextChange], why: str) -> None:
    """Plans the changes to one file. One that cannot be understood is left as it is. An empty result removes it."""
    try:
        text = plan.read(path) or ""
        if blocking := _file_in_the_way(plan, os.path.dirname(path)):
            raise ValueError(f"{blocking} is a file, and has to be a folder")
        if "\0" in text:
            raise ValueError("it is not UTF-8 text")
        for change in changes:
            text = change(text)
    except (ValueError, RecursionError, UserError, OSError) as error:
        plan.problems.append(f"{plan.shown(path)} is left as it is: {error}. Mend that, then run this again.")
    else:
        plan.write(path, text or None, why)


def _hook_paths(agent: Agent) -> list[str]:
    if isinstance(agent.hooks, HookScripts):
        return [f"{folder}/{name}" for folder in agent.hooks.folders for name in agent.hooks.names]
    return [agent.hooks.path] if agent.hooks else []


def _text_of(plan: Plan, path: str) -> str:
    """Empty unless it is a file in the repository."""
    if not plan.is_inside(path) or os.path.isdir(plan.location(path)):
        return ""
    return plan.read(path) or ""


def named(plan: Plan) -> list[str]:
    """The agents that `--agents` asks for."""
    names = [canonical_name(name) for name in plan.options.agents]
    for name in names:
        if name not in (*WITH_HOOKS, "all", "none"):
            hint = did_you_mean(name, list(WITH_HOOKS)) or f"; choose from {', '.join(WITH_HOOKS)}, all and none"
            raise UserError(f"`{name}` is not an agent that hive-lsp can wire{hint}")
    return [name for name in WITH_HOOKS if name in names or "all" in names]


def _detected(plan: Plan) -> list[str]:
    """The agents in use. Once some are wired the team has chosen, and `init` in a teammate's clone adds no other."""
    wired = [name for name, agent in WITH_HOOKS.items() if hook_files(plan, agent)]
    signs = {} if wired else {name: sign for name, a in WITH_HOOKS.items() if (sign := sign_of(plan.repo, a.signs))}
    names = wired or list(signs)
    if signs:
        plan.notes.append(f"Agents found: {', '.join(f'{name} ({sign})' for name, sign in signs.items())}.")
    if left := [name for name, agent in WITH_HOOKS.items() if name not in names and has_files(plan.repo, agent.signs)]:
        why = f"the team chose {', '.join(wired)}" if wired else "all their files here are generated"
        plan.notes.append(f"Not wired, since {why}: {', '.join(left)}. To add one: hive-lsp init --agents {left[0]}")
    elif not names:
        choices = ",".join(WITH_HOOKS)
        plan.notes.append(f"No coding agent was found here. To wire one, pass --agents with any of {choices}.")
    return names


def _file_in_the_way(plan: Plan, folder: str) -> str | None:
    """The file that has the name of this folder, or of one above it."""
    while folder != os.path.dirname(folder):
        if os.path.isfile(os.path.join(plan.repo.root, folder)):
            return folder
        folder = os.path.dirname(folder)
    return None


def _add_scripts(plan: Plan, scripts: HookScripts, agent_name: str) -> None:
    folder = next((folder for folder in scripts.folders if not _file_in_the_way(plan, folder)), scripts.folders[-1])
    if folder != scripts.folders[0]:
        plan.notes.append(scripts.fallback_note)
    for path in (f"{folder}/{name}" for name in scripts.names):
        if not plan.is_inside(path):
            plan.problems.append(f"{path} leads outside the repository, so it is left alone.")
        elif (script := plan.read(path)) is None:
            plan.write(path, scripts.script, f"a hook for {agent_name}", executable=True)
        elif not CALLS_US.search(script):
            plan.problems.append(f"{path} is your own script: have it pass its stdin to `hive-lsp hook` too.")
        elif not os.access(location := plan.location(path), os.X_OK):
            why = f"{agent_name} skips it unless it is executable"
            plan.add("update", path, why, partial(os.chmod, location, 0o755))

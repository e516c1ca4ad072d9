"""Finds the command behind an agent's name, and runs it with a prompt on stdin."""

import json
import os
import shutil
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from hive_lsp.core.agents.record import Headless
from hive_lsp.core.agents.registry import AGENTS
from hive_lsp.core.memory import layout
from hive_lsp.core.memory.config import Config
from hive_lsp.core.memory.model import Problem
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.core.syntax.shell import commands_in
from hive_lsp.errors import UserError
from hive_lsp.features.agents.snapshot import snapshot
from hive_lsp.features.agents.variables import INSIDE_RUN, ONLY_COMMANDS
from hive_lsp.repo.dependencies import environment_in
from hive_lsp.repo.git import Repo
from hive_lsp.repo.processes import Outcome, interruptible, run_process
from hive_lsp.repo.scratch import scratch_checkout
from hive_lsp.repo.store import load_configs
from hive_lsp.repo.trees import Tree, WorkTree
from hive_lsp.repo.user_config import load_user_config

BUILT_IN = {name: agent.headless for name, agent in AGENTS.items() if agent.headless}
DEFAULT_TIMEOUT_SECONDS = 1800
# What an agent is told to run. The rest of our command line acts as a person, and can approve what an agent cannot.
OUR_COMMANDS = ("hive-lsp check", "hive-lsp briefing", "hive-lsp memory get", "hive-lsp memory search")


class AgentCommand(NamedTuple):
    name: str
    command: tuple[str, ...]
    read_only: bool = False  # it drafts, plans or reviews, so `ask_agent` gives it a copy that is thrown away
    variables: Mapping[str, str] = {}  # added to its environment


def config_in(tree: Tree, folder: str = "") -> Config:
    """The folder's configuration. A faulty one is refused, since a misspelt key would drop a gate."""
    stamps = {path: stamp for path, stamp in tree.memory_stamps([folder]).items() if path == folder + layout.CONFIG}
    configs, problems = load_configs(tree, stamps)
    _refuse_any(problems)
    return configs[0] if configs else Config(folder + layout.CONFIG, {})


def configured_agents(config: Config) -> dict[str, tuple[str, ...]]:
    """The command of each agent under `[agents]`. The user's own definition wins over the repository's."""
    own = load_user_config()
    _refuse_any(own.problems)
    tables = config.settings.get("agents", {})
    return {**{name: tuple(table.get("command", ())) for name, table in tables.items()}, **own.agents}


def _refuse_any(problems: Sequence[Problem]) -> None:
    if problems:
        raise UserError("; ".join(f"{problem.path}:{problem.line}: {problem.message}" for problem in problems))


def agent_named(
    repo: Repo, name: str, config: Config | None = None, *, read_only: bool = False, may_run: Sequence[str] = ()
) -> AgentCommand:
    """The command that starts the agent. Without `config`, the repository's is read from disk.

    A built-in agent that writes is allowed `OUR_COMMANDS` and the simple commands in `may_run`.
    """
    config = config or config_in(WorkTree(repo))
    known = {
        built_in: (how.program, *(how.reading if read_only else how.writing([*may_run, *OUR_COMMANDS])))
        for built_in, how in BUILT_IN.items()
    }
    configured = configured_agents(config)
    known |= configured
    if not known.get(name):
        hint = (name not in known and did_you_mean(name, known)) or f"; set `command` under [agents.{name}]"
        raise UserError(f"no agent is named `{name}` in {config.path} or your own configuration{hint}")
    program = os.path.expanduser(known[name][0])
    search = environment_in(repo, repo.root, os.environ, config.root)["PATH"]
    location = os.path.join(repo.absolute(config.root), program) if os.path.dirname(program) else program
    if not shutil.which(location, path=search):
        raise UserError(f"the agent `{name}` runs `{program}`, which is not found or not executable; install it")
    variables = {} if name in configured else _variables(BUILT_IN[name], may_run)
    return AgentCommand(name, (program, *known[name][1:]), read_only, variables)


def agents_named(
    repo: Repo,
    names: Sequence[str],
    config: Config | None = None,
    *,
    read_only: bool = False,
    may_run: Sequence[str] = (),
) -> tuple[tuple[AgentCommand, ...], list[str]]:
    """Those of the agents that this machine has, in order, and why each other is missing. One has to be there."""
    found, missing = [], []
    for name in dict.fromkeys(names):
        try:
            found.append(agent_named(repo, name, config, read_only=read_only, may_run=may_run))
        except UserError as error:
            missing.append(str(error))
    if missing and not found:
        raise UserError("\n  ".join(dict.fromkeys(missing)))
    return tuple(found), missing


def _variables(how: Headless, may_run: Sequence[str]) -> dict[str, str]:
    """Its own, and the commands that our hook has to tell apart because the agent's rules may not."""
    allowed = [command.words for line in (*may_run, *OUR_COMMANDS) for command in commands_in(line) if command.words]
    narrowed = [words for words in allowed if how.allows_whole_programs or words[0] == "hive-lsp"]
    return {**how.variables, ONLY_COMMANDS: json.dumps(narrowed)}


def ask_agent(
    repo: Repo,
    agent: AgentCommand,
    prompt: str,
    *,
    checkout: Repo | None = None,
    folder: str = "",
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> Outcome:
    """Runs in `folder` of `checkout`, by default the repository itself, with the user's environment for its keys."""
    checkout = checkout or repo
    with interruptible(), _copy_of(repo, checkout) if agent.read_only else nullcontext(checkout.root) as root:
        cwd = os.path.normpath(os.path.join(root, folder))
        env = environment_in(repo, root, os.environ, folder) | {**agent.variables, INSIDE_RUN: "1", "PWD": cwd}
        if not shutil.which("hive-lsp", path=env["PATH"]):
            env["PATH"] += os.pathsep + sysconfig.get_path("scripts")
        # Windows finds an npm package's `.cmd` file only by its full name.
        program = shutil.which(agent.command[0], path=env["PATH"]) if not os.path.dirname(agent.command[0]) else None
        return run_process([program or agent.command[0], *agent.command[1:]], cwd, env, stdin=prompt, timeout=timeout)


@contextmanager
def _copy_of(repo: Repo, checkout: Repo) -> Iterator[str]:
    """A temporary folder with the checkout's files as they are now."""
    if repo.git_dir:
        with scratch_checkout(repo, snapshot(checkout)) as root:
            yield root
    else:
        with tempfile.TemporaryDirectory(prefix="hive-lsp-") as root:
            yield shutil.copytree(checkout.root, root, symlinks=True, dirs_exist_ok=True)

"""Finds the command behind an agent's name, and runs it with a prompt on stdin."""

import os
import shutil
from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.core.agents.registry import AGENTS
from hive_lsp.core.memory import layout
from hive_lsp.core.memory.config import Config
from hive_lsp.core.memory.model import Problem
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.errors import UserError
from hive_lsp.repo.dependencies import environment_in
from hive_lsp.repo.git import Repo
from hive_lsp.repo.processes import Outcome, interruptible, run_process
from hive_lsp.repo.store import load_configs
from hive_lsp.repo.trees import Tree, WorkTree
from hive_lsp.repo.user_config import load_user_config

BUILT_IN = {name: agent.headless for name, agent in AGENTS.items() if agent.headless}
DEFAULT_TIMEOUT_SECONDS = 1800
# Set for an agent that we started, so that it cannot start us again and its hooks do not gate it a second time.
INSIDE_RUN = "HIVE_LSP_RUN"


class AgentCommand(NamedTuple):
    name: str
    command: tuple[str, ...]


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


def agent_named(repo: Repo, name: str, config: Config | None = None, *, read_only: bool = False) -> AgentCommand:
    """The command that starts the agent. Without `config`, the repository's is read from disk."""
    config = config or config_in(WorkTree(repo))
    known = {name: how.reading if read_only else how.writing for name, how in BUILT_IN.items()}
    known |= configured_agents(config)
    if not known.get(name):
        hint = (name not in known and did_you_mean(name, known)) or f"; set `command` under [agents.{name}]"
        raise UserError(f"no agent is named `{name}` in {config.path} or your own configuration{hint}")
    program = os.path.expanduser(known[name][0])
    search = environment_in(repo, repo.root, os.environ, config.root)["PATH"]
    location = os.path.join(repo.absolute(config.root), program) if os.path.dirname(program) else program
    if not shutil.which(location, path=search):
        raise UserError(f"the agent `{name}` runs `{program}`, which is not found or not executable; install it")
    return AgentCommand(name, (program, *known[name][1:]))


def ask_agent(
    repo: Repo,
    agent: AgentCommand,
    prompt: str,
    *,
    checkout: str | None = None,
    folder: str = "",
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> Outcome:
    """Runs in `folder` of `checkout`, by default the repository itself, with the user's environment for its keys."""
    checkout = checkout or repo.root
    cwd = os.path.normpath(os.path.join(checkout, folder))
    env = environment_in(repo, checkout, os.environ, folder) | {INSIDE_RUN: "1", "PWD": cwd}
    # Windows finds an npm package's `.cmd` file only by its full name.
    program = shutil.which(agent.command[0], path=env["PATH"]) if not os.path.dirname(agent.command[0]) else None
    with interruptible():
        return run_process([program or agent.command[0], *agent.command[1:]], cwd, env, stdin=prompt, timeout=timeout)

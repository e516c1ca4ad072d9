"""Everything that a run fixes before an agent starts. It all comes from the starting commit."""

import os
import shutil
from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.core.memory.config import Config
from hive_lsp.core.syntax.shell import written_commands
from hive_lsp.errors import UserError
from hive_lsp.features.agents.commands import (
    BUILT_IN,
    DEFAULT_TIMEOUT_SECONDS,
    AgentCommand,
    agents_named,
    config_in,
    configured_agents,
)
from hive_lsp.features.agents.variables import INSIDE_RUN
from hive_lsp.features.lessons.lookup import nearest_root, require_memories_folder
from hive_lsp.features.run.budget import Budget
from hive_lsp.features.run.detect import detect_gates
from hive_lsp.features.run.worktrees import current_branch
from hive_lsp.repo.comparisons import load_change, work_tree
from hive_lsp.repo.dependencies import environment_in
from hive_lsp.repo.git import Repo, commit_id, find_repo, git_answer
from hive_lsp.repo.trees import Commit

_STAGES = ("lint", "build", "test")
_DEFAULT_REPAIRS = 3


class RunSetup(NamedTuple):
    id: str
    repo: Repo
    folder: str  # the one whose `.ai/` is nearest; agents and gates run there
    start: str
    # Each of these is tried in order.
    writers: tuple[AgentCommand, ...]
    repairers: tuple[AgentCommand, ...]  # without any, a writer repairs its own work
    reviewers: tuple[AgentCommand, ...]
    planners: tuple[AgentCommand, ...]
    gates: tuple[tuple[str, str], ...]  # each one's name and command, in order
    max_repairs: int
    timeout: int  # seconds, for each agent and each gate
    budget: Budget
    merge_into: str | None
    remarks: tuple[str, ...]


def prepare_run(
    agents: Sequence[str] = (), *, plan: bool = False, merge: bool = False, timeout: int | None = None
) -> RunSetup:
    repo = find_repo()
    start = _starting_commit(repo)
    branch = current_branch(repo)
    if merge and not branch:
        raise UserError("--merge needs a branch to merge into, and HEAD is detached; switch to one")
    folder = nearest_root(repo, f"{repo.relative('.')}/".lstrip("/"))
    config = config_in(Commit(repo, start), folder)
    settings = config.settings.get("run", {})
    change, knowledge = load_change(work_tree(repo))
    gates = _gates(Commit(repo, start), config)
    may_run = list(dict.fromkeys(part for _, command in gates for part in written_commands(command)))
    missing: list[str] = []

    def available(names: Sequence[str], *, read_only: bool = False) -> tuple[AgentCommand, ...]:
        allowed = () if read_only else may_run
        found, causes = agents_named(repo, list(filter(None, names)), config, read_only=read_only, may_run=allowed)
        missing.extend(causes)
        return found

    try:
        writer_names = agents or list(filter(None, settings.get("agent", ()))) or [_only_agent(config)]
        writers, repairers = available(writer_names), available(settings.get("repair_agent", ()))
        reviewers = available(settings.get("review_agent", ()), read_only=True)
        planners = available(settings.get("plan_agent") or writer_names, read_only=True) if plan else ()
    except UserError as error:
        if config.path in knowledge:
            raise UserError(f"{error}. {_uncommitted(config)}") from None
        raise
    remarks = {
        **{f"An agent is passed over: {cause}": True for cause in missing},
        _uncommitted(config): config.path in knowledge,
        "The agent starts from the last commit, without your uncommitted changes.": change.paths,
        f"No lint, build or test gate applies; name yours under [run] gates in {config.path}.": not gates,
    }
    return RunSetup(
        os.urandom(6).hex(),
        repo,
        folder,
        start,
        writers,
        repairers,
        reviewers,
        planners,
        gates,
        settings.get("max_repairs", _DEFAULT_REPAIRS),
        timeout or settings.get("timeout") or DEFAULT_TIMEOUT_SECONDS,
        Budget(settings.get("max_agent_calls"), settings.get("max_minutes")),
        branch if merge else None,
        tuple(text for text, applies in remarks.items() if applies),
    )


def _starting_commit(repo: Repo) -> str:
    if INSIDE_RUN in os.environ:
        raise UserError("an agent that hive-lsp started cannot start another run; do the task itself")
    if not repo.git_dir:
        raise UserError(f"run needs a git repository, and {repo.root} is not in one")
    require_memories_folder(repo)
    if not (start := commit_id(repo, "HEAD")):
        raise UserError("run starts from a commit, and there is none yet; commit first")
    if not git_answer(repo, "var", "GIT_AUTHOR_IDENT") or not git_answer(repo, "var", "GIT_COMMITTER_IDENT"):
        raise UserError("git does not know who commits the agent's work; set user.name and user.email")
    return start


def _uncommitted(config: Config) -> str:
    return f"Your changes to {config.path} do not apply until they are committed."


def _only_agent(config: Config) -> str:
    names = list(configured_agents(config)) or [name for name, how in BUILT_IN.items() if shutil.which(how.program)]
    if len(names) != 1:
        choices = ", ".join(dict.fromkeys([*names, *BUILT_IN]))
        raise UserError(f"say which agent does the task, with --agent or `agent` under [run]: {choices}")
    return names[0]


def _gates(start: Commit, config: Config) -> tuple[tuple[str, str], ...]:
    named = config.settings.get("run", {}).get("gates")
    if named is None:
        search_path = environment_in(start.repo, start.repo.root, os.environ, config.root)["PATH"]
        gates = detect_gates(start, config.root, search_path)
    else:
        gates = [(name, command) for name, command in named.items() if command.strip()]
    return tuple(sorted(gates, key=lambda gate: _STAGES.index(gate[0]) if gate[0] in _STAGES else len(_STAGES)))

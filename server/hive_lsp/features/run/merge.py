"""Merges a passing task in a scratch worktree, gates the result, and only then moves the real branch."""

import threading

from hive_lsp.features.run import worktrees
from hive_lsp.features.run.gates import Announce, run_gates
from hive_lsp.features.run.record import RunStep
from hive_lsp.features.run.setup import RunSetup
from hive_lsp.repo.git import GitError, commit_id

_TRIES = 3
_one_at_a_time = threading.Lock()


def merge_task(setup: RunSetup, branch: str, tip: str, announce: Announce) -> tuple[RunStep, ...]:
    """The steps taken. Unless one failed, the setup's branch now holds `tip`."""
    announce("waiting to merge")
    with _one_at_a_time:
        for _ in range(_TRIES):
            base = _target(setup)
            steps = _merge_onto(setup, base, branch, tip, announce)
            # The user may have committed while the gates ran.
            if steps[-1].name != "fast-forward" or not steps[-1].failure or _target(setup) == base:
                break
    return steps


def _target(setup: RunSetup) -> str:
    if not (commit := commit_id(setup.repo, f"refs/heads/{setup.merge_into}")):
        raise GitError(f"the branch {setup.merge_into} is gone")
    return commit


def _merge_onto(setup: RunSetup, base: str, branch: str, tip: str, announce: Announce) -> tuple[RunStep, ...]:
    announce("merge")
    scratch = worktrees.add_worktree(setup.repo, base)
    try:
        if conflicts := worktrees.merge_into(scratch, tip, f"Merge branch '{branch}'"):
            failure = f"it conflicts with {setup.merge_into} in {', '.join(conflicts)}"
            return (RunStep("merge", f"git merge {branch}", 1, 0, "\n".join(conflicts), failure),)
        merged = commit_id(scratch, "HEAD")
        assert merged
        *passed, last = run_gates(setup, scratch, base, merged, lambda gate: announce(f"merge: {gate}"))
    finally:
        worktrees.remove_worktree(setup.repo, scratch.root)
    if last.failure:
        return (*passed, last._replace(failure=f"merged with {setup.merge_into}, {last.failure}"))
    return (*passed, last, _fast_forward(setup, merged))


def _fast_forward(setup: RunSetup, merged: str) -> RunStep:
    assert setup.merge_into
    step = RunStep("fast-forward", f"git merge --ff-only {merged[:12]}", 0, 0, "")
    try:
        worktrees.fast_forward(setup.repo, setup.merge_into, merged)
    except GitError as error:
        cause = "your uncommitted work is in the way" if "would be overwritten" in str(error) else "git refused"
        return step._replace(exit_code=1, output=str(error), failure=f"{setup.merge_into} was not moved: {cause}")
    return step

"""Merges a passing task in a scratch worktree, gates the result, and only then moves the real branch."""

import threading

from hive_lsp.features.run import worktrees
from hive_lsp.features.run.gates import Announce, run_gates
from hive_lsp.features.run.plan import Plan
from hive_lsp.features.run.record import Step
from hive_lsp.repo.git import GitError, commit_id

_TRIES = 3
_one_at_a_time = threading.Lock()


def merge_task(plan: Plan, branch: str, tip: str, announce: Announce) -> tuple[Step, ...]:
    """The steps taken. Unless one failed, the plan's branch now holds `tip`."""
    announce("waiting to merge")
    with _one_at_a_time:
        for _ in range(_TRIES):
            base = _target(plan)
            steps = _merge_onto(plan, base, branch, tip, announce)
            # The user may have committed while the gates ran.
            if steps[-1].name != "fast-forward" or not steps[-1].failure or _target(plan) == base:
                break
    return steps


def _target(plan: Plan) -> str:
    if not (commit := commit_id(plan.repo, f"refs/heads/{plan.merge_into}")):
        raise GitError(f"the branch {plan.merge_into} is gone")
    return commit


def _merge_onto(plan: Plan, base: str, branch: str, tip: str, announce: Announce) -> tuple[Step, ...]:
    announce("merge")
    scratch = worktrees.add_worktree(plan.repo, base)
    try:
        if conflicts := worktrees.merge_into(scratch, tip, f"Merge branch '{branch}'"):
            failure = f"it conflicts with {plan.merge_into} in {', '.join(conflicts)}"
            return (Step("merge", f"git merge {branch}", 1, 0, "\n".join(conflicts), failure),)
        merged = commit_id(scratch, "HEAD")
        assert merged
        *passed, last = run_gates(plan, scratch, base, merged, lambda gate: announce(f"merge: {gate}"))
    finally:
        worktrees.remove_worktree(plan.repo, scratch.root)
    if last.failure:
        return (*passed, last._replace(failure=f"merged with {plan.merge_into}, {last.failure}"))
    return (*passed, last, _fast_forward(plan, merged))


def _fast_forward(plan: Plan, merged: str) -> Step:
    assert plan.merge_into
    step = Step("fast-forward", f"git merge --ff-only {merged[:12]}", 0, 0, "")
    try:
        worktrees.fast_forward(plan.repo, plan.merge_into, merged)
    except GitError as error:
        cause = "your uncommitted work is in the way" if "would be overwritten" in str(error) else "git refused"
        return step._replace(exit_code=1, output=str(error), failure=f"{plan.merge_into} was not moved: {cause}")
    return step

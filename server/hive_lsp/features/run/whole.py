"""The last stage of a plan: the work of its tasks is merged, and gated together."""

from collections.abc import Sequence

from hive_lsp.features.run import worktrees
from hive_lsp.features.run.branch_run import BranchRun, new_record
from hive_lsp.features.run.gates import Announce, run_gates
from hive_lsp.features.run.planning import RunPlan
from hive_lsp.features.run.record import TaskRecord, store_record
from hive_lsp.features.run.setup import RunSetup
from hive_lsp.repo.git import Repo


class _Whole(BranchRun):
    def __init__(self, setup: RunSetup, record: TaskRecord, tasks: Sequence[TaskRecord], announce: Announce) -> None:
        super().__init__(setup, record, [task for task in tasks if task.passed], announce)
        # A reviewer would refuse a part for not doing all that was requested.
        self._question = record.task if all(task.passed for task in tasks) else ""

    def _work(self, worktree: Repo) -> None:
        for step in run_gates(self._setup, worktree, self._setup.start, self._tip, self._enter, self._question):
            self._add_merge_steps(step)


def finish_plan(setup: RunSetup, plan: RunPlan, tasks: Sequence[TaskRecord], announce: Announce) -> list[TaskRecord]:
    """The tasks' records, and last that of the whole. Once the whole has passed, its branch replaces theirs."""
    whole = new_record(setup, plan.request)._replace(agent=plan.steps[-1].name, planning=plan.steps)
    if not any(task.passed for task in tasks):
        return [*tasks, hold_back(setup, whole, "no task passed, so there is nothing to merge", announce)]
    whole = _Whole(setup, whole, tasks, announce).run()
    return [*(_without_branch(setup, task) if whole.passed and task.passed else task for task in tasks), whole]


def hold_back(setup: RunSetup, record: TaskRecord, reason: str, announce: Announce) -> TaskRecord:
    record = record._replace(outcome="held", reason=reason)
    store_record(setup.repo, record)
    announce(record.outcome)
    return record


def _without_branch(setup: RunSetup, task: TaskRecord) -> TaskRecord:
    assert task.branch
    worktrees.delete_branch(setup.repo, task.branch)
    task = task._replace(branch=None)
    store_record(setup.repo, task)
    return task

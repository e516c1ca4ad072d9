"""Runs tasks side by side, each once those that it depends on have passed, and winds them all down on Ctrl-C."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from hive_lsp.features.run.branch_run import new_record
from hive_lsp.features.run.gates import Announce
from hive_lsp.features.run.plan import PlannedTask
from hive_lsp.features.run.planning import RunPlan
from hive_lsp.features.run.record import TaskRecord
from hive_lsp.features.run.setup import RunSetup
from hive_lsp.features.run.task import TaskRun
from hive_lsp.features.run.whole import finish_plan, hold_back
from hive_lsp.repo.processes import interruptible

# Is given a task's index and its new stage, from that task's thread.
Board = Callable[[int, str], None]
Result = TypeVar("Result")


def run_tasks(setup: RunSetup, tasks: Sequence[str], jobs: int, board: Board) -> list[TaskRecord]:
    with interruptible(), setup.budget.counting_time(), ThreadPoolExecutor(jobs) as pool:
        runs = [TaskRun(setup, new_record(setup, task), [], partial(board, index)) for index, task in enumerate(tasks)]
        return _results(setup, [pool.submit(run.run) for run in runs])


def run_plan(setup: RunSetup, plan: RunPlan, jobs: int, board: Board) -> list[TaskRecord]:
    """The record of each task, and last that of the whole, which also comes last on the board."""
    # Every task has a thread to wait in, and takes one of the `jobs` places only once it can start.
    places = threading.Semaphore(jobs)
    futures: dict[str, Future[TaskRecord]] = {}

    def run_task(task: PlannedTask, announce: Announce) -> TaskRecord:
        needed = [futures[name].result() for name in task.depends_on]
        record = new_record(setup, task.task)._replace(name=task.id, files=task.files, depends_on=task.depends_on)
        if missing := next((earlier for earlier in needed if not earlier.passed), None):
            return hold_back(setup, record, f"it depends on `{missing.name}`, which was {missing.outcome}", announce)
        with places:
            # Only the whole is merged into the user's branch.
            return TaskRun(setup._replace(merge_into=None), record, needed, announce, plan.request).run()

    with interruptible(), setup.budget.counting_time(), ThreadPoolExecutor(len(plan.tasks)) as pool:
        for index, task in enumerate(plan.tasks):
            futures[task.id] = pool.submit(run_task, task, partial(board, index))
        records = _results(setup, list(futures.values()))
        return _results(setup, [pool.submit(finish_plan, setup, plan, records, partial(board, len(records)))])[0]


def _results(setup: RunSetup, futures: Sequence[Future[Result]]) -> list[Result]:
    # A second Ctrl-C must not cut short the saving of the work.
    while not all(future.done() for future in futures):
        try:
            wait(futures, timeout=0.2)
        except KeyboardInterrupt:
            setup.budget.stop.set()
    return [future.result() for future in futures]

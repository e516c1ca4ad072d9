"""Runs tasks side by side, and winds them all down on Ctrl-C."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

from hive_lsp.features.run.record import TaskRecord
from hive_lsp.features.run.setup import RunSetup
from hive_lsp.features.run.task import TaskRun
from hive_lsp.repo.processes import interruptible


def run_tasks(
    setup: RunSetup, tasks: Sequence[str], jobs: int, announce: Callable[[int, str], None]
) -> list[TaskRecord]:
    """`announce` is given a task's index and its new stage, from that task's thread."""
    stop = threading.Event()
    with interruptible(), ThreadPoolExecutor(jobs) as pool:
        runs = [TaskRun(setup, task, partial(announce, index), stop) for index, task in enumerate(tasks)]
        futures = [pool.submit(run.run) for run in runs]
        # A second Ctrl-C must not cut short the saving of the work.
        while not all(future.done() for future in futures):
            try:
                wait(futures, timeout=0.2)
            except KeyboardInterrupt:
                stop.set()
    return [future.result() for future in futures]

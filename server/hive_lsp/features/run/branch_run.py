"""What a task and the whole of a plan have in common: a branch, a worktree, an outcome and a record."""

import os
import re
import time
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence

from hive_lsp.errors import UserError
from hive_lsp.features.run import worktrees
from hive_lsp.features.run.budget import BudgetSpent
from hive_lsp.features.run.follow_up import escalate
from hive_lsp.features.run.gates import Announce
from hive_lsp.features.run.merge import merge_task
from hive_lsp.features.run.record import RunStep, TaskRecord, store_record
from hive_lsp.features.run.setup import RunSetup
from hive_lsp.repo import clock
from hive_lsp.repo.git import Repo, git_text
from hive_lsp.repo.worker.stopping import stop_signal


def new_record(setup: RunSetup, task: str) -> TaskRecord:
    """Its id is made of the task's first words, and names its branch too."""
    words = re.findall("[a-z0-9]+", unicodedata.normalize("NFKD", task).encode("ascii", "ignore").decode().lower())
    name = f"{'-'.join(words[:6])[:40].strip('-') or 'task'}-{os.urandom(3).hex()}"
    return TaskRecord(name, task, setup.writers[0].name, setup.start, clock.now(), None, run=setup.id)


class BranchRun(ABC):
    """It starts from the work of the `earlier` tasks, merged."""

    def __init__(self, setup: RunSetup, record: TaskRecord, earlier: Sequence[TaskRecord], announce: Announce) -> None:
        self._setup, self._earlier, self._announce = setup, earlier, announce
        self._branch = f"hive-lsp/{record.id}"
        self._record = record._replace(branch=self._branch)
        self._tip = setup.start
        self._worktree: Repo | None = None

    def run(self) -> TaskRecord:
        started, budget = time.monotonic(), self._setup.budget
        stop_signal.set(budget.stop)
        try:
            self._reach_outcome()
        except KeyboardInterrupt:
            if budget.time_is_up:
                self._record = self._record._replace(outcome="stopped", reason=budget.time_is_up)
        except BudgetSpent as error:
            self._record = self._record._replace(outcome="stopped", reason=str(error))
        except (UserError, OSError) as error:
            # Ctrl-C also reaches git, which then fails.
            if not budget.stop.wait(0.5) or budget.time_is_up:
                self._record = self._record._replace(outcome="escalated", reason=str(error))
        finally:
            self._put_away()
        record = self._follow_up(self._record._replace(seconds=time.monotonic() - started))
        store_record(self._setup.repo, record)
        self._announce(record.outcome)
        return record

    @abstractmethod
    def _work(self, worktree: Repo) -> None:
        """Adds its steps to the record."""

    def _follow_up(self, record: TaskRecord) -> TaskRecord:
        return escalate(self._setup, record) if record.outcome == "escalated" else record

    def _reach_outcome(self) -> None:
        self._enter("preparing")
        self._worktree = worktrees.add_worktree(self._setup.repo, self._setup.start, self._branch)
        self._take_in_earlier_work(self._worktree)
        if not self._record.failed:
            self._work(self._worktree)
        if not self._record.failed and self._setup.merge_into:
            self._add_merge_steps(*merge_task(self._setup, self._branch, self._tip, self._enter))
        if failed := self._record.failed:
            self._record = self._record._replace(outcome="escalated", reason=failed.failure)
        else:
            self._record = self._record._replace(outcome="merged" if self._setup.merge_into else "passed")

    def _take_in_earlier_work(self, worktree: Repo) -> None:
        for task in self._earlier:
            assert task.commit
            if conflicts := worktrees.merge_into(worktree, task.commit, f"Merge branch '{task.branch}'"):
                failure = f"the work of `{task.name}` conflicts with another task's in {', '.join(conflicts)}"
                self._add_merge_steps(RunStep("merge", f"git merge {task.branch}", 1, 0, "\n".join(conflicts), failure))
                self._tip = self._setup.start
                return
            self._tip = git_text(worktree, "rev-parse", "HEAD")

    def _add_merge_steps(self, *steps: RunStep) -> None:
        self._record = self._record._replace(merge=(*self._record.merge, *steps))

    def _enter(self, stage: str) -> None:
        if self._setup.budget.stop.is_set():
            raise KeyboardInterrupt
        self._announce(stage)

    def _put_away(self) -> None:
        if self._worktree:
            worktrees.remove_worktree(self._setup.repo, self._worktree.root)
        has_work = self._tip != self._record.start
        self._record = self._record._replace(commit=self._tip if has_work else None)
        if self._record.outcome == "merged" or not has_work:
            worktrees.delete_branch(self._setup.repo, self._branch)
            self._record = self._record._replace(branch=None)

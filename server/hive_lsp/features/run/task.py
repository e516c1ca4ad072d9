"""One task, from its worktree to its outcome."""

import os
import re
import threading
import time
import unicodedata
from textwrap import shorten

from hive_lsp.errors import UserError
from hive_lsp.features.recall.briefing import briefing
from hive_lsp.features.run import uncommittable, worktrees
from hive_lsp.features.run.follow_up import escalate, propose_lessons
from hive_lsp.features.run.gates import Announce, agent_step, run_gates
from hive_lsp.features.run.merge import merge_task
from hive_lsp.features.run.prompts import diff_between, repair_prompt, writing_prompt
from hive_lsp.features.run.record import Round, TaskRecord, left_out_location, store_record
from hive_lsp.features.run.setup import RunSetup
from hive_lsp.repo import clock
from hive_lsp.repo.git import Repo, git_names
from hive_lsp.repo.worker.stopping import stop_signal


class TaskRun:
    def __init__(self, setup: RunSetup, task: str, announce: Announce, stop: threading.Event) -> None:
        self._setup, self._task, self._announce, self._stop = setup, task, announce, stop
        name = _name_of(task)
        self._branch = f"hive-lsp/{name}"
        self._tip = setup.start
        self._record = TaskRecord(name, task, setup.writer.name, setup.start, clock.now(), self._branch)
        self._worktree: Repo | None = None
        self._uncommitted = False  # an agent has had the worktree since the last commit
        self._uncommittable: dict[str, tuple[int, int]] = {}  # as that agent found them

    def run(self) -> TaskRecord:
        started = time.monotonic()
        stop_signal.set(self._stop)
        try:
            self._work()
        except KeyboardInterrupt:
            pass
        except (UserError, OSError) as error:
            # Ctrl-C also reaches git, which then fails.
            if not self._stop.wait(0.5):
                self._record = self._record._replace(outcome="escalated", reason=str(error))
        finally:
            self._put_away()
        record = self._record._replace(seconds=time.monotonic() - started)
        if record.outcome == "escalated":
            record = escalate(self._setup, record)
        elif record.passed:
            record = propose_lessons(self._setup, record)
        store_record(self._setup.repo, record)
        self._announce(record.outcome)
        return record

    def _work(self) -> None:
        self._enter("preparing")
        self._worktree = worktrees.add_worktree(self._setup.repo, self._setup.start, self._branch)
        for _ in range(self._setup.max_repairs + 1):
            self._round(self._worktree)
            if not (failed := self._record.failed) or not failed.repairable:
                break
        if not self._record.failed and self._setup.merge_into:
            self._record = self._record._replace(merge=merge_task(self._setup, self._branch, self._tip, self._enter))
        if failed := self._record.failed:
            self._record = self._record._replace(outcome="escalated", reason=failed.failure)
        else:
            self._record = self._record._replace(outcome="merged" if self._setup.merge_into else "passed")

    def _round(self, worktree: Repo) -> None:
        setup, earlier, failed = self._setup, self._record.rounds, self._record.failed
        worktrees.restore(worktree, self._tip)
        if failed:
            self._enter(f"repair {len(earlier)} of {setup.max_repairs}")
            diff = diff_between(setup.repo, setup.start, self._tip)
            prompt = repair_prompt(self._task, self._briefing(), setup.gates, diff, failed)
        else:
            self._enter("writing")
            prompt = writing_prompt(self._task, self._briefing(), setup.gates)
        self._uncommittable = uncommittable.uncommittable(worktree)
        self._uncommitted = True
        agent = agent_step(setup, setup.repairer if failed else setup.writer, worktree, prompt)
        self._commit(worktree, f"Repair what failed: {failed.name}" if failed else _commit_message(self._task))
        if not agent.failure and worktrees.tree_of(setup.repo, self._tip) == worktrees.tree_of(setup.repo, setup.start):
            agent = agent._replace(failure=f"the agent {agent.name} changed nothing")
        this = Round(agent, self._tip)
        self._record = self._record._replace(rounds=(*earlier, this))
        for gate in (
            () if agent.failure else run_gates(setup, worktree, setup.start, self._tip, self._enter, self._task)
        ):
            this = this._replace(gates=(*this.gates, gate))
            self._record = self._record._replace(rounds=(*earlier, this))

    def _briefing(self) -> str:
        changed = git_names(self._setup.repo, "diff-tree", "-r", "-z", "--name-only", self._setup.start, self._tip)
        return briefing(self._setup.repo, self._task, changed).text

    def _enter(self, stage: str) -> None:
        if self._stop.is_set():
            raise KeyboardInterrupt
        self._announce(stage)

    def _commit(self, worktree: Repo, message: str) -> None:
        self._tip = worktrees.commit_everything(worktree, self._branch, self._tip, message)
        now = uncommittable.uncommittable(worktree)
        written = [path for path, stamp in now.items() if self._uncommittable.get(path) != stamp]
        uncommittable.keep_copies(worktree, written, left_out_location(self._setup.repo, self._record.id))
        self._record = self._record._replace(left_out=tuple(sorted({*self._record.left_out, *written} & now.keys())))
        self._uncommitted = False

    def _put_away(self) -> None:
        """The worktree goes only once its work is on the branch."""
        repo, worktree = self._setup.repo, self._worktree
        if worktree and self._uncommitted and os.path.isdir(worktree.root):
            try:
                self._commit(worktree, f"Unfinished: {_commit_message(self._task)}")
            except (UserError, OSError):
                self._record = self._record._replace(worktree=worktree.root)
                return
        if worktree:
            worktrees.remove_worktree(repo, worktree.root)
        has_work = self._tip != self._setup.start
        self._record = self._record._replace(commit=self._tip if has_work else None)
        if self._record.outcome == "merged" or not has_work:
            worktrees.delete_branch(repo, self._branch)
            self._record = self._record._replace(branch=None)


def _name_of(task: str) -> str:
    words = re.findall("[a-z0-9]+", unicodedata.normalize("NFKD", task).encode("ascii", "ignore").decode().lower())
    return f"{'-'.join(words[:6])[:40].strip('-') or 'task'}-{os.urandom(3).hex()}"


def _commit_message(task: str) -> str:
    subject = shorten(task, 72, placeholder="…")
    return f"{subject}\n" if subject == task else f"{subject}\n\n{task}\n"

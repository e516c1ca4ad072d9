"""One task: agents write and repair in turn, until the gates pass or no agent is left."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from textwrap import shorten
from typing import NamedTuple

from hive_lsp.errors import UserError
from hive_lsp.features.agents.commands import AgentCommand
from hive_lsp.features.recall.briefing import briefing
from hive_lsp.features.run import uncommittable, worktrees
from hive_lsp.features.run.branch_run import BranchRun
from hive_lsp.features.run.follow_up import propose_lessons
from hive_lsp.features.run.gates import Announce, agent_step, run_gates
from hive_lsp.features.run.prompts import diff_between, part_of_plan, repair_prompt, writing_prompt
from hive_lsp.features.run.record import Round, RunStep, TaskRecord, left_out_location
from hive_lsp.features.run.setup import RunSetup
from hive_lsp.repo.git import Repo, git_names


class _Turn(NamedTuple):
    writer: str  # the agent that has the task
    agent: AgentCommand  # that writer, or one of its repairers
    stage: str


class TaskRun(BranchRun):
    """`request` is what a plan's tasks add up to."""

    def __init__(
        self, setup: RunSetup, record: TaskRecord, earlier: Sequence[TaskRecord], announce: Announce, request: str = ""
    ) -> None:
        super().__init__(setup, record, earlier, announce)
        self._request = request
        self._uncommitted = False  # an agent has had the worktree since the last commit
        self._uncommittable: dict[str, tuple[int, int]] = {}  # as that agent found them

    def _work(self, worktree: Repo) -> None:
        self._record = self._record._replace(start=self._tip)
        turns = list(_turns(self._setup))
        to_repair: RunStep | None = None
        while turns:
            turn, before = turns.pop(0), self._tip
            self._enter(turn.stage)
            self._round(worktree, turn, to_repair)
            if not (failed := self._record.failed) or not failed.repairable:
                return
            failed_to_start = self._record.rounds[-1].agent.exit_code != 0 and self._tip == before
            others = [later for later in turns if turn.agent.name not in (later.writer, later.agent.name)]
            if failed_to_start and others:
                turns = others
            else:
                to_repair = failed

    def _round(self, worktree: Repo, turn: _Turn, to_repair: RunStep | None) -> None:
        setup, earlier, task, start = self._setup, self._record.rounds, self._record.task, self._record.start
        worktrees.restore(worktree, self._tip)
        prompt = self._prompt(to_repair)
        self._uncommittable = uncommittable.uncommittable(worktree)
        self._uncommitted = True
        step = agent_step(setup, turn.agent, worktree, prompt)
        self._commit(worktree, f"Repair what failed: {to_repair.name}" if to_repair else _commit_message(task))
        if not step.failure and worktrees.tree_of(setup.repo, self._tip) == worktrees.tree_of(setup.repo, start):
            step = step._replace(failure=f"the agent {step.name} changed nothing")
        this = Round(step, self._tip, writer=turn.writer, is_repair=bool(to_repair))
        self._record = self._record._replace(agent=turn.writer, rounds=(*earlier, this))
        for gate in () if step.failure else run_gates(setup, worktree, start, self._tip, self._enter, task):
            this = this._replace(gates=(*this.gates, gate))
            self._record = self._record._replace(rounds=(*earlier, this))

    def _prompt(self, to_repair: RunStep | None) -> str:
        repo, record = self._setup.repo, self._record
        changed = git_names(repo, "diff-tree", "-r", "-z", "--name-only", record.start, self._tip)
        known = briefing(repo, record.task, list(dict.fromkeys([*record.files, *changed]))).text
        task = part_of_plan(record.task, record.files, self._request) if self._request else record.task
        if not to_repair:
            return writing_prompt(task, known, self._setup.gates)
        return repair_prompt(task, known, self._setup.gates, diff_between(repo, record.start, self._tip), to_repair)

    def _commit(self, worktree: Repo, message: str) -> None:
        self._tip = worktrees.commit_everything(worktree, self._branch, self._tip, message)
        now = uncommittable.uncommittable(worktree)
        written = [path for path, stamp in now.items() if self._uncommittable.get(path) != stamp]
        uncommittable.keep_copies(worktree, written, left_out_location(self._setup.repo, self._record.id))
        self._record = self._record._replace(left_out=tuple(sorted({*self._record.left_out, *written} & now.keys())))
        self._uncommitted = False

    def _put_away(self) -> None:
        """The worktree goes only once its work is on the branch."""
        worktree = self._worktree
        if worktree and self._uncommitted and os.path.isdir(worktree.root):
            try:
                self._commit(worktree, f"Unfinished: {_commit_message(self._record.task)}")
            except (UserError, OSError):
                self._record = self._record._replace(worktree=worktree.root)
                return
        super()._put_away()

    def _follow_up(self, record: TaskRecord) -> TaskRecord:
        # A task that has passed stays so, even if the run is ended while its lessons are derived.
        with suppress(KeyboardInterrupt):
            record = propose_lessons(self._setup, record) if record.passed else super()._follow_up(record)
        return record


def _turns(setup: RunSetup) -> Iterator[_Turn]:
    """Each writer writes once, and then each repairer has `max_repairs` tries."""
    for number, writer in enumerate(setup.writers):
        yield _Turn(writer.name, writer, f"handing over to {writer.name}" if number else "writing")
        for repairer in setup.repairers or [writer]:
            for repair in range(1, setup.max_repairs + 1):
                yield _Turn(writer.name, repairer, f"repair {repair} of {setup.max_repairs} ({repairer.name})")


def _commit_message(task: str) -> str:
    subject = shorten(task, 72, placeholder="…")
    return f"{subject}\n" if subject == task else f"{subject}\n\n{task}\n"

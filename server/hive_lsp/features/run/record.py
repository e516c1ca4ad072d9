"""What happened to a task, and the store of those records."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from glob import escape, glob
from typing import Any, Literal, NamedTuple

from hive_lsp.features.agents.ledger import Breach
from hive_lsp.repo.disk import write_atomically
from hive_lsp.repo.git import Repo

VERSION = 1
CHECK = "check"
# A task is `stopped` by the budget, and `held` where one that it depends on did not pass.
TaskOutcome = Literal["passed", "merged", "escalated", "interrupted", "stopped", "held"]


class RunStep(NamedTuple):
    """One run of an agent or a gate."""

    name: str
    command: str
    exit_code: int | None  # None after a time-out
    seconds: float
    output: str
    failure: str | None = None
    repairable: bool = True  # false where another round would fail in the same way
    breaches: tuple[Breach, ...] = ()  # the lessons that refused the change
    remarks: tuple[str, ...] = ()  # what the check could not judge, and its notes

    def to_json(self) -> dict[str, Any]:
        return {
            **{key: getattr(self, key) for key in ("name", "command", "exit_code", "output", "failure")},
            "seconds": round(self.seconds, 3),
            "passed": not self.failure,
            "rules": list(dict.fromkeys(breach.rule for breach in self.breaches)),
        }


class Round(NamedTuple):
    agent: RunStep
    commit: str
    gates: tuple[RunStep, ...] = ()
    writer: str = ""  # the agent that had the task, even if another repaired for it
    is_repair: bool = False

    @property
    def failed(self) -> RunStep | None:
        return next((step for step in (self.agent, *self.gates) if step.failure), None)

    def to_json(self) -> dict[str, Any]:
        gates = [gate.to_json() for gate in self.gates]
        return {"agent": self.agent.to_json(), "commit": self.commit, "gates": gates, "writer": self.writer}


class TaskRecord(NamedTuple):
    """Of one task, or of the whole of a plan. The whole has `planning` and no rounds, and its gates are in `merge`."""

    id: str
    task: str
    agent: str
    start: str
    started_at: str
    branch: str | None  # None once it is merged, or if it holds no work
    outcome: TaskOutcome = "interrupted"
    reason: str | None = None
    commit: str | None = None
    rounds: tuple[Round, ...] = ()
    merge: tuple[RunStep, ...] = ()
    lessons: tuple[str, ...] = ()
    worktree: str | None = None  # set only if the work could not be committed
    left_out: tuple[str, ...] = ()  # files that an agent wrote and git would not commit
    seconds: float = 0
    run: str = ""  # the same for all that one command started
    name: str | None = None  # its id in the plan
    files: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    planning: tuple[RunStep, ...] = ()

    @property
    def passed(self) -> bool:
        return self.outcome in ("passed", "merged")

    @property
    def repairs(self) -> int:
        return sum(each.is_repair for each in self.rounds)

    @property
    def failed(self) -> RunStep | None:
        return next((s for s in self.merge if s.failure), self.rounds[-1].failed if self.rounds else None)

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "repairs": self.repairs,
            "rounds": [each.to_json() for each in self.rounds],
            "merge": [step.to_json() for step in self.merge],
            "planning": [step.to_json() for step in self.planning],
            "seconds": round(self.seconds, 3),
        }


class AgentStats(NamedTuple):
    agent: str
    tasks: int
    passed: int
    passed_first_time: int
    escalated: int
    pass_rate: float
    repair_rounds: int


def record_location(repo: Repo, task_id: str) -> str:
    return os.path.join(repo.state_dir, "runs", f"{task_id}.json")


def left_out_location(repo: Repo, task_id: str) -> str:
    """These may be the only copies of an agent's work, so they lie outside the state folder, which is disposable."""
    assert repo.common_dir
    return os.path.join(repo.common_dir, "hive-lsp-kept", task_id)


def store_record(repo: Repo, record: TaskRecord) -> None:
    with suppress(OSError):
        data = json.dumps({"version": VERSION, **record.to_json()}, indent=2)
        write_atomically(record_location(repo, record.id), data.encode())


def stored_records(repo: Repo) -> list[TaskRecord]:
    """Oldest first. A file that is not a record is left out."""
    records = []
    for location in glob(os.path.join(escape(repo.state_dir), "runs", "*.json")):
        with suppress(OSError, ValueError, RecursionError, KeyError, TypeError), open(location, "rb") as file:
            records.append(_record_from(json.load(file)))
    return sorted(records, key=lambda record: str(record.started_at))


def _record_from(stored: dict[str, Any]) -> TaskRecord:
    """A key that was added to the format later has a default."""
    record = TaskRecord(**{key: stored[key] for key in TaskRecord._fields if key in stored})
    first_repair = len(stored["rounds"]) - stored["repairs"]
    rounds = [
        Round(
            _step_from(each["agent"]),
            each["commit"],
            tuple(map(_step_from, each["gates"])),
            each.get("writer", record.agent),
            is_repair=number >= first_repair,
        )
        for number, each in enumerate(stored["rounds"])
    ]
    merge, planning = (tuple(map(_step_from, stored.get(key, ()))) for key in ("merge", "planning"))
    return record._replace(rounds=tuple(rounds), merge=merge, planning=planning, run=record.run or record.id)


def _step_from(stored: dict[str, Any]) -> RunStep:
    return RunStep(**{key: stored[key] for key in ("name", "command", "exit_code", "seconds", "output", "failure")})


def agent_stats(repo: Repo) -> list[AgentStats]:
    results: dict[str, list[tuple[bool, int]]] = defaultdict(list)
    for record in stored_records(repo):
        for writer, passed, repairs in _results_of(record):
            results[str(writer)].append((passed, repairs))
    return [_summed(agent, results[agent]) for agent in sorted(results)]


def _results_of(record: TaskRecord) -> Iterator[tuple[str, bool, int]]:
    """Each agent that had the task, whether it passed, and its repairs. One that was cut short shows nothing."""
    for writer, rounds in Counter(each.writer for each in record.rounds).items():
        if writer != record.agent or record.passed or record.outcome == "escalated":
            yield writer, writer == record.agent and record.passed, rounds - 1


def _summed(agent: str, results: list[tuple[bool, int]]) -> AgentStats:
    passed = sum(ok for ok, _ in results)
    first_time = results.count((True, 0))
    repairs = sum(rounds for _, rounds in results)
    return AgentStats(agent, len(results), passed, first_time, len(results) - passed, passed / len(results), repairs)

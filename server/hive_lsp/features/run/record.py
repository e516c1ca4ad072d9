"""What happened to a task, and the store of those records."""

import json
import os
from collections import defaultdict
from contextlib import suppress
from glob import escape, glob
from typing import Any, NamedTuple

from hive_lsp.features.agents.ledger import Breach
from hive_lsp.repo.disk import write_atomically
from hive_lsp.repo.git import Repo

VERSION = 1
CHECK = "check"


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

    @property
    def failed(self) -> RunStep | None:
        return next((step for step in (self.agent, *self.gates) if step.failure), None)


class TaskRecord(NamedTuple):
    id: str
    task: str
    agent: str
    start: str
    started_at: str
    branch: str | None  # None once it is merged, or if it holds no work
    outcome: str = "interrupted"  # passed, merged, escalated or interrupted
    reason: str | None = None
    commit: str | None = None
    rounds: tuple[Round, ...] = ()
    merge: tuple[RunStep, ...] = ()
    lessons: tuple[str, ...] = ()
    worktree: str | None = None  # set only if the work could not be committed
    left_out: tuple[str, ...] = ()  # files that an agent wrote and git would not commit
    seconds: float = 0

    @property
    def passed(self) -> bool:
        return self.outcome in ("passed", "merged")

    @property
    def repairs(self) -> int:
        return max(len(self.rounds) - 1, 0)

    @property
    def failed(self) -> RunStep | None:
        return next((s for s in self.merge if s.failure), self.rounds[-1].failed if self.rounds else None)

    def to_json(self) -> dict[str, Any]:
        rounds = [
            {"agent": each.agent.to_json(), "commit": each.commit, "gates": [gate.to_json() for gate in each.gates]}
            for each in self.rounds
        ]
        merge = [step.to_json() for step in self.merge]
        return self._asdict() | {
            "repairs": self.repairs,
            "rounds": rounds,
            "merge": merge,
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


def agent_stats(repo: Repo) -> list[AgentStats]:
    """By the agent that wrote first. An interrupted task says nothing about it."""
    results: dict[str, list[tuple[bool, int]]] = defaultdict(list)
    for location in glob(os.path.join(escape(repo.state_dir), "runs", "*.json")):
        with suppress(OSError, ValueError, RecursionError, KeyError, TypeError), open(location, "rb") as file:
            stored = json.load(file)
            if stored["outcome"] != "interrupted":
                result = (stored["outcome"] != "escalated", int(stored["repairs"]))
                results[str(stored["agent"])].append(result)
    return [_summed(agent, results[agent]) for agent in sorted(results)]


def _summed(agent: str, results: list[tuple[bool, int]]) -> AgentStats:
    passed = sum(ok for ok, _ in results)
    first_time = results.count((True, 0))
    repairs = sum(rounds for _, rounds in results)
    return AgentStats(agent, len(results), passed, first_time, len(results) - passed, passed / len(results), repairs)

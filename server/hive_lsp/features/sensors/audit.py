"""Lists the sensors, and reruns their stored examples."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.memory.model import Memory, Problem, Sensor
from hive_lsp.core.memory.writer import sensor_fields
from hive_lsp.errors import UserError
from hive_lsp.features.lessons.examples import ExampleResult, run_examples, sensor_in_scope
from hive_lsp.features.lessons.lookup import memory_named
from hive_lsp.features.sensors.proof import files_in_scope
from hive_lsp.repo import clock, store
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.worker.runner import Progress


class Listed(NamedTuple):
    memory: Memory
    sensor: Sensor  # with the anchor's paths where it has none of its own
    retired: str | None = None  # why the memory is switched off
    broken: str | None = None  # the problem that keeps the sensor from running

    @property
    def off(self) -> str | None:
        return self.retired or self.broken

    def to_json(self) -> dict[str, Any]:
        facts = {key: getattr(self.memory, key) for key in ("id", "title", "status", "path")}
        return {**facts, **sensor_fields(self.sensor), "paths": self.sensor.paths, "off": self.off}


class Tested(NamedTuple):
    listed: Listed
    results: list[ExampleResult]


def list_sensors(repo: Repo, names: Sequence[str] = ()) -> list[Listed]:
    memories = store.load_memories(repo)
    named = [memory_named(memories, name) for name in dict.fromkeys(names)]
    if bare := next((memory for memory in named if not memory.sensor), None):
        raise UserError(f"{bare.id} has no sensor; give it one with `hive-lsp sensors propose`")
    problems = store.load_rulebook(WorkTree(repo)).problems
    broken = {problem.path: problem.cause for problem in problems if problem.disables}
    now = clock.now()
    return [
        Listed(
            memory, sensor, None if memory.is_active(now) else memory.retired_by or "expired", broken.get(memory.path)
        )
        for memory in named or memories
        if (sensor := sensor_in_scope(memory))
    ]


def unreadable_files(repo: Repo) -> list[Problem]:
    """Files that may hold a sensor which no list can show."""
    return [p for p in store.load_rulebook(WorkTree(repo)).problems if p.unreadable and p.memory is None]


def rerun_examples(repo: Repo, names: Sequence[str] = (), progress: Progress | None = None) -> list[Tested]:
    """Of the named sensors, or of every pattern sensor that is not retired."""
    chosen = [one for one in list_sensors(repo, names) if names or not (one.retired or one.sensor.is_command)]
    tree = WorkTree(repo)
    tested = []
    for done, one in enumerate(chosen):
        if progress:
            progress(done, len(chosen))
        reads_syntax = one.sensor.kind == "ast" or one.sensor.absent
        needs_files = reads_syntax and not one.sensor.language and (one.sensor.examples_bad or one.sensor.examples_good)
        files = files_in_scope(compile_rule(one.memory, [], None)[0], tree.files()) if needs_files else []
        tested.append(Tested(one, run_examples(one.sensor, files, broken=one.broken)))
    return tested

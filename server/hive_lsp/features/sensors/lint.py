"""`memory lint`: every problem in the memories, and the likely duplicates and conflicts, in one pass."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hive_lsp.core.engine.report import problem_json
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory import layout, prose
from hive_lsp.core.memory.hivelore_schema import conforming_changes
from hive_lsp.core.memory.model import Memory, Problem
from hive_lsp.core.memory.span import decode
from hive_lsp.features.lessons.examples import failing_examples
from hive_lsp.features.lessons.lesson_paths import matching_nothing
from hive_lsp.features.lessons.save import edit_memory
from hive_lsp.features.sensors.audit import rerun_examples
from hive_lsp.features.sensors.defaults import keyword_absent, keyword_advice
from hive_lsp.features.sensors.lint_pairs import Pair, pairs_among
from hive_lsp.features.sensors.unread import Readability
from hive_lsp.repo import clock, disk, store
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.worker.runner import Progress


class Lint(NamedTuple):
    checked: int
    problems: list[Problem]  # a lesson is not read, or not enforced, as it was written
    warnings: list[Problem]
    duplicates: list[Pair]
    conflicts: list[Pair]

    def to_json(self) -> dict[str, Any]:
        return {
            "checked": self.checked,
            "problems": [problem_json(problem) for problem in self.problems],
            "warnings": [problem_json(warning) for warning in self.warnings],
            "duplicates": [pair.to_json() for pair in self.duplicates],
            "conflicts": [pair.to_json() for pair in self.conflicts],
        }


def lint(repo: Repo, progress: Progress | None = None) -> Lint:
    tree, now = WorkTree(repo), clock.now()
    rulebook, memories = store.load_rulebook(tree), store.load_memories(repo)
    active = [memory for memory in memories if memory.is_active(now)]
    rules = {rule.path: rule for rule in rulebook.rules}
    names = {name for memory in memories for name in (memory.id, memory.slug)}
    warnings = [
        Problem(memory.path, memory.lines.get(key, 1), message, memory.id)
        for memory in active
        for key, message in (*_text_warnings(memory, names), *_reach_warnings(memory, rules.get(memory.path), tree))
    ]
    shared = [memory for memory in memories if os.path.isfile(repo.absolute(memory.root + layout.HIVELORE_CONFIG))]
    for memory, changes in _loose(repo, shared):
        keys = ", ".join(f"`{key}`" for key in changes)
        warnings.append(Problem(memory.path, 1, f"Hivelore cannot load it: {keys}; --fix mends that", memory.id))
    problems = [*rulebook.problems, *_failing_examples(repo, progress)]
    by_place = [sorted(listed, key=lambda problem: problem[:3]) for listed in (problems, warnings)]
    return Lint(len(memories), by_place[0], by_place[1], *pairs_among(active, rules))


def mend(repo: Repo, *, dry_run: bool = False) -> list[str]:
    """Gives hand-typed memories the keys and forms that Hivelore requires. Returns the files' paths."""
    with disk.write_lock(repo):
        loose = list(_loose(repo, store.load_memories(repo)))
        for memory, changes in () if dry_run else loose:
            edit_memory(repo, memory.path, changes)
    return [memory.path for memory, _ in loose]


def _loose(repo: Repo, memories: Sequence[Memory]) -> Iterator[tuple[Memory, dict[str, Any]]]:
    for memory in memories:
        if changes := conforming_changes(memory, decode(disk.read_file(repo, memory.path) or b""), clock.now()):
            yield memory, changes


def _failing_examples(repo: Repo, progress: Progress | None) -> Iterator[Problem]:
    for (memory, _, _, broken), results in rerun_examples(repo, progress=progress):
        if not broken:
            yield from failing_examples(memory, results)


def _text_warnings(memory: Memory, names: set[str]) -> Iterator[tuple[str, str]]:
    if not prose.sections(memory.body):
        yield "id", "it has a title and nothing more; say why, and what to do instead"
    if re.search(r"(?m)^>{7} ", memory.body):
        yield "id", "its text holds the markers of a merge conflict; keep one side, and delete them"
    for related in (related for related in memory.related_ids if related not in names):
        yield "related_ids", f"`related_ids` names `{related}`, which is no memory here"
    sensor = memory.sensor
    if sensor and sensor.is_command and sensor.severity == "block" and not sensor.red_proven:
        yield "sensor", "its command blocks, and was never shown to fail; prove it with `sensors promote --red-ref`"


def _reach_warnings(memory: Memory, rule: Rule | None, tree: WorkTree) -> Iterator[tuple[str, str]]:
    for path in matching_nothing(tree, memory.root, memory.anchor.paths):
        yield "anchor.paths", f"no file matches the anchor {path}; `memory verify --update` follows a move"
    if not (memory.sensor and rule and rule.sensor):
        return
    if rule.sensor.is_command and not rule.gate.run_commands:
        yield "sensor", "its command never runs; set `run_commands = true` under [gate] in .ai/hive-lsp.toml"
    if form := keyword_absent(memory.sensor._replace(paths=rule.sensor.paths)):
        yield "sensor.absent", keyword_advice(rule.sensor, form)
    if not Readability(tree).guards(rule, tree.files()):
        yield "sensor", "the sensor's scope holds no file that it can read, so it guards nothing"

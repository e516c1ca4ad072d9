"""Reviews the lessons that a change adds or edits, as a test suite and a reviewer would its code."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from hive_lsp.core.engine.change import Change, Diff
from hive_lsp.core.engine.change_rules import missing_siblings
from hive_lsp.core.engine.report import ChangedLesson, Report
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.verdict import compare
from hive_lsp.core.memory.layout import is_memory_file
from hive_lsp.core.memory.model import Memory, Problem
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.span import decode
from hive_lsp.features.gate.inputs import CheckInputs
from hive_lsp.features.lessons.examples import failing_examples, run_memory_examples, sensor_in_scope
from hive_lsp.repo import clock
from hive_lsp.repo.sides import source_texts
from hive_lsp.repo.trees import Tree
from hive_lsp.repo.worker.runner import run_jobs


class EditedLesson(NamedTuple):
    rule: Rule
    memory: Memory
    earlier: Sequence[Memory]  # its version in each parent that has one


def with_lessons_reviewed(report: Report, inputs: CheckInputs, *, list_them: bool) -> Report:
    """Listing the lessons takes a scan of all that their sensors cover."""
    lessons, after = _edited_lessons(inputs), inputs.comparison.after
    counts = _count_matches([lesson.rule for lesson in lessons], after) if list_them else {}
    listed = [ChangedLesson(rule, not earlier, counts.get(rule.path)) for rule, _, earlier in lessons if list_them]
    problems = (*report.problems, *_failed_examples(lessons, after))
    return report._replace(problems=problems, changed_lessons=tuple(listed))


def _edited_lessons(inputs: CheckInputs) -> list[EditedLesson]:
    """A memory that was only moved is known by its id."""
    paths = sorted(filter(is_memory_file, inputs.change.paths))
    rules = {rule.path: rule for rule in inputs.rulebook.rules}
    before = [memory for parent in inputs.comparison.parents for memory in _memories(parent, paths)]
    lessons = []
    for memory in _memories(inputs.comparison.after, paths):
        if memory.path in rules:
            earlier = [old for old in before if memory.path == old.path or memory.id == old.id]
            lessons.append(EditedLesson(rules[memory.path], memory, earlier))
    return lessons


def _memories(tree: Tree, paths: Sequence[str]) -> list[Memory]:
    read = (read_memory(path, decode(data))[0] for path, data in tree.read(paths).items())
    return [memory for memory in read if memory]


def _failed_examples(lessons: Sequence[EditedLesson], after: Tree) -> Iterator[Problem]:
    """Of the block sensors that the change adds, edits or switches on. Each refuses the change."""
    now, files = clock.now(), cache(after.files)
    for rule, memory, earlier in lessons:
        sensor = sensor_in_scope(memory)
        is_unchanged = any(old.is_active(now) and sensor_in_scope(old) == sensor for old in earlier)
        has_examples = sensor and (sensor.examples_bad or sensor.examples_good)
        if rule.blocks and rule.is_active(now) and has_examples and not is_unchanged:
            results = run_memory_examples(memory, [path for path in files() if rule.reach.covers(path)])
            yield from (problem._replace(refuses=True) for problem in failing_examples(memory, results))


def _count_matches(rules: Sequence[Rule], tree: Tree) -> dict[str, int]:
    """By the path of each lesson whose findings stand in the code. Waived ones count too."""
    scanner = Scanner(rules, run_jobs)
    files = tree.files() if any(rule.sensor for rule in rules) else []
    read = [path for path in files if any(rule.reach.covers(path) for rule in scanner.rules)]
    findings = compare(Change((Diff({}, source_texts(tree.read(read))),)), scanner).findings
    matches = Counter(finding.rule.path for finding in findings)
    siblings = {rule.path: len(missing_siblings(rule, files)) for rule in rules if rule.sensor and rule.sensor.sibling}
    return {rule.path: matches[rule.path] for rule in scanner.rules} | siblings

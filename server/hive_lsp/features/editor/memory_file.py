"""What an editor asks about a memory that is being typed. Nothing here starts git."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.change import Change, Diff
from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.engine.kinds import text_kind_of
from hive_lsp.core.engine.report import Finding
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.rulebook import assemble
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.verdict import compare
from hive_lsp.core.memory.config import Config
from hive_lsp.core.memory.model import Memory, Problem
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.features.editor.anchor_index import AnchorIndex
from hive_lsp.features.lessons.anchored_code import Code
from hive_lsp.features.lessons.examples import run_memory_examples
from hive_lsp.features.sensors.defaults import keyword_absent
from hive_lsp.repo.sides import source_texts
from hive_lsp.repo.worker.runner import find_faults, run_jobs

_FILES_AT_ONCE = 100
_MOST_SAMPLE_FILES = 200
_MISJUDGED = {
    "blind": "the sensor is blind: it does not match this bad example",
    "noisy": "the sensor is noisy: it matches this good example",
}


class Examined(NamedTuple):
    memory: Memory | None
    rule: Rule | None  # only where the memory has a pattern that can run
    problems: list[Problem]
    keyword_absent: str | None = None  # a stricter form of the sensor's `absent`


class Matches(NamedTuple):
    findings: dict[str, list[Finding]]  # by path; each is new or waived, since no commit is looked at
    texts: dict[str, str]  # of the files with findings
    unjudged: list[str]  # the files on which the sensor gave no answer


def examine(path: str, text: str, index: AnchorIndex, configs: Sequence[Config]) -> Examined:
    """The problems that loading the text would report, and the examples that its sensor gets wrong."""
    memory, problems = read_memory(path, text)
    if memory is None:
        return Examined(None, None, problems)
    can_run = memory.sensor and not any(problem.disables for problem in problems)
    rule, problems = compile_rule(
        memory, problems, find_faults([memory.sensor])[0] if memory.sensor and can_run else None
    )
    twins = [Rule(m.id, m.path, m.root) for m in index.by_path.values() if m.id == memory.id and m.path != path]
    rulebook = assemble([*twins[:1], rule], configs, problems)
    if not memory.sensor or not rule.sensor:
        return Examined(memory, None, list(rulebook.problems))
    if not text_kind_of(rule.sensor):
        return Examined(memory, None, [*rulebook.problems, *_misjudged(memory, ())])
    files = [file for entry in rule.scope.include for file in index.code.matching(entry)[:_MOST_SAMPLE_FILES]]
    stricter = keyword_absent(memory.sensor._replace(paths=rule.sensor.paths), files)
    return Examined(memory, rulebook.rules[-1], [*rulebook.problems, *_misjudged(memory, files)], stricter)


def _misjudged(memory: Memory, files: Sequence[str]) -> Iterator[Problem]:
    for result in run_memory_examples(memory, files):
        if not result.passed:
            key = f"sensor.examples.{result.side}"
            line = memory.lines.get(f"{key}.{result.number}") or memory.lines.get(key, 1)
            message = _MISJUDGED.get(result.outcome) or f"the sensor could not judge this example: {result.cause}"
            yield Problem(memory.path, line, message, memory.id)


def matches_of(rule: Rule, code: Code, buffers: Mapping[str, str], is_wanted: Callable[[], bool]) -> Matches:
    """Every match in the rule's scope, old, new or waived. It stops short once the answer is no longer wanted."""
    paths = [path for path in sorted({*code.files, *buffers}) if rule.reach.covers(path)]
    found = Matches({}, {}, [])
    for start in range(0, len(paths), _FILES_AT_ONCE):
        if not is_wanted():
            break
        batch = paths[start : start + _FILES_AT_ONCE]
        texts = source_texts(code.tree.read(batch)) | {path: buffers[path] for path in batch if path in buffers}
        report = compare(Change((Diff({}, texts),)), Scanner([rule], run_jobs))
        found.unjudged.extend(problem.path for problem in report.problems)
        for finding in sorted(report.findings, key=lambda finding: (finding.path, finding.span)):
            found.findings.setdefault(finding.path, []).append(finding)
            found.texts[finding.path] = texts[finding.path]
    return found

"""A report as the reviewer's briefing, for a job summary or a pull request comment.

A comment is mailed out, and outlives the commit that it is about. So the report repeats no secret.
"""

import re
from collections.abc import Iterable, Sequence

from hive_lsp.core.engine.report import ChangedLesson, Finding, Report, Touch, Weakening
from hive_lsp.core.memory import fences
from hive_lsp.core.memory.prose import shorten
from hive_lsp.core.memory.secrets import redact
from hive_lsp.core.text.terminal import one_line, plural, safe
from hive_lsp.features.gate.reports.grouping import grouped
from hive_lsp.features.gate.reports.text import summary

_LABELS = {"block": "Error", "warn": "Warning", "review": "To review"}
# Six full sections stay under the 65,536 characters that GitHub allows in a comment.
_SECTION_LIMIT = 10_000
_TEXT_LIMIT = 400
_MOST_PLACES = 5
# More of a line than is shown, so that a secret which the cut runs through is still recognised.
_SEARCHED_FOR_SECRETS = 1000
_SPAN = re.compile(r"(?<![`\\])`([^`]+)`(?!`)")
_ACTIVE = re.compile(r"[\\`*_\[\]<>~&$!|]")
# A mention would notify someone, and an address or a number would become a link. No backslash prevents these.
_LINKED = re.compile(r"(?i)(@(?=\w)|#(?=\d)|:(?=//)|(?<=www)(?=\.))")


def report_markdown(report: Report) -> str:
    introduced = sorted((f for f in report.findings if f.state == "introduced"), key=lambda f: not f.refuses)
    by_lesson: dict[str, list[Touch]] = {}
    for touch in sorted(report.touched, key=lambda touch: (touch.rule.type != "decision", not touch.symbol)):
        by_lesson.setdefault(touch.rule.path, []).append(touch)
    remarks: list[tuple[str, int, str]] = [*(problem[:3] for problem in report.problems), *report.notices]
    sections = {
        "New findings": list(map(_finding, grouped(introduced))),
        "New waivers": list(map(_waiver, grouped(f for f in report.findings if f.waiver and f.waiver.new))),
        "Weakened lessons": list(map(_weakening, report.weakenings)),
        "New and changed lessons": list(map(_changed_lesson, report.changed_lessons)),
        "Problems": [f"- {_code(f'{path}:{line}')}: {_text(message)}" for path, line, message in remarks],
        "Decisions and lessons on the code that this change touches": list(map(_touched, by_lesson.values())),
    }
    listed = (f"### {title}\n\n{_within_limit(entries)}" for title, entries in sections.items() if entries)
    return "\n\n".join(["## hive-lsp", summary(report), *listed])


def _within_limit(entries: Sequence[str]) -> str:
    size = 0
    for count, entry in enumerate(entries):
        size += len(entry) + 1
        if size > _SECTION_LIMIT:
            return "\n".join([*entries[:count], f"- … and {len(entries) - count:,} more"])
    return "\n".join(entries)


def _finding(finding: Finding) -> str:
    rule = finding.rule
    head = f"- **{_LABELS[finding.severity]}** in {_code(finding.place)}: {_text(finding.message)}"
    shown = finding.output.split("\n") if finding.output else _first_lines(finding.as_seen)
    notes = {"Why": rule.reason, "Incident": rule.sensor and rule.sensor.incident, "Instead": rule.instead}
    listed = [f"- {label}: {_text(note)}" for label, note in notes.items() if note]
    return "\n  ".join([head, *_fenced(shown), *listed, f"- Lesson: {_code(rule.path)}"])


def _first_lines(finding: Finding) -> list[str]:
    if finding.span.end_line > finding.line:
        return finding.source.split("\n", 5)[:5] if finding.source else []
    return [finding.source] if finding.source else []


def _waiver(finding: Finding) -> str:
    assert finding.waiver
    place = _code(finding.place)
    return f"- {place} waives {_code(finding.rule.slug)}: {_text(finding.waiver.reason)}"


def _weakening(weakening: Weakening) -> str:
    state = " (approved)" if weakening.approved else " (**refused**)" if weakening.refuses else ""
    return f"- {_code(weakening.path)}: {_text(weakening.change)}{state}"


def _changed_lesson(lesson: ChangedLesson) -> str:
    rule = lesson.rule
    if rule.retired_by:
        facts = [f"retired by {_text(rule.retired_by)}"]
    elif rule.sensor:
        facts = [f"{rule.sensor.severity}, {rule.sensor.kind}"]
    else:
        facts = ["not enforced"]
    if lesson.matches is not None:
        facts.append(plural(lesson.matches, "match", "matches"))
    state = "New" if lesson.is_new else "Changed"
    return f"- {state}: **{_text(rule.title or rule.slug)}** ({', '.join(facts)}) in {_code(rule.path)}"


def _touched(touches: Sequence[Touch]) -> str:
    rule = touches[0].rule
    places = [_code(t.path) + (f" ({_code(t.symbol)})" if t.symbol else "") for t in touches[:_MOST_PLACES]]
    more = f" and {len(touches) - _MOST_PLACES:,} more" if touches[_MOST_PLACES:] else ""
    reason = [f"- Why: {_text(rule.reason)}"] if rule.reason else []
    head = f"- **{_text(rule.title or rule.slug)}** ({rule.type}): {', '.join(places)}{more}"
    return "\n  ".join([head, *reason, f"- Lesson: {_code(rule.path)}"])


def _text(text: str) -> str:
    """One line that shows as it was typed, apart from its code spans."""
    pieces = _SPAN.split(shorten(one_line(fences.without_marks(redact(text), "`")), _TEXT_LIMIT))
    plain = (_LINKED.sub("\\1\u200b", _ACTIVE.sub(r"\\\g<0>", piece)) for piece in pieces)
    return "".join(
        _code(piece) if n % 2 else escaped for n, (piece, escaped) in enumerate(zip(pieces, plain, strict=True))
    )


def _code(text: str) -> str:
    ticks = fences.backticks_around(text, least=1)
    gap = " " * (len(ticks) > 1)
    return f"{ticks}{gap}{one_line(text)}{gap}{ticks}"


def _fenced(lines: Iterable[str]) -> list[str]:
    text = redact("\n".join(line[:_SEARCHED_FOR_SECRETS] for line in lines))
    shown = [safe(line[:200]) for line in text.split("\n")]
    return fences.fenced("\n".join(shown)).split("\n") if text else []

"""One finding as text: its place, the code, the lesson, and what to do instead."""

import re
from unicodedata import combining, east_asian_width

from hive_lsp.core.engine.report import Finding
from hive_lsp.core.memory.fences import without_marks
from hive_lsp.core.text.terminal import one_line, paint, safe

_LEVELS = {"block": ("error", "red"), "warn": ("warning", "yellow"), "review": ("review", "cyan")}
_MOST_LINES = 5
_WIDTH = 100


def finding_text(finding: Finding, colour: bool = False, place: str | None = None) -> str:
    """`place` is the path as it is to be shown."""
    level, style = _LEVELS[finding.severity]
    finding = finding.as_seen
    span, rule = finding.span, finding.rule
    file = (place or finding.path) + (f":cell {finding.cell.number}" if finding.cell else "")
    margin = " " * len(str(span.end_line))
    heading = paint(f"{level}[{one_line(rule.slug)}]", style, colour)
    lines = [
        f"{heading}: {paint(one_line(finding.message), 'bold', colour)}",
        f"{margin}{paint('-->', 'blue', colour)} {one_line(file)}:{span.line}:{span.column}",
        *(_frame(finding, margin, style, colour) if finding.source else ()),
        *(f"{margin} {paint('|', 'blue', colour)} {safe(line)}" for line in (finding.output or "").splitlines()),
    ]
    notes = {
        "why": _plain(rule.reason),
        "incident": rule.sensor and rule.sensor.incident,
        "instead": _plain(rule.instead),
        "fix": finding.fix and finding.fix.text[: _WIDTH * 3],
        "add": finding.fix and "; ".join(statement.rstrip(";") for _, statement in finding.fix.imports),
        "no fix": finding.no_fix,
        "note": rule.superseded and "this change weakens the lesson, so its earlier version applies",
    }
    equals = f"{margin} {paint('=', 'blue', colour)}"
    for label, note in notes.items():
        if note:
            wrapped = _wrapped(one_line(note), _WIDTH - len(label))
            lines.append(
                f"{equals} {paint(label, 'bold', colour)}: " + f"\n{margin}{' ' * (len(label) + 5)}".join(wrapped)
            )
    return "\n".join([*lines, f"{equals} {paint('lesson', 'bold', colour)}: {one_line(rule.path)}"])


def _wrapped(line: str, width: int) -> list[str]:
    if len(line) <= width:
        return [line]
    from textwrap import wrap

    return wrap(line, width, break_long_words=False, break_on_hyphens=False)


def _plain(markdown: str) -> str:
    return re.sub(r"\*\*(?=\w[^*\n]*\*\*)([^*\n]*)\*\*", r"\1", without_marks(markdown))


def _frame(finding: Finding, margin: str, style: str, colour: bool) -> list[str]:
    span = finding.span
    bar = paint("|", "blue", colour)
    rows = [f"{margin} {bar}"]
    source = finding.source.split("\n", _MOST_LINES) if span.end_line > span.line else [finding.source]
    for number, line in enumerate(source[:_MOST_LINES], start=span.line):
        start = span.column - 1 if number == span.line else len(line) - len(line.lstrip())
        end = span.end_column - 1 if number == span.end_line else len(line)
        before, marked, after = _window(line, start, end)
        rows.append(f"{paint(str(number).rjust(len(margin)), 'blue', colour)} {bar} {before}{marked}{after}".rstrip())
        if marked or number == span.line:
            rows.append(f"{margin} {bar} {' ' * _width(before)}{paint('^' * max(_width(marked), 1), style, colour)}")
    return [*rows, f"{margin} {bar}" + (" …" if len(source) > _MOST_LINES else "")]


def _window(line: str, start: int, end: int) -> tuple[str, str, str]:
    """A minified line is cut down to the match and its surroundings."""
    before = line[:start] if start <= _WIDTH else "…" + line[start - _WIDTH // 3 : start]
    marked = line[start:end] if end - start <= _WIDTH else line[start : start + _WIDTH] + "…"
    after = line[end:] if len(line) - end <= _WIDTH else line[end : end + _WIDTH // 3] + "…"
    shown = [safe(part.replace("\t", "    ")) for part in (before, marked, after)]
    return shown[0], shown[1], shown[2]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)

"""Lets a verdict be reached on notebooks' unfolded text, and states it in terms of their files and cells."""

from collections.abc import Mapping

from hive_lsp.core.engine.change import Change
from hive_lsp.core.engine.report import Cell, Finding, Notice, Report
from hive_lsp.core.memory.span import Span
from hive_lsp.core.syntax.embedded import notebook_at, unfolded


def with_notebooks_unfolded(change: Change) -> Change:
    return change.with_diffs(lambda diff: diff._replace(before=_unfolded(diff.before), after=_unfolded(diff.after)))


def _unfolded(texts: Mapping[str, str]) -> dict[str, str]:
    return {path: unfolded(path, text) for path, text in texts.items()}


def placed_in_notebooks(report: Report, texts: Mapping[str, str]) -> Report:
    """`texts` are the files as they are saved."""
    # File by file, since only the last few notebooks are kept unfolded.
    findings = sorted(report.findings, key=lambda finding: finding.path)
    return report._replace(
        findings=tuple(_finding_in_file(finding, texts[finding.path]) for finding in findings),
        notices=tuple(_notice_in_file(notice, texts.get(notice.path, "")) for notice in report.notices),
    )


def _finding_in_file(finding: Finding, text: str) -> Finding:
    if not (notebook := notebook_at(finding.path, text)):
        return finding
    span, in_cell, waiver = notebook.in_file(finding.span), notebook.in_cell(finding.span), finding.waiver
    return finding._replace(
        span=span,
        source="\n".join(notebook.file_lines.lines[span.line - 1 : span.end_line]),
        cell=Cell(*in_cell, finding.source) if in_cell else None,
        waiver=waiver and waiver._replace(line=notebook.in_file(_start_of(waiver.line)).line),
    )


def _notice_in_file(notice: Notice, text: str) -> Notice:
    if not (notebook := notebook_at(notice.path, text)):
        return notice
    in_cell = notebook.in_cell(_start_of(notice.line))
    place = f"cell {in_cell[0]}, line {in_cell[1].line}: " if in_cell else ""
    return notice._replace(line=notebook.in_file(_start_of(notice.line)).line, message=place + notice.message)


def _start_of(line: int) -> Span:
    return Span(line, 1, line, 1)

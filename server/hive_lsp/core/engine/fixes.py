"""Applies findings' fixes to a file's text, leaving every other byte as it was."""

import re
from collections.abc import Iterable

from hive_lsp.core.engine.report import Finding


def compatible(findings: Iterable[Finding]) -> list[Finding]:
    """The findings with a fix, in order, without those that overlap an earlier one."""
    chosen: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.span):
        if finding.fix is not None and (not chosen or chosen[-1].span[2:] <= finding.span[:2]):
            chosen.append(finding)
    return chosen


def apply_fixes(text: str, findings: Iterable[Finding]) -> str:
    """`text` is as it was saved, with its byte order mark and its own line endings."""
    endings = list(re.finditer(r"\r\n|\r|\n", text))
    starts = [int(text.startswith("\ufeff")), *(ending.end() for ending in endings)]
    pieces, position = [], 0
    for finding in compatible(findings):
        span = finding.span
        newline = endings[min(span.line, len(endings)) - 1][0] if endings else "\n"
        pieces += [text[position : starts[span.line - 1] + span.column - 1], (finding.fix or "").replace("\n", newline)]
        position = starts[span.end_line - 1] + span.end_column - 1
    return "".join(pieces) + text[position:]

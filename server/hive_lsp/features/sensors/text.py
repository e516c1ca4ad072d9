"""Sensors' matches as text for a terminal."""

from collections.abc import Sequence

from hive_lsp.core.engine.report import Finding
from hive_lsp.core.memory.prose import shorten
from hive_lsp.core.text.terminal import one_line

_CODE_WIDTH = 100


def match_lines(findings: Sequence[Finding], most: int, *, named: bool = False) -> list[str]:
    lines = []
    for finding in findings[:most]:
        code = finding.as_seen.source.strip().partition("\n")[0] or finding.message
        lesson = f" [{finding.rule.slug}]" if named else ""
        lines.append(f"  {one_line(f'{finding.place}:{lesson} {shorten(code, _CODE_WIDTH)}')}")
    return lines + [f"  and {len(findings) - most:,} more; --json lists them all"] * (len(findings) > most)

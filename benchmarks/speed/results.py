"""The measurements, as a Markdown table and as a chart."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

TABLE_HEAD = "| Case | hive-lsp | Against | Ratio |\n|---|--:|--:|--:|"
_BAR_START, _PEER_BAR, _ROW_HEIGHT = 300, 320, 24


class Row(NamedTuple):
    case: str
    ours: float
    reference: str = ""
    theirs: float = 0.0
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    def shown(self, value: float) -> str:
        if self.unit == "% of a core":
            return f"{value:.2f}{self.unit}"
        if self.unit != "s":
            return f"{value:.0f} {self.unit}"
        return f"{value:.1f} s" if value >= 1 else f"{value * 1000:.{0 if value >= 0.01 else 1}f} ms"

    def markdown(self) -> str:
        if not self.reference:
            return f"| {self.case} | {self.shown(self.ours)} | | |"
        against = f"{self.reference}, {self.shown(self.theirs)}"
        return f"| {self.case} | {self.shown(self.ours)} | {against} | {self.ratio:.2f}× |"


def heading(workload: str, size: str) -> str:
    return f"| **{workload}**: {size} | | | |"


def chart(workloads: Mapping[str, Sequence[Row]]) -> str:
    """An SVG with a bar for each race against ast-grep, whose own time is the dashed line."""
    races = {name: [row for row in rows if row.reference == "ast-grep"] for name, rows in workloads.items()}
    longest = max(1, *(row.ratio for rows in races.values() for row in rows))
    labels = _BAR_START + round(longest * _PEER_BAR) + 12
    parts, y = [], 34
    for name, rows in races.items():
        parts.append(f'<text x="12" y="{(y := y + _ROW_HEIGHT)}" font-weight="bold">{escape(name)}</text>')
        for row in rows:
            y, width = y + _ROW_HEIGHT, round(row.ratio * _PEER_BAR)
            parts += [
                f'<text x="24" y="{y}">{escape(row.case.replace("`", ""))}</text>',
                f'<rect x="{_BAR_START}" y="{y - 13}" width="{width}" height="17" fill="#d9930d"/>',
                f'<text x="{labels}" y="{y}">{row.ratio:.2f}× ({row.shown(row.ours)})</text>',
            ]
    line = _BAR_START + _PEER_BAR
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{labels + 130}" height="{y + 20}" '
            'font-family="sans-serif" font-size="14" fill="#222"><rect width="100%" height="100%" fill="#fff"/>',
            '<text x="12" y="24" font-size="16">Time as a share of ast-grep’s (shorter is faster)</text>',
            *parts,
            f'<path d="M{line} 50V{y + 10}" stroke="#222" stroke-dasharray="4"/>',
            f'<text x="{line}" y="44" text-anchor="middle">ast-grep</text></svg>\n',
        ]
    )

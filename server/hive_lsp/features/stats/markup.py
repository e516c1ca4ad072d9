"""The pieces that the page is made of. Any `str` is text and is escaped; only `Html` passes as it is."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from html import escape
from xml.etree import ElementTree

import leather

_CHART_WIDTH, _CHART_HEIGHT = 460, 170


class Html(str):
    """Markup that is safe to put in the page."""


def tag(name: str, *children: str, **attributes: str) -> Html:
    """An element. `class_` stands for `class`."""
    listed = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    inner = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<{name}{listed}>{inner}</{name}>")


def section(heading: str, *children: str) -> Html:
    return tag("section", tag("h2", heading), *children)


def table(headings: Sequence[str], rows: Iterable[Sequence[str | int]]) -> Html:
    def cell(value: str | int) -> Html:
        return tag("td", f"{value:,}", class_="number") if isinstance(value, int) else tag("td", value)

    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    return tag("table", head, tag("tbody", *(tag("tr", *map(cell, row)) for row in rows)))


def line_chart(points: Sequence[tuple[datetime, int]], description: str) -> Html:
    """Counts over time, as inline SVG. The points are in order, and there are at least two."""
    # Commits of the same second, or with a clock that was set back, still move to the right.
    seconds: list[float] = []
    for when, _ in points:
        seconds.append(max(when.timestamp(), seconds[-1] + 1) if seconds else when.timestamp())
    first, last = seconds[0], seconds[-1]
    counts = [count for _, count in points]
    top = max(2, max(counts) + max(counts) % 2)
    form = "%b %Y" if last - first > 400 * 86400 else "%d %b" if last - first > 2 * 86400 else "%H:%M"

    def date_label(percent: float, *_: int) -> str:
        return datetime.fromtimestamp(first + (last - first) * percent / 100, points[0][0].tzinfo).strftime(form)

    chart = leather.Chart()
    # leather widens a scale to round numbers, so time runs from 0 to 100.
    chart.add_x_scale(0, 100)
    chart.add_y_scale(0, top)
    chart.add_x_axis([0, 50, 100], date_label)
    chart.add_y_axis([0, top // 2, top], lambda value, *_: f"{value:,}")
    chart.add_line([((at - first) / (last - first) * 100, count) for at, count in zip(seconds, counts, strict=True)])
    drawing = ElementTree.tostring(chart.to_svg_group(_CHART_WIDTH, _CHART_HEIGHT), encoding="unicode")
    frame = {"viewBox": f"0 0 {_CHART_WIDTH} {_CHART_HEIGHT}", "role": "img", "aria-label": description}
    return tag("svg", Html(drawing), **frame)

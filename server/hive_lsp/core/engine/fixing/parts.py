"""Turns a match's captures into the parts that a fix moves about."""

import re
from collections.abc import Mapping, Sequence

from hive_lsp.core.engine.fixing.tokens import CapturedParts
from hive_lsp.core.engine.fixing.tree import Node, Range
from hive_lsp.core.engine.metavariables import METAVARIABLE


def captures_of(
    file: Node, ranges: Mapping[str, Sequence[Range]], transformed: Mapping[str, str], templates: tuple[str, str]
) -> CapturedParts:
    """`ranges` has one range for each captured node. `templates` are the pattern and the fix."""
    pattern, fix = templates
    wanted = {variable[2] for variable in METAVARIABLE.finditer(f"{pattern} {fix}")}
    parts: list[Range] = []
    by_name = {}
    for name in sorted(wanted & set(ranges)):
        runs = _runs(file, [_as_written(file, bounds, pattern) for bounds in ranges[name]])
        by_name[name] = range(len(parts), len(parts) + len(runs))
        parts += runs
    return CapturedParts(file.source, parts, by_name, transformed)


def with_tuples_of_one(fix: str, pattern: str, ranges: Mapping[str, Sequence[Range]]) -> str:
    """The fix with a comma in each `($$$A)` that calls nothing and gets one item, so that it is still a tuple."""

    def closed(bracketed: re.Match[str]) -> str:
        items = ranges.get(bracketed[2], ())
        is_one = len(items) == 1 and items[0][0] < items[0][1] and bracketed[0] not in pattern
        return f"{bracketed[1]}($$${bracketed[2]},)" if is_one else bracketed[0]

    return re.sub(r"((?:^|[(\[{,=:+]|\b(?:in|return|yield))\s*)\(\$\$\$(\w+)\)", closed, fix)


def _as_written(file: Node, bounds: Range, pattern: str) -> Range:
    """A part takes its `!` along. A generator that is a call's only argument leaves the call's brackets behind."""
    start, end = file.code_in(*bounds)
    node = file.covering(start, end)
    if node.range == (start, end) and node.parent:
        if node.parent.kind == "non_null_expression" and not re.search(r"\w!(?!=)", pattern):
            return node.parent.range
        if node.kind == "generator_expression" and node.parent.kind == "call" and node.parent.start < start:
            return node.items[0].start, node.items[-1].end
    return start, end


def _runs(file: Node, ranges: Sequence[Range]) -> list[Range]:
    """Neighbouring items become one part, with the commas, comments and layout between them."""
    runs: list[Range] = []
    for start, end in sorted(ranges):
        if start == end:
            continue
        between = file.covering(runs[-1][0], end).items if runs else []
        if runs and not any(runs[-1][1] <= item.start and item.end <= start for item in between):
            runs[-1] = (runs[-1][0], end)
        else:
            runs.append((start, end))
    return runs

"""One match of an AST sensor, whether it was found as spelt or by meaning. Offsets are the source's, in code points."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ast_grep_py import SgNode

Range = tuple[int, int]


class AstMatch(NamedTuple):
    node: SgNode
    range: Range  # the node's, except where the grammar groups code wrongly
    # The items that each metavariable captured, without commas or comments. Keywords in another order leave gaps.
    captures: Mapping[str, Sequence[Range]]
    transformed: Mapping[str, str]
    meaning: str | None = None  # its text with the pattern's names, where the code has others
    has_patterns_shape: bool = True  # False for an import in another form, or a banned name that needs no import

    def captured_text(self, name: str, text: str) -> str | None:
        return captured_text(self.captures.get(name, ()), text) or self.transformed.get(name)


def captured_text(ranges: Sequence[Range], text: str) -> str:
    """The items as they stand in the source, or joined by commas where other items stand between them."""
    pieces = [text[slice(*ranges[0])]] if ranges else []
    for (_, end), item in pairwise(ranges):
        gap = text[end : item[0]]
        pieces += [", " if gap.count(",") > 1 else gap, text[slice(*item)]]
    return "".join(pieces)


def range_of(node: SgNode) -> Range:
    bounds = node.range()
    return bounds.start.index, bounds.end.index

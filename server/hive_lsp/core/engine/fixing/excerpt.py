"""The code around a match, cut down so that each try of a fix is quick to parse."""

from typing import NamedTuple

from hive_lsp.core.engine.fixing.tree import Node, Range, parse

_WORTH_CUTTING = 200  # characters


class Excerpt(NamedTuple):
    tree: Node
    start: int  # of the match, in the excerpt
    end: int
    errors: int

    def with_text(self, text: str) -> str:
        return self.tree.source[: self.start] + text + self.tree.source[self.end :]


def excerpt_around(file: Node, match: Range, language: str) -> Excerpt:
    """The match with all that encloses it, and the statement on each side of its own. Other statements are left out."""
    start, end = match
    cuts = sorted(cut for cut in _cuts(file.covering(start, end), match) if cut[1] - cut[0] > _WORTH_CUTTING)
    if cuts:
        edges = [0, *(edge for cut in cuts for edge in cut), len(file.source)]
        text = "".join(file.source[first:last] for first, last in zip(edges[::2], edges[1::2], strict=True))
        shift = sum(last - first for first, last in cuts if last <= start)
        tree = parse(text, language)
        is_faithful = tree.covering(start - shift, end - shift).kind == file.covering(start, end).kind
        if is_faithful and not tree.count_errors():
            return Excerpt(tree, start - shift, end - shift, 0)
    return Excerpt(file, start, end, file.count_errors())


def _cuts(node: Node, match: Range) -> list[Range]:
    cuts = []
    neighbours = 1
    for block in (outer for outer in (node, *node.ancestors()) if outer.is_block):
        # An opening tag, such as `<?php`, is what makes the rest code.
        items = [item for item in block.items if not item.kind.endswith("_tag")]
        touched = [index for index, item in enumerate(items) if item.start <= match[1] and match[0] <= item.end]
        if touched:
            first, last = max(touched[0] - neighbours, 0), min(touched[-1] + neighbours, len(items) - 1)
            cuts += [(items[0].start, items[first].start), (items[last].end, items[-1].end)]
            neighbours = 0
    return cuts

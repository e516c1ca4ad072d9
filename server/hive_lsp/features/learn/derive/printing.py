"""Writes a syntax tree as code, with other text in place of some of its nodes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from hive_lsp.features.learn.derive.tree import BLOCK, CodeNode

Part = CodeNode | str
# The text to write for a node or, for a list, its items.
Layout = Mapping[CodeNode, str | Sequence[Part]]


def shown(node: CodeNode, layout: Layout) -> Iterator[CodeNode]:
    """The leaves whose own text is written."""
    parts = layout.get(node)
    if parts is None and (not node.children or node.is_block):
        yield node
    elif not isinstance(parts, str):
        tag = node.parts[1:2] if node.is_element else []
        for part in node.parts if parts is None else [*tag, *parts]:
            if isinstance(part, CodeNode):
                yield from shown(part, layout)


def show(node: CodeNode, layout: Layout) -> str:
    """The node on one line and without comments, with the layout's text in place of its nodes."""
    parts = layout.get(node)
    if isinstance(parts, str):
        return parts
    if parts is not None:
        items = [part if isinstance(part, str) else show(part, layout) for part in parts]
        if node.is_element:
            return f"<{node.parts[1].text} {' '.join(items)}{' />' if node.text.endswith('/>') else '>'}"
        opener, closer = ("" if end.named else end.text for end in (node.children[0], node.children[-1]))
        padding = " " if node.text.startswith(("{ ", "{\n")) and node.kind in ("object", "hash") else ""
        return f"{opener}{padding}{', '.join(items)}{padding}{closer}"
    if not node.children or node.is_block:
        return node.text
    children = node.children
    if node.is_list and len(children) > 2 and children[-2].text == "," and "\n" in node.text:
        children = children[:-2] + children[-1:]
    text = show(children[0], layout)
    for left, right in pairwise(children):
        text += _gap(node, left, right) + show(right, layout)
    return text


def _gap(parent: CodeNode, left: CodeNode, right: CodeNode) -> str:
    gap = parent.text[left.end - parent.start : right.start - parent.start]
    if parent.is_string or gap in (".", "::"):  # some grammars have no node for these signs
        return gap
    if "\n" in gap and (right.is_block or left.key[-1:] == (BLOCK,)) and not right.text.startswith("{"):
        return "\n    " if right.is_block else "\n"
    if "\n" in gap and (left.text in ("(", "[", ".") or right.text in (")", "]", ".", "?.")):
        return ""
    return " " if gap else ""

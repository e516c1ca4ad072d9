"""Edits that every language's imports need: a line among others, and a name in a list."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hive_lsp.core.engine.fixing.directives import FOR_NEXT_LINE, FOR_WHOLE_FILE
from hive_lsp.core.engine.fixing.tree import Node, indent_at

_TRAILING_COMMENT = re.compile(r"[ \t]*(?:#|//).*")


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def line_below(node: Node, line: str, *, apart: bool = False) -> Splice:
    """A new line under the node's last. With `apart`, an empty line comes between."""
    source = node.source
    text = "\n" * (1 + apart) + indent_at(source, node.start) + line
    following = next((child for child in (node.parent.items if node.parent else ()) if child.start >= node.end), None)
    end = re.compile("[^\n]*").match(source, node.end).end()  # type: ignore[union-attr]  # it matches anywhere
    if following and following.start < end:
        return Splice(node.end, node.end, f" {line}" if node.text.endswith(";") else f"; {line}")
    end = node.end if not source[node.end : end].strip() else end
    return Splice(end, end, text)


def line_above(node: Node, line: str, *, empty_lines: int = 0) -> Splice:
    """A new line over the node and the comments that belong to it. Those that open the file stay first."""
    start = lowest = node.start
    siblings = [child for child in (node.parent.children if node.parent else ()) if child.start < node.start]
    for sibling in reversed(siblings):
        is_attached = node.source.count("\n", sibling.end, start) == 1 and _starts_line(sibling)
        is_about_node = sibling.is_comment or sibling.kind.startswith("attribute")
        if not (is_attached and is_about_node) or FOR_WHOLE_FILE.search(sibling.text):
            break
        start = sibling.start
        lowest = start if FOR_NEXT_LINE.search(sibling.text) else lowest
    opens_file = not node.source[:start].strip()
    if opens_file and not node.source.startswith(("/**", "///", "#["), start):
        start = lowest
    return Splice(start, start, line + "\n" * (1 + empty_lines) + indent_at(node.source, start))


def line_among(nodes: Sequence[Node], line: str, order: Callable[[str], Any]) -> Splice:
    """A new line at its place among sorted ones."""
    earlier = [node for node in nodes if order(node.text) <= order(line)]
    return line_below(earlier[-1], line) if earlier else line_above(nodes[0], line)


def item_among(items: Sequence[Node], item: str, order: Callable[[str], Any] = str.lower) -> Splice:
    """A new item in a list with commas: at its place if the list is sorted, and on its own line if they are."""
    source = items[0].source
    space = f"\n{indent_at(source, items[-1].start)}" if all(map(_starts_line, items)) else " "
    keys = [order(existing.text) for existing in items]
    later = [existing for existing, key in zip(items, keys, strict=True) if key > order(item)]
    if later and keys == sorted(keys):
        return Splice(later[0].start, later[0].start, f"{item},{space}")
    if space != " " and source.startswith(",", items[-1].end):
        return line_below(items[-1], f"{item},")
    if space != " " and (comment := _TRAILING_COMMENT.match(source, items[-1].end)):
        return Splice(items[-1].end, comment.end(), f",{comment[0]}{space}{item}")
    return Splice(items[-1].end, items[-1].end, f",{space}{item}")


def without_item(item: Node) -> Splice:
    """Takes one of several items out of a list with commas."""
    source = item.source
    if comma := re.compile(r"\s*,[ \t]*").match(source, item.end):
        if _starts_line(item) and source.startswith("\n", comma.end()):
            return Splice(source.rfind("\n", 0, item.start), comma.end(), "")
        return Splice(item.start, comma.end(), "")
    before = source[: item.start].rstrip()
    return Splice(len(before) - 1 if before.endswith(",") else item.start, item.end, "")


def without_line(node: Node) -> Splice:
    """Takes a statement out, with the empty lines that only set it apart."""
    source = node.source
    rest = re.compile(r";?[ \t]*(\n?)").match(source, node.end)
    assert rest
    if not (_starts_line(node) and (rest[1] or rest.end() == len(source))):
        return Splice(node.start, rest.start(1), "")
    start, end = source.rfind("\n", 0, node.start) + 1, rest.end()
    above = len(source[:start]) - len(source[:start].rstrip("\n")) - 1
    below = len(source[end:]) - len(source[end:].lstrip("\n"))
    if not start or (source[:start].rstrip(" \t\n").endswith(("(", "{", ":", ">")) and not above):
        return Splice(start, end + below, "")
    if source[end:].lstrip(" \t").startswith((")", "}")):
        return Splice(start - above, end, "")
    return Splice(start - min(above, below), end, "")


def _starts_line(node: Node) -> bool:
    return not node.source[node.source.rfind("\n", 0, node.start) + 1 : node.start].strip()

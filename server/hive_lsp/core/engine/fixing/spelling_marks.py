"""Finds what the matched code has and its pattern lacks: comments, `?.`, `!`, type arguments, spare commas."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.core.engine.fixing.tree import Node, Range

_TYPE_ARGUMENTS = ("type_arguments", "type_argument_list")


class Marks(NamedTuple):
    ignored: list[Range]  # left out when the code is lined up with the pattern
    kept: list[str]  # those of them that a fix must not lose


def marks_in(file: Node, match: Range, parts: Sequence[Range], pattern: str) -> Marks:
    marks = Marks([], [])
    for node in file.within(*match):
        is_in_part = any(start <= node.start and node.end <= end for start, end in parts)
        if node.is_comment:
            if node.range != match and node.text not in pattern and not (node.parent and node.parent.is_comment):
                marks.ignored.append(node.range)
                marks.kept.append(node.text)
        elif not is_in_part and (ignored := _ignored(node, parts, pattern)):
            marks.ignored.extend(ignored)
            # A pattern with a nameless hole drops what stands there on purpose, and a rule may match anything.
            if node.kind not in (",", "!", "parenthesized_expression") and pattern and not has_nameless_hole(pattern):
                marks.kept.append(node.text)
    return marks


def _ignored(node: Node, parts: Sequence[Range], pattern: str) -> list[Range]:
    source = node.source
    if node.text == "?." and not node.children and "?." not in pattern:
        return [node.range if source.startswith(("(", "["), node.end) else (node.start, node.start + 1)]
    if node.kind in _TYPE_ARGUMENTS and node.text[0] not in pattern:
        return [node.range]
    if node.kind == "!" and node.parent and node.parent.end == node.end and not re.search(r"[\w)\]]!(?!=)", pattern):
        return [node.range]
    if node.kind == "," and node.parent and not re.search(r",\s*[)\]}]", pattern):
        return [node.range] if all(item.start < node.start for item in node.parent.items) else []
    if node.kind == "parenthesized_expression" and node.items and node.items[0].range in parts:
        is_spelt = re.search(r"(?<![\w)\]])\(\s*\$\w+\s*\)", pattern)
        return [] if is_spelt else [(node.start, node.start + 1), (node.end - 1, node.end)]
    return []


def has_nameless_hole(pattern: str) -> bool:
    return bool(re.search(r"\$_|\$\$\$(?![A-Z])", pattern))

"""A syntax tree that is asked by offset, in any language that a sensor can read."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ast_grep_py import SgNode, SgRoot

from hive_lsp.core.engine.ast_found import Range as Range

_BLOCK_KIND = re.compile(
    r"(?:^|_)(?:module|program|file|unit|block|body|statements)$|(?:declaration|statement)_list$|^compound_statement$"
)


class Node:
    """One node. Its range counts code points, and leaves out the line break that some nodes end with."""

    def __init__(self, node: SgNode, source: str, parent: Node | None = None) -> None:
        bounds = node.range()
        self.start, self.end = bounds.start.index, bounds.end.index
        while self.end > self.start and source[self.end - 1].isspace():
            self.end -= 1
        self.kind = node.kind()
        self.parent = parent
        self.source = source
        self._node = node

    @property
    def range(self) -> Range:
        return self.start, self.end

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def is_comment(self) -> bool:
        return "comment" in self.kind

    @property
    def is_block(self) -> bool:
        """Whether its children are statements, or the members of a class."""
        return bool(_BLOCK_KIND.search(self.kind))

    @cached_property
    def children(self) -> list[Node]:
        return [Node(child, self.source, self) for child in self._node.children()]

    @cached_property
    def items(self) -> list[Node]:
        """The children that are neither punctuation, keywords nor comments."""
        return [child for child in self.children if child._node.is_named() and not child.is_comment]

    def field(self, name: str) -> Node | None:
        found = self._node.field(name)
        start = found.range().start.index if found else None
        return next((child for child in self.children if child.start == start), None)

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def covering(self, start: int, end: int) -> Node:
        """The smallest node that holds the range."""
        node = self
        while True:
            index = bisect_right(node.children, start, key=lambda child: child.start)
            if not index or node.children[index - 1].end < end:
                return node
            node = node.children[index - 1]

    def code_in(self, start: int, end: int) -> Range:
        """The range, less the comments and the space at its ends."""
        while start < end and ((comment := self._comment_at(start)) or self.source[start].isspace()):
            start = comment.end if comment else start + 1
        while start < end and ((comment := self._comment_at(end - 1)) or self.source[end - 1].isspace()):
            end = comment.start if comment else end - 1
        return start, max(start, end)

    def _comment_at(self, offset: int) -> Node | None:
        node = self.covering(offset, offset + 1)
        return next((outer for outer in (node.parent, node) if outer and outer.is_comment), None)

    def outermost(self) -> Node:
        """The highest node with this one's range, short of a block: a call's statement, for example."""
        node = self
        while node.parent and node.parent.range == self.range and not node.parent.is_block:
            node = node.parent
        return node

    def within(self, start: int, end: int) -> Iterator[Node]:
        """The nodes that lie inside the range, each before its children."""
        pending = [self.covering(start, end).outermost()]
        while pending:
            node = pending.pop()
            if start <= node.start and node.end <= end:
                yield node
            pending += [child for child in reversed(node.children) if child.start < end and start < child.end]

    def has_match(self, rule: Any) -> bool:
        """Whether an ast-grep rule matches the node or one below it."""
        return self._node.find({"rule": rule}) is not None

    def count_errors(self) -> int:
        """How many syntax errors the tree has. A token that the parser had to make up has no text."""
        broken = self._node.find_all({"rule": {"any": [{"kind": "ERROR"}, {"regex": "^$"}]}})
        return len(broken) if self.source.strip() else 0


def parse(text: str, language: str) -> Node:
    return Node(SgRoot(text, language).root(), text)


def indent_at(text: str, offset: int) -> str:
    """The indentation of the line that holds the offset."""
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]

"""One text, parsed: its tree, and the conversion between positions and tree-sitter's byte offsets."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from hive_lsp.core.memory.span import Span
from hive_lsp.core.syntax.dialects import dialect_of
from hive_lsp.core.syntax.dialects.base import Dialect
from hive_lsp.core.syntax.grammars import parse

if TYPE_CHECKING:
    from tree_sitter import Node

# Letters of any script, as UTF-8 bytes.
NAME = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*"
MEMO_SIZE = 24
_MAX_PARSED_BYTES = 4 * 1024 * 1024
# Minified code holds ten times the definitions for its size, and nobody anchors a lesson to them.
_MAX_MINIFIED_BYTES = 256 * 1024
_MINIFIED_LINE = 500
_STRIDE = 512
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
# A query takes quadratic time over a run of signs that the parser could not group, such as unclosed brackets.
_SIGN_RUN = r"(?:[(\[{<,!~&*+-]\s*+){500,}"


class Source(NamedTuple):
    grammar: str
    """Empty when no grammar reads the text."""
    data: bytes
    line_starts: list[int]
    characters: list[int]
    """How many code points precede each `_STRIDE` bytes, so that a column costs little even in a minified file."""
    root: Node | None

    @property
    def dialect(self) -> Dialect:
        return dialect_of(self.grammar)

    def text(self, start: int, end: int) -> str:
        return self.data[start:end].decode("utf-8", "replace")

    def text_of(self, node: Node) -> str:
        return self.text(node.start_byte, node.end_byte)

    def line_index(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def line_end(self, index: int) -> int:
        return self.line_starts[index + 1] - 1 if index + 1 < len(self.line_starts) else len(self.data)

    def offset(self, line: int, column: int) -> int:
        """The byte offset of a position, which is first moved inside the text."""
        if line > len(self.line_starts):
            return len(self.data)
        index = max(line, 1) - 1
        start = self.line_starts[index]
        return start + len(self.text(start, self.line_end(index))[: max(column, 1) - 1].encode())

    def position(self, offset: int) -> tuple[int, int]:
        index = self.line_index(offset)
        return index + 1, self._characters_before(offset) - self._characters_before(self.line_starts[index]) + 1

    def _characters_before(self, offset: int) -> int:
        return self.characters[offset // _STRIDE] + _count(self.data[offset - offset % _STRIDE : offset])

    def span(self, start: int, end: int) -> Span:
        return Span(*self.position(start), *self.position(end))

    def node_at(self, start: int, end: int) -> Node | None:
        return self.root.descendant_for_byte_range(start, end) if self.root else None


@lru_cache(MEMO_SIZE)
def source_of(text: str, grammar: str | None) -> Source:
    data = text.encode("utf-8", "replace")
    starts = [0, *accumulate(len(line) + 1 for line in data.split(b"\n")[:-1])]
    characters = [0, *accumulate(_count(data[start : start + _STRIDE]) for start in range(0, len(data), _STRIDE))]
    is_minified = len(data) > _MINIFIED_LINE * len(starts)
    if grammar is None or len(data) > (_MAX_MINIFIED_BYTES if is_minified else _MAX_PARSED_BYTES):
        return Source("", data, starts, characters, None)
    text = dialect_of(grammar).parsable(text)
    root = parse(text, grammar).root_node
    if root.has_error and (tamed := re.sub(_SIGN_RUN, lambda run: re.sub(r"[!-~]", " ", run[0]), text)) != text:
        root = parse(tamed, grammar).root_node
    return Source(grammar, data, starts, characters, root)


def _count(data: bytes) -> int:
    return len(data.translate(None, _CONTINUATION_BYTES))


class Ranges:
    """A set of byte ranges that says quickly whether it covers an offset."""

    def __init__(self, ranges: list[tuple[int, int]]) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        for start, end in sorted(ranges):
            if self._ends and start < self._ends[-1]:
                self._ends[-1] = max(end, self._ends[-1])
            else:
                self._starts.append(start)
                self._ends.append(end)

    def start_of(self, offset: int) -> int | None:
        """Where the range that covers `offset` starts."""
        index = bisect_right(self._starts, offset) - 1
        return self._starts[index] if index >= 0 and offset < self._ends[index] else None

    def __contains__(self, offset: int) -> bool:
        return self.start_of(offset) is not None

"""Places in a text."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Span(NamedTuple):
    """Lines and columns start at 1, columns count code points, and the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int

    def contains(self, line: int, column: int) -> bool:
        return (self.line, self.column) <= (line, column) <= (self.end_line, self.end_column)


def normalise(text: str) -> str:
    """The text as the engine sees it: no byte order mark, and LF for every line ending."""
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode(data: bytes) -> str:
    """Windows PowerShell and some editors save UTF-16, which is known by its byte order mark."""
    return normalise(data.decode("utf-16" if data.startswith(UTF_16_MARKS) else "utf-8", errors="replace"))


def readable(saved: str) -> str:
    """A file that was read to be rewritten, with one U+FFFD for each byte that is not UTF-8, so that offsets stay."""
    return re.sub("[\udc80-\udcff]", "\ufffd", saved)


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many lines two texts share at their start, and then at their end."""

    def shared(one: Sequence[str], other: Sequence[str]) -> int:
        pairs = enumerate(zip(one, other, strict=False))
        return next((n for n, (a, b) in pairs if a != b), min(len(one), len(other)))

    head = shared(old, new)
    return head, shared(old[head:][::-1], new[head:][::-1])


class Lines:
    """Converts between offsets and positions in a normalised text. Only LF ends a line."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = text.split("\n")
        self.starts = [0, *accumulate([len(line) + 1 for line in self.lines])]

    def offset(self, line: int, column: int = 1) -> int:
        if line > len(self.lines):
            return len(self.text)
        return self.starts[max(line, 1) - 1] + column - 1

    def offsets(self, span: Span) -> tuple[int, int]:
        return self.offset(span.line, span.column), self.offset(span.end_line, span.end_column)

    def span(self, start: int, end: int) -> Span:
        line, end_line = bisect_right(self.starts, start), bisect_right(self.starts, end)
        return Span(line, start - self.starts[line - 1] + 1, end_line, end - self.starts[end_line - 1] + 1)

"""Reads and writes Markdown's fenced code blocks."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKS = ("```", "~~~")
_MARK_LINE = re.compile(r"(?m)^[ \t]*(?:```|~~~).*$")


class Fence(NamedTuple):
    lines: range  # counted from 0, with the opening and the closing line
    mark: str  # the backticks or tildes that open it
    labels: tuple[str, ...]  # the words after the mark, such as `python bad`
    code: str
    is_closed: bool


def fenced(code: str, language: str = "") -> str:
    """The code as a fenced block, whose marks are longer than any in the code."""
    mark = backticks_around(code, least=3)
    return f"{mark}{language}\n{code}\n{mark}"


def backticks_around(code: str, least: int) -> str:
    """A run of backticks that nothing in the code can close."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def starts_with_fence(markdown: str) -> bool:
    return markdown.startswith(_MARKS)


def without_marks(markdown: str, replacement: str = "") -> str:
    """Drops the lines that look like a fence's marks, for a summary that is shown as one line.

    It parses nothing, because the commit gate calls it and must not wait for the parser to load.
    """
    return _MARK_LINE.sub(replacement, markdown)


def marks_as_ticks(markdown: str) -> str:
    """Turns every mark, wherever it stands, into one backtick, so that the text cannot open a block."""
    return re.sub(r"(?:`{3,}|~{3,})\w*", "`", markdown)


@lru_cache(maxsize=16)
def fences_in(markdown: str) -> tuple[Fence, ...]:
    """The fenced blocks, those in lists included. One in a block quote is someone else's words, and is left out."""
    if not any(mark in markdown for mark in _MARKS):
        return ()
    fences = []
    # With a last line end, every line of code ends in one, so they can be counted.
    for token in _parser().parse(markdown.removesuffix("\n") + "\n"):
        if token.type == "fence" and token.map:
            lines = range(*token.map)
            is_closed = len(lines) == token.content.count("\n") + 2
            fences.append(Fence(lines, token.markup, tuple(token.info.split()), token.content.strip("\n"), is_closed))
    return tuple(fences)


def fenced_lines(markdown: str) -> set[int]:
    """The numbers, from 0, of the lines that belong to a fenced block."""
    return {number for fence in fences_in(markdown) for number in fence.lines}


def split_at_fences(markdown: str) -> list[str | Fence]:
    """The text and the fenced blocks, in turn. The first and the last are text, which may be empty."""
    lines = re.split(r"\r\n?|\n", markdown)
    pieces: list[str | Fence] = []
    position = 0
    for fence in fences_in(markdown):
        pieces += ["\n".join(lines[position : fence.lines.start]), fence]
        position = fence.lines.stop
    return [*pieces, "\n".join(lines[position:])]


def without_fences(markdown: str) -> str:
    """The text, with an empty line in place of each fenced block."""
    return "\n".join(piece if isinstance(piece, str) else "" for piece in split_at_fences(markdown))


def missing_mark(markdown: str) -> str:
    """The mark that would close a block that is still open at the text's end, or nothing."""
    *earlier, rest = split_at_fences(markdown)
    last = earlier[-1] if earlier and not rest else None
    return last.mark if isinstance(last, Fence) and not last.is_closed else ""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Without the rules for indented code and HTML, a fence counts however far it is indented, and after a tag.
    return MarkdownIt("zero").enable(["fence", "list", "heading", "hr"]).disable("inline")

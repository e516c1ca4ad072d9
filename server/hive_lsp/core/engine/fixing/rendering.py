"""Writes tokens out as text, indented for their place in the file."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.fixing.tokens import Token
from hive_lsp.core.engine.fixing.tree import Node, Range, indent_at

_LITERAL_KIND = re.compile(r"string|heredoc|nowdoc|text_block|regex")


class Placed(NamedTuple):
    """A token, and its range in the written text."""

    token: Token
    range: Range
    is_bracketed: bool


class Rendering(NamedTuple):
    text: str
    tokens: list[Placed]


def render(tokens: Sequence[Token], file: Node, start: int, bracketed: Collection[int] = ()) -> Rendering:
    """The text that is to stand at `start` in the file. The tokens at the `bracketed` indexes get round brackets."""
    margin = indent_at(file.source, start)
    text, placed = "", []
    old_indent = new_indent = margin
    for index, token in enumerate(tokens):
        if token.gap_offset is None:
            text += _template_gap(token.gap, margin)
        else:
            text += _reindented(token.gap, None, file, old_indent, new_indent)
        own = token.text
        if token.offset is not None:
            old_indent, new_indent = indent_at(file.source, token.offset), indent_at(margin + text, len(margin + text))
            own = _reindented(own, token.offset, file, old_indent, new_indent)
        first = len(text) + (index in bracketed)
        text += f"({own})" if index in bracketed else own
        placed.append(Placed(token, (first, first + len(own)), index in bracketed))
    return Rendering(text, placed)


def _template_gap(gap: str, margin: str) -> str:
    """A fix is written from the left edge, and with spaces even where the file has tabs."""
    if "\t" in margin:
        gap = re.sub(r"(?<=\n) +", lambda spaces: "\t" * -(-len(spaces[0]) // 4), gap)
    return re.sub(r"\n(?!\n)", f"\n{margin}", gap)


def _reindented(text: str, offset: int | None, file: Node, old: str, new: str) -> str:
    """Moves the later lines of the file's text as far as its first has moved. A string's lines are its value."""
    if old == new:
        return text

    def moved(line: re.Match[str]) -> str:
        if offset is not None and _LITERAL_KIND.search(file.covering(offset + line.start(), offset + line.end()).kind):
            return line[0]
        if new.startswith(old):
            return f"\n{new[len(old) :]}{line[1]}"
        if line[1].startswith(old):
            return f"\n{new}{line[1][len(old) :]}"
        return f"\n{line[1][len(old) - len(new) :]}"

    return re.sub(r"\n(?![ \t]*\n)([ \t]*)", moved, text)

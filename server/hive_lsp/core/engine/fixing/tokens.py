"""Splits a pattern, a fix and the matched code into tokens that can be compared with each other."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.fixing.model import Withheld
from hive_lsp.core.engine.fixing.tree import Range
from hive_lsp.core.engine.metavariables import METAVARIABLE

OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")

# While a text is split, a captured part stands in it as a surrogate, which no real text holds, and some padding.
_FIRST_MARK, _PADDING, _EMPTY_LIST = 0xD800, "\udfff", "\udffe"
_MARK = "[\ud800-\udffd]\udfff*"
_STRING = r"""[A-Za-z]{0,2}(?:\"\"\".*?\"\"\"|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)"""
_TOKEN = re.compile(rf"(?s)(?P<string>{_STRING})|{_MARK}|(?:\.|::|\\|->)?[\w$]+|\S")
# An empty list takes a comma with it, or else its line or the space before it.
_AROUND_EMPTY_LIST = [form.replace("_", _EMPTY_LIST) for form in (r"_\s*,[ \t]*", r",\s*_", r"\n[ \t]*_$", " ?_")]


class Token(NamedTuple):
    text: str
    gap: str = ""  # the space, comments and other marks between it and the token before
    offset: int | None = None  # where it is in the file, if it comes from there
    gap_offset: int | None = None  # the same for its gap
    part: int | None = None  # which captured part it is
    is_pasted: bool = False  # a part that is put into a string or a longer name, where it is only text

    @property
    def is_name(self) -> bool:
        return self.part is None and bool(re.fullmatch(r"(?!\d)[\w$]+", self.text))

    @property
    def member(self) -> str | None:
        """The name in a token such as `.get` or `::new`."""
        match = re.fullmatch(r"(?:\.|::|\\)((?!\d)\w+)", self.text) if self.part is None else None
        return match[1] if match else None


class CapturedParts(NamedTuple):
    """What a match's metavariables stand for."""

    source: str
    parts: Sequence[Range]
    by_name: Mapping[str, Sequence[int]]  # indexes into `parts`; several where a list has gaps
    transformed: Mapping[str, str]


def template_tokens(template: str, captures: CapturedParts, *, strict: bool = True) -> list[Token]:
    """The tokens of a pattern or a fix. With `strict`, a metavariable that captured nothing withholds the fix."""

    def marks(variable: re.Match[str]) -> str:
        name, is_list = variable[2], variable[1] == "$$"
        if captures.by_name.get(name):
            return ", ".join(chr(_FIRST_MARK + part) for part in captures.by_name[name])
        if name in captures.transformed:
            return captures.transformed[name]
        if name in captures.by_name and is_list:
            return _EMPTY_LIST
        if strict and not name.startswith("_"):
            raise Withheld(f"{variable[0]} captured nothing here")
        return variable[0]

    text = METAVARIABLE.sub(marks, template)
    for form in _AROUND_EMPTY_LIST:
        text = re.sub(form, "", text, flags=re.MULTILINE)
    return [token for _, token in _split(text, captures)]


def plain_tokens(text: str) -> list[Token]:
    """The tokens of a text that has no metavariables."""
    return [token for _, token in _split(text, CapturedParts("", (), {}, {}))]


def source_tokens(match: Range, captures: CapturedParts, ignored: Sequence[Range]) -> list[Token]:
    """The tokens of the matched code. What lies in the `ignored` ranges goes into the gaps."""
    start, end = match
    masked = list(captures.source[start:end])
    masks = [(*bounds, " ", " ") for bounds in ignored]
    masks += [(*bounds, chr(_FIRST_MARK + part), _PADDING) for part, bounds in enumerate(captures.parts)]
    # The widest comes last, so that a part hides what is inside it.
    for first, last, mark, padding in sorted(masks, key=lambda mask: mask[1] - mask[0]):
        if start <= first < last <= end:
            masked[first - start : last - start] = mark + padding * (last - first - 1)
    tokens = []
    for position, token in _split("".join(masked), captures):
        offset, gap_offset = start + position, start + position - len(token.gap)
        text = captures.source[offset : offset + len(token.text)]
        gap = captures.source[gap_offset:offset]
        tokens.append(token._replace(text=text, gap=gap, offset=offset, gap_offset=gap_offset))
    return tokens


def _split(text: str, captures: CapturedParts) -> Iterator[tuple[int, Token]]:
    position = 0
    for match in _TOKEN.finditer(text):
        gap, position = text[position : match.start()], match.start()
        for piece in filter(None, re.split(f"({_MARK})", match[0])):
            token = Token(piece, gap)
            if re.fullmatch(_MARK, piece):
                part = ord(piece[0]) - _FIRST_MARK
                start, end = captures.parts[part]
                before, after = text[position - 1 : position], text[position + len(piece) : position + len(piece) + 1]
                is_pasted = before != "{" if match["string"] else bool(re.search(r"\w", before + after))
                token = Token(captures.source[start:end], gap, start, part=part, is_pasted=is_pasted)
            yield position, token
            gap, position = "", position + len(piece)


def dotted_names(tokens: Sequence[Token]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each name that stands on its own, such as `os.path.join`: the index of its first token, and its pieces."""
    for index, token in enumerate(tokens):
        if token.is_name and not (index and tokens[index - 1].text == "."):
            pieces = [token.text]
            while index + len(pieces) < len(tokens) and (member := tokens[index + len(pieces)].member):
                pieces.append(member)
            yield index, tuple(pieces)

"""Replaces text as the agents' edit tools do: exactly where that matches, and else line by line, loosely."""

import re
from collections.abc import Callable, Sequence

from hive_lsp.errors import UserError

_TO_ASCII = {
    ord(character): plain
    for plain, characters in {
        "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2212",
        "'": "\u2018\u2019\u201a\u201b",
        '"': "\u201c\u201d\u201e\u201f",
        " ": "\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
    }.items()
    for character in characters
}
_LOOSER: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip, lambda line: line.translate(_TO_ASCII).strip())
# An unfinished block takes the rest of the text, so that nothing is searched twice.
_BLOCK = r"(?ms)^[-<]{3,} SEARCH>?\n(?>(.*?)^={3,}\n|.*)(?>(.*?)^([+>]{3,}) REPLACE>?$|.*)"


class Unpredictable(UserError):
    """What the tool would write cannot be told from its arguments."""


def seek(lines: Sequence[str], wanted: Sequence[str], start: int = 0) -> int | None:
    """The first place from `start` at which the wanted lines stand, under the strictest comparison that finds one."""
    for plain in _LOOSER:
        text, sought = ("\n".join(["", *map(plain, part), ""]) for part in (lines[start:], wanted))
        if (offset := text.find(sought)) >= 0:
            return start + text.count("\n", 0, offset)
    return None


def replace(text: str, old: str, new: str, *, every: bool = False) -> str:
    if not old:
        if text.strip():
            raise Unpredictable("the text to replace is empty")
        return new
    count = text.count(old)
    if count > 1 and not every:
        raise Unpredictable("the text to replace occurs more than once")
    return text.replace(old, new) if count else _replace_loosely(text, old, new, every)


def _replace_loosely(text: str, old: str, new: str, every: bool) -> str:
    # Folding keeps every offset.
    folded, sought = text.translate(_TO_ASCII), old.translate(_TO_ASCII)
    if (offset := folded.find(sought)) >= 0:
        pattern = re.compile(re.escape(sought))
        for match in reversed(list(pattern.finditer(folded)) if every else [pattern.match(folded, offset)]):
            assert match
            text = text[: match.start()] + new + text[match.end() :]
        return text
    lines, wanted = text.split("\n"), old.removesuffix("\n").split("\n")
    place = seek(lines, wanted)
    if place is None:
        raise Unpredictable("the text to replace is not in the file")
    while place is not None:
        added = _reindented(new.removesuffix("\n").split("\n"), _indent(wanted[0]), _indent(lines[place]))
        lines[place : place + len(wanted)] = added
        place = seek(lines, wanted, place + len(added)) if every else None
    return "\n".join(lines)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _reindented(lines: list[str], given: str, actual: str) -> list[str]:
    return [line and actual + line.removeprefix(given) for line in lines]


def insert(text: str, new: str, after_line: int) -> str:
    lines = text.split("\n")
    if not 0 <= after_line <= len(lines):
        raise Unpredictable("the line to insert at is not in the file")
    return "\n".join([*lines[:after_line], new, *lines[after_line:]])


def replace_blocks(text: str, diff: str) -> str:
    """Applies SEARCH and REPLACE blocks. Each takes the first match after the one before, or else the first of all."""
    blocks = [(old, new) for old, new, closed in re.findall(_BLOCK, diff) if closed]
    if not blocks:
        raise Unpredictable("the diff has no SEARCH and REPLACE block")
    done = 0
    for old, new in blocks:
        place = text.find(old, done) if old in text[done:] else text.find(old)
        if not old:
            text = new
        elif place < 0:
            text = replace(text, old, new)
        else:
            text, done = text[:place] + new + text[place + len(old) :], place + len(new)
    return text

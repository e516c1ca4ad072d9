"""Appends to a text, or replaces one passage in it, and leaves every other character as it is."""

import re
from collections import Counter
from typing import NamedTuple

from hive_lsp.core.memory.private import private_parts, split_private
from hive_lsp.errors import UserError


class TextEdit(NamedTuple):
    new: str
    old: str | None = None  # None appends


def text_edit(append: str | None, old: str | None, new: str | None) -> TextEdit | None:
    """The edit that a user's arguments ask for, if any."""
    if (old is None) != (new is None):
        raise UserError("give both the passage to replace and its replacement, which may be empty")
    if append is not None and new is not None:
        raise UserError("either append or replace, one at a time")
    if append is not None:
        return TextEdit(append)
    return None if new is None else TextEdit(new, old)


def edited(text: str, edit: TextEdit) -> str:
    """What is added gets the text's own line ends. Private text is neither searched nor changed."""
    newline = "\r\n" if "\r\n" in text else "\n"
    new = edit.new.replace("\r\n", "\n").replace("\n", newline)
    if edit.old is None:
        result = _appended(text, new, newline)
    else:
        start, end = _place_of(edit.old, text)
        result = text[:start] + new + text[end:]
    if Counter(private_parts(text)) - Counter(private_parts(result)):
        raise UserError("that would change what a <private> tag hides, as when one is not closed; edit the file itself")
    return result


def _appended(text: str, new: str, newline: str) -> str:
    """It starts a paragraph, unless it is the next item of a list or the next row of a table."""
    if not new.strip():
        raise UserError("there is nothing to append")
    last_line = text.rstrip("\r\n").rpartition("\n")[2]
    goes_on = all(re.match(r"\s*(?:[-*+] |\d+[.)] |\|)", line) for line in (last_line, new))
    wanted = 0 if not text.lstrip("\ufeff") else 1 if goes_on else 2
    present = text[len(text.rstrip("\r\n")) :].count("\n")
    return text + newline * (wanted - present) + new.strip("\r\n") + newline


def _place_of(passage: str, text: str) -> tuple[int, int]:
    if not passage.strip():
        raise UserError("give the passage to replace")
    lines = r"\r?\n".join(map(re.escape, passage.replace("\r\n", "\n").split("\n")))
    pattern = re.compile(rf"(?=((?<!\r){lines}))")
    places: list[tuple[int, int]] = []
    start = 0
    for number, part in enumerate(split_private(text)):
        if number % 2 == 0:
            places += [found.span(1) for found in pattern.finditer(text, start, start + len(part))]
        start += len(part)
    if len(places) > 1:
        raise UserError(f"that passage is there {len(places):,} times; give more of the text around the one you mean")
    if not places:
        raise UserError("that passage is not there; read the text again, and quote it exactly")
    return places[0]

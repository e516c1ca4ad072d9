"""Finds the definition that a review comment stands in, without the pull request's files at hand."""

import re

from hive_lsp.core.syntax.definitions import enclosing

_HEADER = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})")


def commented_symbol(path: str, text: str, hunk: str, line: int | None) -> str | None:
    """`text` is the file in this checkout, with or without the change. `hunk` ends at the commented line."""
    if header := _HEADER.match(hunk):
        text, line = _placed(text.split("\n"), hunk.rstrip("\n").split("\n")[1:], int(header[1]), int(header[2]))
    if not line or not 0 < line <= text.count("\n") + 1:
        return None
    definition = enclosing(path, text, line, 1)
    return definition.qualified_name if definition else None


def _placed(lines: list[str], hunk: list[str], old_start: int, new_start: int) -> tuple[str, int | None]:
    """A version of the file that holds the commented line, and that line's number."""
    old, new = ([row[1:].rstrip("\r") for row in hunk if row[:1] in (sign, " ", "")] for sign in "-+")
    commented, start = (old, old_start) if hunk and hunk[-1].startswith("-") else (new, new_start)
    for side, near in ((commented, start), (old, old_start)):
        places = [at for at in range(len(lines)) if lines[at : at + len(side)] == side]
        if places:
            at = min(places, key=lambda place: abs(place + 1 - near))
            return "\n".join([*lines[:at], *commented, *lines[at + len(side) :]]), at + len(commented)
    return "", None

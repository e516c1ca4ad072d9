"""Colour, and text that is safe to print."""

import re

_CODES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33", "blue": "1;34", "cyan": "1;36"}
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def safe(text: str) -> str:
    """Users' text cannot move the cursor, set colours or reorder a line."""
    return text if text.isprintable() else re.sub(_CONTROLS, "\ufffd", text)


def one_line(text: str) -> str:
    return safe(" ".join(text.split()))


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if colour else text


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"

"""The ways in which editors, Windows and people save one and the same text."""

import itertools
import re


def _mixed(text):
    endings = itertools.cycle(["\r\n", "\n"])
    return re.sub("\n", lambda _: next(endings), text)


_FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: _mixed(text).encode(),
    "no-final-newline": lambda text: text.rstrip("\n").encode(),
    "trailing-spaces": lambda text: text.replace("\n", "  \n").encode(),
    "blank-lines": lambda text: f"\n \n{text}\n\n".encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
}
WIDE = ("utf-16", "utf-16-be")
SAVED = tuple(form for form in _FORMS if form not in (*WIDE, "latin-1"))


def saved_as(form, text):
    return _FORMS[form](text)

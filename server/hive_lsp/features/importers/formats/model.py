"""What an importer is given, and what it hands back."""

import re
import unicodedata
from hashlib import sha256
from typing import Any, NamedTuple

from hive_lsp.core.memory import prose
from hive_lsp.core.memory.model import Memory
from hive_lsp.errors import UserError

TITLE_LENGTH = 110
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Malformed(UserError):
    """The input is not what its kind says. Nothing is imported."""


class Unsupported(Exception):
    """The other tool would run the rule, and a sensor cannot."""


class InputFile(NamedTuple):
    name: str  # from the repository's root if it lies inside, with `/`
    text: str


class Draft(NamedTuple):
    key: str  # the same on every run, and stored: changing how one is made would import everything again
    source: str  # where a person can read the original
    memory: Memory  # its paths start at the repository's root
    most_matches: int | None = None  # with more in today's code, its sensor is taken for a misreading


class Note(NamedTuple):
    item: str
    reason: str


class Harvest(NamedTuple):
    drafts: list[Draft]
    skipped: list[Note]
    remarks: tuple[Note, ...] = ()  # what was imported, but not whole
    faults: tuple[Note, ...] = ()  # the rules that their own tool would not run either


def lesson(title: str, *paragraphs: str, slug: str = "", **fields: Any) -> Memory:
    """A memory that is not saved yet. It is `proposed` unless the caller knows better."""
    title = prose.shorten(" ".join(printable(title).split()), TITLE_LENGTH)
    body = "\n\n".join([f"# {title}", *(text for part in paragraphs if (text := printable(part).strip("\n")).strip())])
    return Memory(id=slug, path="", title=title, body=body, **{"status": "proposed", **fields})


def printable(text: str) -> str:
    """Without private text, colour codes and control characters."""
    return _UNPRINTABLE.sub("", prose.public(text.replace("\r\n", "\n")))


def digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:12]


def digest_of_words(text: str) -> str:
    """Wrapping, emphasis and letter case make no difference."""
    return digest(" ".join(re.findall(r"[^\W_]+|[=<>+]", unicodedata.normalize("NFC", text).casefold())))


def quoted(text: str) -> str:
    """Someone else's words, in which no heading or label becomes part of the memory's own structure."""
    return "\n".join(f"> {line}".rstrip() for line in printable(text).strip().splitlines())


def refuse(faults: list[str]) -> None:
    """Lists every fault at once, so that one round of editing mends them all."""
    if len(faults) > 1:
        raise Malformed("\n  ".join([f"{len(faults)} errors, so nothing was imported:", *faults]))
    if faults:
        raise Malformed(f"{faults[0]}; nothing was imported")

"""The parts of a memory's Markdown body: its title, its reason, and what to do instead."""

import re
from functools import lru_cache
from typing import NamedTuple

from hive_lsp.core.memory import fences
from hive_lsp.core.memory.private import split_private

_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_BOLD_LABEL = re.compile(r"(?:[-*] )?\*\*([^*]{1,60}?)(?::\*\*|\*\* ?:|\*\*$)(.*)")
_PLAIN_LABEL = re.compile(r"(?i)((?:instead|bad|good|wrong|right|don't|do not|avoid|why)(?:,? \w+){0,2}):(.*)")
_INSTEAD = re.compile(r"(?i)\W*(instead|do instead|use instead|what to do|fix|good|right|correct|solution)\b|✅")
_BAD = re.compile(r"(?i)\W*(bad|wrong|incorrect|don't|do not|avoid|mistake|anti-?pattern)\b|❌")
_WHY = re.compile(r"(?i)\W*(why|reason|rationale)\b")


class Section(NamedTuple):
    label: str  # a heading or a bold label; empty for the opening text
    text: str


def public(text: str) -> str:
    return "".join(split_private(text)[::2])


def title_of(body: str) -> str | None:
    """The first top-level heading outside code."""
    headings = [(number, line[2:].strip()) for number, line in enumerate(body.split("\n")) if line.startswith("# ")]
    for number, title in headings:
        # The first line cannot be code, so the usual body is not parsed for its title.
        if title and (number == 0 or number not in fences.fenced_lines(body)):
            return title
    return None


@lru_cache(maxsize=1)
def sections(body: str) -> tuple[Section, ...]:
    """The body cut at headings and labels such as `**Instead, use:**`, without the title."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    code_lines = fences.fenced_lines(body)
    for number, line in enumerate(body.split("\n")):
        fenced = number in code_lines
        if not fenced and (heading := _HEADING.match(line)):
            parts.append(("" if heading[1] == "#" else heading[2].strip(), []))
        elif not fenced and (label := _BOLD_LABEL.match(line) or _PLAIN_LABEL.match(line)):
            parts.append((label[1], [label[2]]))
        else:
            parts[-1][1].append(line)
    return tuple(Section(label, text) for label, lines in parts if (text := "\n".join(lines).strip()))


def instead_of(body: str) -> str:
    """What the lesson says to do instead."""
    return "\n\n".join(text for label, text in sections(body) if _INSTEAD.match(label))


def bad_example_of(body: str) -> str:
    return "\n\n".join(text for label, text in sections(body) if _BAD.match(label))


def reason_of(body: str) -> str:
    """The part labelled "Why", or else the opening text."""
    parts = [part for part in sections(body) if not _INSTEAD.match(part.label)]
    return next((text for label, text in parts if _WHY.match(label)), parts[0].text if parts else "")


def code_in(markdown: str) -> list[str]:
    """The fenced blocks and the code spans."""
    found: list[str] = []
    for piece in fences.split_at_fences(markdown):
        found += re.findall(r"`([^`\n]+)`", piece) if isinstance(piece, str) else [piece.code]
    return found


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0].rstrip(",;:") + " …"

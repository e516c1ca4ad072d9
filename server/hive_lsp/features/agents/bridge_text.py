"""The marked section of an instruction file, and the lessons listed in it."""

import re
from collections.abc import Sequence

from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.prose import instead_of, reason_of, shorten
from hive_lsp.core.text.terminal import one_line, plural

# Hivelore's markers, so that a file never has one section from each tool.
START = "<!-- haive:bridge-start -->"
END = "<!-- haive:bridge-end -->"
GENERATED = "<!-- Written by `hive-lsp bridges sync` from .ai/memories/. Edits between these markers are lost. -->"
INTRODUCTION = (
    "## The team's lessons",
    "",
    "They are kept in `.ai/memories/`, and a commit that repeats a blocking one is refused.",
    '- Before a task: `hive-lsp briefing --task "…" --files PATH`. One lesson in full: `hive-lsp memory get NAME`.',
    "- Before finishing: `hive-lsp check`. Only a person waives a blocking lesson or weakens its sensor.",
    '- After a dead end: `hive-lsp memory tried --what "…" --why-failed "…" --instead "…"`.',
)
_MOST_PATHS = 3
_ROOM_FOR_THE_REST = 80


def section_span(text: str) -> tuple[int, int] | None:
    """From the start marker to the end of the end marker. A marker that is quoted or fenced is people's text."""
    markers: list[tuple[str, int]] = []
    fence = ""
    for match in re.finditer(rf"(?<![^\r\n])\ufeff?[ \t]*(?:(```|~~~)|({START}|{END})(?=[ \t]*(?![^\r\n])))", text):
        if match[1] and len(markers) != 1 and fence in ("", match[1]):
            fence = "" if fence else match[1]
        elif match[2] and not fence:
            markers.append((match[2], match.start(2)))
    if fence and not markers:
        raise ValueError("it has a code fence that is never closed")
    if markers and [marker for marker, _ in markers] != [START, END]:
        raise ValueError(f"it needs one {START} and, after it, one {END}")
    return (markers[0][1], markers[1][1] + len(END)) if markers else None


def outside_section(text: str) -> str:
    start, end = section_span(text) or (0, 0)
    return text[:start] + text[end:]


def with_section(text: str, section: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    section = section.replace("\n", newline)
    if span := section_span(text):
        return text[: span[0]] + section + text[span[1] :]
    gap = "" if not text or text.endswith(newline * 2) else newline if text.endswith("\n") else newline * 2
    return text + gap + section + newline


def section(opening: Sequence[str], memories: Sequence[Memory], room: int) -> str:
    """As many of the memories as fit in `room` bytes, in their order."""
    lines = [START, GENERATED, *opening, ""]
    room -= size("\n".join([*lines, END])) + _ROOM_FOR_THE_REST
    for count, memory in enumerate(memories):
        line = _lesson(memory)
        if (room := room - size(f"{line}\n")) < 0:
            lines.append(f"- And {plural(len(memories) - count, 'more lesson')}: `hive-lsp memory search WORDS`.")
            break
        lines.append(line)
    return "\n".join([*lines, END])


def size(text: str) -> int:
    """In bytes, as if with CRLF, so that every checkout lists the same lessons."""
    return len(text.replace("\r\n", "\n").replace("\n", "\r\n").encode(errors="replace"))


def paths_of(memory: Memory) -> tuple[str, ...]:
    """From the repository's root. Empty for a lesson that holds everywhere."""
    typed = (memory.sensor and memory.sensor.paths) or memory.anchor.paths
    paths = entries(memory.root, typed or ("",))
    return () if {"", "**", "**/*"} & set(paths) else tuple(path for path in paths if ".." not in path.split("/"))


def blocks(memory: Memory) -> bool:
    return memory.sensor is not None and memory.sensor.severity == "block"


def _lesson(memory: Memory) -> str:
    paths = paths_of(memory)
    labels = [
        _code(memory.slug),
        *["blocking"] * blocks(memory),
        *["needs a person's approval"] * memory.requires_human_approval,
        *[f"in {', '.join(map(_code, paths[:_MOST_PATHS]))}{', …' * (len(paths) > _MOST_PATHS)}"] * bool(paths),
    ]
    instead = instead_of(memory.body)
    message = memory.sensor.message if memory.sensor and memory.sensor.message != memory.title else ""
    detail = f"Instead: {instead}" if instead else message or reason_of(memory.body)
    title = _inert(memory.title, 120)
    return f"- {title} ({'; '.join(labels)})" + (
        f". {_inert(detail, 200)}" if detail and detail != memory.title else ""
    )


def _code(text: str) -> str:
    return f"`{shorten(one_line(text), 120).replace('`', '').replace('<!--', '')}`"


def _inert(text: str, limit: int) -> str:
    """A lesson cannot open a comment or a fence, or import a file with `@path`."""
    line = shorten(one_line(re.sub(r"(?:```|~~~)\w*", "`", text).replace("**", "")), limit).replace("<!--", "&lt;!--")
    parts = (line + "`" * (line.count("`") % 2)).split("`")
    parts[::2] = [re.sub(r"(?<!\w)@[^\s]+", r"`\g<0>`", part) for part in parts[::2]]
    return "`".join(parts)

"""The marked section of an instruction file, and the lessons listed in it."""

import re
from collections.abc import Sequence

from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory import fences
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
_MARKER = re.compile(rf"(?<![^\r\n])\ufeff?[ \t]*({START}|{END})(?=[ \t]*(?![^\r\n]))")
_MOST_PATHS = 3
_ROOM_FOR_THE_REST = 80


def section_span(text: str) -> tuple[int, int] | None:
    """From the start marker to the end of the end marker. A marker that is quoted or fenced is people's text."""
    start = _marker_outside_code(text)
    if not start:
        if fences.missing_mark(text.replace("\ufeff", " ")):
            raise ValueError("it has a code fence that is never closed")
        return None
    # What stands between the markers is written over, so a fence there hides nothing.
    end = _MARKER.search(text, start.end())
    if start[1] != START or not end or end[1] != END or _marker_outside_code(text[end.end() :]):
        raise ValueError(f"it needs one {START} and, after it, one {END}")
    return start.start(1), end.end(1)


def _marker_outside_code(text: str) -> re.Match[str] | None:
    code_lines = fences.fenced_lines(text.replace("\ufeff", " "))
    for marker in _MARKER.finditer(text):
        if len(re.findall(r"\r\n?|\n", text[: marker.start()])) not in code_lines:
            return marker
    return None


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
    labels = [_code(memory.slug)]
    if blocks(memory):
        labels.append("blocking")
    if memory.requires_human_approval:
        labels.append("needs a person's approval")
    if paths:
        more = ", …" if len(paths) > _MOST_PATHS else ""
        labels.append(f"in {', '.join(map(_code, paths[:_MOST_PATHS]))}{more}")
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
    line = shorten(one_line(fences.marks_as_ticks(text).replace("**", "")), limit).replace("<!--", "&lt;!--")
    parts = (line + "`" * (line.count("`") % 2)).split("`")
    parts[::2] = [re.sub(r"(?<!\w)@[^\s]+", r"`\g<0>`", part) for part in parts[::2]]
    return "`".join(parts)

"""Reads and applies the `*** Begin Patch` format of the `apply_patch` tool."""

import re
from typing import Literal, NamedTuple

from hive_lsp.features.agents.hooks.replacing import Unpredictable, seek

BEGIN = "*** Begin Patch"
_FILE = re.compile(r"\*\*\* (Add|Delete|Update) File:(.+)")
_MOVE = "*** Move to:"

Action = Literal["add", "delete", "update"]
_ACTIONS: dict[str, Action] = {"Add": "add", "Delete": "delete", "Update": "update"}


class FilePatch(NamedTuple):
    action: Action
    path: str
    lines: list[str]
    moved_to: str | None = None


class _Chunk(NamedTuple):
    anchors: list[str]
    old: list[str]
    new: list[str]
    at_end: bool = False


def read_patch(patch: str) -> list[FilePatch]:
    """Whatever stands around the markers, such as a shell's here-document, is skipped."""
    lines = patch.split("\n")
    marks = [line.strip() for line in lines]
    begin = next((number for number, mark in enumerate(marks) if mark.endswith(BEGIN)), -1)
    end = max((number for number, mark in enumerate(marks) if mark.startswith("*** End Patch")), default=len(lines))
    files: list[FilePatch] = []
    for line in lines[begin + 1 : end]:
        # In an update, a marker behind one space is a line of context.
        is_context = line.startswith(" ") and files and files[-1].action == "update" and files[-1].lines
        if not is_context and (header := _FILE.fullmatch(line.strip())):
            files.append(FilePatch(_ACTIONS[header[1]], header[2].strip(), []))
        elif files and not files[-1].lines and line.strip().startswith(_MOVE):
            files[-1] = files[-1]._replace(moved_to=line.strip().removeprefix(_MOVE).strip())
        elif files:
            files[-1].lines.append(line)
    if not files:
        raise Unpredictable("the patch names no file")
    return files


def added_text(patch: FilePatch) -> str:
    return "".join(f"{line.removeprefix('+')}\n" for line in _trimmed(patch.lines))


def updated_text(patch: FilePatch, text: str) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    result: list[str] = []
    appended: list[str] = []
    done = 0
    for chunk in _chunks(_trimmed(patch.lines)):
        start = done
        for anchor in chunk.anchors:
            # Some agents refuse a patch whose anchor is missing, and others go on without it.
            found = seek(lines, [anchor], start)
            start = start if found is None else found + 1
        if not chunk.old:
            appended += chunk.new
            continue
        place, chunk = _locate(lines, chunk, start, done)
        result += [*lines[done:place], *chunk.new]
        done = place + len(chunk.old)
    return "".join(f"{line}\n" for line in [*result, *lines[done:], *appended])


def _trimmed(lines: list[str]) -> list[str]:
    return lines[: max((number + 1 for number, line in enumerate(lines) if line), default=0)]


def _chunks(lines: list[str]) -> list[_Chunk]:
    chunks = [_Chunk([], [], [])]
    for line in lines:
        if line.startswith("@@"):
            if chunks[-1].old or chunks[-1].new:
                chunks.append(_Chunk([], [], []))
            chunks[-1].anchors.extend([line[2:].removeprefix(" ")] if line[2:].strip() else [])
        elif line.rstrip() == "*** End of File":
            chunks[-1:] = [chunks[-1]._replace(at_end=True), _Chunk([], [], [])]
        elif line or chunks[-1] != _Chunk([], [], []):
            content = line[1:] if line[:1] in " +-" else line
            chunks[-1].old.extend([] if line.startswith("+") else [content])
            chunks[-1].new.extend([] if line.startswith("-") else [content])
    return chunks


def _locate(lines: list[str], chunk: _Chunk, start: int, done: int) -> tuple[int, _Chunk]:
    """A chunk's last empty line may only stand for the end of the file, or for a gap before the next chunk."""
    shorter = chunk._replace(old=chunk.old[:-1], new=chunk.new[:-1] if chunk.new[-1:] == [""] else chunk.new)
    for attempt in (chunk, shorter) if shorter.old and not chunk.old[-1] else (chunk,):
        end = [max(len(lines) - len(attempt.old), done)] if chunk.at_end else []
        for origin in (*end, start, max(start - 1, done)):
            if (place := seek(lines, attempt.old, origin)) is not None:
                return place, attempt
    raise Unpredictable("the lines that the patch changes are not in the file")

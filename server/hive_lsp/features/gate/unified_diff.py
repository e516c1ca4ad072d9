"""Reads a unified diff that a person or an agent supplies. These are often typed, so no line count is trusted."""

import re
from codecs import decode
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_lsp.core.memory.span import normalise

_HUNK = re.compile(r"@@(?: -(\d{1,7})(?:,\d+)? \+(\d{1,7}))?")
_NOWHERE = "/dev/null"


class Side(NamedTuple):
    """A hunk's lines before or after the change."""

    start: int  # from 0
    lines: list[str]


class Patch(NamedTuple):
    old_path: str | None  # None for a new file
    new_path: str | None  # None for a deleted one
    hunks: list[tuple[Side, Side]]

    def reversed(self) -> "Patch":
        return Patch(self.new_path, self.old_path, [(new, old) for old, new in self.hunks])

    def applied_to(self, text: str) -> str | None:
        """None where a hunk does not fit. Each goes to the place nearest to the one that it states."""
        lines, result, done = text.split("\n"), [], 0
        for old, new in self.hunks:
            size = len(old.lines)
            places = _outwards(old.start, done, len(lines) - size)
            starts = (at for at in places if not size or lines[at] == old.lines[0])
            if (place := next((at for at in starts if lines[at : at + size] == old.lines), None)) is None:
                return None
            result += [*lines[done:place], *new.lines]
            done = place + size
        return "\n".join([*result, *lines[done:]])

    def fragment(self) -> str:
        """All that the patch itself shows of the new file, each line at its stated number."""
        lines: list[str] = []
        for _, new in self.hunks:
            lines += [""] * (new.start - len(lines)) + new.lines
        return "\n".join([*lines, ""])


def _outwards(start: int, first: int, last: int) -> Iterator[int]:
    """The numbers from `first` to `last`, the nearest to `start` first."""
    start = max(first, min(start, last))
    for distance in range(last - first + 1):
        yield from (at for at in (start - distance, start + distance) if first <= at <= last)


def read_diff(text: str, paths: Sequence[str] = ()) -> list[Patch]:
    """Text that names no file is taken as a hunk, or else as added lines, of each of `paths`."""
    lines = normalise(text).removesuffix("\n").split("\n")
    starts = [index for index in range(len(lines)) if _starts_file(lines, index)]
    if starts:
        found = (_patch(lines[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True))
        return [patch for patch in found if patch.old_path or patch.new_path]
    is_hunk = any(line.startswith(("+", "@@")) for line in lines) and all(line[:1] in "+-@ \\" for line in lines)
    return [Patch(path, path, _hunks(lines if is_hunk else [f"+{line}" for line in lines])) for path in paths]


def _starts_file(lines: Sequence[str], index: int) -> bool:
    if lines[index].startswith("diff --git "):
        return True
    following = [*lines[index : index + 3], "", ""]
    has_pair = following[0].startswith("--- ") and following[1].startswith("+++ ") and following[2].startswith("@@")
    has_one = following[0].startswith("+++ b/") and not (index and lines[index - 1].startswith("--- "))
    if not has_pair and not has_one:
        return False
    # Unless it belongs to the header that `diff --git` began.
    above = (
        line for line in reversed(lines[max(index - 8, 0) : index]) if not line[:1].isalpha() or line[:5] == "diff "
    )
    return not next(above, "").startswith("diff --git ")


def _patch(lines: Sequence[str]) -> Patch:
    names: dict[str, str] = {}
    for index, line in enumerate(lines):
        if line.startswith("@@") or "+++" in names:
            lines = lines[index:]
            break
        if header := re.match(r"(---|\+\+\+|rename from|rename to) (.+)", line):
            names[header[1]] = _path(header[2], prefixed=header[1][0] != "r")
    else:
        lines = []
    new = names.get("rename to") or names.get("+++")
    old = names.get("rename from") or names.get("---") or new
    return Patch(None if old == _NOWHERE else old, None if new == _NOWHERE else new, _hunks(lines))


def _path(written: str, *, prefixed: bool) -> str:
    path = written.partition("\t")[0].strip()
    if re.fullmatch(r'"(?:[^"\\]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*"', path):
        path = decode(path[1:-1].encode(errors="replace"), "unicode_escape").encode("latin-1").decode(errors="replace")
    return re.sub(r"^[abciwo]/", "", path) if prefixed else path


def _hunks(lines: Sequence[str]) -> list[tuple[Side, Side]]:
    hunks: list[tuple[Side, Side]] = []
    for line in lines:
        header = _HUNK.match(line)
        if header or not hunks:
            old_start, new_start = (max(int(number or 1) - 1, 0) for number in (header.groups() if header else (1, 1)))
            hunks.append((Side(old_start, []), Side(new_start, [])))
        for side, signs in zip(hunks[-1], ("- ", "+ "), strict=True):
            if not header and line[:1] in signs:
                side.lines.append(line[1:])
    return hunks

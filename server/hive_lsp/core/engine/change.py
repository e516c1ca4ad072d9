"""The two sides of a change, as normalised texts."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

MAX_SOURCE_SIZE = 4 * 1024 * 1024

_SIMILAR = 0.5
_COMMON_LINE = 50


class Diff(NamedTuple):
    """The files that differ from one parent. One that is only in `before` is gone, and one only in `after` is new."""

    before: Mapping[str, str]
    after: Mapping[str, str]
    renames: Mapping[str, str] = {}  # new path to old path

    def predecessor(self, path: str) -> str | None:
        old = self.renames.get(path, path)
        return old if old in self.before else None


class Change(NamedTuple):
    diffs: tuple[Diff, ...]  # one for each parent, and at least one
    too_large: tuple[str, ...] = ()
    paths: frozenset[str] = frozenset()  # all that differs from every parent: deleted, binary and `.ai/` files too
    unreadable: tuple[str, ...] = ()

    @property
    def files(self) -> dict[str, str]:
        """What is checked. A file that a merge takes whole from one parent brings nothing new."""
        first, *others = self.diffs
        return {path: text for path, text in first.after.items() if all(path in diff.after for diff in others)}


def diff_of(before: Mapping[str, str], after: Mapping[str, str]) -> Diff:
    gone = {path: text for path, text in before.items() if path not in after}
    new = {path: text for path, text in after.items() if path not in before}
    return Diff(before, after, find_renames(gone, new) if gone and new else {})


def find_renames(gone: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """Pairs files that share half their text. Git's own detection misses untracked files, and obeys settings."""
    by_text: dict[str, list[str]] = {}
    for path, text in sorted(gone.items()):
        by_text.setdefault(text, []).append(path)
    renames = {}
    for path, text in sorted(new.items()):
        if twins := by_text.get(text):
            renames[path] = max(twins, key=lambda old: _shared_tail(old, path))
            twins.remove(renames[path])
    left = {path: _lines(text) for text, paths in by_text.items() for path in paths}
    added = {path: _lines(text) for path, text in new.items() if left and path not in renames}
    for _, _, path, old in sorted(_similar(left, added), reverse=True):
        if path not in renames and left.pop(old, None) is not None:
            renames[path] = old
    return renames


def _similar(gone: Mapping[str, set[str]], new: Mapping[str, set[str]]) -> list[tuple[float, int, str, str]]:
    holders: dict[str, list[str]] = {}
    for path, lines in gone.items():
        for line in lines:
            holders.setdefault(line, []).append(path)
    pairs = []
    for path, lines in new.items():
        votes = Counter(old for line in lines if len(olds := holders.get(line, ())) <= _COMMON_LINE for old in olds)
        for old, _ in sorted(votes.items(), key=lambda vote: (-vote[1], vote[0]))[:5]:
            score = _weight(lines & gone[old]) / max(_weight(lines), _weight(gone[old]))
            if score >= _SIMILAR:
                pairs.append((score, _shared_tail(old, path), path, old))
    return pairs


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}


def _weight(lines: set[str]) -> int:
    return sum(map(len, lines))


def _shared_tail(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one[::-1], other[::-1], strict=False)) if a != b), len(one))

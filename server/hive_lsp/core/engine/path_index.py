"""Answers which of many paths a scope entry matches, without trying each path."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import takewhile

from hive_lsp.core.engine.scope import is_glob, matches


def fixed_part(entry: str) -> str:
    """The file or folder that an entry starts with, before any wildcard."""
    return "/".join(takewhile(lambda part: not is_glob(part), entry.split("/")))


class PathIndex:
    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = sorted(paths)

    def matching(self, entry: str) -> Iterator[str]:
        # A name with an accent may be written in either Unicode form.
        start = "".join(takewhile(str.isascii, prefix := fixed_part(entry)))
        start = start if start == prefix else start[:-1]
        for position in range(bisect_left(self._paths, start), len(self._paths)):
            if not (path := self._paths[position]).startswith(start):
                return
            if matches(entry, path):
                yield path

    def has_match(self, entry: str) -> bool:
        return any(self.matching(entry))

"""The other files of a project, as far as one question about a name may read them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from hive_lsp.core.syntax.dialects import dialect_of
from hive_lsp.core.syntax.dialects.base import Dialect
from hive_lsp.core.syntax.languages import family_of, grammar_for
from hive_lsp.core.syntax.outline import Outline, outline_of

# What one question may parse, besides the files that hold the name and the definition.
_MOST_FILES = 24
_MOST_CHARACTERS = 600_000
# The folder in which a name must be unique holds at most this many files, so that git can search it at once.
_NEIGHBOURHOOD = 5000
# Apart from the memory of the files that are being edited, which these would push out.
_kept_outline = lru_cache(2 * _MOST_FILES)(outline_of)


class File(NamedTuple):
    path: str
    outline: Outline

    @property
    def grammar(self) -> str:
        return self.outline.source.grammar

    @property
    def dialect(self) -> Dialect:
        return self.outline.source.dialect


class Listing:
    """The paths of a project's files, sorted."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths
        self._named: dict[str, list[str]] = {}

    @cached_property
    def _lines(self) -> str:
        """One text is searched many times sooner than a list, and is quicker to build than an index."""
        return "\n/".join(["", *self.paths]) + "\n"

    def named(self, stem: str) -> list[str]:
        """The files that have this name before their extension, or that may be the entry of a folder of this name."""
        if stem not in self._named:
            lines = self._lines
            found = re.finditer(rf"/{re.escape(stem)}(?:/(?:src/)?(?:__init__|index|mod|lib|main))?\.[\w.]+\n", lines)
            self._named[stem] = [lines[lines.rfind("\n", 0, one.start()) + 2 : one.end() - 1] for one in found]
        return self._named[stem]

    def under(self, folder: str) -> Sequence[str]:
        paths = self.paths
        return paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")] if folder else paths

    def has(self, path: str) -> bool:
        index = bisect_left(self.paths, path)
        return index < len(self.paths) and self.paths[index] == path

    def neighbourhood(self, path: str) -> str:
        """The whole project, or in a very large one the widest folder around a file that is quick to search."""
        folders = path.split("/")[:-1]
        around = ["/".join(folders[:length]) for length in range(len(folders) + 1)]
        return next((folder for folder in around if len(self.under(folder)) <= _NEIGHBOURHOOD), path)


class Sources:
    """`read` gives a file's text, and `search` the files under some entries that may hold a word."""

    def __init__(
        self, listing: Listing, read: Callable[[str], str], search: Callable[[str, Sequence[str]], Sequence[str]]
    ) -> None:
        self.listing, self.read, self.search = listing, read, search
        self._files: dict[str, File] = {}
        self._files_left, self._characters_left = _MOST_FILES, _MOST_CHARACTERS

    @classmethod
    def of(cls, texts: Mapping[str, str]) -> "Sources":
        """A project that consists of these files."""
        return cls(Listing(sorted(texts)), lambda path: texts.get(path, ""), lambda word, entries: list(texts))

    def given(self, path: str) -> File:
        """A file that the question is about."""
        return self._files.setdefault(path, File(path, outline_of(path, self.read(path))))

    def parsed(self, path: str) -> File | None:
        """None once the question has read as much as it may."""
        if path not in self._files:
            text = self.read(path)
            if not self._files_left or len(text) > self._characters_left:
                return None
            self._files_left -= 1
            self._characters_left -= len(text)
            self._files[path] = File(path, _kept_outline(path, text))
        return self._files[path]

    def may_define(self, path: str, name: str) -> bool:
        """Judged from the text alone: a line that starts a definition has the name, or one that assigns to it."""
        text = self.read(path)
        if name not in text:
            return False
        lines = re.findall(rf"(?m)^.{{0,200}}(?<![\w.>]){re.escape(name)}\b.{{0,200}}", text)
        return any(map(_definition_pattern(grammar_for(path), name).search, map(str.encode, lines)))


def same_family(path: str, other: str) -> bool:
    return family_of(grammar_for(path) or "") == family_of(grammar_for(other) or "")


@lru_cache(64)
def _definition_pattern(grammar: str | None, name: str) -> re.Pattern[bytes]:
    wanted = re.escape(name.encode())
    heads = [head for _, head in dialect_of(grammar).heads if b"(?P<name>" in head]
    heads = [head.replace(b"(?P<name>", rb"(?=(?:\w+::)*%s\b)(?:" % wanted) for head in heads]
    heads = [re.sub(rb"\(\?P<\w+>", b"(?:", head).replace(b"NAME", rb"[\w$\x80-\xff]+") for head in heads]
    assignment = rb"%s(?: +(?:=|struct\b|interface\b)|: )" % wanted
    return re.compile(rb"^\s*(?:[\w()@]+ +){0,5}?(?:%s)" % b"|".join([*heads, assignment]))

"""Looks for an anchored definition that its files no longer hold: in other files, and under other names."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.anchoring import shapes
from hive_lsp.core.engine.renamed_definitions import FileText, Rename, renames_of, words_in
from hive_lsp.core.engine.scope import matches_any
from hive_lsp.core.syntax.definitions import WORD, symbol_name
from hive_lsp.core.syntax.languages import extension_of, family_of, language_of
from hive_lsp.features.lessons.anchored_code import Code, History, Homes

_MOST_FILES = 20
# A definition with fewer different words has twins by chance, so it is not sought in files that were there before.
_DISTINCTIVE = 6


class Sighting(NamedTuple):
    """A version of the code in which an anchor held, and its definitions there."""

    version: Code
    homes: Homes


class Moves(NamedTuple):
    """The other files that define a lost symbol's name, and did not while its anchor held."""

    unchanged: Sequence[str] = ()  # with the same syntax tree
    edited: Sequence[str] = ()
    doubtful: Sequence[str] = ()  # these may hold a namesake, so only a person can choose one


class LostSymbol(NamedTuple):
    symbol: str
    scope: Sequence[str]  # the anchor's entries, and where their files have gone
    commit: str | None  # the anchor's
    code: Code
    history: History
    buffers: Mapping[str, str] = {}

    def last_seen(self, *, latest: bool = True) -> Sighting | None:
        """Without `latest`, the anchor's commit will do, which spares a search of the history."""
        for version in self._versions(latest):
            if version and (homes := version.homes(self.symbol, self.scope) or self._before_its_file_moved(version)):
                return Sighting(version, homes)
        return None

    def _versions(self, latest: bool) -> Iterator[Code | None]:
        yield self.history.at("HEAD")
        if not latest:
            yield self.history.at(self.commit)
        yield from self.history.before_edits_of(symbol_name(self.symbol), self.scope)
        yield self.history.at(self.commit)
        yield self.history.before_creation_of(self.scope)

    def _before_its_file_moved(self, version: Code) -> Homes:
        """The anchor's path may have been repaired already, so that an earlier version has the file under another."""
        if all(version.matching(entry) for entry in self.scope):
            return {}
        everywhere = version.homes(self.symbol, [""])
        return {path: found for path, found in everywhere.items() if not self.code.matching(path)}

    def moves(self, seen: Sighting | None) -> Moves:
        """Where it may have gone under its own name. A file that defined the name all along holds something else."""
        old = seen.homes if seen else {}
        families = {_family(path) for path in [*old, *self.scope] if extension_of(path)}
        everywhere = self.code.homes(self.symbol, [""], self.buffers)
        found = {path: homes for path, homes in everywhere.items() if not families or _family(path) in families}
        earlier = (seen and seen.version) or self.history.at(self.commit) or self.history.at("HEAD")
        former = earlier.homes(self.symbol, [""]) if earlier and found else {}
        new = {path: homes for path, homes in found.items() if path not in former}
        defining = [path for path, homes in found.items() if homes[0].kind != WORD]
        was = frozenset().union(*(shapes(path, seen.version.text(path), old[path]) for path in old)) if seen else set()
        if same := [path for path, homes in new.items() if was & shapes(path, self._text(path), homes)]:
            return Moves(unchanged=same)
        if former and not seen:
            return Moves(doubtful=defining)
        candidates = [path for path in defining if path in new]
        # A namesake that has left its own file may be the one that turned up.
        return Moves(doubtful=candidates) if former.keys() - {*old, *everywhere} else Moves(edited=candidates)

    def renames_in_place(self, homes: Homes) -> list[Rename]:
        """Since the anchor's commit, in files where the symbol now names only other definitions."""
        then = self.history.at(self.commit)
        return [one for path in homes if then for one in self._renames_in(path, FileText(path, then.text(path)), then)]

    def renames(self, seen: Sighting) -> list[Rename]:
        """What it may be called now. Outside the anchor's files, only what differs in name alone counts."""
        found = []
        for old_path in seen.homes:
            before = FileText(old_path, seen.version.text(old_path))
            near = [rename for path in self._near(old_path) for rename in self._renames_in(path, before, seen.version)]
            far = () if any(rename.is_exact for rename in near) else self._far(before, seen)
            found += near + [
                one for path in far for one in self._renames_in(path, before, seen.version) if one.is_exact
            ]
        return [rename for rename in found if rename.is_exact] or found

    def _near(self, old_path: str) -> list[str]:
        """The definition's own file, or else those of the anchor that it may have been renamed to."""
        if self.code.matching(old_path):
            return [old_path]
        return [entry for entry in dict.fromkeys(self.scope) if self.code.matching(entry) == [entry]][:_MOST_FILES]

    def _far(self, before: FileText, seen: Sighting) -> list[str]:
        """The other changed files that hold every word of the definition."""
        words = set(words_in(before, seen.homes[before.path][-1]))
        holders = self.code.holding(max(sorted(words), key=len, default=""), [""])
        near = self._near(before.path)
        paths = [path for path in holders if path not in near and _family(path) == _family(before.path)]
        paths = [path for path in paths if all(word in self._text(path) for word in words)]
        paths.sort(key=lambda path: (bool(seen.version.matching(path)), not matches_any(self.scope, path)))
        is_file_gone = not self.code.matching(before.path)
        return [
            path
            for path in paths[:_MOST_FILES]
            if len(words) >= _DISTINCTIVE or (is_file_gone and not seen.version.matching(path))
        ]

    def _renames_in(self, path: str, before: FileText, version: Code) -> list[Rename]:
        former_text = version.text(path)
        is_same_file = path == before.path or not (former_text or self.code.matching(before.path))
        return renames_of(self.symbol, before, FileText(path, self._text(path)), None if is_same_file else former_text)

    def _text(self, path: str) -> str:
        return self.buffers[path] if path in self.buffers else self.code.text(path)


def _family(path: str) -> str:
    return family_of(language_of(path) or extension_of(path))

"""Tells when a refactor takes code out of a block sensor's scope, and which entries would follow it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from posixpath import commonpath, dirname, splitext

from hive_lsp.core.engine.change import Diff
from hive_lsp.core.engine.kinds import text_kind_of
from hive_lsp.core.engine.moved_code import CodeMoves
from hive_lsp.core.engine.path_index import PathIndex, fixed_part
from hive_lsp.core.engine.report import ScopeRepair
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import Scope, is_glob, is_scanned, matches, matches_any
from hive_lsp.core.syntax.file_kinds import is_document


class ScopeMoves:
    """The moves of one diff. `listing` gives every file of its after side, and `changed` every path that differs."""

    def __init__(self, diff: Diff, listing: Callable[[], Sequence[str]], changed: Collection[str]) -> None:
        self._diff, self._listing, self._changed = diff, listing, {*changed, *diff.after}
        self._moved = CodeMoves(diff)
        self._gone = PathIndex(diff.before.keys() - diff.after.keys())
        self._sources = PathIndex(diff.shrunk())
        self._leaving = cache(self._find_leaving)
        self._emptied: dict[str, bool] = {}
        self._following: dict[tuple[str, tuple[tuple[str, str], ...]], list[str]] = {}

    @cached_property
    def _files(self) -> PathIndex:
        return PathIndex(self._listing())

    def is_emptied(self, entry: str) -> bool:
        """Whether the entry matched files before the change, and matches none after it."""
        if entry not in self._emptied:
            self._emptied[entry] = self._gone.has_match(entry) and not self._files.has_match(entry)
        return self._emptied[entry]

    def repair(self, old: Rule, new: Rule, entries: Iterable[str]) -> ScopeRepair | None:
        """For those of the old rule's `entries` that are emptied, and whose code lives on outside the new scope."""
        include = {
            entry: self._entries_following(entry, moves)
            for entry in filter(self.is_emptied, entries)
            if (moves := list(self._escapes(entry, old, new)))
        }
        if not include:
            return None
        exclude = {
            entry: self._entries_following(entry, moves)
            for entry in filter(self.is_emptied, old.scope.exclude)
            if (moves := [(path, to) for path in self._gone.matching(entry) if (to := self._moved.new_name(path))])
        }
        return ScopeRepair(include, exclude)

    def remarks(self, old: Rule, new: Rule) -> Iterator[str]:
        """On the moves out of the scope that need no repair, and on the entries whose code is deleted for good."""
        for entry in old.scope.include:
            moves = self._escapes(entry, old, new)
            if (first := next(moves, None)) and not self.is_emptied(entry):
                others = f" (and {count} more)" if (count := len(list(moves))) else ""
                yield f"code moved from {first[0]} to {first[1]}{others}, which `{new.slug}` does not guard"
            elif not first and entry in new.scope.include and self.is_emptied(entry):
                yield f"`{entry}` no longer matches any file, so `{new.slug}` guards nothing there"

    def _escapes(self, entry: str, old: Rule, new: Rule) -> Iterator[tuple[str, str]]:
        """Each guarded file under an entry, with each file outside the new scope that has its code."""
        kind, sensor = text_kind_of(new.sensor), new.sensor
        for source, path in self._leaving(entry, old.reach, (*new.scope.include, *new.reach.exclude)):
            if not (kind and sensor) or kind.probe(sensor, path, self._diff.after[path]):
                yield source, path

    def _find_leaving(self, entry: str, guarded: Scope, settled: tuple[str, ...]) -> list[tuple[str, str]]:
        """The moves to code that no `settled` entry matches. Many sensors share a scope, and so share this."""
        return [
            (source, path)
            for source in filter(guarded.covers, self._sources.matching(entry))
            for path in self._moved.destinations(source)
            if is_scanned(path) and not matches_any(settled, path) and (is_document(source) or not is_document(path))
        ]

    def _entries_following(self, entry: str, moves: Collection[tuple[str, str]]) -> list[str]:
        """As few as cover the new places, and no file that was there before."""
        key = entry, tuple(moves)
        if key not in self._following:
            paths = sorted({path for _, path in moves})
            guesses = dict.fromkeys(_guess(entry, source, path) for source, path in moves)
            folder = commonpath([dirname(path) for path in paths])
            package = [folder + entry[len(fixed_part(entry)) :]] if folder and len(paths) > 1 else []
            found: list[str] = []
            for guess in (*package, *filter(None, guesses)):
                covered = {path for path in paths if matches(guess, path)}
                if covered and all(map(self._is_new, self._files.matching(guess))):
                    found.append(guess)
                    paths = [path for path in paths if path not in covered]
            self._following[key] = found + paths
        return self._following[key]

    def _is_new(self, path: str) -> bool:
        return path in self._changed and path not in self._diff.before


def following(scope: Scope, repair: ScopeRepair) -> Scope:
    """The scope with the new entries added."""
    include, exclude = ([new for entries in part.values() for new in entries] for part in repair)
    return Scope((*scope.include, *include), (*scope.exclude, *exclude))


def _guess(entry: str, source: str, path: str) -> str | None:
    """The entry with the new name of its folder, and with the new extension if it names the old one."""
    fixed = fixed_part(entry)
    (old_stem, old_extension), (stem, extension) = splitext(source), splitext(path)
    below, pattern = old_stem[len(fixed) :], entry[len(fixed) :]
    if entry == source or not stem.endswith(below):
        return None
    if is_glob(entry) and pattern.endswith(old_extension):
        pattern = pattern.removesuffix(old_extension) + extension
    return stem.removesuffix(below) + pattern

"""Follows an anchored definition through a rename that its lesson does not know of yet, saved or not."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hive_lsp.core.engine.renamed_definitions import FileText, Rename, renames_of
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.syntax.definitions import Definition, symbol_name
from hive_lsp.features.lessons.anchored_code import Code, History
from hive_lsp.features.lessons.lost_symbols import LostSymbol
from hive_lsp.repo.git import GitError


class SymbolAnchor(NamedTuple):
    """One symbol of one memory."""

    memory: Memory
    symbol: str
    scope: tuple[str, ...]


class _Held(NamedTuple):
    """The latest text of a file in which a symbol was defined, and the full names that it had there."""

    text: str
    names: frozenset[str]


class FollowedRenames:
    """Git is asked only about what the saved files lack, and the answers are kept, so typing starts no process."""

    def __init__(self, code: Code, history: History) -> None:
        self._code, self._history = code, history
        self._held: dict[tuple[str, str], _Held] = {}
        self._committed: dict[tuple[str, tuple[str, ...], str | None], tuple[Code | None, list[FileText]]] = {}

    def rename_in(self, file: FileText, anchor: SymbolAnchor, defined: list[Definition]) -> Rename | None:
        """The new name of an anchor's symbol in this version of a file. `defined` is what the symbol names there."""
        names = frozenset(definition.qualified_name for definition in defined)
        held = self._held.get((file.path, anchor.symbol))
        rename = None
        # Once a function is renamed, a plain symbol falls to any method of that name.
        if not defined or (held and held.names.isdisjoint(names)):
            rename = self._find(file, anchor, held)
        if defined and not rename:
            self._held[file.path, anchor.symbol] = _Held(file.text, names)
        return rename

    def _find(self, file: FileText, anchor: SymbolAnchor, held: _Held | None) -> Rename | None:
        for before in self._earlier_versions(file.path, anchor, held):
            if before != file and len(renames := renames_of(anchor.symbol, before, file)) == 1:
                return renames[0]
        return None

    def _earlier_versions(self, path: str, anchor: SymbolAnchor, held: _Held | None) -> Iterator[FileText]:
        saved = self._code.text(path)
        if self._code.defined(path, saved, anchor.symbol, anchor.scope):
            yield FileText(path, saved)
        elif symbol_name(anchor.symbol):
            with suppress(GitError):  # as in a partial clone without a network
                yield from self._committed_versions(path, anchor)
        if held:
            yield FileText(path, held.text)

    def _committed_versions(self, path: str, anchor: SymbolAnchor) -> list[FileText]:
        symbol, scope, commit = anchor.symbol, anchor.scope, anchor.memory.anchor.commit
        if not self._code.is_small(scope):
            head = self._history.at("HEAD")
            return [FileText(path, head.text(path))] if head else []
        if self._code.homes(symbol, scope):
            return []
        head, known = self._history.at("HEAD"), self._committed.get((symbol, scope, commit))
        if known is None or known[0] is not head:
            seen = LostSymbol(symbol, scope, commit, self._code, self._history).last_seen(latest=False)
            versions = [FileText(home, seen.version.text(home)) for home in seen.homes] if seen else []
            known = self._committed[symbol, scope, commit] = head, versions
        return [one for one in known[1] if one.path == path or (path in scope and not self._code.matching(one.path))]

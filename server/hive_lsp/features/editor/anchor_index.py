"""The memories of a repository, indexed by the code that they are anchored to, for an editor's many small questions."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from posixpath import basename, dirname, splitext
from typing import NamedTuple

from hive_lsp.core.engine.anchoring import is_prose
from hive_lsp.core.engine.renamed_definitions import FileText, Rename
from hive_lsp.core.engine.scope import Scope, is_glob, matches, scope_of
from hive_lsp.core.memory.layout import roots_above
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.span import Span, shared_ends
from hive_lsp.core.syntax.definitions import WORD, Definition, definitions, symbol_name
from hive_lsp.core.syntax.dialects import dialect_of
from hive_lsp.core.syntax.languages import grammar_for
from hive_lsp.core.syntax.receivers import prepare_search
from hive_lsp.core.syntax.uses import Identifier, identifier_at, refers_to
from hive_lsp.features.editor.followed_renames import FollowedRenames, SymbolAnchor
from hive_lsp.features.editor.forsaken_files import ForsakenFiles, SymbolsByFile
from hive_lsp.features.editor.relevance import by_relevance
from hive_lsp.features.lessons.anchored_code import Code, History
from hive_lsp.features.lessons.anchors import Verifier, anchor_scope
from hive_lsp.repo import clock, store
from hive_lsp.repo.disk_changes import EVERYTHING, DiskChanges
from hive_lsp.repo.git import GitError, Repo
from hive_lsp.repo.records import Held
from hive_lsp.repo.trees import WorkTree

_WORDS = re.compile(r"\w+")
# More would push the open file out of the parser's memory.
_MOST_PREPARED = 8
_MOST_READ_IN_A_HOVER = 300
_SLOW_TO_PARSE = 4000  # characters


class ResolvedAnchor(NamedTuple):
    """A symbol anchor, with the definition that it names."""

    pin: SymbolAnchor
    path: str
    definition: Definition
    rename: Rename | None = None  # if the anchor still has the definition's old name


def load_index(
    repo: Repo,
    earlier: "AnchorIndex | None",
    changes: DiskChanges = EVERYTHING,
    memories_changed: bool = True,
    stamps: Mapping[str, str] | None = None,
) -> "AnchorIndex":
    """Indexes the memories on disk, or those that have these `stamps`. It keeps what the earlier index had parsed."""
    code, history = (earlier.code, earlier.history) if earlier else (Code(WorkTree(repo)), History(repo))
    code.look_again(changes if earlier else EVERYTHING)
    history.look_again()
    if earlier:
        earlier.look_again(changes)
        if not memories_changed:
            return earlier
    held = earlier.held if earlier else {}
    index = AnchorIndex(store.load_memories(repo, stamps, held), code, history, earlier)
    index.held = held
    return index


class AnchorIndex:
    def __init__(
        self, memories: Iterable[Memory], code: Code, history: History, earlier: "AnchorIndex | None" = None
    ) -> None:
        self.code, self.history = code, history
        self.renames: FollowedRenames = earlier.renames if earlier else FollowedRenames(code, history)
        self.held: Held[Memory] = {}
        self._forsaken: ForsakenFiles = earlier._forsaken if earlier else ForsakenFiles(code)
        self.by_path = {memory.path: memory for memory in memories}
        now = clock.now()
        anchored = [m for m in self.by_path.values() if (m.anchor.paths or m.anchor.symbols) and m.is_active(now)]
        self._ranked = by_relevance(memory for memory in anchored if memory.type != "session_recap")
        self._rank = {memory.path: rank for rank, memory in enumerate(self._ranked)}
        self._pins: dict[str, list[SymbolAnchor]] = {}
        self._by_word: dict[str, list[SymbolAnchor]] = {}
        self._by_entry: dict[str, list[int]] = {}
        for rank, memory in enumerate(self._ranked):
            scope = anchor_scope(memory)
            self._pins[memory.path] = [SymbolAnchor(memory, symbol, scope) for symbol in memory.anchor.symbols]
            for pin in self._pins[memory.path]:
                self._by_word.setdefault(_word_of(pin.symbol), []).append(pin)
            for entry in scope:
                self._by_entry.setdefault(entry, []).append(rank)
        self._patterns = [entry for entry in self._by_entry if is_glob(entry) or not entry.isascii()]
        guarding = [m for m in self.by_path.values() if m.sensor and m.sensor.paths and m.is_active(now)]
        self._guards: dict[Scope, list[Memory]] = {}
        for memory in guarding:
            assert memory.sensor
            self._guards.setdefault(scope_of(memory.root, memory.sensor.paths, memory.sensor.exclude), []).append(
                memory
            )
        self._covering: dict[str, list[Memory]] = {}
        self._marks: dict[str, tuple[str, list[ResolvedAnchor]]] = {}
        self._words: dict[str, tuple[str, frozenset[str]]] = {}
        self._rewritten: set[str] = set()

    def look_again(self, changes: DiskChanges) -> None:
        """Forgets what depends on the saved files and on HEAD."""
        self._marks = {}
        self._forsaken.forget(changes)
        self._rewritten = self._rewritten.union(list(changes.paths)[:_MOST_PREPARED])

    def covering(self, path: str) -> list[Memory]:
        """The memories whose anchor's paths take in a file, best first."""
        if path not in self._covering:
            plain = [path, *(folder.rstrip("/") for folder in roots_above(path))]
            found = [*plain, *(entry for entry in self._patterns if matches(entry, path))]
            ranks = {rank for entry in found for rank in self._by_entry.get(entry, ())}
            self._covering[path] = [self._ranked[rank] for rank in sorted(ranks)]
        return self._covering[path]

    def marks_in(self, path: str, text: str) -> list[ResolvedAnchor]:
        """The anchored definitions of a file, best memory first. A file with no anchored name in it is not parsed."""
        known = self._marks.get(path)
        if known is None or known[0] != text:
            pins = [pin for memory in self.covering(path) for pin in self._pins[memory.path]]
            known = self._marks[path] = text, [mark for pin in pins for mark in self._resolved(pin, path, text)]
        return known[1]

    def _resolved(self, pin: SymbolAnchor, path: str, text: str) -> list[ResolvedAnchor]:
        defined = self.code.defined(path, text, pin.symbol, pin.scope)
        if rename := self.renames.rename_in(FileText(path, text), pin, defined):
            return [ResolvedAnchor(pin, path, rename.definition, rename)]
        return [ResolvedAnchor(pin, path, definition) for definition in defined]

    @cached_property
    def _symbols_by_file(self) -> SymbolsByFile:
        symbols: dict[str, tuple[str, ...]] = {}
        for pin in (pin for pins in self._pins.values() for pin in pins):
            for entry in filter(grammar_for, pin.scope):
                symbols[entry] = (*symbols.get(entry, ()), pin.symbol)
        return symbols

    def _renamed(self, buffers: Mapping[str, str]) -> list[ResolvedAnchor]:
        """The renamed definitions in the files that are open, were written lately, or have lost an anchored name."""
        # Where there are many files to read, a hover does not wait for them: `prepare` reads them.
        if len(self._forsaken.unread(self._symbols_by_file)) <= _MOST_READ_IN_A_HOVER:
            self._forsaken.read(self._symbols_by_file)
        forsaken = self._forsaken.known(self._symbols_by_file)[:_MOST_PREPARED]
        paths = filter(self.covering, {*buffers, *self._rewritten, *forsaken})
        texts = {path: buffers[path] if path in buffers else self.code.text(path) for path in paths}
        return [mark for path, text in texts.items() for mark in self.marks_in(path, text) if mark.rename]

    def marks_carried_over(self, path: str, text: str) -> list[ResolvedAnchor] | None:
        """The marks of a long file without parsing it again, if the lines edited since hold no anchored name.

        Only their `name_span` is moved. An edit elsewhere can still undo a definition, as by opening a comment.
        """
        known = self._marks.get(path)
        if known is None or known[0] == text or len(text) < _SLOW_TO_PARSE:
            return None
        old, new = known[0].split("\n"), text.split("\n")
        head, tail = shared_ends(old, new)
        edited = set(_WORDS.findall("\n".join([*old[head : len(old) - tail], *new[head : len(new) - tail]])))
        symbols = (symbol for memory in self.covering(path) for symbol in memory.anchor.symbols)
        if any(edited.intersection(_WORDS.findall(symbol)) for symbol in symbols):
            return None
        if any(mark.rename and not edited.isdisjoint(mark.definition.parts) for mark in known[1]):
            return None

        def carried(mark: ResolvedAnchor) -> ResolvedAnchor:
            span = mark.definition.name_span
            shift = len(new) - len(old) if span.line > head else 0
            moved = span._replace(line=span.line + shift, end_line=span.end_line + shift)
            return mark._replace(definition=mark.definition._replace(name_span=moved))

        return list(map(carried, known[1]))

    def about(self, path: str, marks: Iterable[ResolvedAnchor]) -> list[Memory]:
        """Those anchored to the file or to a definition in it, then those whose sensor guards it."""
        marked = {mark.pin.memory.path for mark in marks}
        found = [
            memory
            for memory in self.covering(path)
            if not memory.anchor.symbols or memory.path in marked or path in self._pins[memory.path][0].scope
        ]
        # What names this very file comes before what covers its whole folder.
        found.sort(key=lambda memory: memory.path not in marked and path not in anchor_scope(memory))
        guarding = (memory for scope, memories in self._guards.items() if scope.covers(path) for memory in memories)
        return list({memory.path: memory for memory in (*found, *by_relevance(guarding))}.values())

    def marks_at(
        self, path: str, line: int, column: int, buffers: Mapping[str, str]
    ) -> tuple[Span | None, list[ResolvedAnchor]]:
        """The name at a place in a buffer, and one mark for each memory that is anchored to what the name means."""
        text = buffers[path]
        here = [mark for mark in self.marks_in(path, text) if _is_within(mark.definition.name_span, line, column)]
        if here:
            return here[0].definition.name_span, self._one_each(here)
        renamed = [mark for mark in self._renamed(buffers) if mark.definition.name in text]
        may_name = (
            renamed
            or self._words_in(path, text)
            or (dialect_of(grammar_for(path)).default_exports and self._default_exports(text))
        )
        name = identifier_at(path, text, line, column) if may_name else None
        if name is None or is_prose(path, text, line, column):
            return None, []
        pins = [pin for word in name.names for pin in self._by_word.get(_last_word(word), ())]
        pins += self._default_exports(text) if name.is_default_import else []
        marks = self._meant(path, name, pins, buffers)
        marks += [m for m in renamed if refers_to(self.code.sources(buffers), path, name, m.path, m.definition)]
        return name.span, self._one_each(marks)

    def _meant(
        self, path: str, name: Identifier, pins: list[SymbolAnchor], buffers: Mapping[str, str]
    ) -> list[ResolvedAnchor]:
        text = buffers[path]
        # Only a prototype stands for a definition in another file.
        if (
            pins
            and not dialect_of(grammar_for(path)).prototypes
            and any(d.name_span == name.span for d in definitions(path, text))
        ):
            buffers, pins = {path: text}, [pin for pin in pins if pin.memory in self.covering(path)]
        meant: dict[tuple[str, tuple[str, ...]], list[tuple[str, Definition]]] = {}
        for _, symbol, scope in pins:
            if (symbol, scope) not in meant:
                meant[symbol, scope] = [
                    (home, target)
                    for home, targets in self.code.homes(symbol, scope, buffers).items()
                    for target in targets[:1] + [t for t in targets[1:] if t.kind != WORD]
                    if refers_to(self.code.sources(buffers), path, name, home, target)
                ]
        return [ResolvedAnchor(pin, *found) for pin in pins for found in meant[pin.symbol, pin.scope]]

    def _default_exports(self, text: str) -> list[SymbolAnchor]:
        """An importer names a default export as it likes, but it must name the file."""

        def is_imported(entry: str) -> bool:
            stem = splitext(basename(entry))[0]
            return (
                dialect_of(grammar_for(entry)).default_exports
                and f"/{basename(dirname(entry)) if stem == 'index' else stem}" in text
            )

        return [pin for pins in self._by_word.values() for pin in pins if any(map(is_imported, pin.scope))]

    def _one_each(self, marks: list[ResolvedAnchor]) -> list[ResolvedAnchor]:
        return sorted(
            {m.pin.memory.path: m for m in reversed(marks)}.values(), key=lambda m: self._rank[m.pin.memory.path]
        )

    def _words_in(self, path: str, text: str) -> frozenset[str]:
        known = self._words.get(path)
        if known is None or known[0] != text:
            words = _WORDS.findall(text) if self._by_word else ()
            known = self._words[path] = text, frozenset(self._by_word.keys() & words)
        return known[1]

    def has_changed(self, mark: ResolvedAnchor, buffers: Mapping[str, str]) -> bool | None:
        """Whether the definition differs from the anchor's commit. Git is asked once for each commit and file."""
        memory, symbol, scope = mark.pin
        text = buffers.get(mark.path) or self.code.text(mark.path)
        homes = {mark.path: self.code.defined(mark.path, text, symbol, scope)}
        verifier = Verifier(self.code, self.history, buffers)
        try:
            if mark.rename:
                return verifier.has_changed_besides_name(memory, symbol, mark.rename)
            return verifier.has_changed(memory, symbol, homes)
        except GitError:  # as in a partial clone without a network
            return None

    def prepare(self, path: str, buffers: Mapping[str, str]) -> None:
        """Parses, and asks git, ahead of the hovers that a buffer is likely to get."""
        text = buffers[path]
        marks = self.marks_in(path, text)
        self._renamed(buffers)
        words = self._words_in(path, text)
        if words:
            definitions(path, text)
        foreign = sorted(words - {_last_word(mark.definition.name) for mark in marks})
        for pin in [self._by_word[word][0] for word in foreign[:_MOST_PREPARED]]:
            homes = self.code.homes(pin.symbol, pin.scope, buffers)
            marks = [*marks, *(ResolvedAnchor(pin, home, found[0]) for home, found in list(homes.items())[:1])]
        for mark in marks[-_MOST_PREPARED:]:
            prepare_search(self.code.sources(buffers), path, mark.path, mark.definition)
        for mark in list({(m.path, m.pin.memory.anchor.commit): m for m in marks}.values())[:_MOST_PREPARED]:
            self.has_changed(mark, buffers)
        self._forsaken.read(self._symbols_by_file)


def _word_of(symbol: str) -> str:
    return symbol if symbol.isascii() and symbol.isidentifier() else _last_word(symbol_name(symbol))


def _last_word(name: str) -> str:
    """`valid` of Ruby's `valid?`, and `all` of a shell's `build-all`."""
    return "".join(_WORDS.findall(name)[-1:])


def _is_within(span: Span, line: int, column: int) -> bool:
    return span[:2] <= (line, column) < span[2:]

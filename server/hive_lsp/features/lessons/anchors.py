"""Tells whether each anchor still points at the code that its lesson was about."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

from hive_lsp.core.engine.anchoring import entry_after, shapes
from hive_lsp.core.engine.renamed_definitions import Rename
from hive_lsp.core.engine.scope import entries, matches_any
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.definitions import resolve, symbol_name
from hive_lsp.core.syntax.languages import grammar_for
from hive_lsp.core.syntax.uses import identifier_at
from hive_lsp.features.lessons.anchored_code import Code, History, Homes
from hive_lsp.features.lessons.lost_symbols import LostSymbol
from hive_lsp.repo import clock, store
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import WorkTree

AnchorState = Literal["fresh", "changed", "moved", "missing"]  # from best to worst
STATES: tuple[AnchorState, ...] = get_args(AnchorState)
UNCOMMITTED = "anchor_uncommitted"
_MOST_RENAMES = 20
_MOST_MENTIONS = 50
_NO_FILE, _NO_DEFINITION = "no file matches it", "the anchor's files do not define it"


class NewName(NamedTuple):
    """What an anchor must say of a definition that has been renamed."""

    symbol: str
    digest: str | None  # of the version that the lesson holds for, since `anchor.commit` lacks the new name
    keeps_old: bool  # the old symbol still names a definition in another of the anchor's files


class Guess(NamedTuple):
    """What a missing symbol may have become."""

    path: str
    new_name: NewName | None = None


class Part(NamedTuple):
    """One path or symbol of an anchor."""

    key: str  # where it stands in the front matter: `anchor.symbols.0`
    name: str  # as it is written there
    state: AnchorState
    places: tuple[str, ...] = ()  # where it is now, from the repository's root
    note: str = ""
    left: tuple[str, ...] = ()  # the files that a moved symbol was in
    guesses: tuple[Guess, ...] = ()  # for a missing symbol
    new_name: NewName | None = None  # for a moved symbol that was renamed

    @property
    def is_symbol(self) -> bool:
        return self.key.startswith("anchor.symbols")

    @property
    def is_dead(self) -> bool:
        return self.state in ("moved", "missing")


class Verified(NamedTuple):
    memory: Memory
    parts: tuple[Part, ...]
    repaired: bool = False
    revived: bool = False  # Hivelore had marked it stale, and it is in force again

    @property
    def state(self) -> AnchorState:
        return max((part.state for part in self.parts), key=STATES.index, default="fresh")

    @property
    def is_dead(self) -> bool:
        return self.state == "missing" or (self.state == "moved" and not self.repaired)

    def to_json(self) -> dict[str, Any]:
        parts = [{key: getattr(part, key) for key in ("key", "name", "state", "places", "note")} for part in self.parts]
        memory = self.memory
        return {
            "memory": memory.id,
            "state": self.state,
            "path": memory.path,
            "repaired": self.repaired,
            "revived": self.revived,
            "parts": parts,
        }


def verify(
    repo: Repo, memories: Sequence[Memory] | None = None, progress: Callable[[int, int], None] | None = None
) -> list[Verified]:
    """By default, of every memory that is in force. One with nothing to verify is left out."""
    now = clock.now()
    memories = (
        [memory for memory in store.load_memories(repo) if memory.is_active(now)] if memories is None else memories
    )
    verifier = Verifier(Code(WorkTree(repo)), History(repo))
    verified = {}
    # Neighbours share the files that were parsed for them.
    for memory in sorted(memories, key=anchor_scope):
        verified[memory.path] = verifier.verify(memory)
        if progress:
            progress(len(verified), len(memories))
    return [verified[memory.path] for memory in memories if verified[memory.path].parts]


def with_uncommitted(repo: Repo, memory: Memory, buffers: Mapping[str, str] = {}) -> Memory:
    """Notes each symbol that a new lesson knows in an uncommitted form, which `anchor.commit` cannot name."""
    verifier = Verifier(Code(WorkTree(repo)), History(repo), buffers)
    if UNCOMMITTED in memory.extra or verifier.history.at(memory.anchor.commit) is not verifier.history.at("HEAD"):
        return memory
    homes = {symbol: verifier.code.homes(symbol, anchor_scope(memory), buffers) for symbol in memory.anchor.symbols}
    edited = []
    for name, found in homes.items():
        if changed := verifier.has_changed(memory, name, found) if found else False:
            edited.append(verifier.digest(found))
        elif changed is None and verifier.history.at(memory.anchor.commit):
            # The commit lacks it, so only its name tells later that there was something to compare with.
            edited.append(f"{name} {verifier.digest(found)}")
    return memory._replace(extra={**memory.extra, UNCOMMITTED: edited}) if edited else memory


def anchor_scope(memory: Memory) -> tuple[str, ...]:
    """The entries under which the memory's symbols are looked for."""
    return entries(memory.root, memory.anchor.paths or ("",))


class Verifier(NamedTuple):
    code: Code
    history: History
    buffers: Mapping[str, str] = {}

    def verify(self, memory: Memory) -> Verified:
        paths = list(self._paths(memory, "anchor.paths", memory.anchor.paths))
        scope = [place for part in paths for place in part.places] if paths else anchor_scope(memory)
        symbols = [self._symbol(memory, index, scope) for index in range(len(memory.anchor.symbols))]
        paths = [_following(part, entries(memory.root, [part.name]), symbols) for part in paths]
        # A sensor may well guard a place that has no file yet.
        guarded = self._paths(memory, "sensor.paths", memory.sensor.paths if memory.sensor else ())
        return Verified(memory, (*paths, *symbols, *(part for part in guarded if part.state == "moved")))

    def glance(self, memory: Memory) -> Verified:
        """What is plainly missing from an anchor that is being typed. It starts no process."""
        scope, anchor = anchor_scope(memory), memory.anchor
        parts = [
            Part(f"anchor.paths.{index}", name, "missing", note=_NO_FILE)
            for index, (name, entry) in enumerate(zip(anchor.paths, scope, strict=False))
            if not self.code.matching(entry) and not self.code.is_on_disk(entry)
        ]
        if not parts and self.code.is_small(scope):
            parts += [
                Part(f"anchor.symbols.{index}", symbol, "missing", note=_NO_DEFINITION)
                for index, symbol in enumerate(anchor.symbols)
                if not self.code.homes(symbol, scope, self.buffers) and not self._users(symbol, scope)
            ]
        return Verified(memory, tuple(parts))

    def _paths(self, memory: Memory, key: str, typed: Sequence[str]) -> Iterator[Part]:
        for index, (name, entry) in enumerate(zip(typed, entries(memory.root, typed), strict=True)):
            places = self._followed(entry, _MOST_RENAMES) if entry else [entry]
            state: AnchorState = "fresh" if places == [entry] else "moved" if places else "missing"
            note = {"moved": f"renamed to {', '.join(places)}", "missing": _NO_FILE}.get(state, "")
            yield Part(f"{key}.{index}", name, state, tuple(places), note)

    def _followed(self, entry: str, steps: int) -> list[str]:
        if self.code.has(entry):
            return [entry]
        later = entry_after(entry, self.history.renames_out_of(entry)) if steps else []
        return list(
            dict.fromkeys(place for step in later if step != entry for place in self._followed(step, steps - 1))
        )

    def _symbol(self, memory: Memory, index: int, scope: Sequence[str]) -> Part:
        symbol = memory.anchor.symbols[index]
        part = Part(f"anchor.symbols.{index}", symbol, "fresh")
        lost = LostSymbol(symbol, [*anchor_scope(memory), *scope], memory.anchor.commit, *self)
        if homes := self.code.homes(symbol, scope, self.buffers):
            changed = self.has_changed(memory, symbol, homes)
            # Once a function is renamed, a plain symbol falls to any method of that name.
            renames = lost.renames_in_place(homes) if changed else []
            if len(renames) == 1 and renames[0].is_exact:
                return self._as_renamed(memory, part, renames[0])
            commit = memory.anchor.commit or ""
            unknown = commit and not self.history.at(commit)
            note = f"differs from {commit[:8]}" if changed else f"this clone lacks {commit[:8]}" if unknown else ""
            return part._replace(state="changed" if changed else "fresh", places=tuple(homes), note=note)
        return self._lost(memory, part, lost, self._users(symbol, scope))

    def _lost(self, memory: Memory, part: Part, lost: LostSymbol, users: tuple[str, ...]) -> Part:
        """For a symbol that the anchor's files do not define. `users` are those among them that use its name."""
        seen = lost.last_seen()
        only_used = part._replace(places=users, note="used there, and never defined there")
        if users and not seen and self.history.at(memory.anchor.commit):
            return only_used
        left = tuple(seen.homes) if seen else ()
        moves, renames = lost.moves(seen), lost.renames(seen) if seen else []
        if len(renames) == 1 and renames[0].is_exact and not moves.unchanged:
            return self._as_renamed(memory, part, renames[0])
        if len(found := moves.unchanged or moves.edited) == 1:
            return part._replace(state="moved", places=tuple(found), note=f"now defined in {found[0]}", left=left)
        if users and not seen and not found:
            return only_used
        guesses = [Guess(path) for path in found or moves.doubtful]
        note = f"no longer defined there; it may now be in {', '.join(guess.path for guess in guesses[:3])}"
        if renames and not found:
            guesses = [Guess(rename.after.path, self.renamed(memory, part.name, rename)) for rename in renames]
            note = f"no longer defined there; it may now be {', '.join(f'`{one.symbol}`' for one in renames[:3])}"
        return part._replace(
            state="missing", note=note if guesses else _NO_DEFINITION, left=left, guesses=tuple(guesses)
        )

    def _as_renamed(self, memory: Memory, part: Part, rename: Rename) -> Part:
        old_path, path = rename.before.path, rename.after.path
        return part._replace(
            state="moved",
            places=(path,),
            note=f"renamed to `{rename.symbol}`" + (f", in {path}" if path != old_path else ""),
            left=(old_path,),
            new_name=self.renamed(memory, part.name, rename),
        )

    def renamed(self, memory: Memory, symbol: str, rename: Rename) -> NewName:
        """A definition that had changed before it was renamed goes on counting as changed."""
        changed = self.has_changed_besides_name(memory, symbol, rename)
        file, name = (rename.before, symbol) if changed else (rename.after, rename.symbol)
        digest = self._replace(buffers=dict([file])).digest({file.path: resolve(*file, name)})
        homes = self.code.homes(symbol, anchor_scope(memory), self.buffers)
        return NewName(rename.symbol, None if changed is None else digest, bool(homes.keys() - {rename.after.path}))

    def has_changed_besides_name(self, memory: Memory, symbol: str, rename: Rename) -> bool | None:
        """As `has_changed`, for a definition that has been renamed."""
        before = rename.before
        changed = self._replace(buffers=dict([before])).has_changed(
            memory, symbol, {before.path: resolve(*before, symbol)}
        )
        return changed if changed is None else changed or not rename.is_exact

    def has_changed(self, memory: Memory, symbol: str, homes: Homes) -> bool | None:
        """Against `anchor.commit`. None where there is nothing to compare with."""
        if not (then := self.history.at(memory.anchor.commit)):
            return None
        if all(then.text(path) == self._text(self.code, path) for path in homes):
            return False
        if isinstance(noted := memory.extra.get(UNCOMMITTED), list):
            digests = {digest: name for name, _, digest in (str(entry).rpartition(" ") for entry in noted)}
            if self.digest(homes) in digests:
                return False
            if symbol in digests.values():
                return True
        old = then.homes(symbol, list(homes))
        now = self._shapes(self.code, {path: homes[path] for path in old} or homes)
        if old:
            return now != self._shapes(then, old)
        # It has moved since, and the anchor was repaired.
        everywhere = then.homes(symbol, entries(memory.root, [""]))
        left = {path: found for path, found in everywhere.items() if not self.code.homes(symbol, [path], self.buffers)}
        return not now <= self._shapes(then, left) if left else None

    def digest(self, homes: Homes) -> str:
        """Of the text, white space aside. A fingerprint would not outlast a new grammar."""
        from hashlib import sha256

        texts = []
        for path, found in homes.items():
            lines = Lines(self._text(self.code, path))
            texts += [lines.text[lines.offset(*one.span[:2]) : lines.offset(*one.span[2:])] for one in found]
        code = "".join(sorted("".join(text.split()) for text in texts))
        return f"sha256:{sha256(code.encode(errors='replace')).hexdigest()[:16]}"

    def _text(self, code: Code, path: str) -> str:
        return self.buffers[path] if code is self.code and path in self.buffers else code.text(path)

    def _shapes(self, code: Code, homes: Homes) -> frozenset[str]:
        return frozenset().union(*(shapes(path, self._text(code, path), found) for path, found in homes.items()))

    def _users(self, symbol: str, scope: Sequence[str]) -> tuple[str, ...]:
        """People also anchor a lesson to a library's function, a parameter or a local."""
        word = re.compile(rf"(?<!\w){re.escape(symbol_name(symbol))}(?!\w)")

        def uses(path: str) -> bool:
            text = self._text(self.code, path)
            places = [
                (n, found.start() + 1) for n, line in enumerate(text.split("\n"), 1) if (found := word.search(line))
            ]
            return any(identifier_at(path, text, *place) for place in places[:_MOST_MENTIONS])

        named = (path for path in scope if grammar_for(path) and self.code.matching(path) == [path])
        return tuple(filter(uses, named)) if symbol_name(symbol) == symbol else ()


def _following(part: Part, entry: Sequence[str], symbols: Sequence[Part]) -> Part:
    """A file that is gone has moved all the same, if the symbols in it have."""
    moved = [s for s in symbols if s.state == "moved" and (not s.left or any(matches_any(entry, p) for p in s.left))]
    places = tuple(dict.fromkeys(place for symbol in moved for place in symbol.places))
    if part.state != "missing" or not places:
        return part
    return part._replace(state="moved", places=places, note=f"gone; its code is now in {', '.join(places)}")

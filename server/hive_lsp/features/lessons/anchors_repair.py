"""Rewrites anchors and sensor paths after the code has moved. A sensor never covers less for it."""

from collections.abc import Iterable, Mapping, Sequence
from posixpath import basename, dirname
from typing import Any

from hive_lsp.core.engine.anchoring import anchored_in, path_after
from hive_lsp.core.engine.scope import entries, matches, matches_any, scope_of
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.spelling import nearest
from hive_lsp.core.memory.writer import REMOVE
from hive_lsp.core.syntax.definitions import definitions, symbol_name
from hive_lsp.errors import UserError
from hive_lsp.features.lessons.anchored_code import Code
from hive_lsp.features.lessons.anchors import UNCOMMITTED, Guess, NewName, Part, Verified, anchor_scope
from hive_lsp.features.lessons.save import edit_memory
from hive_lsp.repo import clock
from hive_lsp.repo.git import Repo, commit_id

Changes = dict[str, Any]  # by dotted key, as `edit_memory` takes them
_MOST_OFFERS = 5
_MOST_PARSED = 20


def repair(repo: Repo, verified: Verified) -> Verified:
    """Writes the repair of what has moved. What is missing is left for a person to decide."""
    if not (changes := repair_of(verified)):
        return verified
    edit_memory(repo, verified.memory.path, changes)
    return verified._replace(repaired=True)


def repair_of(verified: Verified) -> Changes:
    """Empty where nothing has moved, or where it has left the folder that the memory's `.ai/` governs."""
    memory, parts = verified.memory, verified.parts
    moved = {part.key: part for part in parts if part.state == "moved"}
    if not moved or not all(place.startswith(memory.root) for part in moved.values() for place in part.places):
        return {}
    symbols = [part for part in parts if part.is_symbol]
    travellers = [part for part in symbols if part.state == "moved"]
    renames = {part.name: part.new_name for part in travellers if part.new_name}
    paths = _replaced(memory, "anchor.paths", memory.anchor.paths, moved)
    guarded = _replaced(memory, "sensor.paths", memory.sensor.paths, moved) if memory.sensor else []
    vacated = {path for part in travellers for path in part.left} - {p for part in symbols for p in part.places}
    anchored = [path for path in paths if entries(memory.root, [path])[0] not in vacated]
    if paths:
        anchored = _with(memory.root, anchored, [place for part in travellers for place in part.places])
    # A sensor that takes its scope from the anchor must go on guarding the file that the symbol left.
    if memory.sensor and (guarded or set(paths) - set(anchored)):
        guarded = guarded or paths
        scope = entries(memory.root, guarded)
        followed = [s for s in travellers if any(matches_any(scope, p) for p in s.left or anchor_scope(memory))]
        guarded = _with(memory.root, guarded, [place for part in followed for place in part.places])
    return _differences(memory, {"anchor.paths": anchored, "sensor.paths": guarded}) | after_renames(memory, renames)


def after_renames(memory: Memory, renames: Mapping[str, NewName]) -> Changes:
    """For definitions that have new names: `renames` is keyed by the anchor's old symbols."""
    symbols = []
    for symbol in memory.anchor.symbols:
        new = renames.get(symbol)
        symbols += [symbol] if not new else [symbol, new.symbol] if new.keeps_old else [new.symbol]
    # A change sensor keeps the old name too: dropping one would weaken it.
    guarded = memory.sensor.symbols if memory.sensor else ()
    guarded = (*guarded, *(renames[symbol].symbol for symbol in guarded if symbol in renames))
    changes = _differences(
        memory, {"anchor.symbols": list(dict.fromkeys(symbols)), "sensor.symbols": list(dict.fromkeys(guarded))}
    )
    if digests := [f"{new.symbol} {new.digest}" for new in renames.values() if new.digest]:
        noted = memory.extra.get(UNCOMMITTED)
        kept = [one for one in noted if str(one).rpartition(" ")[0] not in renames] if isinstance(noted, list) else []
        changes[UNCOMMITTED] = [*kept, *digests]
    return changes


def repair_by_guess(verified: Verified, part: Part, guess: Guess) -> Changes:
    """For a missing symbol, once a person has chosen among `Part.guesses`."""
    chosen = part._replace(state="moved", places=(guess.path,), new_name=guess.new_name)
    return repair_of(verified._replace(parts=tuple(chosen if one is part else one for one in verified.parts)))


def repairs_for(verified: Verified, part: Part, code: Code, confirming: Changes) -> list[tuple[str, Changes]]:
    """What a person may choose to do about one part of an anchor, each with a title. It starts no process."""
    memory = verified.memory
    if part.state == "changed":
        return [("Confirm that the lesson still holds", confirming)] if confirming else []
    if part.state == "moved":
        moved = [one for one in verified.parts if one.state == "moved"]
        places = dict.fromkeys(to for one in moved for to in ([one.new_name.symbol] if one.new_name else one.places))
        return [(f"Repair the anchor: follow it to {', '.join(places)}", c) for c in [repair_of(verified)] if c]
    offers = [
        (f"Anchor to {guess.new_name.symbol if guess.new_name else guess.path}", repair_by_guess(verified, part, guess))
        for guess in part.guesses[:_MOST_OFFERS]
    ]
    key = part.key.rpartition(".")[0]
    typed = memory.anchor.symbols if part.is_symbol else memory.anchor.paths
    if not offers and (meant := nearest(part.name, _names_like(memory, part, code), cutoff=0.8)):
        offers.append((f"Anchor to {meant}", {key: [meant if name == part.name else name for name in typed]}))
    # Without its last path, a sensor would run on every file.
    if part.is_symbol or len(set(typed)) > 1:
        offers.append((f"Remove {part.name} from the anchor", {key: [name for name in typed if name != part.name]}))
    return [(title, changes) for title, changes in offers if changes]


def _names_like(memory: Memory, part: Part, code: Code) -> list[str]:
    """What a mistyped symbol or path may stand for."""
    if part.is_symbol:
        files = [path for entry in anchor_scope(memory) for path in code.matching(entry)][:_MOST_PARSED]
        found = [one for path in files for one in definitions(path, code.text(path))]
        return [one.name if symbol_name(part.name) == part.name else one.qualified_name for one in found]
    [entry] = entries(memory.root, [part.name])
    paths = {*code.files, *(dirname(path) for path in code.files)}
    near = [path for path in paths if dirname(path) == dirname(entry) or basename(path) == basename(entry)]
    return sorted(path[len(memory.root) :] for path in near if path.startswith(memory.root))


def confirmation(repo: Repo) -> Changes:
    """Says that a lesson still holds for the code of the last commit."""
    if not (head := commit_id(repo, "HEAD")):
        raise UserError("there is no commit to confirm the lesson against; commit the code first")
    return {"anchor.commit": head, "verified_at": clock.now(), UNCOMMITTED: REMOVE}


def after_moves(memory: Memory, moves: Mapping[str, str], code: Code) -> Changes:
    """For files and folders that are being renamed: `moves` maps old paths to new."""
    root = f"{path_after(memory.root.rstrip('/'), moves)}/" if memory.root else ""
    sensor = memory.sensor
    lists = {"anchor.paths": memory.anchor.paths}
    lists |= {"sensor.paths": sensor.paths, "sensor.exclude": sensor.exclude} if sensor else {}
    new = {key: [_moved_entry(memory.root, root, name, moves) for name in typed] for key, typed in lists.items()}
    followed = {old: path_after(old, moves) for old in _anchored_among(memory, moves, code)}
    followed = {old: path for old, path in followed.items() if path.startswith(root)}
    if memory.anchor.paths:
        new["anchor.paths"] = _with(root, new["anchor.paths"], followed.values())
    if sensor and sensor.paths:
        guarded = scope_of(memory.root, sensor.paths, sensor.exclude)
        new["sensor.paths"] = _with(
            root, new["sensor.paths"], [p for old, p in followed.items() if guarded.covers(old)]
        )
    return _differences(memory, new)


def _moved_entry(old_root: str, root: str, typed: str, moves: Mapping[str, str]) -> str:
    [entry] = entries(old_root, [typed])
    after = path_after(entry, moves)
    if entries(root, [typed]) == (after,) or not after.startswith(root):
        return typed
    return after[len(root) :] + ("/" if typed.endswith("/") else "")


def _anchored_among(memory: Memory, moves: Mapping[str, str], code: Code) -> list[str]:
    """The moving files that the anchor names, or that define one of its symbols."""
    scope = anchor_scope(memory)

    def defines(path: str) -> bool:
        text = code.text(path) or code.text(path_after(path, moves))
        return any(anchored_in(path, text, symbol, scope) for symbol in memory.anchor.symbols)

    named = [entry for entry in scope if path_after(entry, moves) != entry]
    has_paths = memory.anchor.paths or (memory.sensor and memory.sensor.paths)
    files = (path for entry in scope if has_paths and memory.anchor.symbols for path in code.matching(entry))
    moving = (path for path in files if path_after(path, moves) != path)
    return [*named, *filter(defines, moving)]


def _replaced(memory: Memory, key: str, typed: Sequence[str], moved: Mapping[str, Part]) -> list[str]:
    names = []
    for index, name in enumerate(typed):
        part = moved.get(f"{key}.{index}")
        names += [place[len(memory.root) :] for place in part.places] if part else [name]
    return list(dict.fromkeys(names))


def _with(root: str, typed: Sequence[str], paths: Iterable[str]) -> list[str]:
    scope = entries(root, typed)
    added = (path[len(root) :] for path in paths if not any(matches(entry, path) for entry in scope))
    return [*typed, *dict.fromkeys(added)]


def _differences(memory: Memory, lists: Mapping[str, Sequence[str]]) -> Changes:
    def current(key: str) -> list[str]:
        section, name = key.split(".")
        return list(getattr(getattr(memory, section), name, ()))

    return {key: list(value) for key, value in lists.items() if list(value) != current(key)}

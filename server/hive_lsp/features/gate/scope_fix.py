"""`check --fix` for a scope whose code has moved: rewrites the memory's paths."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from hive_lsp.core.engine.report import Notice, ScopeRepair, Weakening
from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.span import decode
from hive_lsp.features.gate.fix import Rewrite
from hive_lsp.features.lessons.save import edit_memory, edited_text
from hive_lsp.repo import disk
from hive_lsp.repo.git import Repo


def repair_scopes(repo: Repo, weakenings: Iterable[Weakening]) -> list[Notice]:
    """Edits the files on disk, and says what it did to each."""
    notices = []
    for memory, edits in _repairs(repo, weakenings):
        edit_memory(repo, memory.path, edits)
        paths = ", ".join(edits.get("sensor.paths") or edits.get("anchor.paths") or ())
        message = f"the scope of `{memory.slug}` is repaired, and is now {paths}; commit this file with the move"
        notices.append(Notice(memory.path, memory.lines.get("sensor", 1), message))
    return notices


def scope_rewrites(repo: Repo, weakenings: Iterable[Weakening]) -> Iterator[Rewrite]:
    """What `repair_scopes` would make of each file."""
    for memory, edits in _repairs(repo, weakenings):
        text = disk.read_text(repo, memory.path)
        yield Rewrite(memory.path, text, edited_text(memory.path, text, edits), 1)


def _repairs(repo: Repo, weakenings: Iterable[Weakening]) -> Iterator[tuple[Memory, dict[str, Any]]]:
    for weakening in weakenings:
        data = disk.read_file(repo, weakening.path) if weakening.repair else None
        memory = read_memory(weakening.path, decode(data))[0] if data else None
        if memory and weakening.repair and (edits := scope_edits(memory, weakening.repair)):
            yield memory, edits


def scope_edits(memory: Memory, repair: ScopeRepair) -> dict[str, Any]:
    """By dotted key. Empty if the memory is repaired already, or if the code has left the folder of its `.ai/`."""
    root, sensor = memory.root, memory.sensor
    following = [entry for news in repair.include.values() for entry in news]
    if not sensor or not all(entry.startswith(root) for entry in following):
        return {}
    old = {"anchor.paths": memory.anchor.paths, "sensor.paths": sensor.paths, "sensor.exclude": sensor.exclude}
    new = {
        key: _replaced(root, typed, repair.exclude if key == "sensor.exclude" else repair.include)
        for key, typed in old.items()
    }
    # The same change may have dropped the old entry without adding a new one. No paths at all mean everywhere.
    scope = new["sensor.paths"] or new["anchor.paths"]
    if scope:
        scope += [entry.removeprefix(root) for entry in following if entry not in entries(root, scope)]
    return {key: typed for key, typed in new.items() if typed != list(old[key])}


def _replaced(root: str, typed: Sequence[str], following: Mapping[str, Sequence[str]]) -> list[str]:
    names = []
    for name, entry in zip(typed, entries(root, typed), strict=True):
        names += [new.removeprefix(root) for new in following[entry]] if entry in following else [name]
    return list(dict.fromkeys(names))

"""Proves an importer's drafts and saves them, once. What a person has edited is never written over."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from hive_lsp.core.memory import layout
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.provenance import PROVENANCE, stamp_of
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.secrets import holds_secret, without_secrets
from hive_lsp.core.memory.span import decode
from hive_lsp.core.memory.writer import REMOVE, memory_text, sensor_fields
from hive_lsp.errors import UserError
from hive_lsp.features.importers.formats.model import Draft, Harvest, Note, digest
from hive_lsp.features.importers.proving import RULE_SETS, proven, with_match_counts
from hive_lsp.features.learn.derive.model import identity
from hive_lsp.features.lessons import save
from hive_lsp.repo import disk, store
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import WorkTree

_VERSION = 1
ALREADY_THERE = "already imported"


class Imported(NamedTuple):
    memories: list[tuple[Memory, str]]  # each with "created", "updated" or "retired"
    skipped: list[Note]
    remarks: list[Note]
    matches: dict[str, int]  # in today's code, for each guessed sensor that reads files, by its memory's path


def save_harvest(repo: Repo, kind: str, harvest: Harvest, *, follows_source: bool, dry_run: bool) -> Imported:
    """With `follows_source`, a memory that nobody has edited is brought up to date."""
    cleaned = [draft._replace(memory=_storable(kind, draft.memory)) for draft in harvest.drafts]
    harvest, counts = with_match_counts(repo, kind, proven(kind, harvest._replace(drafts=cleaned)))
    skipped, remarks = list(harvest.skipped), list(harvest.remarks)
    drafts = _stamped(kind, harvest.drafts, skipped)
    with disk.write_lock(repo):
        memories = store.load_memories(repo)
        known = {key: memory for memory in memories if (key := stamp_of(memory).get("key"))}
        unreadable = unreadable_texts(repo, memories)
        sensors = {identity(m.sensor) for m in memories if m.sensor and m.sensor.autogen and kind == "git"}
        new, stale = [], []
        for key, memory in drafts.items():
            old = known.get(key)
            if old and follows_source and stamp_of(old).get("digest") != stamp_of(memory)["digest"]:
                if stamp_of(old).get("digest") == _digest(old):
                    stale.append((old, memory))
                    continue
                remarks.append(Note(old.id, "its source has changed, but it was edited here, so it is left as it is"))
            if old or key in unreadable or (memory.sensor and identity(memory.sensor) in sensors):
                skipped.append(Note(old.id if old else memory.title, ALREADY_THERE))
            else:
                new.append(memory)
        updated = [save.memory_after(repo, old.path, _changes(old, memory), memory.body) for old, memory in stale]
        if dry_run:
            created = [memory for memory, _ in save.plan_memories(repo, new)]
        else:
            created = save.create_memories(repo, new)
            updated = [save.edit_memory(repo, old.path, _changes(old, memory), memory.body) for old, memory in stale]
    written = [*((m, "created") for m in created), *((m, "updated") for m in updated)]
    keys = {memory.path: stamp_of(memory)["key"].partition(":")[2] for memory, _ in written}
    return Imported(written, skipped, remarks, {path: counts[key] for path, key in keys.items() if key in counts})


def _storable(kind: str, memory: Memory) -> Memory:
    """Without secrets. A team's rule against them loses such examples whole, since masked they would prove nothing."""
    if memory.sensor and kind in RULE_SETS:
        sides = (memory.sensor.examples_bad, memory.sensor.examples_good)
        bad, good = (tuple(code for code in side if not holds_secret(code)) for side in sides)
        memory = memory._replace(sensor=memory.sensor._replace(examples_bad=bad, examples_good=good))
    return without_secrets(memory)


def _stamped(kind: str, drafts: Iterable[Draft], skipped: list[Note]) -> dict[str, Memory]:
    stamped: dict[str, Memory] = {}
    for key, source, memory, _ in drafts:
        if (key := f"{kind}:{key}") in stamped:
            skipped.append(Note(source, "a repeat of an earlier one"))
            continue
        as_read, problems = read_memory(f"{layout.MEMORIES}team/draft.md", memory_text(memory))
        if problems and kind in RULE_SETS:
            skipped.append(Note(memory.id, f"{source}: {memory.id}: {problems[0].message}"))
            continue
        if as_read is None or problems:
            raise UserError(f"{source}: {problems[0].message}; nothing was imported")
        stamp = {"version": _VERSION, "key": key, "source": source, "digest": _digest(as_read)}
        stamped[key] = memory._replace(extra={**memory.extra, PROVENANCE: stamp})
    return stamped


def _digest(memory: Memory) -> str:
    """Of what an import writes and a person may edit. It is stored, so what goes into it must not change."""
    sensor = sensor_fields(memory.sensor._replace(last_fired=None)) if memory.sensor else None
    if sensor and sensor.get("exact") and "ast_grep_id" in memory.extra:
        del sensor["exact"]  # such a rule is exact whether or not its file says so
    parts = [memory.body, memory.type, memory.status, memory.tags, memory.anchor.paths, memory.anchor.symbols, sensor]
    return digest(json.dumps(parts, sort_keys=True))


def _changes(old: Memory, new: Memory) -> dict[str, Any]:
    changes: dict[str, Any] = {key: getattr(new, key) for key in ("type", "status", "tags")}
    changes = {key: value for key, value in changes.items() if value != getattr(old, key)}
    sensor = new.sensor and new.sensor._replace(message=new.sensor.message or new.title)
    return changes | {
        "anchor.paths": new.anchor.paths,
        "anchor.symbols": new.anchor.symbols,
        "sensor": sensor_fields(sensor) if sensor else REMOVE,
        **new.extra,
    }


def unreadable_texts(repo: Repo, readable: Iterable[Memory]) -> str:
    """An edit that broke a memory's YAML must not bring a second copy of it."""
    tree = WorkTree(repo)
    return "\n".join(
        map(decode, tree.read(tree.memory_stamps().keys() - {memory.path for memory in readable}).values())
    )

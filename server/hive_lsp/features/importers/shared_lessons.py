"""`import lessons`: copies another repository's lessons, and keeps the copies up to date."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Final

from hive_lsp.core.memory.model import Memory, Problem, slug_of
from hive_lsp.core.memory.provenance import PROVENANCE, stamp_of
from hive_lsp.core.memory.writer import REMOVE, sensor_fields
from hive_lsp.errors import UserError
from hive_lsp.features.importers.formats.model import Note, digest
from hive_lsp.features.importers.lesson_sources import LessonSource, SourceLessons, read_source, typed_source
from hive_lsp.features.importers.saving import ALREADY_THERE, Imported, unreadable_texts
from hive_lsp.features.lessons import save
from hive_lsp.repo import clock, disk, store
from hive_lsp.repo.git import Repo
from hive_lsp.repo.worker.runner import find_faults

# A command from elsewhere waits under this key, which nothing reads, until a person renames it to `sensor`.
SWITCHED_OFF = "disabled_sensor"
_KEY_PREFIX = "lessons:"
_VERSION = 1
_RETIRED: Final = "deprecated"


def import_lessons(repo: Repo, typed: str | None, *, dry_run: bool = False) -> Imported:
    """Without a source, it updates from each one that has copies here. All are read before anything is written."""
    sources = [typed_source(repo, typed)] if typed else _recorded_sources(repo)
    read = {source: read_source(repo, source) for source in sources}
    imported = Imported([], [], [], {})
    with disk.write_lock(repo):
        for source, lessons in read.items():
            _Update(repo, source, lessons, imported, dry_run).run()
    return imported


def _recorded_sources(repo: Repo) -> list[LessonSource]:
    stamps = [stamp_of(memory) for memory in store.load_memories(repo)]
    refs = {s.get("source", ""): s.get("ref", "") for s in stamps if s.get("key", "").startswith(_KEY_PREFIX)}
    if not refs:
        raise UserError("no lessons were imported yet; name a git URL or a folder: `hive-lsp import lessons SOURCE`")
    return [LessonSource(location, ref) for location, ref in sorted(refs.items())]


class _Update:
    """Brings the copies of one source's lessons in line with it."""

    def __init__(self, repo: Repo, source: LessonSource, lessons: SourceLessons, result: Imported, dry_run: bool):
        self.repo, self.source, self.lessons, self.result, self.dry_run = repo, source, lessons, result, dry_run
        self.edit: Callable[..., Memory] = partial(save.memory_after if dry_run else save.edit_memory, repo)

    def run(self) -> None:
        here = store.load_memories(self.repo)
        stamped = ((stamp_of(memory), memory) for memory in here)
        copies = {s.get("key", ""): memory for s, memory in stamped if s.get("source") == self.source.recorded}
        unreadable = unreadable_texts(self.repo, here)
        self.result.skipped.extend(Note(p.path, "it cannot be read at the source") for p in self.lessons.unreadable)
        new = []
        for original, problems in self.lessons.memories:
            key = _KEY_PREFIX + original.id
            copy = copies.pop(key, None)
            if reason := _why_not_shared(original):
                self._retire_or_skip(copy, original.id, reason)
            elif fault := _why_broken(original, problems):
                self.result.skipped.append(Note(original.id, f"it has a problem at the source: {fault}"))
                self._follow_ref(copy)
            elif copy:
                self._refresh(copy, self._copy_of(original))
            elif key in unreadable:
                self.result.skipped.append(Note(original.id, ALREADY_THERE))
            else:
                new.append(self._copy_of(original))
        for key, copy in copies.items():
            if _is_among(key.removeprefix(_KEY_PREFIX), self.lessons.unreadable):
                self._follow_ref(copy)
            elif key.startswith(_KEY_PREFIX):
                self._retire_or_skip(copy, copy.id, "deleted at the source")
        self._create(new)

    def _stamp(self, key: str, content_digest: str) -> dict[str, Any]:
        place = {"source": self.source.recorded, "ref": self.source.ref, "commit": self.lessons.commit}
        return {"version": _VERSION, "key": key, **{k: v for k, v in place.items() if v}, "digest": content_digest}

    def _copy_of(self, original: Memory) -> Memory:
        """A draft. What only makes sense in the source's own history stays behind."""
        sensor = original.sensor and original.sensor._replace(last_fired=None)
        extra = {key: value for key, value in original.extra.items() if key != PROVENANCE}
        body = original.body if original.body.startswith("# ") else f"# {original.title}\n\n{original.body}".strip()
        if sensor and sensor.is_command:
            extra[SWITCHED_OFF], sensor = sensor_fields(sensor._replace(red_proven=False)), None
        anchor = original.anchor._replace(commit=None)
        copy = original._replace(scope="shared", body=body, anchor=anchor, sensor=sensor, extra=extra, topic=None)
        return copy._replace(extra={**extra, PROVENANCE: self._stamp(_KEY_PREFIX + original.id, _digest(copy))})

    def _create(self, drafts: Sequence[Memory]) -> None:
        planned = save.plan_memories(self.repo, drafts) if self.dry_run else None
        created = save.create_memories(self.repo, drafts) if planned is None else [memory for memory, _ in planned]
        for memory in created:
            self._done(memory, "created")

    def _refresh(self, copy: Memory, latest: Memory) -> None:
        stamp, latest_stamp = stamp_of(copy), latest.extra[PROVENANCE]
        if stamp.get("digest") != latest_stamp["digest"]:
            if stamp.get("digest") == _digest(copy):
                changes = {**dict(_changes(copy, latest)), PROVENANCE: latest_stamp}
                self._done(self.edit(copy.path, changes, latest.body), "updated")
                return
            edited = "its source has changed, but it was edited here, so it is left as it is"
            self.result.remarks.append(Note(copy.id, edited))
        self.result.skipped.append(Note(copy.id, ALREADY_THERE))
        self._follow_ref(copy)

    def _retire_or_skip(self, copy: Memory | None, name: str, reason: str) -> None:
        """A copy is retired once, with its local edits in place. So whoever revives it here has the last word."""
        stamp = stamp_of(copy) if copy else {}
        if not copy or stamp.get("retired") or copy.retired_by:
            self.result.skipped.append(Note(name, reason))
            self._follow_ref(copy)
            return
        is_unedited = stamp.get("digest") == _digest(copy)
        kept_digest = _digest(copy._replace(status=_RETIRED)) if is_unedited else stamp.get("digest", "")
        retired_stamp = self._stamp(stamp["key"], kept_digest) | {"retired": reason}
        self._done(self.edit(copy.path, {"status": _RETIRED, PROVENANCE: retired_stamp}), "retired")

    def _follow_ref(self, copy: Memory | None) -> None:
        """Every copy names the ref that the next update follows."""
        if copy and stamp_of(copy).get("ref", "") != self.source.ref:
            self.edit(copy.path, {f"{PROVENANCE}.ref": self.source.ref or REMOVE})

    def _done(self, memory: Memory, action: str) -> None:
        self.result.memories.append((memory, action))
        if SWITCHED_OFF in memory.extra and action != "retired":
            advice = f"its command is switched off; read it, and rename `{SWITCHED_OFF}` to `sensor` to run it"
            self.result.remarks.append(Note(memory.id, advice))


def _why_not_shared(memory: Memory) -> str | None:
    if not memory.is_active(clock.now()):
        return "retired at the source"
    if memory.scope != "team" or memory.type == "session_recap":
        return "not a team lesson"
    return None if memory.status == "validated" else "not validated at the source"


def _why_broken(memory: Memory, problems: Sequence[Problem]) -> str | None:
    """A copy is written from what was read, so it would lose the key that has the problem."""
    if problems:
        return problems[0].cause
    sensor = memory.sensor and memory.sensor._replace(paths=memory.sensor.paths or memory.anchor.paths)
    fault = find_faults([sensor])[0] if sensor else None
    return fault.message if fault else None


def _is_among(memory_id: str, unreadable: Sequence[Problem]) -> bool:
    """Whether the lesson may be in a file that cannot be read, which goes by the file's name."""
    return any(problem.path[: -len(".md")].endswith(slug_of(memory_id)) for problem in unreadable)


def _shared_fields(memory: Memory) -> dict[str, Any]:
    """What an import writes and a person may edit, apart from the body. Its digest is stored, so this is fixed."""
    return {
        "type": memory.type,
        "status": memory.status,
        "tags": memory.tags,
        "expires_when": memory.expires_when,
        "anchor.paths": memory.anchor.paths,
        "anchor.symbols": memory.anchor.symbols,
        "activation": memory.activation and memory.activation._asdict(),
        "sensor": memory.sensor and sensor_fields(memory.sensor._replace(last_fired=None)),
        SWITCHED_OFF: _as_read(memory.extra.get(SWITCHED_OFF)),
    }


def _as_read(value: Any) -> Any:
    """The reader gives every value under a key that it does not know as text."""
    if isinstance(value, dict):
        return {key: _as_read(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_read, value))
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _digest(memory: Memory) -> str:
    return digest(json.dumps([memory.body, _shared_fields(memory)], sort_keys=True))


def _changes(copy: Memory, latest: Memory) -> Iterator[tuple[str, Any]]:
    old = _shared_fields(copy)
    for key, value in _shared_fields(latest).items():
        if value != old[key]:
            yield key, REMOVE if value is None else latest.extra[key] if key == SWITCHED_OFF else value

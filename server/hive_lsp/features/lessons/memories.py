"""Saves, reads and changes memories. Paths are given from the repository's root, or absolute."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from hive_lsp.core.memory import fences, prose, similarity
from hive_lsp.core.memory.model import SCOPES, STATUSES, TYPES, Activation, Anchor, Memory
from hive_lsp.core.memory.private import private_parts
from hive_lsp.core.memory.span import normalise
from hive_lsp.core.memory.spelling import did_you_mean, folded
from hive_lsp.core.memory.writer import REMOVE, sensor_fields
from hive_lsp.errors import Refusal, UserError
from hive_lsp.features.lessons import lesson_paths
from hive_lsp.features.lessons.lookup import find_memory
from hive_lsp.features.lessons.permissions import Actor as Actor
from hive_lsp.features.lessons.permissions import Saved as Saved
from hive_lsp.features.lessons.permissions import permit, revise
from hive_lsp.features.lessons.save import author_of, create_memory, draft, folder_of, move_memory, remove_memory
from hive_lsp.features.lessons.titles import revised_body, titled
from hive_lsp.repo import clock, disk, store
from hive_lsp.repo.git import Repo, commit_id, commit_named
from hive_lsp.repo.trees import WorkTree

AWAITING_REVIEW = ("draft", "proposed")
_TITLE_FROM_BODY = 80
_PRIVATE_IN_GIT = (
    "Its <private> text stays in the file, which git now sees; remove it before you commit if it is secret."
)
_MOST_SIMILAR = 3


class Lesson(NamedTuple):
    """What a user says of a memory. None is "not given": the default in a new one, unchanged in an update."""

    title: str | None = None
    body: str | None = None
    type: str | None = None
    paths: Sequence[str] | None = None
    symbols: Sequence[str] | None = None
    commit: str | None = None
    tags: Sequence[str] | None = None
    topic: str | None = None
    domain: str | None = None
    author: str | None = None
    activation: Activation | None = None
    # Only `save` reads these.
    scope: str | None = None
    module: str | None = None
    slug: str | None = None
    # Only `update` reads this.
    status: str | None = None


def save(repo: Repo, actor: Actor, lesson: Lesson, folder: str = "") -> Saved:
    """A new memory, or a revision of the one with the same topic. Without paths it belongs to `folder`'s `.ai/`."""
    lesson = _checked(repo, lesson)._replace(status=None)
    scope = lesson.scope or ("module" if lesson.module else "team")
    root = lesson_paths.root_for(repo, lesson.paths or (), folder)
    with disk.write_lock(repo):
        known = store.load_memories(repo)
        if earlier := _same_topic(known, lesson, scope, root):
            return _update(repo, actor, earlier, lesson, revision_count=earlier.revision_count + 1)
        memory = create_memory(repo, _draft(repo, actor, lesson._replace(scope=scope), root))
    similar = similar_to(memory, known)
    notes = [f"This may repeat {other.id}; if so, delete one of them and update the other." for other in similar]
    return Saved(memory, True, similar, (*notes, *_path_notes(repo, memory), *_private_notes(memory, lesson)))


def attempt(what: str, why_failed: str, instead: str | None = None, details: Lesson | None = None) -> Lesson:
    """A failed attempt, in the words that Hivelore gives it."""
    if not what.strip() or not why_failed.strip():
        raise UserError("say what was tried, and why it failed")
    answers = {"Why it failed / do NOT use": why_failed.strip(), "Instead, use": (instead or "").strip()}
    parts = [
        f"**{label}:**\n{text}" if fences.starts_with_fence(text) else f"**{label}:** {text}"
        for label, text in answers.items()
        if text
    ]
    return (details or Lesson())._replace(title=what, type="attempt", body="\n\n".join(parts))


def tried(repo: Repo, actor: Actor, what: str, why_failed: str, instead: str | None = None, **details: Any) -> Saved:
    """`details` are fields of `Lesson`. To give it a sensor, call `ops.sensors.arm.propose` next."""
    return save(repo, actor, attempt(what, why_failed, instead, Lesson(**details)))


def get(repo: Repo, name: str) -> Memory:
    return find_memory(repo, name)


def public_text(repo: Repo, memory: Memory) -> str:
    """Its whole file, less the private text."""
    return prose.public(normalise(disk.read_text(repo, memory.path)))


def list_memories(
    repo: Repo,
    *,
    scope: str | None = None,
    type: str | None = None,
    tags: Collection[str] = (),
    module: str | None = None,
    statuses: Collection[str] = (),
    show_rejected: bool = False,
) -> list[Memory]:
    """Newest first. Rejected ones are left out unless asked for."""
    wanted = [_choice("status", status, STATUSES) for status in statuses]
    scope, type = _choice("scope", scope, SCOPES), _choice("type", type, TYPES)
    found = [
        memory
        for memory in store.load_memories(repo)
        if scope in (None, memory.scope) and type in (None, memory.type) and module in (None, memory.module)
        if set(map(folded, tags)) <= set(map(folded, memory.tags))
        if (memory.status in wanted if wanted else show_rejected or memory.status != "rejected")
    ]
    return sorted(found, key=lambda memory: memory.created_at or "", reverse=True)


def update(repo: Repo, actor: Actor, name: str, lesson: Lesson) -> Saved:
    """Each field that is given replaces the stored one. An empty list or text clears it."""
    if lesson == Lesson():
        raise UserError("nothing to update; give a title, body, type, status, tags, paths or symbols")
    with disk.write_lock(repo):
        return _update(repo, actor, find_memory(repo, name), _checked(repo, lesson))


def approve(repo: Repo, actor: Actor, name: str) -> Saved:
    return approve_all(repo, actor, [find_memory(repo, name)])[0]


def approve_all(repo: Repo, actor: Actor, memories: Collection[Memory]) -> list[Saved]:
    return [_update(repo, actor, memory, Lesson(status="validated")) for memory in memories]


def reject(repo: Repo, actor: Actor, name: str, reason: str | None = None) -> Saved:
    """Switches it off, and keeps the file as a record."""
    with disk.write_lock(repo):
        changes = {"status": "rejected", **({"stale_reason": reason} if reason else {})}
        return revise(repo, actor, find_memory(repo, name), changes)


def promote(repo: Repo, actor: Actor, name: str) -> Saved:
    """Moves a personal memory to the team, where it is proposed."""
    with disk.write_lock(repo):
        memory = find_memory(repo, name)
        path = folder_of(memory._replace(scope="team")) + memory.path.rpartition("/")[2]
        if memory.scope != "personal" and not memory.path.startswith(folder_of(memory._replace(scope="personal"))):
            return Saved(memory, notes=(f"{memory.id} is in the {memory.scope} scope already.",))
        known = [other for other in store.load_memories(repo) if other.path != memory.path]
        if twin := next((other for other in known if (other.root, other.id) == (memory.root, memory.id)), None):
            raise UserError(f"{twin.path} has the same id; give one of them another first")
        has_private = bool(private_parts(disk.read_text(repo, memory.path)))
        if has_private and actor == "agent":
            raise Refusal(f"{memory.id} holds private text, which would be committed; ask a person to promote it")
        changes = {"scope": "team"} | ({} if memory.retired_by else {"status": "proposed", "validated_by": REMOVE})
        if path == memory.path:
            return revise(repo, actor, memory, changes)
        moved = move_memory(repo, memory.path, path, changes)
    return Saved(moved, notes=(_PRIVATE_IN_GIT,) if has_private else ())


def delete(repo: Repo, actor: Actor, name: str) -> Saved:
    with disk.write_lock(repo):
        memory = find_memory(repo, name)
        notes = permit(repo, actor, memory, None)
        remove_memory(repo, memory.path)
    return Saved(memory, notes=notes)


def similar_to(memory: Memory, others: Collection[Memory]) -> tuple[Memory, ...]:
    if memory.type == "session_recap":
        return ()
    own = similarity.wording_of(memory)
    pairs = [(similarity.wording_of(other), other) for other in others if other.type != "session_recap"]
    alike = [
        (similarity.overlap(own.whole, said.whole), other) for said, other in pairs if similarity.are_alike(own, said)
    ]
    return tuple(other for _, other in sorted(alike, key=lambda pair: -pair[0])[:_MOST_SIMILAR])


def memory_json(memory: Memory, *, full: bool = False) -> dict[str, Any]:
    keys = ["id", "title", "type", "status", "path", "scope", "module", "tags", "topic", "created_at"]
    if full:
        keys += ["author", "domain", "validated_by", "revision_count", "related_ids", "expires_when", "verified_at"]
        keys += ["stale_reason", "requires_human_approval", "body"]
    sensor = memory.sensor and sensor_fields(memory.sensor)
    return {
        **{key: getattr(memory, key) for key in keys},
        "anchor": memory.anchor._asdict(),
        "sensor": sensor if full or not sensor else {key: sensor[key] for key in ("kind", "severity")},
    }


def _choice(key: str, value: str | None, allowed: Sequence[str]) -> str | None:
    if value is not None and value.lower() not in allowed:
        raise UserError(f"`{key}` must be one of {', '.join(allowed)}, not `{value}`{did_you_mean(value, allowed)}")
    return value and value.lower()


def _checked(repo: Repo, lesson: Lesson) -> Lesson:
    return lesson._replace(
        title=lesson.title and " ".join(lesson.title.split()),
        body=lesson.body and normalise(lesson.body).strip(),
        type=_choice("type", lesson.type, TYPES),
        scope=_choice("scope", lesson.scope, SCOPES),
        status=_choice("status", lesson.status, STATUSES),
        topic=lesson.topic and lesson.topic.strip(),
        paths=lesson.paths and lesson_paths.from_root(repo, lesson.paths),
        commit=lesson.commit and _anchor_commit(repo, lesson.commit),
    )


def _anchor_commit(repo: Repo, ref: str) -> str:
    """An id is kept even if this clone lacks it, as a shallow one may."""
    is_id = len(ref) >= 7 and set(ref) <= set("0123456789abcdef")
    return (commit_id(repo, ref) or ref) if is_id else commit_named(repo, ref)


def _same_topic(known: Collection[Memory], lesson: Lesson, scope: str, root: str) -> Memory | None:
    wanted = ((lesson.topic or "").casefold(), scope, root)
    same = [m for m in known if m.topic and (m.topic.casefold(), m.scope, m.root) == wanted]
    return min(
        (memory for memory in same if lesson.module in (None, memory.module)),
        key=lambda memory: not memory.is_active(clock.now()),
        default=None,
    )


def _draft(repo: Repo, actor: Actor, lesson: Lesson, root: str) -> Memory:
    body = lesson.body or ""
    first_line = prose.shorten(prose.public(body).strip().partition("\n")[0].strip("#*->` "), _TITLE_FROM_BODY)
    named = (lesson.slug or "").replace("-", " ").capitalize()
    title = lesson.title or prose.title_of(prose.public(body)) or named or first_line or lesson.topic or ""
    anchored = lesson.paths or lesson.symbols
    commit = lesson.commit or (commit_id(repo, "HEAD") if anchored else None)
    return draft(
        title,
        root=root,
        body=titled(body, title),
        type=lesson.type or TYPES[0],
        scope=lesson.scope,
        module=lesson.module,
        status="validated" if actor == "human" else "proposed",
        validated_by="human" if actor == "human" else None,
        anchor=Anchor(lesson_paths.below(root, lesson.paths or ()), tuple(lesson.symbols or ()), commit),
        activation=lesson.activation,
        tags=tuple(dict.fromkeys(lesson.tags or ())),
        topic=lesson.topic or None,
        domain=lesson.domain or None,
        author=lesson.author or author_of(repo),
    )._replace(id=lesson.slug or "")


def _update(repo: Repo, actor: Actor, memory: Memory, lesson: Lesson, **also: Any) -> Saved:
    given = {key: getattr(lesson, key) for key in ("type", "tags", "topic", "domain", "author")}
    given["anchor.paths"] = lesson.paths and lesson_paths.below(memory.root, lesson.paths)
    given |= {"anchor.symbols": lesson.symbols, "anchor.commit": lesson.commit}
    if (lesson.paths or lesson.symbols) and lesson.commit is None:
        given["anchor.commit"] = commit_id(repo, "HEAD")
    changes = {key: REMOVE if value == "" else value for key, value in given.items() if value is not None}
    if lesson.activation:
        changes["activation"] = lesson.activation._asdict()
    if lesson.status:
        changes |= _status_changes(actor, memory, lesson.status)
    saved = revise(repo, actor, memory, changes | also, revised_body(repo, memory, lesson.title, lesson.body))
    notes = [*saved.notes, *(_path_notes(repo, saved.memory) if lesson.paths else ())]
    notes += _private_notes(saved.memory, lesson)
    if saved.memory.retired_by and lesson.status in (None, "validated"):
        notes.append(f"{memory.id} stays switched off by its {saved.memory.retired_by}.")
    return saved._replace(notes=tuple(notes))


def _private_notes(memory: Memory, lesson: Lesson) -> list[str]:
    is_given_private_text = any(private_parts(text or "") for text in (lesson.title, lesson.body))
    return [_PRIVATE_IN_GIT] if is_given_private_text and memory.scope != "personal" else []


def _status_changes(actor: Actor, memory: Memory, status: str) -> dict[str, Any]:
    if status != "validated":
        return {"status": status}
    if actor == "agent" and memory.status == "validated":
        return {}
    if actor == "agent" and (memory.requires_human_approval or memory.status == "rejected"):
        raise Refusal(f"only a person can approve {memory.id}; ask one to run `hive-lsp memory approve {memory.id}`")
    return {"status": status, "validated_by": actor, **({"stale_reason": REMOVE} if memory.stale_reason else {})}


def _path_notes(repo: Repo, memory: Memory) -> list[str]:
    idle = lesson_paths.matching_nothing(WorkTree(repo), memory.root, memory.anchor.paths)
    return [f"No file matches {path} yet; if that is a slip, mend it with `memory update --paths`." for path in idle]

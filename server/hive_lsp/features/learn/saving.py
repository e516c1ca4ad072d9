"""Saves derived lessons as memories."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from hive_lsp.core.memory.fences import fenced
from hive_lsp.core.memory.model import Anchor, Memory
from hive_lsp.core.memory.writer import sensor_fields
from hive_lsp.core.syntax.languages import language_of
from hive_lsp.features.learn.derive.model import DerivedLesson, identity
from hive_lsp.features.lessons.lookup import nearest_root
from hive_lsp.features.lessons.save import author_of, create_memories, draft, plan_memories
from hive_lsp.repo import store
from hive_lsp.repo.git import Repo, commit_named, git_answer

# Saved now; planned in a dry run; or known, where a memory already had the sensor.
State = Literal["saved", "planned", "known"]

_MOST_ANCHORS = 5


class Learned(NamedTuple):
    memory: Memory
    lesson: DerivedLesson
    state: State

    def to_json(self) -> dict[str, Any]:
        memory, lesson = self.memory, self.lesson
        return {
            **{key: getattr(memory, key) for key in ("id", "title", "type", "status", "path")},
            "state": self.state,
            "sensor": sensor_fields(memory.sensor or lesson.sensor),
            "fixed": [{"path": site.path, "line": site.line} for site in lesson.sites],
            "others": [place._asdict() for place in lesson.others],
        }


def save_lessons(
    repo: Repo,
    lessons: Sequence[DerivedLesson],
    *,
    commit: str | None = None,
    title: str = "",
    why: str = "",
    dry_run: bool = False,
) -> list[Learned]:
    """`title` names the first lesson. One that a memory already holds, even a rejected one, is not saved again."""
    known = known_sensors(repo)
    commit = commit and commit_named(repo, commit)
    drafts = {
        number: _draft_of(repo, lesson, commit, "" if number else title, why)
        for number, lesson in enumerate(lessons)
        if identity(lesson.sensor) not in known
    }
    if dry_run or not drafts:
        memories = [memory for memory, _ in plan_memories(repo, drafts.values())]
    else:
        memories = create_memories(repo, drafts.values())
    new = dict(zip(drafts, memories, strict=True))
    return [
        _learned(new[number], lesson, "planned" if dry_run else "saved")
        if number in new
        else _learned(known[identity(lesson.sensor)], lesson, "known")
        for number, lesson in enumerate(lessons)
    ]


def known_sensors(repo: Repo) -> dict[str, Memory]:
    """The memories that have a sensor, by its `identity`."""
    return {identity(memory.sensor): memory for memory in store.load_memories(repo) if memory.sensor}


def _learned(memory: Memory, lesson: DerivedLesson, state: State) -> Learned:
    """In a monorepo, a lesson covers only the folder that holds its `.ai/`."""
    others = tuple(place for place in lesson.others if place.path.startswith(memory.root))
    return Learned(memory, lesson._replace(others=others), state)


def _draft_of(repo: Repo, lesson: DerivedLesson, commit: str | None, title: str, why: str) -> Memory:
    """The lesson as an unsaved memory, anchored where the fix was made. `commit` is the fix's id, if it has one."""
    root = min((nearest_root(repo, site.path) for site in lesson.sites), key=len)
    root = root if all(site.path.startswith(root) for site in lesson.sites) else ""
    paths = list(dict.fromkeys(site.path for site in lesson.sites))[:_MOST_ANCHORS]
    symbols = tuple(dict.fromkeys(name for path, name in lesson.symbols if path in paths))[:_MOST_ANCHORS]
    subject = git_answer(repo, "log", "-1", "--format=%h (%s)", commit, "--") if commit else None
    return draft(
        " ".join(title.split()) or lesson.title,
        root=root,
        status="proposed",
        body=_body_of(lesson, why, subject),
        # Not HEAD: that holds the mistake, so the fix itself would show as code that has changed since the lesson.
        anchor=Anchor(tuple(path[len(root) :] for path in paths), symbols, commit),
        sensor=lesson.sensor,
        tags=("learned",),
        author=author_of(repo),
    )


def _body_of(lesson: DerivedLesson, why: str, commit: str | None) -> str:
    """`commit` describes the fix's commit, if it has one."""
    path, sensor = lesson.sites[0].path, lesson.sensor
    language = language_of(path) or ""
    origin = f"This was fixed in {path}{f', by commit {commit}' if commit else ''}."
    reason = why.strip() or f"{lesson.reason} {origin}".strip()
    parts = [f"**Why:** {reason}", f"**Bad:**\n\n{fenced(sensor.examples_bad[0], language)}"]
    parts += [f"**Instead, use:**\n\n{fenced(code, language)}" for code in sensor.examples_good[:1]]
    return "\n\n".join(parts)

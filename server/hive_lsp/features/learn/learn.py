"""`learn`: reads a fix, derives its lessons, and saves them. Only `save_lessons` and `learn` write anything."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.engine.hit import Hit
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.scope import Scope, is_scanned, matches_any, scope_of
from hive_lsp.core.memory.model import Anchor, Memory, Sensor
from hive_lsp.core.memory.span import normalise
from hive_lsp.core.syntax.definitions import enclosing
from hive_lsp.errors import NoSuchPath, UserError
from hive_lsp.features.learn.derive.lessons import derive_from, identity
from hive_lsp.features.learn.derive.model import ChangedFile, DerivedLesson
from hive_lsp.features.learn.derive.wording import body_of
from hive_lsp.features.lessons.lookup import nearest_root
from hive_lsp.features.lessons.save import author_of, create_memories, draft, plan_memories
from hive_lsp.repo import comparisons, store
from hive_lsp.repo.comparisons import Comparison, load_change, source_texts
from hive_lsp.repo.git import Repo, commit_id, commit_named, git_answer, git_text
from hive_lsp.repo.trees import Overlay, Tree, WorkTree
from hive_lsp.repo.worker.calls import call_in_worker
from hive_lsp.repo.worker.runner import run_jobs

NOTHING_TO_LEARN = (
    "Nothing to learn: the change fixes no mistake that a pattern could find elsewhere. "
    "New code, formatting, renames and one-off logic teach none."
)
MOST_SECONDS = 60
_MOST_ANCHORS = 5
_BATCH = 200


class Learned(NamedTuple):
    memory: Memory
    lesson: DerivedLesson
    state: str  # "saved"; "planned" in a dry run; "known" where `memory` already had this sensor

    def to_json(self) -> dict[str, Any]:
        from hive_lsp.core.memory.writer import sensor_fields

        memory, lesson = self.memory, self.lesson
        return {
            **{key: getattr(memory, key) for key in ("id", "title", "type", "status", "path")},
            "state": self.state,
            "sensor": sensor_fields(memory.sensor or lesson.sensor),
            "fixed": [{"path": site.path, "line": site.line} for site in lesson.sites],
            "others": [place._asdict() for place in lesson.others],
        }


class TimeLimit:
    """Once it is reached, the learner starts on nothing new and returns what it has proven."""

    def __init__(self, seconds: float = MOST_SECONDS) -> None:
        self._seconds, self._end = seconds, time.monotonic() + seconds
        self.notice = ""
        """What to tell the user, where the limit cut the learning short."""

    def has_time(self) -> bool:
        if time.monotonic() >= self._end:
            self.notice = (
                f"Stopped at the limit of {self._seconds:g} s, so the change may hold more lessons. "
                "Name the files or folders to learn from."
            )
        return not self.notice


class Evidence:
    """The code that candidates are tried on. It reads each file once, so share one between many commits."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._texts: dict[Scope, dict[str, str]] = {}

    def search(self, sensor: Sensor) -> Iterator[tuple[str, Sequence[Hit]]]:
        rule, _ = compile_rule(Memory("candidate", "", sensor=sensor), [], None)
        scanner = Scanner([rule], run_jobs)
        files = list(self._in(scope_of("", sorted(sensor.paths))).items())
        for start in range(0, len(files), _BATCH):
            results = scanner.scan(dict(files[start : start + _BATCH]))
            yield from ((path, hits) for path, found in results.items() if isinstance(hits := found.get(0), list))

    def lessons_of(self, files: Sequence[ChangedFile], has_time: Callable[[], bool]) -> list[DerivedLesson]:
        """Runs the learner in a worker, since it compiles and matches patterns."""
        return call_in_worker(derive_from, files, lambda sensor: list(self.search(sensor)), self.read, has_time)

    def read(self, path: str) -> str:
        return next(texts[path] for texts in self._texts.values() if path in texts)

    def _in(self, scope: Scope) -> dict[str, str]:
        if scope not in self._texts:
            paths = [path for path in self._tree.files() if scope.covers(path)]
            self._texts[scope] = source_texts(self._tree.read(paths))
        return self._texts[scope]


def learn(
    repo: Repo,
    paths: Sequence[str] = (),
    *,
    commit: str | None = None,
    title: str = "",
    why: str = "",
    dry_run: bool = False,
    limit: TimeLimit | None = None,
) -> list[Learned]:
    """From the uncommitted change, or from a commit. `paths` start at the repository's root."""
    if commit is None:
        lessons = lessons_of_work_tree(repo, paths, limit=limit)
    else:
        commit = _commit_named(repo, commit)
        lessons = lessons_between(_change_of(repo, commit), paths, evidence=Evidence(WorkTree(repo)), limit=limit)
    return save_lessons(repo, lessons, commit=commit, title=title, why=why, dry_run=dry_run)


def why_nothing(repo: Repo, paths: Sequence[str] = (), commit: str | None = None) -> str:
    if commit is None and not changed_files(comparisons.work_tree(repo), paths):
        where = " in those paths" if paths else ""
        return f"Nothing to learn: no file{where} has uncommitted edits. For the last commit, add --commit HEAD."
    return NOTHING_TO_LEARN


def lessons_of_work_tree(
    repo: Repo, paths: Sequence[str] = (), *, limit: TimeLimit | None = None
) -> list[DerivedLesson]:
    """Here and below, the lesson that the change applies most often comes first."""
    _require_git(repo)
    if missing := [path for path in paths if not os.path.lexists(repo.absolute(path))]:
        raise NoSuchPath(missing[0])
    return lessons_between(comparisons.work_tree(repo), paths, limit=limit)


def lessons_of_commit(
    repo: Repo, ref: str, paths: Sequence[str] = (), *, evidence: Evidence | None = None, seconds: float | None = None
) -> list[DerivedLesson]:
    """Against the first parent. The evidence is today's work tree, since that is what the sensor will run on."""
    return lessons_between(_change_of(repo, ref), paths, evidence=evidence or Evidence(WorkTree(repo)), seconds=seconds)


def _change_of(repo: Repo, ref: str) -> Comparison:
    commit = _commit_named(repo, ref)
    parent = commit_id(repo, f"{commit}^")
    if parent is None and "\nparent " in git_text(repo, "cat-file", "commit", commit).partition("\n\n")[0]:
        raise UserError(f"the parent of {ref} is not in this shallow clone; run `git fetch --unshallow`")
    return comparisons.commits(repo, [parent] if parent else [], commit)


def lessons_in_buffer(repo: Repo, path: str, text: str, lines: tuple[int, int]) -> list[DerivedLesson]:
    """From the edits since HEAD that touch these lines of an editor's text, counted from 1, both ends included."""
    _require_git(repo)
    saved = comparisons.work_tree(repo)
    after = Overlay(saved.after, {path: normalise(text)})
    files = [file._replace(lines=lines) for file in changed_files(Comparison(saved.parents, after), [path])]
    return Evidence(after).lessons_of(files, TimeLimit().has_time)


def lessons_between(
    comparison: Comparison,
    paths: Sequence[str] = (),
    *,
    evidence: Evidence | None = None,
    seconds: float | None = None,
    limit: TimeLimit | None = None,
) -> list[DerivedLesson]:
    """Between any two trees. `seconds` is a limit for a caller that need not know whether it was reached."""
    limit = limit or TimeLimit(float("inf") if seconds is None else seconds)
    evidence = evidence or Evidence(comparison.after)
    return evidence.lessons_of(changed_files(comparison, paths), limit.has_time)


def changed_files(comparison: Comparison, paths: Sequence[str] = ()) -> list[ChangedFile]:
    """The files that were edited. A new or deleted file has no before and after to learn from."""
    diff = load_change(comparison._replace(parents=comparison.parents[:1])).change.diffs[0]
    return [
        ChangedFile(path, diff.before[old], text)
        for path, text in sorted(diff.after.items())
        if is_scanned(path) and matches_any(paths or ("",), path)
        if (old := diff.predecessor(path)) and diff.before[old] != text
    ]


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
    known = {identity(memory.sensor): memory for memory in store.load_memories(repo) if memory.sensor}
    drafts = {
        number: draft_of(repo, lesson, commit=commit, title="" if number else title, why=why)
        for number, lesson in enumerate(lessons)
        if identity(lesson.sensor) not in known
    }
    if dry_run or not drafts:
        memories = [memory for memory, _ in plan_memories(repo, drafts.values())]
    else:
        memories = create_memories(repo, drafts.values())
    new = dict(zip(drafts, memories, strict=True))
    state = "planned" if dry_run else "saved"
    return [
        _learned(new[number], lesson, state)
        if number in new
        else _learned(known[identity(lesson.sensor)], lesson, "known")
        for number, lesson in enumerate(lessons)
    ]


def _learned(memory: Memory, lesson: DerivedLesson, state: str) -> Learned:
    """In a monorepo, a lesson covers only the folder that holds its `.ai/`."""
    others = tuple(place for place in lesson.others if place.path.startswith(memory.root))
    lacking = tuple(path for path in lesson.lacking if path.startswith(memory.root))
    return Learned(memory, lesson._replace(others=others, lacking=lacking), state)


def draft_of(repo: Repo, lesson: DerivedLesson, *, commit: str | None = None, title: str = "", why: str = "") -> Memory:
    """The lesson as an unsaved memory, anchored where the fix was made. `commit` is the fix's id, if it has one."""
    root = min((nearest_root(repo, site.path) for site in lesson.sites), key=len)
    root = root if all(site.path.startswith(root) for site in lesson.sites) else ""
    paths = list(dict.fromkeys(site.path for site in lesson.sites))[:_MOST_ANCHORS]
    symbols = tuple(dict.fromkeys(_symbols(lesson, paths)))[:_MOST_ANCHORS]
    subject = git_answer(repo, "log", "-1", "--format=%h (%s)", commit, "--") if commit else None
    return draft(
        " ".join(title.split()) or lesson.title,
        root=root,
        status="proposed",
        body=body_of(lesson, why, subject),
        # Not HEAD: that holds the mistake, so the fix itself would show as code that has changed since the lesson.
        anchor=Anchor(tuple(path[len(root) :] for path in paths), symbols, commit),
        sensor=lesson.sensor,
        tags=("learned",),
        author=author_of(repo),
    )


def _symbols(lesson: DerivedLesson, paths: Sequence[str]) -> Iterable[str]:
    for site in [site for site in lesson.sites if site.path in paths][: _MOST_ANCHORS * 4]:
        if definition := enclosing(site.path, lesson.texts[site.path], site.line, site.column):
            yield definition.qualified_name


def _commit_named(repo: Repo, ref: str) -> str:
    _require_git(repo)
    return commit_named(repo, ref)


def _require_git(repo: Repo) -> None:
    if not repo.git_dir:
        raise UserError(f"learning compares a fix with git's history, and {repo.root} is not in a git repository")

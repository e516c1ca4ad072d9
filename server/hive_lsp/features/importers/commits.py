"""Reads the history, and has `learn` look for a sensor in the commits that may hold a lesson."""

import posixpath
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

from hive_lsp.core.engine.hit import Job, Probe
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.provenance import PROVENANCE
from hive_lsp.core.memory.span import decode
from hive_lsp.core.syntax.definitions import resolve
from hive_lsp.core.syntax.languages import language_of
from hive_lsp.errors import UserError
from hive_lsp.features.importers.formats import history
from hive_lsp.features.importers.formats.commits import FileEdit, LoggedCommit
from hive_lsp.features.importers.formats.history import Lead
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import Draft, Harvest, Note
from hive_lsp.features.importers.saving import ALREADY_THERE
from hive_lsp.features.learn.derive.model import ChangedFile, identity
from hive_lsp.features.learn.learner import Learner
from hive_lsp.repo import store
from hive_lsp.repo.git import GitError, Repo, commit_id, commit_named, git, git_answer
from hive_lsp.repo.trees import Overlay, Tree, read_blobs
from hive_lsp.repo.worker.calls import WorkerDied, cpu_seconds
from hive_lsp.repo.worker.runner import run_jobs

MOST_COMMITS = 5000
_SECONDS = 60
_LONGEST_SUBJECT, _LONGEST_MESSAGE = 500, 10_000
# A pattern that the code is full of is not what went wrong.
_MOST_TOLERATED = 10
_MOST_SYMBOLS = 3
_MOST_SITES = 20
_LARGEST = 300_000

# A commit's id, date and message, and git's raw record and the path of each of its files.
_Logged = tuple[list[str], list[tuple[list[str], str]]]


def harvest_history(
    repo: Repo,
    codebase: Codebase,
    revisions: str | None,
    *,
    limit: int,
    commits: int = MOST_COMMITS,
    seconds: float = _SECONDS,
    with_hotspots: bool = True,
) -> Harvest:
    """The best `limit` lessons. After `seconds` it looks for no more sensors, and makes do without."""
    budget = _Budget(seconds)
    if not repo.git_dir:
        raise UserError(f"{repo.root} is not a git repository, so it has no history")
    log = _with_todays_names(_log(repo, revisions, commits)) if revisions or commit_id(repo, "HEAD") else []
    miner = _Miner(repo, codebase, budget.is_left)
    skipped: list[Note] = []
    urgent = [commit for commit in log if commit.kind in ("revert", "hotfix") and commit.size <= history.MOST_FILES]
    miner.prefetch([edit for commit in urgent if not commit.noise for edit in history.product_edits(commit, codebase)])
    leads = list(history.incidents(log, codebase, miner.read, skipped))
    fixes = history.focused_fixes(log, codebase)
    miner.prefetch([edit for edits in fixes.values() for edit in edits], lambda: budget.is_left(0.5))
    leads += history.habits({c: e for c, e in fixes.items() if miner.has(e)}, miner.read)
    if with_hotspots:
        leads += history.hotspots(log, fixes)
    best = list(islice(miner.drafts(sorted(leads, key=lambda lead: -lead.score), _cited_commits(repo)), limit))
    drafts = [found for found in best if isinstance(found, Draft)]
    skipped += [found for found in best if isinstance(found, Note)]
    explained = {note.item for note in skipped} | miner.used
    unused = {c.id for lead in leads if lead.kind != "habit" for c in lead.commits} if len(best) == limit else set()
    skipped += [
        Note(commit.id[:10], f"not among the best {limit}" if commit.id in unused else _why_not(commit))
        for commit in log
        if commit.id[:10] not in explained
    ]
    is_shallow = git_answer(repo, "rev-parse", "--is-shallow-repository") == "true"
    limits = {
        "this clone is shallow; `git fetch --unshallow` brings the rest": is_shallow,
        f"only the last {commits:,} commits were read": len(log) == commits,
        f"the search for sensors was ended after {seconds:g} s": not miner.has_time(),
    }
    remarks = [Note("history", limit) for limit, was_met in limits.items() if was_met]
    return Harvest(drafts, skipped, tuple(remarks))


def _cited_commits(repo: Repo) -> set[str]:
    """The commits that imported memories name.

    Which fixes belong together depends on how much was read, so a key alone would let them in twice.
    """
    bodies = [memory.body for memory in store.load_memories(repo) if PROVENANCE in memory.extra]
    return set(re.findall(r"`([0-9a-f]{10})`", "\n".join(bodies)))


def _why_not(commit: LoggedCommit) -> str:
    if not commit.size:
        return "a merge, or empty"
    return commit.noise or ("a fix that was not repeated" if commit.kind else "no revert or fix")


def _log(repo: Repo, revisions: str | None, most: int) -> list[_Logged]:
    """Reads the newest commits with the files that each changed. A merge is listed without files."""
    for ref in filter(None, re.split(r"\.{2,3}|\^[!@-]\d*$", revisions or "")):
        commit_named(repo, ref)
    options = ("-z", "--raw", "--no-abbrev", "--no-renames", "--diff-merges=off", "--ignore-submodules", "--no-color")
    form = ("--encoding=UTF-8", "--format=%H%x00%aI%x00%B", f"--max-count={most}")
    output = git(repo, "log", *options, *form, "--end-of-options", revisions or "HEAD", "--")
    fields = iter(output.decode(errors="surrogateescape").split("\0")[:-1])
    commits: list[_Logged] = []
    for field in fields:
        if field.lstrip().startswith(":"):
            commits[-1][1].append((field.split(), next(fields)))
        else:
            commits.append(([field.strip(), next(fields), next(fields)], []))
    return commits


def _with_todays_names(log: list[_Logged]) -> list[LoggedCommit]:
    """The commits, with each file under the name that it has now.

    A file has moved if a commit deletes it and adds one with the same content or name.
    """
    today: dict[str, str] = {}
    commits = []
    for (name, date, message), files in log:
        subject, _, body = message.strip()[:_LONGEST_MESSAGE].partition("\n")
        edits = [FileEdit(today.get(path, path), *record[2:4]) for record, path in files if record[4] == "M"]
        commits.append(LoggedCommit(name, date, subject[:_LONGEST_SUBJECT], body.strip(), len(files), tuple(edits)))
        added = {
            key: path for record, path in files if record[4] == "A" for key in (record[3], posixpath.basename(path))
        }
        for record, path in files:
            if record[4] == "D" and (moved := added.get(record[2]) or added.get(posixpath.basename(path))):
                today[path] = today.get(moved, moved)
    return commits


class _Budget:
    """The time for a search. Waiting on a busy machine uses none, so a small history gives the same lessons."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._started, self._worked = seconds, time.monotonic(), cpu_seconds()

    def is_left(self, share: float = 1) -> bool:
        return min(time.monotonic() - self._started, 2 * (cpu_seconds() - self._worked)) < self._seconds * share


class _Miner:
    def __init__(self, repo: Repo, codebase: Codebase, has_time: Callable[[], bool]) -> None:
        self.repo = repo
        self.has_time = has_time
        self.used: set[str] = set()
        self._texts: dict[str, str] = {}
        self._codebase = codebase
        self._sensors_of = cache(self._learn)

    def has(self, edits: Sequence[FileEdit]) -> bool:
        return all(edit.before in self._texts and edit.after in self._texts for edit in edits)

    def prefetch(self, edits: Sequence[FileEdit], has_time: Callable[[], bool] = lambda: True) -> None:
        blobs = [
            b for b in dict.fromkeys(b for edit in edits for b in (edit.before, edit.after)) if b not in self._texts
        ]
        # A snapshot or a partial clone may lack a blob.
        with suppress(GitError):
            for blob, data in zip(blobs, read_blobs(self.repo, blobs), strict=True):
                self._texts[blob] = decode(data) if len(data) <= _LARGEST else ""
                if not has_time():
                    break

    def read(self, edit: FileEdit) -> tuple[str, str]:
        self.prefetch([edit])
        return self._texts.get(edit.before, ""), self._texts.get(edit.after, "")

    def drafts(self, leads: Sequence[Lead], imported: set[str]) -> Iterator[Draft | Note]:
        """Each commit, and each sensor, serves one lesson. `imported` are the commits that memories already cite."""
        known: set[str] = set()
        for lead in leads:
            names = {commit.id[:10] for commit in lead.commits}
            if len(names - self.used) < min(len(names), 2):
                continue
            if len(names - imported) < min(len(names), 2):
                self.used |= names
                yield Note(lead.commits[0].id[:10], ALREADY_THERE)
                continue
            sensor, lead = self._sensor_for(lead)
            sensor = sensor if sensor and identity(sensor) not in known else None
            if sensor or lead.kind != "habit":
                known.add(identity(sensor) if sensor else "")
                self.used |= {commit.id[:10] for commit in lead.commits}
                yield history.draft_of(lead, sensor, self._symbols(lead))

    def _sensor_for(self, lead: Lead) -> tuple[Sensor | None, Lead]:
        """For repeated fixes, one that more than one of them would have set off."""
        for sensor in self._sensors_of(lead.commits[0], lead.paths, len(lead.commits) > 1) if self.has_time() else ():
            fixed = tuple(c for c in lead.commits if c is lead.commits[0] or self._is_fixed_by(c, lead.paths, sensor))
            if len(fixed) >= min(len(lead.commits), 2):
                paths = tuple(dict.fromkeys(e.path for c in fixed for e in c.edits if e.path in lead.paths))
                return sensor, lead if len(lead.commits) == 1 else Lead("habit", fixed, paths, lead.score)
        return None, lead

    def _learn(self, commit: LoggedCommit, paths: tuple[str, ...], is_repeated: bool) -> list[Sensor]:
        files = [ChangedFile(edit.path, *self.read(edit)) for edit in commit.edits if edit.path in paths]
        if not is_repeated and not history.is_whole_change(files, _MOST_SITES):
            return []
        places, near = history.neighbourhood(paths, self._codebase)
        learner = Learner(Overlay(Tree(self.repo), self._codebase.read(near)))
        try:
            lessons = learner.lessons_of(files, self.has_time)
        except WorkerDied:
            return []  # one commit that cannot be read must not cost the others
        return [
            history.within(places, lesson.sensor)
            for lesson in lessons
            if len(lesson.others) <= _MOST_TOLERATED
            if is_repeated or history.is_whole_change(files, len(lesson.sites))
        ]

    def _is_fixed_by(self, commit: LoggedCommit, paths: Sequence[str], sensor: Sensor) -> bool:
        for edit in (edit for edit in commit.edits if edit.path in paths):
            language = language_of(edit.path) if sensor.kind == "ast" else None
            if language or sensor.kind == "regex":
                probe = Probe(sensor, language)
                [before], [after] = run_jobs([Job(edit.path, text, [probe]) for text in self.read(edit)])
                if isinstance(before, list) and isinstance(after, list) and len(after) < len(before):
                    return True
        return False

    def _symbols(self, lead: Lead) -> list[str]:
        """The definitions that the commits wrote in, if they are few and still there. One fix makes no hotspot."""
        if len(lead.paths) > history.FOCUSED:
            return []
        found: Counter[tuple[str, str]] = Counter()
        for edit in (edit for commit in lead.commits[:4] for edit in commit.edits if edit.path in lead.paths):
            found.update((edit.path, name) for name in history.definitions_written(edit.path, *self.read(edit)))
        marked = [place for place, count in found.items() if count > 1 or lead.kind != "hotspot"]
        if len(marked) > _MOST_SYMBOLS:
            return []
        return sorted({name for path, name in marked if resolve(path, self._codebase.text_of(path), name)})

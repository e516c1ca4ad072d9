"""Reads the history, and has `learn` look for a sensor in the commits that may hold a lesson."""

import posixpath
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

from hive_lsp.engine.hit import Job, Probe
from hive_lsp.errors import UserError
from hive_lsp.importers import history
from hive_lsp.importers.commits import Commit, Edit
from hive_lsp.importers.history import Lead
from hive_lsp.importers.mentions import Codebase
from hive_lsp.importers.model import Draft, Harvest, Note
from hive_lsp.learn.lessons import derive, identity
from hive_lsp.learn.model import ChangedFile, Repository
from hive_lsp.memory.model import Sensor
from hive_lsp.memory.span import decode
from hive_lsp.ops.learn import Evidence
from hive_lsp.repo.git import GitError, Repo, commit_id, git, git_answer
from hive_lsp.repo.runner import run_jobs
from hive_lsp.repo.trees import WorkTree, read_blobs
from hive_lsp.syntax.definitions import enclosing
from hive_lsp.syntax.languages import language_of

MOST_COMMITS = 5000
# A pattern that the code is full of is not what went wrong.
_MOST_TOLERATED = 10
_MOST_SYMBOLS = 3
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
    seconds: float = float("inf"),
) -> Harvest:
    """The best `limit` lessons. After `seconds` it looks for no more sensors, and makes do without."""
    started = time.monotonic()
    if not repo.git_dir:
        raise UserError(f"{repo.root} is not a git repository, so it has no history")
    log = _with_todays_names(_log(repo, revisions, commits)) if revisions or commit_id(repo, "HEAD") else []
    miner = _Miner(repo, started + seconds)
    skipped: list[Note] = []
    leads = list(history.incidents(log, codebase, miner.read, skipped))
    fixes = history.focused_fixes(log, codebase)
    miner.prefetch([edit for edits in fixes.values() for edit in edits], until=started + seconds / 2)
    leads += [*history.habits({c: e for c, e in fixes.items() if miner.has(e)}, miner.read), *history.sores(log, fixes)]
    drafts = list(islice(miner.drafts(sorted(leads, key=lambda lead: -lead.score)), limit))
    explained = {note.item for note in skipped} | miner.used
    unused = {c.id for lead in leads if lead.kind != "habit" for c in lead.commits} if len(drafts) == limit else set()
    skipped += [
        Note(commit.id[:10], f"not among the best {limit}" if commit.id in unused else _why_not(commit))
        for commit in log
        if commit.id[:10] not in explained
    ]
    is_shallow = git_answer(repo, "rev-parse", "--is-shallow-repository") == "true"
    remarks = [Note("history", "this clone is shallow; `git fetch --unshallow` brings the rest")] * is_shallow
    remarks += [Note("history", f"only the last {commits:,} commits were read")] * (len(log) == commits)
    return Harvest(drafts, skipped, tuple(remarks))


def _why_not(commit: Commit) -> str:
    if not commit.size:
        return "a merge, or empty"
    return commit.noise or ("a fix that was not repeated" if commit.kind else "no revert or fix")


def _log(repo: Repo, revisions: str | None, most: int) -> list[_Logged]:
    """A merge has no files."""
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


def _with_todays_names(log: list[_Logged]) -> list[Commit]:
    """A file that is deleted where one with its content or name is added has moved."""
    today: dict[str, str] = {}
    commits = []
    for (name, date, message), files in log:
        subject, _, body = message.strip().partition("\n")
        edits = [Edit(today.get(path, path), path, *record[2:4]) for record, path in files if record[4] == "M"]
        commits.append(Commit(name, date, subject, body.strip(), len(files), tuple(edits)))
        added = {
            key: path for record, path in files if record[4] == "A" for key in (record[3], posixpath.basename(path))
        }
        for record, path in files:
            if record[4] == "D" and (moved := added.get(record[2]) or added.get(posixpath.basename(path))):
                today[path] = today.get(moved, moved)
    return commits


class _Miner:
    def __init__(self, repo: Repo, deadline: float) -> None:
        self.repo = repo
        self.deadline = deadline
        self.used: set[str] = set()
        self._texts: dict[str, str] = {}
        evidence = Evidence(WorkTree(repo))
        self._repository = Repository(evidence.search, evidence.read)
        self._sensors_of = cache(self._learn)

    def has_time(self) -> bool:
        return time.monotonic() < self.deadline

    def has(self, edits: Sequence[Edit]) -> bool:
        return all(edit.before in self._texts and edit.after in self._texts for edit in edits)

    def prefetch(self, edits: Sequence[Edit], until: float = float("inf")) -> None:
        blobs = [
            b for b in dict.fromkeys(b for edit in edits for b in (edit.before, edit.after)) if b not in self._texts
        ]
        # A snapshot or a partial clone may lack a blob.
        with suppress(GitError):
            for blob, data in zip(blobs, read_blobs(self.repo, blobs), strict=True):
                self._texts[blob] = decode(data) if len(data) <= _LARGEST else ""
                if time.monotonic() > until:
                    break

    def read(self, edit: Edit) -> tuple[str, str]:
        self.prefetch([edit])
        return self._texts.get(edit.before, ""), self._texts.get(edit.after, "")

    def drafts(self, leads: Sequence[Lead]) -> Iterator[Draft]:
        """Each commit, and each sensor, serves one lesson."""
        known: set[str] = set()
        for lead in leads:
            names = {commit.id[:10] for commit in lead.commits}
            if len(names - self.used) < min(len(names), 2):
                continue
            sensor, lead = self._sensor_for(lead)
            sensor = sensor if sensor and identity(sensor) not in known else None
            if sensor or lead.kind != "habit":
                known.add(identity(sensor) if sensor else "")
                self.used |= {commit.id[:10] for commit in lead.commits}
                yield history.draft_of(lead, sensor, self._symbols(lead))

    def _sensor_for(self, lead: Lead) -> tuple[Sensor | None, Lead]:
        """For repeated fixes, one that more than one of them would have set off."""
        if len(lead.paths) > history.FOCUSED and lead.kind != "habit":
            return None, lead
        for sensor in self._sensors_of(lead.commits[0], lead.paths) if self.has_time() else ():
            fixed = tuple(c for c in lead.commits if c is lead.commits[0] or self._is_fixed_by(c, lead.paths, sensor))
            if len(fixed) >= min(len(lead.commits), 2):
                paths = tuple(dict.fromkeys(e.path for c in fixed for e in c.edits if e.path in lead.paths))
                return sensor, lead if len(lead.commits) == 1 else Lead("habit", fixed, paths, lead.score)
        return None, lead

    def _learn(self, commit: Commit, paths: tuple[str, ...]) -> list[Sensor]:
        files = [ChangedFile(edit.path, *self.read(edit)) for edit in commit.edits if edit.path in paths]
        lessons = derive(files, self._repository, self.has_time)
        return [lesson.sensor for lesson in lessons if len(lesson.others) <= _MOST_TOLERATED]

    def _is_fixed_by(self, commit: Commit, paths: Sequence[str], sensor: Sensor) -> bool:
        for edit in (edit for edit in commit.edits if edit.path in paths):
            language = language_of(edit.path) if sensor.kind == "ast" else None
            if language or sensor.kind == "regex":
                probe = Probe(sensor, language)
                [before], [after] = run_jobs([Job(edit.path, text, [probe]) for text in self.read(edit)])
                if isinstance(before, list) and isinstance(after, list) and len(after) < len(before):
                    return True
        return False

    def _symbols(self, lead: Lead) -> list[str]:
        """The definitions that today hold the lines which the commits wrote, if there are few."""
        if len(lead.paths) > history.FOCUSED:
            return []
        found: Counter[str] = Counter()
        for path, data in WorkTree(self.repo).read(lead.paths).items():
            text = decode(data)
            raw = text.split("\n")
            lines = [line.strip() for line in raw]
            for edit in (edit for commit in lead.commits for edit in commit.edits if edit.path == path):
                written = [line for line in history.changed_lines(*self.read(edit))[1][:20] if lines.count(line) == 1]
                around = (enclosing(path, text, n + 1, len(raw[n].rstrip())) for n in map(lines.index, written))
                found.update({definition.qualified_name for definition in around if definition})
        symbols = [name for name, count in found.items() if count > 1 or lead.kind != "sore"]
        return sorted(symbols) if len(symbols) <= _MOST_SYMBOLS else []

"""`learn`: finds the two sides of a fix, and has the learner derive its lessons."""

import os
import re
import time
from collections.abc import Sequence

from hive_lsp.core.engine.scope import is_scanned, matches_any
from hive_lsp.core.memory.span import normalise
from hive_lsp.errors import NoSuchPath, UserError
from hive_lsp.features.learn.derive.model import ChangedFile, DerivedLesson
from hive_lsp.features.learn.learner import Learner
from hive_lsp.repo import comparisons
from hive_lsp.repo.comparisons import Comparison, load_change
from hive_lsp.repo.git import Repo, commit_id, commit_named, git_text
from hive_lsp.repo.trees import Overlay, WorkTree

NOTHING_TO_LEARN = (
    "Nothing to learn: the change fixes no mistake that a pattern could find elsewhere. "
    "New code, formatting, renames and one-off logic teach none."
)
NO_EVIDENCE = (
    "Nothing to learn: this looks like a one-off. The change does not repeat an edit, mend a known misuse of a "
    "library, or replace something that is gone or deprecated. If it is a rule, insist by giving the reason with {}."
)
MOST_SECONDS = 60
_BUG_FIX = re.compile(r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regression|crash(?:es)?)\b")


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


def lessons_of_fix(
    repo: Repo, paths: Sequence[str], commit: str | None, limit: TimeLimit, **flags: bool
) -> list[DerivedLesson]:
    """From the uncommitted change, or from a commit. `paths` start at the root, and `flags` go to the learner."""
    _require_git(repo)
    if commit is None and (missing := [path for path in paths if not os.path.lexists(repo.absolute(path))]):
        raise NoSuchPath(missing[0])
    if commit is None:
        change, subject = comparisons.work_tree(repo), ""
    else:
        commit = commit_named(repo, commit)
        change, subject = change_of(repo, commit), git_text(repo, "log", "-1", "--format=%s", commit, "--")
    # A commit's sensor will run on today's code, so that is where it is tried.
    learner, files = Learner(WorkTree(repo)), changed_files(change, paths)
    return learner.lessons_of(files, limit.has_time, is_migration=is_migration(subject), **flags)


def is_migration(subject: str) -> bool:
    """Going by a commit's subject. An uncommitted change has none, and its author is there to decline a lesson."""
    return not _BUG_FIX.search(subject)


def why_nothing(repo: Repo, paths: Sequence[str], commit: str | None, insist_with: str | None) -> str:
    """`insist_with` is the option that would prompt the learner, or None if it was prompted."""
    if commit is None and not changed_files(comparisons.work_tree(repo), paths):
        where = " in those paths" if paths else ""
        return f"Nothing to learn: no file{where} has uncommitted edits. For the last commit, add --commit HEAD."
    return NO_EVIDENCE.format(insist_with) if insist_with else NOTHING_TO_LEARN


def lessons_in_buffer(repo: Repo, path: str, text: str, lines: tuple[int, int]) -> list[DerivedLesson]:
    """From the edits since HEAD that touch these lines of an editor's text, counted from 1, both ends included."""
    _require_git(repo)
    saved = comparisons.work_tree(repo)
    after = Overlay(saved.after, {path: normalise(text)})
    files = [file._replace(lines=lines) for file in changed_files(Comparison(saved.parents, after), [path])]
    return Learner(after).lessons_of(files, TimeLimit().has_time, is_prompted=True)


def change_of(repo: Repo, commit: str) -> Comparison:
    """A commit against its first parent."""
    parent = commit_id(repo, f"{commit}^")
    if parent is None and "\nparent " in git_text(repo, "cat-file", "commit", commit).partition("\n\n")[0]:
        raise UserError(f"the parent of {commit[:10]} is not in this shallow clone; run `git fetch --unshallow`")
    return comparisons.commits(repo, [parent] if parent else [], commit)


def changed_files(comparison: Comparison, paths: Sequence[str] = ()) -> list[ChangedFile]:
    """The files that were edited. A new or deleted file has no before and after to learn from."""
    diff = load_change(comparison._replace(parents=comparison.parents[:1])).change.diffs[0]
    return [
        ChangedFile(path, diff.before[old], text)
        for path, text in sorted(diff.after.items())
        if is_scanned(path) and matches_any(paths or ("",), path)
        if (old := diff.predecessor(path)) and diff.before[old] != text
    ]


def _require_git(repo: Repo) -> None:
    if not repo.git_dir:
        raise UserError(f"learning compares a fix with git's history, and {repo.root} is not in a git repository")

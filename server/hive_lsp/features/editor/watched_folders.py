"""Which folders must be watched for a verdict to stay true, and what an event in them means."""

import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from hive_lsp.core.memory.layout import roots_above
from hive_lsp.features.editor.ignored_paths import IgnoredPaths
from hive_lsp.repo.disk_changes import EVERYTHING, NO_CHANGES, DiskChanges, changes_to, combined
from hive_lsp.repo.git import Repo

# In the git directory, by the first part of the path.
_MOVES_HEAD = ("HEAD", "MERGE_HEAD", "index", "packed-refs", "refs", "reftable", "hooks")
_CHANGES_EVERYTHING = ("config", "config.worktree", "info/exclude", "info/attributes", "info/sparse-checkout")
_GOVERNING_FILES = (".gitignore", ".gitattributes")


class WatchedFolders(NamedTuple):
    shallow: frozenset[str]  # only what lies directly in them
    deep: frozenset[str]


def folders_to_watch(repo: Repo, open_paths: Collection[str], ignored: IgnoredPaths | None) -> WatchedFolders:
    """Git's own files, the memories and the folders above the open files. With `ignored`, the work tree too."""
    roots = {"", *(root for path in open_paths for root in roots_above(path))}
    shallow, deep = list(map(repo.absolute, roots)), [repo.absolute(f"{root}.ai") for root in roots]
    if ignored:
        with os.scandir(repo.root) as entries:
            names = {entry.name for entry in entries if entry.is_dir(follow_symlinks=False)} - {".git"}
        # Dependencies and build output usually lie at the top, and would use up the system's watches.
        names = names - ignored.among(names) | {".ai"}
        shallow, deep = [repo.root], list(map(repo.absolute, names))
    for git_dir in filter(None, {repo.git_dir, repo.common_dir}):
        shallow += [git_dir, *(os.path.join(git_dir, name) for name in ("info", "hooks", "reftable"))]
        deep.append(os.path.join(git_dir, "refs", "heads"))
    return WatchedFolders(_existing(shallow), _existing(deep))


def _existing(folders: Iterable[str]) -> frozenset[str]:
    return frozenset(os.path.normpath(folder) for folder in folders if os.path.isdir(folder))


def changes_at(repo: Repo, locations: Iterable[str]) -> DiskChanges:
    """What it means for a repository that these places on disk have changed. They may lie anywhere."""
    return combined(_change_at(repo, location) for location in locations)


def _change_at(repo: Repo, location: str) -> DiskChanges:
    for git_dir in filter(None, (repo.git_dir, repo.common_dir)):
        if location.startswith(os.path.join(git_dir, "")):
            name = location[len(git_dir) + 1 :].replace(os.sep, "/")
            if name in _CHANGES_EVERYTHING:
                return EVERYTHING
            return DiskChanges(git=name.partition("/")[0] in _MOVES_HEAD and not name.endswith(".lock"))
    path = repo.relative(location)
    if not path or ".git" in path.split("/"):
        return NO_CHANGES
    return changes_to(path)


def governs_other_files(changes: DiskChanges) -> bool:
    """Whether a file has changed that tells git what to ignore, or how to read other files."""
    return any(path.rpartition("/")[2] in _GOVERNING_FILES for path in changes.paths)

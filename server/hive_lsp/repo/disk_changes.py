"""What a file watcher has seen, and git's answers about those places alone."""

import os
from collections.abc import Collection, Iterable, Set
from typing import NamedTuple

from hive_lsp.core.memory.layout import roots_above
from hive_lsp.repo import disk
from hive_lsp.repo.git import Repo, git_names, without_filters

# Git compares every entry of its index with every pathspec.
_MOST_PATHSPECS = 50
_NAMES = ("-z", "--name-only", "--no-renames", "--ignore-submodules")
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")


class DiskChanges(NamedTuple):
    paths: frozenset[str] = frozenset()  # files and folders that were written, added or removed
    git: bool = False  # HEAD, the index or a hook may have changed
    everything: bool = False  # nothing that was read before can be trusted

    def covers(self, path: str) -> bool:
        return self.everything or is_under(path, self.paths)


NO_CHANGES = DiskChanges()
EVERYTHING = DiskChanges(git=True, everything=True)


def changes_to(*paths: str) -> DiskChanges:
    return DiskChanges(frozenset(paths))


def combined(several: Iterable[DiskChanges]) -> DiskChanges:
    listed = list(several)
    paths = frozenset(path for changes in listed for path in changes.paths)
    return DiskChanges(paths, any(changes.git for changes in listed), any(changes.everything for changes in listed))


def is_under(path: str, places: Set[str]) -> bool:
    """Whether the path is one of the places, or lies in one."""
    return path in places or any(folder[:-1] in places for folder in roots_above(path))


def files_at(repo: Repo, places: Collection[str]) -> list[str]:
    """The files of the work tree that are these places or lie in them, without those that git ignores."""
    present = {place for place in places if os.path.lexists(repo.absolute(place))}
    if not present:
        return []
    folders = tuple(f"{place}/" for place in present if os.path.isdir(repo.absolute(place)))
    listed = git_names(repo, *_UNTRACKED, "--cached", *_pathspecs(present)) if repo.git_dir else disk.walk(repo)
    wanted = (path for path in listed if path in present or path.startswith(folders))
    return [path for path in dict.fromkeys(wanted) if os.path.lexists(repo.absolute(path))]


def differing_at(repo: Repo, commit: str, places: Set[str]) -> set[str]:
    """The files at these places that may differ from a commit."""
    # `git diff-index` with a pathspec takes quadratic time in a large folder.
    staged = git_names(repo, "diff-index", "--cached", *_NAMES, commit, "--")
    edited = git_names(repo, "diff-files", *_NAMES, *_pathspecs(places), env=without_filters(repo))
    untracked = git_names(repo, *_UNTRACKED, *_pathspecs(places))
    return {path for path in (*staged, *edited, *untracked) if is_under(path, places)}


def _pathspecs(places: Set[str]) -> list[str]:
    """For many places, a few folders that hold them all."""
    depth = max(place.count("/") for place in places)
    while len(places) > _MOST_PATHSPECS:
        places = {"/".join(place.split("/")[:depth]) for place in places}
        depth -= 1
    return ["--", *(f":(literal){place}" for place in sorted(places) if place)]

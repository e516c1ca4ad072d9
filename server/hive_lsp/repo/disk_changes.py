"""What a file watcher has seen, and the part of the work tree that git must be asked about again."""

from collections.abc import Iterable
from typing import NamedTuple

from hive_lsp.core.memory.layout import roots_above
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import WorkTree

# Git compares every entry of its index with every pathspec.
_MOST_PATHSPECS = 50


class DiskChanges(NamedTuple):
    paths: frozenset[str] = frozenset()  # files and folders that were written, added or removed
    git: bool = False  # HEAD, the index or a hook may have changed
    everything: bool = False  # nothing that was read before can be trusted

    def covers(self, path: str) -> bool:
        return self.everything or is_under(path, self.paths)

    def regions(self) -> frozenset[str]:
        """The paths, or if they are many, a few folders that hold them all. The empty path is the whole tree."""
        regions = frozenset({""}) if self.everything else self.paths
        depth = max((path.count("/") for path in regions), default=0)
        while len(regions) > _MOST_PATHSPECS:
            regions = frozenset("/".join(path.split("/")[:depth]) for path in regions)
            depth -= 1
        return regions


NO_CHANGES = DiskChanges()
EVERYTHING = DiskChanges(git=True, everything=True)


def changes_to(*paths: str) -> DiskChanges:
    return DiskChanges(frozenset(paths))


def combined(several: Iterable[DiskChanges]) -> DiskChanges:
    listed = list(several)
    paths = frozenset(path for changes in listed for path in changes.paths)
    return DiskChanges(paths, any(changes.git for changes in listed), any(changes.everything for changes in listed))


def is_under(path: str, regions: frozenset[str] | set[str]) -> bool:
    """Whether the path is one of the regions, or lies in one."""
    return path in regions or any(folder[:-1] in regions for folder in roots_above(path))


def part_of_work_tree(repo: Repo, regions: frozenset[str]) -> WorkTree:
    """It lists and compares only these regions. Without git it lists everything."""
    return WorkTree(repo, () if "" in regions else tuple(f":(literal){region}" for region in sorted(regions)))


def files_under(repo: Repo, regions: frozenset[str]) -> list[str]:
    files = part_of_work_tree(repo, regions).files() if regions else []
    return files if repo.git_dir else [path for path in files if is_under(path, regions)]

"""The work tree and HEAD for a process that lives long: each is read once, and again only where it has changed."""

import os
from collections.abc import Callable, Collection, Iterable

from hive_lsp.core.memory import layout
from hive_lsp.repo import comparisons
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.disk_changes import DiskChanges, differing_at, files_at, is_under
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import Commit, Tree, WorkTree

_Contents = dict[str, bytes | None]  # None for a path that holds no regular file


class _RememberedCommit(Commit):
    def __init__(self, commit: Commit) -> None:
        super().__init__(commit.repo, commit.id, commit.name)
        self.contents: _Contents = {}
        self._memory_stamps: dict[str, str] | None = None

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return _read_once(paths, self.contents, super().read)

    def memory_stamps(self, near: Iterable[str] = ()) -> dict[str, str]:
        if self._memory_stamps is None:
            self._memory_stamps = super().memory_stamps()
        return self._memory_stamps

    def take_over(self, earlier: "_RememberedCommit") -> frozenset[str]:
        """Keeps what was read of the files that the two commits share. Returns the paths of the others."""
        moved = frozenset(self.differences(earlier))
        self.contents = {path: data for path, data in earlier.contents.items() if path not in moved}
        self.held_rules = earlier.held_rules
        if not any(map(layout.in_ai_folder, moved)):
            self._memory_stamps, self.loaded_rulebook = earlier._memory_stamps, earlier.loaded_rulebook
        return moved


class WatchedTree(WorkTree):
    """It answers from what it has read, until `notice` is told of a change."""

    def __init__(self, repo: Repo) -> None:
        super().__init__(repo)
        self._parents = _parents_now(repo)
        self._differing: dict[Tree, set[str]] = {}  # from each parent
        self._contents: _Contents = {}
        self._memory_stamps: dict[str, str] | None = None
        self._memory_roots: set[str] = set()
        self._listing = WorkTree(repo)

    @property
    def comparison(self) -> Comparison:
        """The one that `check` makes."""
        return Comparison(self._parents, self)

    def notice(self, changes: DiskChanges) -> DiskChanges:
        """Returns the changes with the files added in which HEAD has moved. After `everything`, make a new tree."""
        moved = self._follow_head()
        if moved is None:
            return changes._replace(git=True, everything=True)
        changes = changes._replace(paths=changes.paths | moved)
        if changes.paths:
            self._compare_again(changes.paths, moved)
            self._forget(changes)
            self._find_memories_above(moved)
        return changes

    def _follow_head(self) -> frozenset[str] | None:
        """None for a move that cannot be followed file by file: a merge, or the first commit."""
        parents = _parents_now(self.repo)
        if list(map(_id_of, parents)) == list(map(_id_of, self._parents)):
            return frozenset()
        match parents, self._parents:
            case (_RememberedCommit() as new,), (_RememberedCommit() as old,) if old in self._differing:
                self._parents, self._differing = parents, {new: self._differing[old]}
                return new.take_over(old)
        return None

    def _compare_again(self, places: frozenset[str], moved: frozenset[str]) -> None:
        """`moved` are the files in which HEAD has moved."""
        for parent, known in self._differing.items():
            differing = {path for path in known if not is_under(path, places)}
            if isinstance(parent, _RememberedCommit):
                # A checkout's files are simply read, which costs what it wrote however large the index is.
                tracked = parent.stamps(moved)
                settled = {path for path in moved if path in tracked or not os.path.lexists(self.repo.absolute(path))}
                old, new = parent.read(settled), WorkTree(self.repo).read(settled)
                differing |= {path for path in settled if old.get(path) != new.get(path)}
                differing |= differing_at(self.repo, parent.id, others) if (others := places - settled) else set()
            else:
                differing.update(files_at(self.repo, places))
            self._differing[parent] = differing

    def _forget(self, changes: DiskChanges) -> None:
        """Drops what has changed, and what was read only for a file that is open."""
        differing = {path for paths in self._differing.values() for path in paths}
        self._contents = {p: data for p, data in self._contents.items() if p in differing and not changes.covers(p)}
        self.unreadable = {path: error for path, error in self.unreadable.items() if path in self._contents}
        for parent in self._parents:
            if isinstance(parent, _RememberedCommit):
                parent.contents = {path: data for path, data in parent.contents.items() if path in differing}
        self._listing = WorkTree(self.repo)
        in_ai_folder = any(layout.in_ai_folder(f"{path}/") for path in changes.paths)
        if in_ai_folder or any(changes.covers(f"{root}.ai") for root in self._memory_roots):
            self._memory_stamps = None

    def _find_memories_above(self, paths: Iterable[str]) -> None:
        folders = {path[: path.rfind("/") + 1] for path in paths}
        unknown = {root for folder in folders for root in layout.roots_above(folder)} - self._memory_roots
        if found := {root for root in unknown if os.path.lexists(self.repo.absolute(f"{root}.ai"))}:
            self._memory_roots |= found
            self._memory_stamps = None

    def files(self) -> list[str]:
        return self._listing.files()

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return _read_once(paths, self._contents, super().read)

    def memory_stamps(self, near: Iterable[str] = ()) -> dict[str, str]:
        self._find_memories_above(near)
        if self._memory_stamps is None:
            self._memory_stamps = super().memory_stamps([f"{root}.ai" for root in self._memory_roots])
            self._memory_roots.update(layout.root_of(f"{path}/") for path in self._memory_stamps)
        return self._memory_stamps

    def differences(self, parent: Tree) -> list[str]:
        """Without git, no file counts as changed: only those that are asked about are checked."""
        if not self.repo.git_dir:
            return []
        if parent not in self._differing:
            self._differing[parent] = set(WorkTree(self.repo).differences(parent))
        return sorted(self._differing[parent])


def _parents_now(repo: Repo) -> tuple[Tree, ...]:
    parents = comparisons.work_tree(repo).parents
    return tuple(_RememberedCommit(parent) if isinstance(parent, Commit) else parent for parent in parents)


def _id_of(parent: Tree) -> str | None:
    return parent.id if isinstance(parent, Commit) else None


def _read_once(
    paths: Collection[str], known: _Contents, read: Callable[[Collection[str]], dict[str, bytes]]
) -> dict[str, bytes]:
    if missing := [path for path in paths if path not in known]:
        known |= dict.fromkeys(missing) | read(missing)
    return {path: data for path in paths if (data := known[path]) is not None}

"""The places that a side of a change comes from: a commit, the index, the work tree, or edits laid over one."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial

from hive_lsp.core.engine.change import MAX_SOURCE_SIZE
from hive_lsp.core.engine.rule import Rule, Rulebook
from hive_lsp.core.memory import layout
from hive_lsp.errors import UserError
from hive_lsp.repo import disk
from hive_lsp.repo.absent_lessons import NO_SUBMODULE, SUBMODULE_MODE, lacks_lessons, lessons_left_out
from hive_lsp.repo.git import (
    AI_FILES,
    AI_SUBMODULES,
    INDEX_ENTRIES,
    RAW_DIFF,
    GitError,
    Repo,
    blob_reader,
    git_names,
    start_git,
    without_filters,
)
from hive_lsp.repo.records import Held

_FEW_PATHS = 50
_STAMP_OF_MODE = {"120000": disk.LINK, SUBMODULE_MODE: NO_SUBMODULE}
_PIECE = 1 << 20


class Tree:
    """This base is the empty tree. A tree remembers what git told it, so make a new one to see later changes."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.unreadable: dict[str, OSError] = {}  # the files that `read` had to leave out
        self.loaded_rulebook: tuple[dict[str, str], Rulebook] | None = None  # with the stamps that it was loaded at
        self.held_rules: Held[Rule] = {}

    def files(self) -> list[str]:
        return []

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        """The regular files among `paths`, cut one byte past the size limit."""
        return {}

    def pieces(self, path: str) -> Iterator[bytes]:
        """The whole of a file that `read` gave. Equal files give equal pieces."""
        return iter(())

    def memory_stamps(self, near: Iterable[str] = ()) -> dict[str, str]:
        """Each memory and configuration file, with a stamp that differs when its content does.

        `near` are paths above which to look for `.ai/` folders that git ignores.
        """
        return {}

    def differences(self, parent: "Tree") -> list[str]:
        """The paths that may differ from `parent`."""
        return list(dict.fromkeys([*self.files(), *parent.files()]))


class GitTree(Tree):
    """A tree whose files are git's blobs."""

    def __init__(self, repo: Repo) -> None:
        super().__init__(repo)
        self.blobs: dict[str, str | None] = {}  # None: known to be absent, or no regular file

    def _entries(self, *pathspecs: str) -> Iterator[tuple[str, str, str]]:
        """Each file's path, mode and object id."""
        raise NotImplementedError

    def _note(self, path: str, mode: str, blob: str) -> None:
        self.blobs[path] = blob if mode.startswith("100") else None

    def _list(self, *pathspecs: str) -> dict[str, str]:
        stamps = {}
        for path, mode, blob in self._entries(*pathspecs):
            self._note(path, mode, blob)
            stamps[path] = _STAMP_OF_MODE.get(mode, blob)
        return stamps

    @cached_property
    def _listing(self) -> dict[str, str]:
        return self._list()

    def files(self) -> list[str]:
        return list(self._listing)

    def stamps(self, paths: Collection[str]) -> dict[str, str]:
        unknown = [path for path in paths if path not in self.blobs]
        if unknown and "_listing" not in vars(self):
            self._list(*(f":(literal){path}" for path in unknown)) if len(unknown) <= _FEW_PATHS else self.files()
        return {path: blob for path in paths if (blob := self.blobs.setdefault(path, None))}

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        blobs = self.stamps(paths)
        return dict(zip(blobs, read_blobs(self.repo, list(blobs.values())), strict=True))

    def pieces(self, path: str) -> Iterator[bytes]:
        with start_git(self.repo, "cat-file", "blob", self.stamps([path])[path]) as process:
            assert process.stdout
            yield from iter(partial(process.stdout.read, _PIECE), b"")

    def _memory_stamps_among(self, listed: Mapping[str, str]) -> dict[str, str]:
        return {
            path: stamp
            for path, stamp in listed.items()
            if (lacks_lessons(self.repo, path) if stamp == NO_SUBMODULE else layout.is_knowledge_file(path))
        }

    def _differences_by(self, parent: "Commit", *command: str) -> list[str]:
        paths = []
        for path, (old_mode, mode, old_blob, blob, status) in _raw_diff(self.repo, *command):
            if status == "U":
                raise UserError(f"{path} has a merge conflict; resolve it and stage it, or check the work tree")
            parent._note(path, old_mode, old_blob)
            self._note(path, mode, blob)
            paths.append(path)
        return paths


class Commit(GitTree):
    """A commit, or any tree object."""

    def __init__(self, repo: Repo, object_id: str, name: str | None = None) -> None:
        super().__init__(repo)
        self.id = object_id
        self.name = name or object_id  # `prefetch` asks about HEAD before it knows the id

    def _entries(self, *pathspecs: str) -> Iterator[tuple[str, str, str]]:
        for record in git_names(self.repo, "ls-tree", "-r", "-z", self.id, "--", *pathspecs):
            mode, _, rest = record.split(" ", 2)
            blob, _, path = rest.partition("\t")
            yield path, mode, blob

    def memory_stamps(self, near: Iterable[str] = ()) -> dict[str, str]:
        return self._memory_stamps_among(self._listing)

    def differences(self, parent: Tree) -> list[str]:
        if isinstance(parent, Commit):
            return self._differences_by(parent, "diff-tree", "-r", parent.id, self.id)
        return super().differences(parent)


class Index(GitTree):
    def _entries(self, *pathspecs: str) -> Iterator[tuple[str, str, str]]:
        for record in git_names(self.repo, *INDEX_ENTRIES, *pathspecs):
            mode, blob, rest = record.split(" ", 2)
            yield rest[2:], mode, blob

    @cached_property
    def _knowledge(self) -> dict[str, str]:
        return self._memory_stamps_among(self._list(AI_FILES, AI_SUBMODULES))

    def memory_stamps(self, near: Iterable[str] = ()) -> dict[str, str]:
        return self._knowledge

    def differences(self, parent: Tree) -> list[str]:
        if isinstance(parent, Commit):
            return self._differences_by(parent, "diff-index", "--cached", parent.name)
        return super().differences(parent)


class WorkTree(Tree):
    """The files on disk: tracked and untracked, and the ignored ones under `.ai/memories/` too."""

    def _listed(self, *arguments: str) -> list[str]:
        names = git_names(self.repo, "ls-files", "-z", "--others", "--exclude-standard", *arguments)
        return list(dict.fromkeys(names))

    @cached_property
    def _files(self) -> list[str]:
        if not self.repo.git_dir:
            return list(disk.walk(self.repo))
        return [path for path in self._listed("--cached") if os.path.lexists(self.repo.absolute(path))]

    def files(self) -> list[str]:
        return self._files

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return disk.read_files(self.repo, paths, self.unreadable)

    def pieces(self, path: str) -> Iterator[bytes]:
        with open(self.repo.absolute(path), "rb") as file:
            yield from iter(partial(file.read, _PIECE), b"")

    @cached_property
    def _ai_entries(self) -> list[tuple[str, str]]:
        """What git knows under each `.ai/`: the path, and a tag that starts with `S` if sparse, then has the mode."""
        if not self.repo.git_dir:
            return [(path, "") for path in self.files() if layout.in_ai_folder(path)]
        records = self._listed("--cached", "--stage", "-t", "--", AI_FILES, AI_SUBMODULES)
        return [(r[2:], "") if r[0] == "?" else (r.partition("\t")[2], r[:8]) for r in records]

    @cached_property
    def _roots(self) -> set[str]:
        return {layout.root_of(f"{path}/") for path, _ in self._ai_entries}

    def memory_stamps(self, near: Iterable[str] = ()) -> dict[str, str]:
        return memory_stamps_on_disk(self.repo, self._roots, near) | self._left_out

    @cached_property
    def _left_out(self) -> dict[str, str]:
        return lessons_left_out(self.repo, self._ai_entries)

    def differences(self, parent: Tree) -> list[str]:
        if not isinstance(parent, Commit):
            return super().differences(parent)
        paths = []
        for path, (old_mode, _, old_blob, *_) in _raw_diff(self.repo, "diff-index", parent.id, on_disk=True):
            parent._note(path, old_mode, old_blob)
            paths.append(path)
        untracked = self._listed()
        for path in untracked:
            parent.blobs.setdefault(path, None)
        return list(dict.fromkeys([*paths, *untracked]))


class Overlay(Tree):
    """Edits laid over another tree. None deletes a file."""

    def __init__(self, base: Tree, edits: Mapping[str, str | None]) -> None:
        super().__init__(base.repo)
        self.base = base
        self.unreadable = base.unreadable
        self.edits = {path: None if text is None else text.encode(errors="replace") for path, text in edits.items()}

    def files(self) -> list[str]:
        return [
            path for path in dict.fromkeys([*self.base.files(), *self.edits]) if self.edits.get(path, b"") is not None
        ]

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        edited = {path: data for path in paths if (data := self.edits.get(path)) is not None}
        return self.base.read([path for path in paths if path not in self.edits]) | edited

    def pieces(self, path: str) -> Iterator[bytes]:
        if (data := self.edits.get(path)) is None:
            return self.base.pieces(path)
        return (data[start : start + _PIECE] for start in range(0, len(data), _PIECE))

    def memory_stamps(self, near: Iterable[str] = ()) -> dict[str, str]:
        kept = {path: stamp for path, stamp in self.base.memory_stamps(near).items() if path not in self.edits}
        # An empty stamp is never cached.
        return kept | {
            path: "" for path, data in self.edits.items() if data is not None and layout.is_knowledge_file(path)
        }

    def differences(self, parent: Tree) -> list[str]:
        return list(dict.fromkeys([*(() if parent is self.base else self.base.differences(parent)), *self.edits]))


def memory_stamps_on_disk(
    repo: Repo, roots: Iterable[str], near: Iterable[str], skip: Collection[str] = ()
) -> dict[str, str]:
    folders = {path[: path.rfind("/") + 1] for path in near}
    candidates = {"", *roots, *(root for folder in folders for root in layout.roots_above(folder))}
    stamps = {}
    for root in candidates:
        if os.path.islink(repo.absolute(f"{root}.ai")):
            stamps[f"{root}.ai"] = disk.LINK
        elif not layout.in_ai_folder(root):
            stamps |= {path: disk.stamp_of(entry) for path, entry in disk.memory_files(repo, root, skip)}
    return stamps


def _raw_diff(repo: Repo, command: str, *arguments: str, on_disk: bool = False) -> Iterator[tuple[str, list[str]]]:
    fields = git_names(repo, command, *RAW_DIFF, *arguments, "--", env=without_filters(repo) if on_disk else {})
    return ((path, record[1:].split()) for record, path in zip(fields[::2], fields[1::2], strict=True))


def head_id(repo: Repo) -> str | None:
    """Asks the process that reads the blobs, which spares the gate starting one more."""
    [found] = _read_objects(repo, ["HEAD^{commit}"])
    return found and found[0]


def read_blobs(repo: Repo, blobs: list[str]) -> Iterator[bytes]:
    for blob, found in zip(blobs, _read_objects(repo, blobs), strict=True):
        if not found:
            raise GitError(f"git has no object {blob}; run `git fsck`, or in a partial clone `git show {blob}`")
        yield found[1]


def _read_objects(repo: Repo, names: list[str]) -> Iterator[tuple[str, bytes] | None]:
    """Each object's id and content, cut one byte past the size limit."""
    if not names:
        return
    with blob_reader(repo) as process:
        assert process.stdin and process.stdout
        for name in names:
            with suppress(BrokenPipeError):
                process.stdin.write(f"{name}\n".encode())
                process.stdin.flush()
            header = process.stdout.readline().split()
            if len(header) != 3:
                yield None
                continue
            left = int(header[2]) + 1
            data = process.stdout.read(min(left - 1, MAX_SOURCE_SIZE + 1))
            left -= len(data)
            while left and (skipped := process.stdout.read(min(left, _PIECE))):
                left -= len(skipped)
            yield header[0].decode(), data

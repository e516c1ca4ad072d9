"""What each trigger compares with what, and the texts of the files that differ."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.change import MAX_SOURCE_SIZE, Change, diff_of
from hive_lsp.core.engine.scope import matches_any
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.span import UTF_16_MARKS, decode
from hive_lsp.errors import UserError
from hive_lsp.repo.git import Repo, commit_id, commit_named, git_answer, git_text
from hive_lsp.repo.trees import Commit, Index, Overlay, Tree, WorkTree, memory_stamps_on_disk

# Git looks this far for a NUL to call a file binary.
BINARY_PROBE = 8000


class Comparison(NamedTuple):
    parents: tuple[Tree, ...]  # none when everything counts as new
    after: Tree

    @property
    def repo(self) -> Repo:
        return self.after.repo

    @property
    def is_full_scan(self) -> bool:
        return not self.parents


def everything(repo: Repo) -> Comparison:
    return Comparison((), WorkTree(repo))


def work_tree(repo: Repo) -> Comparison:
    return Comparison(_heads(repo), WorkTree(repo)) if repo.git_dir else everything(repo)


def staged(repo: Repo) -> Comparison:
    _require_git(repo, "--staged")
    return Comparison(_heads(repo), Index(repo))


def since_base(repo: Repo, ref: str, tip: str = "HEAD") -> Comparison:
    _require_git(repo, "--base")
    base, head = commit_named(repo, ref), commit_id(repo, tip)
    merge_bases = git_answer(repo, "merge-base", "--all", base, head) if head else None
    if not head or not merge_bases:
        raise UserError(f"`{ref}` and HEAD share no history here; in a shallow clone, run `git fetch --unshallow`")
    return commits(repo, merge_bases.split(), head)


def commits(repo: Repo, parents: Sequence[str], tip: str) -> Comparison:
    return Comparison(tuple(Commit(repo, parent) for parent in parents) or (Tree(repo),), Commit(repo, tip))


def beyond(repo: Repo, tip: str, known: Sequence[str], *, remotes: bool = False) -> Comparison | None:
    """The commits that `tip` has and neither the known ones nor, if asked, any remote has. None if there are none."""
    excluded = ["--not", *known, *["--remotes"] * remotes]
    listed = git_text(repo, "rev-list", "--boundary", "--ignore-missing", tip, *excluded, "--").split()
    return commits(repo, [line[1:] for line in listed if line.startswith("-")], tip) if listed else None


def since_tree(repo: Repo, tree_id: str) -> Comparison:
    return Comparison((Commit(repo, tree_id),), WorkTree(repo))


class _Surroundings(WorkTree):
    """Has only the `.ai/` folders above the paths asked about, which spares git a walk of the whole work tree."""

    def memory_stamps(self, near: Iterable[str] = ()) -> dict[str, str]:
        return memory_stamps_on_disk(self.repo, (), near)


def pending_write(
    repo: Repo, edits: Mapping[str, str | None], originals: Mapping[str, str | None] | None = None
) -> Comparison:
    """With `originals`, what has become of those texts on disk is part of the change."""
    on_disk = WorkTree(repo) if any(map(in_ai_folder, edits)) else _Surroundings(repo)
    if not originals:
        return Comparison((on_disk,), Overlay(on_disk, edits))
    before, now = Overlay(on_disk, originals), source_texts(on_disk.read(originals))
    return Comparison((before,), Overlay(before, {**{path: now.get(path) for path in originals}, **edits}))


def _require_git(repo: Repo, option: str) -> None:
    if not repo.git_dir:
        raise UserError(f"{option} needs a git repository, and {repo.root} is not in one; use --all")


def _heads(repo: Repo) -> tuple[Tree, ...]:
    assert repo.git_dir
    head = commit_id(repo, "HEAD")
    try:
        with open(os.path.join(repo.git_dir, "MERGE_HEAD")) as file:
            merged = file.read().split()
    except FileNotFoundError:
        merged = []
    return (Commit(repo, head, "HEAD"), *(Commit(repo, commit) for commit in merged)) if head else (Tree(repo),)


class Loaded(NamedTuple):
    change: Change
    knowledge_changes: frozenset[str]  # the paths under `.ai/` that differ from any parent


def load_change(comparison: Comparison, *, also: Collection[str] = (), within: Sequence[str] = ("",)) -> Loaded:
    """`also` are files to check even if unchanged. `within` spares reading the rest in a full scan."""
    after = comparison.after
    parents = comparison.parents or (Tree(comparison.repo),)
    suspects = [after.differences(parent) for parent in parents]
    if comparison.is_full_scan:
        suspects = [[path for path in suspects[0] if not in_ai_folder(path) and matches_any(within, path)]]
    new = after.read(dict.fromkeys([*(path for paths in suspects for path in paths), *also]))
    texts = source_texts(new)
    diffs, differing = [], []
    for parent, paths in zip(parents, suspects, strict=True):
        old = parent.read(dict.fromkeys([*paths, *also]))
        differing.append({path for path in paths if _differs(old.get(path), new.get(path))})
        kept = differing[-1].union(also)
        before = source_texts({path: data for path, data in old.items() if path in kept})
        diffs.append(diff_of(before, {path: text for path, text in texts.items() if path in kept}))
    changed = frozenset(set.intersection(*differing))
    too_large = [path for path in sorted(changed.union(also)) if path in new and _is_too_large(new[path])]
    knowledge = frozenset(path for paths in differing for path in paths if in_ai_folder(path))
    return Loaded(Change(tuple(diffs), tuple(too_large), changed, tuple(after.unreadable)), knowledge)


def source_texts(files: Mapping[str, bytes]) -> dict[str, str]:
    return {
        path: decode(data)
        for path, data in files.items()
        if len(data) <= MAX_SOURCE_SIZE and not _is_binary(data) and not in_ai_folder(path)
    }


def _differs(old: bytes | None, new: bytes | None) -> bool:
    if old is None or new is None:
        return old is not new
    # With `core.autocrlf` the same file has other line endings on disk than in git.
    return len(new) > MAX_SOURCE_SIZE or (old != new and old.replace(b"\r\n", b"\n") != new.replace(b"\r\n", b"\n"))


def _is_binary(data: bytes) -> bool:
    start = data[:BINARY_PROBE]
    return b"\0" in start and (not start.startswith(UTF_16_MARKS) or "\0" in decode(start))


def _is_too_large(data: bytes) -> bool:
    return len(data) > MAX_SOURCE_SIZE and not _is_binary(data)

"""What each trigger compares with what, and the texts of the files that differ."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.change import Change, Diff, Fork, diff_of
from hive_lsp.core.engine.scope import matches_any
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.errors import UserError
from hive_lsp.repo.ancestry import latest_among, merge_bases
from hive_lsp.repo.filters import LARGE_FILE_STORAGE, filters_of
from hive_lsp.repo.git import Repo, commit_id, commit_named, git_answer, git_text
from hive_lsp.repo.sides import SideFiles, source_texts
from hive_lsp.repo.trees import Commit, GitTree, Index, Overlay, Tree, WorkTree, head_id, memory_stamps_on_disk


class Comparison(NamedTuple):
    parents: tuple[Tree, ...]  # none when everything counts as new
    after: Tree
    trunks: tuple[str, ...] = ()  # for a push, which may bring only part of a branch: the default branch's tips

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
    bases = git_answer(repo, "merge-base", "--all", base, head) if head else None
    if not head or not bases:
        raise UserError(f"`{ref}` and HEAD share no history here; in a shallow clone, run `git fetch --unshallow`")
    return commits(repo, bases.split(), head)


def commits(repo: Repo, parents: Sequence[str], tip: str) -> Comparison:
    return Comparison(tuple(Commit(repo, parent) for parent in parents) or (Tree(repo),), Commit(repo, tip))


def beyond(repo: Repo, tip: str, known: Sequence[str]) -> Comparison | None:
    """The commits that `tip` has and the known revisions lack. None if there are none.

    The old fork point of a merged branch is no parent: what was mended since must not excuse anything.
    """
    listed = git_text(repo, "rev-list", "--boundary", "--ignore-missing", tip, "--not", *known, "--").split()
    boundary = [line[1:] for line in listed if line.startswith("-")]
    return commits(repo, latest_among(repo, boundary), tip) if listed else None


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
    head = head_id(repo)
    try:
        with open(os.path.join(repo.git_dir, "MERGE_HEAD")) as file:
            merged = file.read().split()
    except FileNotFoundError:
        merged = []
    return (Commit(repo, head, "HEAD"), *(Commit(repo, commit) for commit in merged)) if head else (Tree(repo),)


class Loaded(NamedTuple):
    change: Change
    memory_changes: frozenset[str]  # the paths under `.ai/` that differ from any parent


def load_change(
    comparison: Comparison,
    *,
    also: Collection[str] = (),
    within: Sequence[str] = ("",),
    only: Callable[[str], bool] | None = None,
) -> Loaded:
    """`also` are files to check even if unchanged. `within` spares reading the rest in a full scan.

    With `only`, the files that fail that test count as unchanged.
    """
    repo, tree = comparison.repo, comparison.after
    parents = comparison.parents or (Tree(repo),)
    suspects = [tree.differences(parent) for parent in parents]
    if comparison.is_full_scan:
        suspects = [[path for path in suspects[0] if not in_ai_folder(path) and matches_any(within, path)]]
    elif only is not None:
        suspects = [list(filter(only, listed)) for listed in suspects]
    paths = dict.fromkeys([*(path for listed in suspects for path in listed), *also])
    # A full scan reads no blob, and still has to know which files are data.
    has_git_side = comparison.is_full_scan or any(isinstance(side, GitTree) for side in (tree, *parents))
    filters = filters_of(repo, [path for path in paths if not in_ai_folder(path)]) if has_git_side else {}
    data_files = {path for path, found in filters.items() if found.name == LARGE_FILE_STORAGE}

    after = SideFiles(tree, paths, filters)
    texts = source_texts(after.data)
    olds = [
        SideFiles(one, dict.fromkeys([*listed, *also]), filters) for one, listed in zip(parents, suspects, strict=True)
    ]
    differing = [
        {path for path in listed if not after.has_same(path, old, path)}
        for old, listed in zip(olds, suspects, strict=True)
    ]
    changed = frozenset(set.intersection(*differing))
    checked = changed.union(also) - data_files
    hidden = {path: why for side in (*olds, after) for path, why in side.behind_filter.items() if path in after.data}
    hidden = {path: why for path, why in hidden.items() if path in after.behind_filter or not repo.runs_filters}
    too_large = [path for path in sorted(checked) if after.is_too_large(path) and not _is_moved(path, after, olds[0])]

    def diff_from(old: SideFiles, among: Collection[str]) -> Diff:
        return _diff(old, after, texts, {*among, *also} - data_files)

    forks = []
    commit_ids = [parent.id for parent in parents if isinstance(parent, Commit)]
    for group, base_id in merge_bases(repo, commit_ids) if len(commit_ids) == len(parents) > 1 else ():
        base = SideFiles(Commit(repo, base_id), paths, filters)
        forks.append(Fork(group, diff_from(base, [path for path in paths if not after.has_same(path, base, path)])))
    change = Change(
        diffs=tuple(map(diff_from, olds, differing)),
        too_large=tuple(too_large),
        paths=changed,
        unreadable=tuple(tree.unreadable),
        forks=tuple(forks),
        filtered={path: why for path, why in hidden.items() if path in checked},
        runs_filters=repo.runs_filters,
        read_in_pieces=after.text_pieces if too_large else Change(()).read_in_pieces,
    )
    if forks:
        change = change._replace(paths=changed.union(change.files.keys() - {*also}))
    return Loaded(change, frozenset(path for listed in differing for path in listed if in_ai_folder(path)))


def _diff(old: SideFiles, after: SideFiles, texts: Mapping[str, str], paths: set[str]) -> Diff:
    """`texts` are the after side's. A file that is still there, and cannot be read, is not gone."""
    kept = {path: data for path, data in old.data.items() if path in paths and not after.is_too_large(path)}
    before = source_texts(kept)
    for path in kept:
        if path in texts and old.is_too_large(path) and (whole := old.whole_text(path)):
            before[path] = whole
    return diff_of(before, {path: text for path, text in texts.items() if path in paths})


def _is_moved(path: str, after: SideFiles, old: SideFiles) -> bool:
    """Whether a large file is, byte for byte, one that is gone."""
    return any(gone not in after.data and after.has_same(path, old, gone) for gone in old.data)

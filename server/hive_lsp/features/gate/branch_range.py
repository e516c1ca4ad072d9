"""Finds the whole branch that a commit, a push or an agent's work belongs to, and what it does to files."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from hive_lsp.core.engine.branch import Versions
from hive_lsp.repo import comparisons
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.default_branch import default_tips, fork_points
from hive_lsp.repo.filters import filters_of
from hive_lsp.repo.git import git_text
from hive_lsp.repo.sides import SideFiles
from hive_lsp.repo.trees import Commit, Tree


class BranchRange(NamedTuple):
    bases: tuple[Tree, ...]  # where the branch began; none in a full scan
    heads: tuple[Tree, ...]  # its last commit, or in a merge several
    after: Tree  # what is being judged, which may lie on top of the heads

    @property
    def base_ids(self) -> list[str]:
        return _ids(self.bases)

    def messages(self) -> str:
        """Of all its commits."""
        heads = _ids(self.heads)
        if heads == self.base_ids:
            return ""
        return git_text(self.after.repo, "rev-list", "--format=%B", *heads, "--not", *self.base_ids, "--")

    def suspects(self) -> set[str]:
        """The paths that the branch may have changed."""
        if not self.heads:
            return set(self.after.files())
        head = self.heads[0]
        uncommitted = () if head is self.after else self.after.differences(head)
        return {*uncommitted, *(path for base in self.bases if base is not head for path in head.differences(base))}

    def versions(self, paths: Collection[str]) -> dict[str, Versions]:
        filters = filters_of(self.after.repo, paths)
        olds, new = [SideFiles(base, paths, filters) for base in self.bases], SideFiles(self.after, paths, filters)
        files = {}
        for path in sorted(paths):
            after = new.data.get(path)
            before = next((old.data[path] for old in olds if path in old.data), None)
            is_hidden = before is not None and after is not None and any(path in old.behind_filter for old in olds)
            # What the branch took whole from one of several bases is not its own work.
            if is_hidden or any(new.has_same(path, old, path) for old in olds):
                before = after
            elif before is not None and before == after:
                before = b""  # they differ past the size limit, where reading stops
            files[path] = Versions(before, after)
        return files


def branch_range(comparison: Comparison) -> BranchRange:
    """`--base` and a pull request are whole branches already. Anything else goes back to the default branch."""
    repo, after = comparison.repo, comparison.after
    if comparison.is_full_scan or not repo.git_dir:
        return BranchRange(comparison.parents, comparison.parents, after)
    if isinstance(after, Commit):
        forks = fork_points(repo, [after.id], comparison.trunks)
        # Where the default branch holds this commit already, this is a push of that branch itself.
        bases = () if after.id in forks else tuple(Commit(repo, fork) for fork in forks)
        return BranchRange(bases or comparison.parents, (after,), after)
    # A pending write is compared with the files on disk, which tell nothing of the branch.
    heads = comparison.parents if _ids(comparison.parents) else comparisons.work_tree(repo).parents
    known = {head.id: head for head in heads if isinstance(head, Commit)}
    forks = fork_points(repo, list(known), default_tips(repo)) if known else []
    return BranchRange(tuple(known.get(fork) or Commit(repo, fork) for fork in forks) or heads, heads, after)


def _ids(trees: Iterable[Tree]) -> list[str]:
    return [tree.id for tree in trees if isinstance(tree, Commit)]

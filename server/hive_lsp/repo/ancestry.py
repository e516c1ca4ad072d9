"""Questions about how commits descend from each other."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import combinations

from hive_lsp.repo.git import Repo, git_answer, git_text

_MOST_PAIRED_PARENTS = 5


def latest_among(repo: Repo, commits: Collection[str]) -> list[str]:
    """Leaves out each commit that another one descends from."""
    if len(commits) < 2:
        return list(commits)
    latest = git_text(repo, "merge-base", "--independent", *commits).split()
    return [commit for commit in commits if commit in latest]


def merge_bases(repo: Repo, parents: Sequence[str]) -> list[tuple[tuple[int, ...], str]]:
    """Each merge base, after the positions of the parents that parted there. Many parents are taken as one group."""
    everyone = tuple(range(len(parents)))
    groups = combinations(everyone, 2) if len(parents) <= _MOST_PAIRED_PARENTS else [everyone]
    return [
        (group, base)
        for group in groups
        for base in (git_answer(repo, "merge-base", "--all", "--octopus", *(parents[n] for n in group)) or "").split()
    ]


class CommitRange:
    """The commits that `revisions` select, as `git rev-list` takes them."""

    def __init__(self, repo: Repo, revisions: Sequence[str]) -> None:
        self._repo = repo
        listed = git_text(repo, "rev-list", "--reverse", "--topo-order", "--parents", *revisions, "--")
        self._parents = {commit: parents for commit, *parents in map(str.split, listed.splitlines())}
        self.commits = list(self._parents)  # parents before their children

    @cached_property
    def _children(self) -> Counter[str]:
        return Counter(parent for parents in self._parents.values() for parent in parents)

    def is_only_child(self, commit: str, parent: str) -> bool:
        """Whether history neither forks nor joins between the two, or just before them."""
        return self._parents[commit] == [parent] and self._children[parent] == 1 and len(self._parents[parent]) < 2

    def last_without(self, commit: str) -> list[str]:
        """The latest commits, on each line of history that leads to the tip, that do not have `commit` yet."""
        having = {commit}
        for later in self.commits[self.commits.index(commit) :]:
            if not having.isdisjoint(self._parents[later]):
                having.add(later)
        edge = {parent for one in having for parent in self._parents[one] if parent not in having}
        return latest_among(self._repo, sorted(edge))

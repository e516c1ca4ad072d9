"""Finds the default branch, and where another branch left it. It asks no remote."""

from collections.abc import Sequence

from hive_lsp.repo.git import Repo, commit_id, git_answer

# In the order in which they are tried. A remote's HEAD names its default branch, where the clone has recorded it.
_NAMES = ("HEAD", "main", "master", "trunk", "develop")
_USUAL_REMOTES = ("origin", "upstream")


def default_tips(repo: Repo) -> tuple[str, ...]:
    """The default branch's last commit as each remote had it, or as it is here if no remote has one."""
    patterns = [f"refs/{place}/{name}" for place in ("remotes/*", "heads") for name in _NAMES]
    listed = git_answer(repo, "for-each-ref", "--format=%(refname) %(objectname)", *patterns) or ""
    commits = dict(line.split(" ") for line in listed.split("\n") if line)
    remotes = list(dict.fromkeys(ref.split("/")[2] for ref in commits if ref.startswith("refs/remotes/")))
    # Any other remote may be a contributor's fork.
    trusted = [remote for remote in remotes if remote in _USUAL_REMOTES] or remotes
    tips = []
    for folder in [f"refs/remotes/{remote}" for remote in trusted] or ["refs/heads"]:
        tips += [commits[ref] for name in _NAMES if (ref := f"{folder}/{name}") in commits][:1]
    # A default branch by any other name is at least compared with what was pushed of it.
    return tuple(dict.fromkeys(tips or filter(None, [commit_id(repo, "@{upstream}")])))


def fork_points(repo: Repo, heads: Sequence[str], trunks: Sequence[str]) -> list[str]:
    """The latest commits that the heads share with the default branch. Several heads are a merge in progress."""
    shared = [commit for trunk in trunks for commit in _merge_base(repo, "--all", trunk, *heads)]
    return _merge_base(repo, "--independent", *shared) if len(shared) > 1 else shared


def _merge_base(repo: Repo, *arguments: str) -> list[str]:
    return (git_answer(repo, "merge-base", *arguments) or "").split()

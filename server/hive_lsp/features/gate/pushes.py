"""Finds what a push brings to its remote that is new there."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_lsp.errors import UserError
from hive_lsp.repo import comparisons
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.default_branch import default_tips
from hive_lsp.repo.git import Repo, commit_id, git_answer

# The hook script puts git's first argument here: the remote's name, or the URL that was typed in its place.
REMOTE_VARIABLE = "HIVE_LSP_REMOTE"
_PUSHED = re.compile(r"(.*) ([0-9a-f]{40,64}) (\S+) ([0-9a-f]{40,64})")
_UPSTREAM_DEFAULTS = tuple(f"refs/remotes/upstream/{name}" for name in ("HEAD", "main", "master", "trunk", "develop"))


class RefUpdate(NamedTuple):
    """One line of what git tells the pre-push hook."""

    local_ref: str
    new: str  # empty for a deletion
    remote_ref: str
    old: str  # empty for a ref that the remote does not have yet


def pushed_changes(repo: Repo, stdin: str) -> Iterator[tuple[str, Comparison]]:
    """Each remote ref that gains commits, with those commits.

    Not new are the commits that this remote has, and those on `upstream`'s default branch or on the tracked branch.
    """
    updates = _updates(stdin)
    upstream = next(filter(None, (commit_id(repo, ref) for ref in _UPSTREAM_DEFAULTS)), None) if updates else None
    published = [update.old for update in updates if update.old]
    seen = set()
    for update in updates:
        # A tag of a blob names no commit either.
        tip = commit_id(repo, update.new) if update.new and not update.remote_ref.startswith("refs/notes/") else None
        if tip and tip not in seen:
            seen.add(tip)
            known = [*published, *filter(None, [upstream, _tracked_by(repo, update.local_ref)])]
            known += [f"--remotes={remote}" for remote in _remotes_pushed_to(repo, update)]
            if comparison := comparisons.beyond(repo, tip, known):
                yield update.remote_ref, comparison._replace(trunks=default_tips(repo))


def _updates(stdin: str) -> list[RefUpdate]:
    lines = [line.strip() for line in stdin.split("\n") if line.strip()]
    env = os.environ
    if not lines and "PRE_COMMIT" in env:
        # The pre-commit framework has read git's lines, and passes on only the first ref with changes.
        branch = env.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
        tip = env.get("PRE_COMMIT_TO_REF") or branch
        return [RefUpdate(branch, tip, env.get("PRE_COMMIT_REMOTE_BRANCH") or tip, env.get("PRE_COMMIT_FROM_REF", ""))]
    updates = []
    for line in lines:
        if not (found := _PUSHED.fullmatch(line)):
            raise UserError(f"the pre-push hook needs git's list of refs on stdin, and got `{line[:80]}`")
        local_ref, new, remote_ref, old = found.groups()
        updates.append(RefUpdate(local_ref, new if new.strip("0") else "", remote_ref, old if old.strip("0") else ""))
    return updates


def _tracked_by(repo: Repo, local_ref: str) -> str | None:
    """A local branch that is tracked does not count: its commits may never have been pushed."""
    if local_ref != "HEAD" and not local_ref.startswith("refs/heads/"):
        return None
    name = f"{local_ref.removeprefix('refs/heads/')}@{{upstream}}"
    tracked = git_answer(repo, "rev-parse", "--symbolic-full-name", name) or ""
    return tracked if tracked.startswith("refs/remotes/") else None


def _remotes_pushed_to(repo: Repo, update: RefUpdate) -> Sequence[str]:
    """The names that this clone has for the remote. A hook that is not told which it is goes by what is known."""
    listed = (git_answer(repo, "config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$") or "").split("\0")[:-1]
    urls = [(key[len("remote.") : key.rindex(".")], url) for key, _, url in (one.partition("\n") for one in listed)]
    remotes = list(dict.fromkeys(name for name, _ in urls))
    if given := os.environ.get(REMOTE_VARIABLE) or os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        own = {given, *(url for name, url in urls if name == given)}
        return [name for name, url in urls if url in own]
    if len(remotes) < 2:
        return remotes
    branch = update.remote_ref.removeprefix("refs/heads/")
    if update.old:
        holders = [name for name in remotes if commit_id(repo, f"refs/remotes/{name}/{branch}") == update.old]
        remotes = holders or remotes
    usual = git_answer(repo, "config", "remote.pushDefault") or "origin"
    return [usual if usual in remotes else remotes[0]]

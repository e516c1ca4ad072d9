"""Finds the commits that a CI job is meant to judge, from what GitHub Actions and GitLab tell it."""

import os
from contextlib import suppress
from typing import Any, NamedTuple

from hive_lsp.errors import UserError
from hive_lsp.repo import comparisons
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.git import Repo, commit_id, git_answer

_BY_HAND = "name the base with `hive-lsp check --base REF`, or check every file with --all"


class Event(NamedTuple):
    targets: tuple[str, ...] = ()  # what a pull request or a merge queue merges into, best first
    is_push: bool = False
    before: str = ""  # what the pushed ref held; empty for a new one
    branch: str = ""
    default_branch: str = ""
    whole_history: str = "run `git fetch --unshallow`"  # how to get it on this service


class Found(NamedTuple):
    comparison: Comparison
    description: str


def change_under_test(repo: Repo) -> Found:
    """Raises an error rather than give a range that holds no commit."""
    event = (
        _gitlab()
        if any(name.startswith(("GITLAB_CI", "CI_COMMIT_", "CI_MERGE_")) for name in os.environ)
        else _github()
    )
    if not (head := commit_id(repo, "HEAD")):
        raise UserError("this is a CI job, and nothing is committed here; check every file with --all")
    if event.targets:
        return _merge_request(repo, event, head)
    on_default = event.branch == event.default_branch != ""
    trunks = _commits(repo, _refs_of(event.default_branch)) if not on_default else []
    if before := _commits(repo, [event.before]):
        # What a branch merged in from the default branch was judged there.
        for known in ([*before, *trunks[:1]] if event.branch else before, before):
            if found := _beyond(repo, head, known):
                found = found._replace(trunks=tuple(trunks[:1]) if event.branch else ())
                return Found(found, f"the commits pushed since {event.before[:8]}")
    if trunks and (found := _beyond(repo, head, trunks[:1])):
        return Found(found, f"the commits that are not on {event.default_branch}")
    if event.is_push and (found_new := _push_without_base(repo, event, head, bool(before or trunks), on_default)):
        return found_new
    raise _no_base(repo, event, event.before or (event.default_branch if not on_default and not trunks else ""))


def _merge_request(repo: Repo, event: Event, head: str) -> Found:
    for target in _commits(repo, list(event.targets)):
        if bases := (git_answer(repo, "merge-base", "--all", target, head) or "").split():
            if head in bases:
                raise UserError("HEAD is already in the target branch, so check out the proposed change; " + _BY_HAND)
            return Found(comparisons.commits(repo, bases, head), f"the commits since {bases[0][:8]}")
    raise _no_base(repo, event, event.targets[0].removeprefix("refs/remotes/"))


def _push_without_base(repo: Repo, event: Event, head: str, is_known: bool, on_default: bool) -> Found | None:
    parents = (git_answer(repo, "rev-parse", f"{head}^@") or "").split()
    if is_known and (parents or not _is_shallow(repo)):
        return Found(comparisons.commits(repo, parents[:1], head), "the last commit, as the push brought no new one")
    if on_default and not event.before and not _is_shallow(repo):
        return Found(
            comparisons.commits(repo, [], head), f"the whole history, as this is the first push of {event.branch}"
        )
    return None


def _beyond(repo: Repo, head: str, known: list[str]) -> Comparison | None:
    """A shallow clone's history ends early, and its oldest commit would seem to add every file."""
    related = git_answer(repo, "merge-base", head, *known) or not _is_shallow(repo)
    return comparisons.beyond(repo, head, known) if related else None


def _no_base(repo: Repo, event: Event, wanted: str) -> UserError:
    if _is_shallow(repo):
        cause = f"this clone is shallow. To get the history, {event.whole_history}; or"
    elif wanted:
        cause = f"this clone lacks `{wanted}`. Fetch it (`git fetch origin {wanted.removeprefix('origin/')}`), or"
    else:
        cause = "the job names no pull request and no push. Please"
    return UserError(f"this is a CI job, and no base commit was found, so nothing was checked: {cause} {_BY_HAND}")


def _is_shallow(repo: Repo) -> bool:
    return git_answer(repo, "rev-parse", "--is-shallow-repository") == "true"


def _commits(repo: Repo, names: list[str]) -> list[str]:
    return [found for name in names if name and (found := commit_id(repo, name))]


def _refs_of(branch: str) -> list[str]:
    return [f"refs/remotes/origin/{branch}", f"refs/heads/{branch}"] if branch else []


def _commit_named(text: str) -> str:
    return text if text.strip("0") else ""


def _github() -> Event:
    import json

    payload: Any = {}
    with suppress(OSError, ValueError), open(os.environ.get("GITHUB_EVENT_PATH", ""), "rb") as file:
        payload = json.load(file)

    def field(*keys: str) -> str:
        value = payload
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    remote, local = _refs_of(os.environ.get("GITHUB_BASE_REF", "")) or ("", "")
    targets = (field("merge_group", "base_sha"), remote, field("pull_request", "base", "sha"), local)
    advice = "give actions/checkout `fetch-depth: 0`" if "GITHUB_ACTIONS" in os.environ else Event().whole_history
    return Event(
        targets=tuple(filter(None, targets)),
        is_push=bool(field("before")),
        before=_commit_named(field("before")),
        branch=(field("ref") or os.environ.get("GITHUB_REF", "")).removeprefix("refs/heads/"),
        default_branch=field("repository", "default_branch"),
        whole_history=advice,
    )


def _gitlab() -> Event:
    def variable(name: str) -> str:
        return os.environ.get(f"CI_{name}", "")

    # The second is too old in a merged-results pipeline, where the first is set.
    target = variable("MERGE_REQUEST_TARGET_BRANCH_SHA") or variable("MERGE_REQUEST_DIFF_BASE_SHA")
    return Event(
        targets=tuple(filter(None, [target, *_refs_of(variable("MERGE_REQUEST_TARGET_BRANCH_NAME"))[:1]])),
        is_push=variable("PIPELINE_SOURCE") == "push",
        before=_commit_named(variable("COMMIT_BEFORE_SHA")),
        branch=variable("COMMIT_BRANCH") or variable("COMMIT_REF_NAME"),
        default_branch=variable("DEFAULT_BRANCH"),
        whole_history="set the variable `GIT_DEPTH: 0`",
    )

"""Merges that undo a fix, and what counts as new in a push."""

import pytest

from support.gate import BAD, GOOD, allowed, init, refused, with_lesson, with_remote
from support.project import Project, places


def clone(project, name):
    project.git("clone", "-q", str(project.root.parent / "remote.git"), str(project.root.parent / name))
    return Project(project.root.parent / name, git=False)


@pytest.fixture
def pushed(project):
    """Has an old mistake in `src/old.py`, the hooks, and everything on `origin`."""
    project.commit({"src/old.py": BAD})
    with_lesson(project)
    with_remote(project)
    init(project)
    project.commit()
    allowed(project, "push", "-u", "origin", "main")
    return project


def test_a_mistake_that_a_teammate_fixed_excuses_no_copy_after_a_pull(pushed):
    mate = clone(pushed, "mate")
    mate.commit({"src/old.py": None})
    mate.git("push")
    pushed.commit({"README": "Ours\n"})
    pushed.git("pull", "--no-rebase", "--no-edit")
    pushed.commit({"src/new.py": BAD})
    refused(pushed, "push")


@pytest.mark.parametrize("fixer", ["main", "feature"])
def test_a_conflict_resolved_to_the_unfixed_side_is_refused(pushed, fixer):
    other = {"main": "feature", "feature": "main"}[fixer]
    pushed.git("branch", "feature")
    for branch, text in ((fixer, GOOD), (other, BAD.replace("x =", "y ="))):
        pushed.git("checkout", "-q", branch)
        pushed.commit({"src/old.py": text})
        allowed(pushed, "push", "origin", branch)
    pushed.git("checkout", "-q", "feature")
    pushed.git("merge", "main", check=False)
    pushed.git("checkout", other, "--", "src/old.py") if other == "main" else pushed.git("checkout", "--ours", "src")
    pushed.stage()
    assert places(pushed.check()) == [("no-pickle", "src/old.py", 1)]
    refused(pushed, "commit", "--no-edit")
    pushed.commit()
    refused(pushed, "push", "origin", "feature")


@pytest.fixture
def contributed(pushed):
    """The remote `contributor` has a new mistake on `main`, and this clone has fetched it."""
    clone(pushed, "fork").commit({"src/new.py": BAD})
    pushed.git("remote", "add", "contributor", "../fork")
    pushed.git("fetch", "-q", "contributor")
    return pushed


@pytest.mark.parametrize("target", [("origin", "main"), ("origin", "main:review"), ("../remote.git", "main:review")])
def test_commits_fetched_from_a_contributor_are_judged(contributed, target):
    contributed.git("merge", "-q", "contributor/main")
    refused(contributed, "push", *target)


def test_a_hook_that_does_not_name_the_remote_judges_them_too(contributed):
    tip = contributed.git("rev-parse", "contributor/main")
    done = contributed.run("check", "--hook", "pre-push", input=f"{tip} {tip} refs/heads/review {'0' * 40}\n")
    assert done.returncode == 1 and "src/new.py" in done.stdout and "src/old.py" not in done.stdout


def test_commits_on_upstream_s_default_branch_are_not_new(contributed):
    contributed.git("remote", "rename", "contributor", "upstream")
    contributed.git("merge", "-q", "upstream/main")
    allowed(contributed, "push")


def test_commits_on_the_tracked_branch_are_not_new_unless_that_is_local(contributed):
    contributed.git("checkout", "-qb", "theirs", "--track", "contributor/main")
    contributed.git("checkout", "-qb", "ours", "--track", "theirs")
    refused(contributed, "push", "origin", "ours")
    allowed(contributed, "push", "origin", "theirs")


def test_a_lesson_does_not_reach_back_into_a_branch_that_never_had_it(project):
    base = project.commit({"src/a.py": GOOD})
    project.git("checkout", "-qb", "parallel")
    project.commit({"src/parallel.py": BAD})
    project.git("checkout", "-q", "main")
    with_lesson(project)
    project.git("merge", "-q", "--no-edit", "parallel")
    project.commit({"src/later.py": "y = pickle.loads(blob)\n"})
    assert places(project.check("--base", base)) == [("no-pickle", "src/later.py", 1)]

"""A bare `check` in a CI job."""

import json
import os

import pytest

from support.gate import BAD, GOOD, with_lesson
from support.project import Project, places

ZEROS = "0" * 40
NEW = [("no-pickle", "src/new.py", 1)]


@pytest.fixture
def history(project):
    """Main holds an old mistake. The branch `topic` adds another, then a clean commit."""
    root = with_lesson(project)
    fork = project.commit({"src/old.py": "old = " + BAD})
    project.git("switch", "-qc", "topic")
    bad = project.commit({"src/new.py": BAD})
    project.commit({"src/clean.py": GOOD})
    return {"root": root, "fork": fork, "bad": bad}


def clone(project, *options):
    folder = project.root.parent / "job"
    project.git("clone", "-q", *options, project.root.as_uri(), str(folder))
    return Project(folder, git=False)


def github(job, event, **variables):
    path = job.root.parent / "event.json"
    path.write_text(json.dumps({"repository": {"default_branch": "main"}, **event}))
    return {**os.environ, "CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": str(path), **variables}


def gitlab(**variables):
    named = {f"CI_{name}": value for name, value in {"DEFAULT_BRANCH": "main", **variables}.items()}
    return {**os.environ, "CI": "true", "GITLAB_CI": "true", **named}


def test_github(project, history):
    job = clone(project)
    push = {"ref": "refs/heads/topic"}
    for event, variables, expected in [
        ({}, {"GITHUB_BASE_REF": "main"}, NEW),
        ({"merge_group": {"base_sha": history["fork"]}}, {}, NEW),
        ({**push, "before": history["fork"]}, {}, NEW),
        ({**push, "before": history["bad"]}, {}, []),
        ({**push, "before": history["root"]}, {}, NEW),  # what came from main is not the push's work
        ({**push, "before": ZEROS}, {}, NEW),
        ({**push, "before": "1" * 40}, {}, NEW),  # lost in a force push
    ]:
        assert places(job.check(env=github(job, event, **variables))) == expected, event


def test_gitlab(project, history):
    job = clone(project)
    merge_request = {"COMMIT_BEFORE_SHA": ZEROS, "MERGE_REQUEST_TARGET_BRANCH_SHA": ""}
    for variables, expected in [
        ({**merge_request, "MERGE_REQUEST_DIFF_BASE_SHA": history["fork"]}, NEW),
        ({"MERGE_REQUEST_TARGET_BRANCH_SHA": history["fork"], "MERGE_REQUEST_DIFF_BASE_SHA": history["root"]}, NEW),
        ({"COMMIT_BRANCH": "topic", "COMMIT_BEFORE_SHA": history["bad"]}, []),
        ({"COMMIT_BRANCH": "topic", "COMMIT_BEFORE_SHA": ZEROS}, NEW),
    ]:
        assert places(job.check(env=gitlab(**variables))) == expected, variables


def test_a_pull_request_is_judged_as_its_merge_commit(project, history):
    project.git("switch", "-q", "main")
    base = project.commit({"src/later.py": "later = " + BAD})
    project.git("switch", "-qc", "merge")
    project.git("merge", "-q", "--no-edit", "topic")
    job = clone(project, "--depth=2")
    env = github(job, {"pull_request": {"base": {"sha": base}}}, GITHUB_BASE_REF="main")
    assert places(job.check(env=env)) == NEW


def test_a_push_without_a_base_still_checks_something(project, history):
    job = clone(project, "--branch=main")
    for ref, words in (("refs/heads/main", "the whole history"), ("refs/tags/v1", "the last commit")):
        done = job.run("check", env=github(job, {"ref": ref, "before": ZEROS}))
        assert done.returncode == 1 and words in done.stderr and "src/old.py" in done.stdout


def test_a_shallow_clone_exits_2_and_says_what_to_do(project, history):
    job = clone(project, "--depth=1", "--no-single-branch")
    for env, advice in [
        (lambda: github(job, {}, GITHUB_BASE_REF="main"), "fetch-depth: 0"),
        (lambda: github(job, {"ref": "refs/heads/topic", "before": history["bad"]}), "fetch-depth: 0"),
        (lambda: gitlab(MERGE_REQUEST_DIFF_BASE_SHA=history["root"]), "GIT_DEPTH: 0"),
        (lambda: {**os.environ, "CI": "1"}, "--base REF"),
    ]:
        done = job.run("check", "--exit-zero", env=env())
        assert (done.returncode, done.stdout) == (2, "") and advice in done.stderr


def test_a_job_with_nothing_to_compare_never_passes(project, history):
    job = clone(project, "--branch=main")
    assert job.run("check", env=github(job, {}, GITHUB_REF="refs/heads/main")).returncode == 2
    assert "check out the proposed change" in job.run("check", env=github(job, {}, GITHUB_BASE_REF="main")).stderr
    assert job.run("check", env=github(job, {"ref": "refs/heads/main", "before": "1" * 40})).returncode == 2
    assert job.run("check", env={**os.environ, "CI": "false"}).returncode == 0
    assert job.check("--all", env={**os.environ, "CI": "true"})["blocked"]

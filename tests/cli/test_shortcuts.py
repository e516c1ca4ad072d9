"""The commit gate asks git ahead, which may not show in its answer."""

import os

import pytest

from support.project import Project


@pytest.fixture
def staged(project):
    project.lesson("no-eval", r"eval\(")
    project.commit({"src/a.py": "eval(old)\n"})
    project.stage({"src/a.py": "eval(old)\neval(new)\n"})
    return project


def test_git_is_asked_nothing_twice(staged, tmp_path):
    staged.run("check", "--staged")
    staged.run("check", "--staged", cwd="src", env={**os.environ, "GIT_TRACE": str(tmp_path / "trace")})
    lines = (tmp_path / "trace").read_text().splitlines()
    commands = sorted(line.partition("built-in: git ")[2].split()[0] for line in lines)
    assert commands == ["cat-file", "check-attr", "diff-index", "ls-files", "rev-parse"]


def test_a_wrong_guess_at_the_repository_is_not_used(staged, tmp_path):
    other = Project(tmp_path / "other")
    other.lesson("no-eval", r"eval\(")
    other.commit({"src/a.py": "pass\n"})
    assert other.check("--staged", str(staged.root / "src"))["blocked"]
    assert not staged.check("--staged", str(other.root / "src"))["blocked"]

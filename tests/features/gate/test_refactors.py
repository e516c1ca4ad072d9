"""A refactor must not switch a lesson off."""

import os

import pytest
import yaml

from hive_lsp import check
from support.project import memory

LESSON = ".ai/memories/team/no-eval.md"
LICENCE = "# Copyright the shop. All rights are reserved.\nimport json\n"


def code(*names):
    return LICENCE + "".join(
        f"def {name}(text):\n    parsed_{name} = json.loads(text)\n    return parsed_{name}\n" for name in names
    )


def guard(project, files, paths, **sensor):
    project.lesson("no-eval", r"eval\(", paths=paths, **sensor)
    project.commit(files)


def front_matter(project):
    return yaml.safe_load(project.read(LESSON).split("---\n")[1])


ONE, ALL = code("one"), code("one", "two", "three")
MOVES = {
    "a file split into a package": (
        "src/client.py",
        {"src/client.py": ALL},
        {f"src/client/{name}.py": code(name) for name in ("one", "two", "three")},
        ["src/client"],
    ),
    "a file split among its neighbours": (
        "src/client.py",
        {"src/client.py": ALL},
        {"src/big.py": code("one", "two"), "src/small.py": code("three")},
        ["src/big.py", "src/small.py"],
    ),
    "a file merged into another": (
        "src/a.py",
        {"src/a.py": ALL},
        {"src/other.py": code("other") + ALL},
        ["src/other.py"],
    ),
    "a file renamed": ("src/a.py", {"src/a.py": ALL}, {"src/b.py": ALL}, ["src/b.py"]),
    "a folder renamed": ("api", {"api/a.py": ONE, "api/x/b.py": ALL}, {"web/a.py": ONE, "web/x/b.py": ALL}, ["web"]),
    "a glob's folder renamed": ("api/**/*.py", {"api/x/a.py": ALL}, {"web/x/a.py": ALL}, ["web/**/*.py"]),
    "a glob's files ported": ("api/**/*.js", {"api/a.js": ALL}, {"api/a.ts": ALL}, ["api/**/*.ts"]),
    "a folder emptied into a larger one": ("api", {"api/a.py": ALL}, {"src/a.py": ALL}, ["src/a.py"]),
}


@pytest.mark.parametrize("name", MOVES)
def test_a_move_that_empties_a_scope_is_refused_until_fix_repairs_it(project, name):
    entry, before, after, repaired = MOVES[name]
    guard(project, {**before, "src/other.py": code("other")}, [entry, "docs"])
    project.stage(dict.fromkeys(before) | after)
    report = check(project.root, staged=True)
    assert report.blocked and "check --fix" in report.weakenings[0].change
    assert not check(project.root, staged=True, allow_weakening=True).blocked
    fixed = check(project.root, fix=True)
    assert not fixed.blocked and fixed.fixed == 1 and not fixed.weakenings
    assert front_matter(project)["sensor"]["paths"] == [*repaired, "docs"]


@pytest.fixture
def moved(project):
    """`api` has become `web`, and the change is staged."""
    guard(project, {"api/a.py": ALL, "api/old/b.py": ONE + "eval(old)\n"}, ["api"], exclude=["api/old"])
    project.git("mv", "api", "web")
    return project


def test_the_sensor_follows_meanwhile_and_its_exclusions_move_along(moved):
    moved.stage({"web/new.py": "eval(new)\n"})
    assert [f.path for f in check(moved.root).findings if f.refuses] == ["web/new.py"]
    moved.stage({"web/new.py": None})
    assert "is repaired, and is now web" in moved.run("check", "--staged", "--fix").stdout
    assert front_matter(moved)["sensor"]["exclude"] == ["web/old"]
    moved.stage()
    assert moved.check("--staged")["weakenings"] == []


def test_a_scope_that_comes_from_the_anchor_is_repaired_there(project):
    lesson = memory(anchor={"paths": ["./api/"]}, sensor={"pattern": "eval", "severity": "block"})
    project.commit({LESSON: lesson, "api/a.py": ALL})
    project.git("mv", "api", "web")
    assert not check(project.root, fix=True).blocked
    assert front_matter(project)["anchor"]["paths"] == ["web"] and "paths" not in front_matter(project)["sensor"]


def test_dropping_the_emptied_entry_is_no_repair(moved):
    moved.lesson("no-eval", r"eval\(", paths=["docs"], exclude=["web/old"])
    assert check(moved.root).blocked and not check(moved.root, fix=True).blocked
    assert front_matter(moved)["sensor"]["paths"] == ["docs", "web"]


def test_an_approval_or_an_explicit_setting_lets_it_pass(moved):
    assert not moved.check("--staged", env={**os.environ, "HIVELORE_SENSOR_WEAKENING_APPROVALS": "no-eval"})["blocked"]
    moved.stage({".ai/hive-lsp.toml": '[gate]\nweakening = "warn"\n'})
    assert check(moved.root, staged=True).blocked, "a change cannot lower the setting for itself"
    moved.git("commit", "-qm", "Lower it", ".ai")
    report = check(moved.root, staged=True)
    assert report.weakenings and not report.blocked


def test_a_range_refuses_it_even_where_the_lesson_is_new_in_the_range(project):
    base = project.commit({"api/a.py": ALL})
    guard(project, {}, ["api"])
    project.git("mv", "api", "web")
    project.commit()
    assert check(project.root, base=base).blocked and check(project.root, base="HEAD~").blocked
    project.commit(message="Let it go\n\nHivelore-Sensor-Change: no-eval")
    assert not check(project.root, base=base).blocked


def test_a_merge_of_a_new_lesson_and_a_move_is_refused_but_not_one_of_an_approved_move(project):
    project.commit({"api/a.py": ALL})
    project.git("checkout", "-qb", "move")
    project.git("mv", "api", "web")
    project.commit()
    project.git("checkout", "-q", "main")
    guard(project, {}, ["api"])
    project.git("branch", "behind")
    project.git("merge", "--no-commit", "move")
    assert check(project.root, staged=True).blocked
    project.commit()
    project.git("checkout", "-q", "behind")
    project.git("merge", "--no-commit", "--no-ff", "main")
    assert not check(project.root, staged=True).blocked


@pytest.mark.parametrize(
    ("edit", "remark"),
    [
        ({"api/a.py": None, "lib/a.py": ALL}, "code moved from api/a.py to lib/a.py"),
        ({"api/a.py": LICENCE, "lib/a.py": ALL}, "code moved from api/a.py to lib/a.py"),
        ({"api/a.py": None, "api/b.py": None, "lib/new.py": code("unrelated")}, "`api` no longer matches any file"),
    ],
)
def test_other_moves_and_deletions_are_only_noted(project, edit, remark):
    guard(project, {"api/a.py": ALL, "api/b.py": code("kept")}, ["api"])
    project.stage(edit)
    report = check(project.root, staged=True, strict=True)
    assert not report.blocked and not report.weakenings and remark in report.notices[0].message

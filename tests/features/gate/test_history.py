"""Merges, ranges of commits, and changes to the rules themselves."""

import os

import pytest

from support.project import memory, places

BAD = "y = eval(x)\n"
PADDING = "".join(f"line_{n} = {n}\n" for n in range(9))
LESSON = ".ai/memories/team/no-eval.md"
SENSOR = {"pattern": r"\beval\(", "severity": "block", "paths": ["src"]}


def version(front=None, **changes):
    return {LESSON: memory(sensor={**SENSOR, **changes}, **(front or {}))}


def changes(report):
    return [weakening["change"] for weakening in report["weakenings"]]


@pytest.mark.parametrize(
    ("edit", "change"),
    [
        ({LESSON: None}, "deleted"),
        ({LESSON: memory()}, "sensor removed"),
        (version(severity="warn"), "demoted"),
        (version(pattern="nothing"), "`pattern` altered"),
        (version(pattern="a("), "corrupted"),
        (version(absent="y"), "`absent` altered"),
        (version(paths=["src/a.py"]), "scope narrowed"),
        (version(exclude=["**/b.py"]), "scope narrowed"),
        (version({"status": "stale"}), "retired by status"),
        (version({"tags": ["Obsolete"]}), "retired by tag"),
        (version({"expires_when": "2020-01-01"}), "set to expire"),
        ({".ai/hive-lsp.toml": 'exclude = ["src/b.py"]'}, "src/b.py is now excluded"),
    ],
)
def test_a_change_cannot_disarm_its_own_rule(guarded, edit, change):
    guarded.stage({**edit, "src/b.py": BAD})
    report = guarded.check("--staged")
    assert report["blocked"] and places(report) == [("no-eval", "src/b.py", 1)]
    assert [found.startswith(change) for found in changes(report)] == [True]
    assert not guarded.check("--staged", "--allow-weakening")["blocked"]


@pytest.mark.parametrize(
    "edit",
    [
        version(message="Other words", fix="parse(", examples={"bad": ["eval(1)"]}),
        version(paths=["src/**", "lib"]),
        version(paths=[]),
        version(exclude=["docs"]),
        {LESSON: None, ".ai/memories/shared/renamed.md": version()[LESSON]},
        {".ai/hive-lsp.toml": 'exclude = ["vendor/**"]'},
    ],
)
def test_these_are_not_weakenings(guarded, edit):
    guarded.stage(edit)
    assert guarded.check("--staged")["weakenings"] == []


def test_a_weakening_alone_passes_unless_the_earlier_configuration_said_block(guarded):
    guarded.stage(version(severity="warn"))
    assert not guarded.check("--staged")["blocked"]
    guarded.commit({**version(), ".ai/hive-lsp.toml": '[gate]\nweakening = "block"'})
    guarded.stage({**version(severity="warn"), ".ai/hive-lsp.toml": None})
    assert guarded.check("--staged")["blocked"]
    assert not guarded.check("--staged", env={**os.environ, "HIVELORE_SENSOR_WEAKENING_APPROVALS": "x, no-eval"})[
        "blocked"
    ]


def test_a_trailer_in_the_range_approves(guarded):
    guarded.commit({LESSON: None, "src/b.py": BAD})
    assert guarded.check("--base", "HEAD~")["blocked"]
    guarded.commit(message="Drop it\n\nHivelore-Sensor-Change: no-eval")
    assert not guarded.check("--base", "HEAD~2")["blocked"]


@pytest.mark.parametrize("named", ["src/old/a.py", "src/old"])
def test_a_sensor_follows_what_is_renamed_out_from_under_it(project, named):
    project.commit({**version(paths=[named]), "src/old/a.py": PADDING + BAD})
    project.stage({"src/old/a.py": None, "src/new/a.py": PADDING + BAD + "z = eval(w)\n"})
    report = project.check("--staged")
    assert places(report) == [("no-eval", "src/new/a.py", 11)] and "renamed" in changes(report)[0]
    project.stage({**version(paths=[named.replace("old", "new")]), "src/new/a.py": PADDING + BAD})
    report = project.check("--staged")
    assert places(report) == changes(report) == []


def test_a_move_that_is_not_staged_is_a_rename_too(guarded):
    guarded.commit({"src/a.py": PADDING + BAD})
    guarded.write({"src/a.py": None, "src/b.py": PADDING + "y = eval(x, {})\n"})
    assert places(guarded.check(), "existing") == [("no-eval", "src/b.py", 10)]


def diverge(project, theirs, ours):
    project.git("checkout", "-qb", "theirs")
    project.commit(theirs)
    project.git("checkout", "-q", "main")
    project.commit(ours)
    project.git("merge", "--no-commit", "--no-ff", "theirs")


def test_a_merge_introduces_only_what_is_new_against_every_parent(guarded):
    guarded.commit({"src/a.py": PADDING})
    diverge(guarded, {"src/a.py": PADDING + BAD, "src/theirs.py": BAD}, {"src/a.py": "z = eval(w)\n" + PADDING})
    assert not guarded.check("--staged")["blocked"]
    guarded.stage({"src/theirs.py": BAD + "eval(new)\n"})
    assert places(guarded.check("--staged")) == places(guarded.check()) == [("no-eval", "src/theirs.py", 2)]


def test_a_merge_inherits_a_weakening_but_cannot_make_one(guarded):
    guarded.lesson("other", "zzz")
    diverge(guarded, {LESSON: None}, {"src/c.py": "c = 1\n"})
    assert guarded.check("--staged")["weakenings"] == []
    guarded.stage({".ai/memories/team/other.md": None, "z.py": "zzz\n"})
    report = guarded.check("--staged")
    assert changes(report) == ["deleted"] and places(report) == [("other", "z.py", 1)]


def test_a_range_starts_at_the_merge_base(guarded):
    guarded.commit({"src/a.py": BAD})
    guarded.git("checkout", "-qb", "feature")
    guarded.commit({"src/a.py": BAD + "eval(new)\n"})
    guarded.git("checkout", "-q", "main")
    guarded.commit({"src/a.py": ""})
    guarded.git("checkout", "-q", "feature")
    guarded.write({"src/uncommitted.py": BAD})
    assert places(guarded.check("--base", "main")) == [("no-eval", "src/a.py", 2)]


def test_a_lesson_is_not_retroactive_within_a_range(project):
    base = project.commit(version(severity="warn"))
    project.commit({"src/before.py": BAD, "lib/before.py": "eval(1)\n"})
    project.commit(version())
    project.commit({"src/after.py": "eval(2)\n", "lib/between.py": "eval(3)\n"})
    project.commit(version(paths=["src", "lib"], pattern=r"\beval *\("))
    project.commit({"lib/last.py": "eval(4)\n"})
    report = project.check("--base", base)
    assert places(report) == [("no-eval", "lib/last.py", 1), ("no-eval", "src/after.py", 1)]
    assert len(places(report, "existing")) == 3


def test_widening_a_sensor_later_does_not_excuse_a_violation_in_the_range(guarded):
    guarded.commit({"src/b.py": BAD})
    guarded.commit(version(paths=[]))
    assert places(guarded.check("--base", "HEAD~2")) == [("no-eval", "src/b.py", 1)]


@pytest.mark.parametrize("entry", ["src", "src/**/*.py"])
def test_a_sensor_follows_its_folder_to_a_file_added_there(project, entry):
    project.commit({**version(paths=[entry]), "src/a.py": PADDING})
    project.stage({"src/a.py": None, "lib/a.py": PADDING, "lib/new.py": BAD, "other/new.py": BAD})
    assert places(project.check("--staged")) == [("no-eval", "lib/new.py", 1)]


def test_moving_a_memory_does_not_excuse_what_came_after_its_arming(project):
    base = project.commit({"src/a.py": PADDING})
    project.commit({"src/before.py": BAD})
    project.commit(version())
    project.commit({"src/after.py": "z = eval(w)\n"})
    project.commit({LESSON: None, ".ai/memories/shared/no-eval.md": version()[LESSON]})
    assert places(project.check("--base", base)) == [("no-eval", "src/after.py", 1)]


def test_lessons_that_a_sparse_checkout_omits_are_reported(guarded):
    guarded.lesson("elsewhere", "x", folder="other/")
    guarded.commit()
    guarded.git("sparse-checkout", "set", "src")
    guarded.stage({"src/a.py": BAD})
    assert guarded.check("--staged")["blocked"]
    [problem] = guarded.check()["problems"]
    assert "git sparse-checkout add .ai`" in problem["message"]
    guarded.git("sparse-checkout", "add", ".ai")
    assert guarded.check()["blocked"]

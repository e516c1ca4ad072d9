"""Where ordinary work meets a refusal or an error, doing what the message says gets it going again."""

import os
import subprocess

import pytest

from support.project import PROGRAM, memory


def commit(project):
    return subprocess.run(["git", "commit", "-m", "Work"], cwd=project.root, capture_output=True, text=True)


@pytest.fixture
def guarded(project):
    project.lesson("no-eval", r"\beval\(", fix="repr(", paths=["src/core"])
    project.commit({"src/core/a.py": "one = 1\n"})
    project.run("init", "--no-seed")
    return project


def test_a_mended_file_that_was_not_staged_is_named(guarded):
    guarded.stage({"src/core/a.py": "eval(x)\r\n"})
    guarded.write({"src/core/a.py": "eval(x)\n"})
    first = commit(guarded).stderr
    assert "`hive-lsp check --fix`, then `git add`" in first and "note:" not in first
    guarded.run("check", "--fix")
    second = commit(guarded)
    assert second.returncode and "note: src/core/a.py:1: the staged version was checked" in second.stderr
    guarded.stage()
    assert commit(guarded).returncode == 0


@pytest.mark.parametrize("scope", ["src/core", "src/core/**", "src/core/**/*.py", "**/core/*.py", "src/core/a.py"])
def test_a_rename_out_of_scope_names_the_command_that_guards_the_new_place(guarded, scope):
    guarded.lesson("no-eval", r"\beval\(", paths=[scope])
    guarded.commit()
    guarded.git("mv", "src/core", "src/kernel")
    assert "`hive-lsp check --fix`" in commit(guarded).stderr
    guarded.run("check", "--fix")
    guarded.stage()
    assert commit(guarded).stderr == ""
    guarded.stage({"src/kernel/a.py": "eval(x)\n"})
    assert "error[no-eval]" in commit(guarded).stderr


def test_a_file_that_changes_its_kind_leaves_a_glob_freely(guarded):
    guarded.lesson("no-eval", r"\beval\(", paths=["src/core/*.py"])
    guarded.commit()
    guarded.git("mv", "src/core/a.py", "src/core/a.txt")
    assert guarded.check("--staged")["weakenings"] == []


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("import git nope", "`nope` names no commit here; check the spelling"),
        ("import git HEAD..nope", "`nope` names no commit here; check the spelling"),
        ("memory save --title T --commit nope", "`nope` names no commit here; check the spelling"),
        ("import sarif nope.json", "check the spelling, and that you are in the right folder"),
        ("check nope.py", "check the spelling, and that you are in the right folder"),
        ("memory save --title T --scope module", "the `module` option"),
        ("session end", "the `goal` or `accomplished` option"),
        ("check --root src/core/a.py", "name a folder"),
    ],
)
def test_a_wrong_ref_or_path_says_what_to_do(guarded, typed, advice):
    before = guarded.git("status", "--short")
    done = guarded.run(*typed.split())
    assert done.returncode == 2 and advice in done.stderr
    assert guarded.git("status", "--short") == before


def test_lists_show_a_retired_sensor_as_off_and_explain_an_empty_result(guarded):
    guarded.run("memory", "update", "no-eval", "--status", "deprecated")
    for command in ("memory", "sensors"):
        assert "off" in guarded.run(command, "list").stdout.split()
    assert "fewer filters" in guarded.run("memory", "list", "--tag", "nope").stderr
    guarded.run("memory", "delete", "no-eval")
    assert "hive-lsp learn" in guarded.run("memory", "list").stderr


def test_a_lesson_learned_before_the_commit_is_not_outdated_by_its_own_fix(guarded):
    code = "import yaml\n\n\ndef read(text):\n    return yaml.{}(text)\n"
    guarded.commit({"src/config.py": code.format("load")})
    guarded.write({"src/config.py": code.format("safe_load")})
    [lesson] = guarded.json("learn")["memories"]
    guarded.commit()
    assert [anchor["state"] for anchor in guarded.json("memory", "verify", lesson["id"])["anchors"]] == ["fresh"]


def test_a_fix_that_was_picked_onto_a_release_branch_is_not_a_repeated_one(project):
    code = "import requests\n\n\ndef track(url):\n    return requests.get(url{})\n" + "\n" * 9 + "VERSION = {}\n"
    project.commit({"src/track.py": code.format("", 1)})
    project.git("branch", "release")
    project.commit({"src/track.py": code.format("", 2)})
    fix = project.commit({"src/track.py": code.format(", timeout=5", 2)}, "Fix hanging carrier calls")
    project.git("checkout", "-q", "release")
    project.git("cherry-pick", fix)
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-edit", "release")
    assert project.json("import", "git")["memories"] == []


def test_conflict_markers_in_a_lesson_are_called_by_their_name(project):
    conflict = "<<<<<<< HEAD\ntopic: ours\n=======\ntopic: theirs\n>>>>>>> main\n"
    front = memory("Why.").replace("status:", f"{conflict}status:")
    project.write({".ai/memories/team/body.md": memory(conflict), ".ai/memories/team/front.md": front})
    lint = project.json("memory", "lint")
    [problem], [warning] = lint["problems"], lint["warnings"]
    assert "merge conflict" in problem["message"] and problem["line"] == 3
    assert "merge conflict" in warning["message"] and warning["path"].endswith("body.md")


def test_a_teammate_is_pointed_to_the_lessons_that_are_there(guarded):
    guarded.commit()
    (guarded.root / ".git/hooks/pre-commit").unlink()
    assert guarded.run("init").stdout.endswith("`hive-lsp memory list` shows the team's lessons.\n")


def test_a_check_of_nothing_says_so_on_a_terminal(guarded):
    guarded.commit()
    screen, terminal = os.openpty()
    subprocess.run([PROGRAM, "check"], cwd=guarded.root, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.write(terminal, b"\n")
    assert b"uncommitted changes only" in os.read(screen, 1000)
    assert guarded.run("check").stderr == ""


def test_a_numbered_list_is_quoted_by_its_first_step(project):
    project.write({".ai/memories/team/steps.md": memory("1. Subclass the client.\n2. Add its codes.")})
    assert project.run("memory", "search").stdout.endswith("  Subclass the client.\n")

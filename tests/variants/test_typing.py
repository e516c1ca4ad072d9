"""What people type on the command line."""

import unicodedata
from functools import partial

import pytest

from support.project import memory, places

nfd = partial(unicodedata.normalize, "NFD")


@pytest.fixture
def guarded(project):
    project.lesson("pas-d-éval", r"eval\(", front={"tags": ["sécurité"], "anchor": {"paths": ["src/café"]}})
    project.commit({"src/café/a.py": "import pickle\n\nx = pickle.loads(data)\n"})
    return project


@pytest.mark.parametrize("typed", [".\\src\\café\\b.py", "./src//café/", nfd("src/café"), "src\\"])
def test_a_path_to_check(guarded, typed):
    guarded.write({"src/café/b.py": "eval(x)\n"})
    assert places(guarded.check(typed)) == [("pas-d-éval", "src/café/b.py", 1)]


def test_a_path_in_another_letter_case_is_named(guarded):
    done = guarded.run("check", "SRC/café")
    assert done.returncode == 2 and "SRC" in done.stderr


def test_paths_to_learn_from_and_import(guarded):
    adr = "# 1. Use JSON\n\n## Status\n\nAccepted\n\n## Decision\n\nWe store JSON.\n"
    guarded.write({"src/café/a.py": "import json\n\nx = json.loads(data)\n", "doc/adr/0001-use-json.md": adr})
    assert guarded.json("learn", nfd("src\\café\\a.py"), "--dry-run")["memories"]
    assert guarded.json("import", "ADR", ".\\doc\\adr\\", "--dry-run")["memories"]


def test_paths_are_stored_in_one_form(guarded):
    saved = guarded.json("memory", "save", "--title", nfd("Thé"), "--body", "b", "--paths", nfd(".\\src\\café\\"))
    assert "- src/café/\n" in guarded.read(saved["path"])


@pytest.mark.parametrize(
    "typed", [nfd("pas-d-éval"), "PAS-D-ÉVAL", "pas-d-éval.md", ".\\.ai\\memories\\team\\pas-d-éval.md"]
)
def test_a_memory_s_name(guarded, typed):
    assert guarded.json("memory", "get", typed)["id"] == "pas-d-éval"


def test_a_name_in_a_waiver(guarded):
    guarded.write({"src/café/b.py": nfd("eval(x)  # hive-ignore[Pas-d-éval]: a constant\n")})
    assert not guarded.check()["blocked"]


@pytest.mark.parametrize(
    "command",
    [
        nfd("memory list --tag SÉCURITÉ --type Gotcha --status Validated --scope TEAM"),
        nfd("memory search ÉVAL --tag sécurité --type GOTCHA --status VALIDATED --scope Team --path src\\café\\"),
        nfd("briefing --files .\\src\\café\\a.py --budget Quick"),
    ],
)
def test_listed_values_and_filters(guarded, command):
    guarded.write({".ai/memories/team/other.md": memory(title="Other", type="decision", anchor={"paths": ["lib"]})})
    assert '"id": "pas-d-\\u00e9val"' in guarded.run(*command.split(), "--format", "JSON").stdout


@pytest.mark.parametrize(
    "command",
    [
        "init --dry-run --no-seed --ci GitHub --agents Claude",
        "bridges sync --only Cursor",
        "sensors export --format Grep --stdout",
        "sensors scaffold pas-d-éval --framework PyTest --stdout",
        "completion Bash",
    ],
)
def test_letter_case_of_other_listed_values(guarded, command):
    done = guarded.run(*command.split())
    assert done.returncode == 0, done.stderr

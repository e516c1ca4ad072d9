"""`stats`, its page, and `--format concise`. The page is shown in Chromium by tests/editors/test_stats_page.py."""

import re

import pytest

from hive_lsp.features.stats import history
from hive_lsp.features.stats.lessons import survey
from hive_lsp.features.stats.page import stats_page
from hive_lsp.repo.git import find_repo
from support.project import Project, memory


@pytest.fixture
def indebted(project):
    project.commit({"src/a.py": "eval(a)\n", "lib/b.py": ""})
    project.commit({"src/b.py": "eval(b)\neval(c)\n"})
    project.lesson("no-eval", r"eval\(", paths=["src"], message="Parse it.")
    project.lesson("no-exec", r"exec\(", paths=["src"], severity="warn")
    project.lesson("idle", "x", paths=["gone"])
    waived = "".join(f"exec(x)  # hive-ignore[no-exec]: reason {number}\n" for number in range(3))
    project.commit({"src/a.py": waived})
    return project


def charts(project):
    repo = find_repo(project.root)
    return re.findall(r"over time: ([\d, ]+)", stats_page(repo, survey(repo)))


def test_concise_prints_one_line_for_each_finding_and_nothing_else(indebted):
    done = indebted.run("check", "--all", "--format", "concise")
    assert done.stdout == "src/b.py:1:1: block no-eval: Parse it.\nsrc/b.py:2:1: block no-eval: Parse it.\n"
    assert done.returncode == 1 and "Refused: " in done.stderr and "reason 2" in done.stderr
    assert indebted.run("check", "--format", "concise").stdout == ""


def test_stats_show_what_is_left_and_point_out_weak_lessons(indebted):
    text = indebted.run("stats").stdout
    assert re.search(r"0 +0 +0 +2  - +no-eval", text)
    assert "retire:\n  no-exec" in text and "commands are off):\n  idle" in text
    flags = {one["id"]: (one["often_waived"], one["guards_nothing"]) for one in indebted.json("stats")["memories"]}
    assert flags == {"no-eval": (False, False), "no-exec": (True, False), "idle": (False, True)}


def test_a_chart_follows_the_history_and_ends_with_the_work_tree(indebted, monkeypatch):
    indebted.write({"src/b.py": "eval(b)\n"})
    assert charts(indebted) == ["1, 3, 2, 1", "0, 0, 0, 0", "0, 0, 0, 0"]
    monkeypatch.setattr(history, "MOST_SAMPLES", 2)
    assert charts(indebted)[0] == "1, 2, 1"


def test_missing_siblings_have_a_history_and_other_change_sensors_none(project):
    project.lesson("stubs", kind="change", paths=["*.py"], sibling="{stem}.pyi")
    project.lesson("frozen", kind="change", forbid=["delete"])
    project.commit({"a.py": "", "b.py": ""})
    project.commit({"a.pyi": ""})
    assert charts(project)[0].startswith("2, 1, ") and len(charts(project)) == 1


def test_the_page_leaves_out_personal_lessons(indebted):
    mine = memory(title="My secret habit", anchor={"paths": ["lib"]}, sensor={"pattern": "eval"})
    indebted.write({".ai/memories/personal/secret.md": mine, ".ai/memories/personal/secret-2.md": "---\na: [\n---\n"})
    assert indebted.run("stats", "--html", "page.html").returncode == 0
    assert "secret" not in indebted.read("page.html") and "<td>lib</td>" in indebted.read("page.html")


@pytest.mark.parametrize("git", [True, False])
def test_the_page_needs_no_history(tmp_path, git):
    project = Project(tmp_path, git=git)
    project.lesson("no-eval", "eval")
    assert charts(project) == []

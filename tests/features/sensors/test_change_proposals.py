"""`sensors propose` and `sensors test` for the kind `change`."""

import pytest

from hive_lsp.core.engine.change_examples import judge_example
from hive_lsp.core.engine.hit import Failure
from hive_lsp.core.memory.model import Sensor
from support.project import memory

FROZEN = Sensor("change", paths=("db",), forbid=("edit",), unless=("schema",))
TOTAL = Sensor("change", paths=("shop",), requires=("invoice.html",), symbols=("Order.total",))
STUBS = Sensor("change", paths=("**/*.py",), sibling="{stem}.pyi")


@pytest.mark.parametrize(
    ("sensor", "example", "fires"),
    [
        (FROZEN, "db/1.sql", True),
        (FROZEN, "add db/1.sql", False),
        (FROZEN, "Edit ./db/1.sql\nedit schema/a.yaml\n", False),
        (TOTAL, "shop/order.py", True),
        (TOTAL, "edit shop/order.py#Order.total", True),
        (TOTAL, "edit shop/order.py#Order.label", False),
        (TOTAL, "shop/order.py, invoice.html", False),
        (STUBS, "a.py", True),
        (STUBS, "a.py, a.pyi", False),
        (STUBS, "edit a.py", False),
        (STUBS, "edit a.py, delete a.pyi", True),
    ],
)
def test_an_example_lists_a_change(sensor, example, fires):
    result = judge_example(sensor, example)
    assert isinstance(result, list) and bool(result) == fires


def test_an_example_with_an_unknown_verb_is_broken():
    assert isinstance(judge_example(FROZEN, "rename db/1.sql"), Failure)


@pytest.fixture
def lesson(project):
    body = "Bad: `edit_by_hand()`\n\n**Instead, use:** `gen/make.py`"
    project.commit({".ai/memories/team/rule.md": memory(body, anchor={"paths": ["gen"]}), "gen/a.py": "def f(): 1\n"})
    return project


def test_propose_proves_saves_and_amends_one(lesson):
    blind = lesson.json("sensors", "propose", "rule", "--forbid", "add", "--bad-example", "edit gen/a.py")
    assert [objection["kind"] for objection in blind["objections"]] == ["blind"]
    assert lesson.json("sensors", "propose", "rule", "--forbid", "edit,delete", "--bad-example", "gen/a.py")["accepted"]
    amended = lesson.json("sensors", "propose", "rule", "--unless", "../shema", "--symbols", "f,g", cwd="gen")
    kept = {key: amended["sensor"][key] for key in ("kind", "severity", "forbid", "unless")}
    assert kept == {"kind": "change", "severity": "block", "forbid": ["edit", "delete"], "unless": ["shema"]}
    assert [note.partition(";")[0] for note in amended["notes"] if "spelling" in note] == [
        "No file matches shema yet",
        "No file in its scope defines `g`",
    ]
    assert lesson.run("sensors", "test").returncode == 0
    mixed = lesson.run("sensors", "propose", "rule", "--forbid", "add", "--pattern", "x")
    assert mixed.returncode == 2 and "--forbid does not go with" in mixed.stderr


def test_siblings_that_are_missing_today_have_to_be_accepted(lesson):
    arguments = ("sensors", "propose", "rule", "--sibling", "{stem}.pyi")
    refused = lesson.json(*arguments)
    assert not refused["accepted"] and [match["path"] for match in refused["matches"]] == ["gen/a.py"]
    assert lesson.json(*arguments, "--accept-existing")["accepted"]

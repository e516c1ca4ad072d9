"""`kind: change` through `check`, in one process. Hooks, CI, agents and the server are in test_change_triggers.py."""

import pytest

import hive_lsp
from support.gate import with_remote

ORDER = """class Order:
    def total(self):
        return self.net + self.tax

    def label(self):
        return 'x'
"""
BASE = {
    "gen/api.py": "a = 1\nb = 2\n",
    "gen/logo.png": b"\x89PNG\0\xff",
    "schema.yaml": "v: 1\n",
    "src/order.py": ORDER,
    "src/order.pyi": "",
    "src/old.py": "old = 'a module that has always lacked its stub'\n",
    "invoice.html": "<p>\n",
}
GENERATED = {"paths": ["gen"], "forbid": ["edit", "delete"]}
STUBS = {"paths": ["src/*.py"], "sibling": "{stem}.pyi"}
TOTAL = {"paths": ["src"], "symbols": ["Order.total"]}
NEW_TOTAL = {"src/order.py": ORDER.replace("+", "-")}


def findings(project, **options):
    report = hive_lsp.check(project.root, **options)
    assert not report.problems
    return [f"{f.state} {f.severity} {f.path}:{f.line}" for f in report.findings]


def on_a_branch(project, files=BASE, **sensor):
    project.lesson("rule", kind="change", **sensor)
    project.commit(files)
    project.git("switch", "-qc", "feature")


# The sensor, the change, where its findings are, and whether later work could still satisfy it.
CASES = {
    "an edit": (GENERATED, {"gen/api.py": "a = 1\nb = 3\n"}, ["gen/api.py:2"], False),
    "a deletion": (GENERATED, {"gen/api.py": None}, ["gen/api.py:1"], False),
    "a binary edit": (GENERATED, {"gen/logo.png": b"\x89PNG\0\xfe"}, ["gen/logo.png:1"], False),
    "an action that is allowed": (GENERATED, {"gen/new.py": "x\n"}, [], False),
    "line endings alone": (GENERATED, {"gen/api.py": "a = 1\r\nb = 2\r\n"}, [], False),
    "an excluded file": (GENERATED | {"exclude": ["**/*.py"]}, {"gen/api.py": ""}, [], False),
    "a rename deletes": (GENERATED, {"gen/api.py": None, "gen/b.py": BASE["gen/api.py"]}, ["gen/api.py:1"], False),
    "a rename adds": (
        {"paths": ["gen"], "forbid": "Add"},
        {"gen/api.py": None, "gen/b.py": BASE["gen/api.py"]},
        ["gen/b.py:1"],
        False,
    ),
    "unless, unmet": (GENERATED | {"unless": ["schema.yaml", "x"]}, {"gen/api.py": ""}, ["gen/api.py:1"], True),
    "unless, met": (GENERATED | {"unless": ["*.yaml", "x"]}, {"gen/api.py": "", "schema.yaml": ""}, [], True),
    "requires each": (
        {"paths": ["db"], "requires": ["db/pg", "db/my", "db/lite"]},
        {"db/pg/1.sql": "a", "db/my/1.sql": "b"},
        ["db/my/1.sql:1", "db/pg/1.sql:1"],
        True,
    ),
    "requires, met": ({"paths": ["src"], "requires": ["{NEWS,news/*}"]}, NEW_TOTAL | {"news/1": ""}, [], True),
    "a lesson is no source file": ({"requires": ["NEWS"]}, {".ai/project-context.md": "x"}, [], True),
    "a new file without its sibling": (STUBS, {"src/new.py": "x\n"}, ["src/new.py:1"], True),
    "a new file with its sibling": (STUBS, {"src/new.py": "x\n", "src/new.pyi": ""}, [], True),
    "a deleted sibling": (STUBS, {"src/order.pyi": None}, ["src/order.py:1"], True),
    "both deleted": (STUBS, {"src/order.pyi": None, "src/order.py": None}, [], True),
    "a sibling needs none": ({"paths": ["src"], "sibling": "test_{name}"}, {"src/test_a.py": ""}, [], True),
    "a sibling elsewhere": (
        {"paths": ["lib"], "sibling": "../tests/{name}"},
        {"lib/a.py": "", "lib/b.py": "", "tests/a.py": ""},
        ["lib/b.py:1"],
        True,
    ),
    "a symbol": (TOTAL | {"requires": ["invoice.html"]}, NEW_TOTAL, ["src/order.py:2"], True),
    "a forbidden symbol": (TOTAL | {"forbid": ["edit"]}, NEW_TOTAL, ["src/order.py:2"], False),
    "another symbol": (TOTAL | {"forbid": ["edit"]}, {"src/order.py": ORDER.replace("'x'", "'y'")}, [], False),
    "a symbol that is only formatted": (
        TOTAL | {"forbid": ["edit"]},
        {"src/order.py": ORDER.replace("self.net + self.tax", "(\n            self.net + self.tax  # sum\n        )")},
        [],
        False,
    ),
    "a symbol that only moves": (
        TOTAL | {"forbid": ["edit"], "requires": ["invoice.html"]},
        {"src/order.py": "from .model import Order\n", "src/model.py": ORDER},
        [],
        False,
    ),
    "a symbol that moves and changes": (
        TOTAL | {"requires": ["invoice.html"]},
        {"src/order.py": None, "src/model.py": NEW_TOTAL["src/order.py"]},
        ["src/model.py:2", "src/order.py:1"],
        True,
    ),
    "a symbol that is only mentioned": (TOTAL | {"forbid": ["add"]}, {"src/README.md": "Order.total\n"}, [], False),
    "a removed symbol": (
        TOTAL | {"forbid": ["delete"]},
        {"src/order.py": ORDER.replace("total", "amount")},
        ["src/order.py:2"],
        False,
    ),
}


@pytest.mark.parametrize(("sensor", "change", "places", "can_be_met_later"), CASES.values(), ids=CASES)
def test_a_change_is_judged_at_its_commit_and_as_a_whole(project, sensor, change, places, can_be_met_later):
    on_a_branch(project, **sensor)
    project.stage(change)
    early = [f"introduced {'warn' if can_be_met_later else 'block'} {place}" for place in places]
    assert findings(project, staged=True) == findings(project) == early
    project.commit()
    assert findings(project, base="main") == [f"introduced block {place}" for place in places]


def test_a_sibling_that_was_missing_is_an_existing_finding(project):
    on_a_branch(project, **STUBS)
    assert findings(project, all_files=True) == ["introduced block src/old.py:1"]
    project.commit({"src/old.py": BASE["src/old.py"] + "x = 1\n"})
    assert findings(project, base="main") == ["existing block src/old.py:1"]
    project.git("mv", "src/old.py", "src/older.py")
    assert findings(project, staged=True) == ["existing warn src/older.py:1"]


def test_a_full_scan_is_no_change(project):
    on_a_branch(project, paths=["gen"], forbid=["add"], requires=["NEWS"])
    assert findings(project, all_files=True) == []


def test_the_whole_branch_decides_and_only_touched_files_refuse(project):
    project.lesson("note", kind="change", paths=["src"], requires=["NEWS"])
    on_a_branch(project, **GENERATED)
    project.commit({"gen/new.py": "1\n", "gen/api.py": "edited with --no-verify\n", "NEWS": "x\n"})
    project.stage({"gen/new.py": "2\n", **NEW_TOTAL})
    assert findings(project, staged=True) == []
    project.stage({"gen/api.py": BASE["gen/api.py"]})
    assert findings(project, staged=True) == []


@pytest.mark.parametrize("trunk", ["main", "unusual"])
def test_on_the_default_branch_the_change_is_what_is_not_pushed(project, trunk):
    project.git("switch", "-qc", trunk)
    project.lesson("rule", kind="change", **GENERATED)
    project.commit(BASE)
    project.commit({"gen/new.py": "1\n"})
    project.stage({"gen/new.py": "2\n"})
    assert findings(project, staged=True) == ["introduced block gen/new.py:1"]
    with_remote(project)
    project.git("push", "-q", "origin", f"HEAD~1:refs/heads/{trunk}")
    project.git("branch", "-qu", f"origin/{trunk}")
    assert findings(project, staged=True) == []
    project.git("push", "-q", "origin", trunk)
    assert findings(project, staged=True) == ["introduced block gen/new.py:1"]


def test_what_is_merged_in_from_the_default_branch_neither_breaks_nor_satisfies_a_rule(project):
    project.lesson("note", kind="change", paths=["src"], requires=["NEWS"])
    on_a_branch(project, **GENERATED)
    project.commit({"other": ""})
    project.git("switch", "-q", "main")
    project.commit({"gen/api.py": "regenerated\n", "NEWS": "theirs\n"})
    project.git("switch", "-q", "feature")
    project.git("merge", "-q", "--no-commit", "main")
    assert findings(project, staged=True) == []
    project.stage(NEW_TOTAL)
    assert findings(project, staged=True) == ["introduced warn src/order.py:3"]
    project.commit()
    assert findings(project, base="main") == ["introduced block src/order.py:3"]


def test_a_lesson_judges_a_range_from_the_commit_that_armed_it(project):
    project.commit(BASE)
    project.git("switch", "-qc", "feature")
    project.commit({"gen/api.py": "before the lesson\n", "gen/new.py": "1\n"})
    project.lesson("rule", kind="change", **GENERATED)
    project.commit()
    project.commit({"gen/new.py": "2\n", "gen/logo.png": None})
    assert findings(project, base="main") == ["introduced block gen/logo.png:1"]


def test_the_configuration_excludes_all_but_what_the_lesson_names(project):
    project.lesson("note", kind="change", requires=["NEWS"])
    on_a_branch(project, BASE | {".ai/hive-lsp.toml": 'exclude = ["gen"]\n'}, **GENERATED)
    project.stage({"gen/api.py": ""})
    assert findings(project, staged=True) == ["introduced block gen/api.py:1"]


def test_a_nested_lesson_names_paths_from_its_own_folder(project):
    on_a_branch(project, folder="web/", paths=["src"], requires=["NEWS"])
    project.stage({"web/src/a.ts": "", "NEWS": "x"})
    assert findings(project, staged=True) == ["introduced warn web/src/a.ts:1"]
    project.stage({"web/NEWS": "x"})
    assert findings(project, staged=True) == []


@pytest.mark.parametrize(
    ("new", "said"),
    [
        ({"forbid": ["edit"]}, "`forbid` shortened"),
        ({"unless": ["schema.yaml"]}, "`unless` extended"),
        ({"symbols": ["a"]}, "`symbols` narrowed"),
        ({"forbid": ["add", "edit", "delete"], "requires": ["gen"]}, None),
    ],
)
def test_weakening_it_in_the_same_change_does_not_help(project, new, said):
    on_a_branch(project, **GENERATED)
    project.lesson("rule", kind="change", **GENERATED | new)
    project.stage({"gen/logo.png": None, "schema.yaml": ""})
    report = hive_lsp.check(project.root, staged=True)
    assert report.blocked and [weakening.change for weakening in report.weakenings] == ([said] if said else [])


@pytest.mark.parametrize(
    ("sensor", "said"),
    [
        ({"forbid": ["rename"]}, "a rename is a delete and an add"),
        ({"requires": ["a"], "unless": ["b"]}, "`unless` lifts a `forbid`"),
        ({"sibling": "{base}.pyi"}, "may hold {stem} and {name}"),
        ({"sibling": "a", "symbols": ["b"]}, "`symbols` narrows"),
        ({"requires": ["../NEWS"]}, "leaves the folder"),
        ({"forbid": ["edit"], "unles": ["a"]}, "did you mean `unless`"),
    ],
)
def test_a_mistyped_sensor_is_off_and_says_why(project, sensor, said):
    on_a_branch(project, **sensor)
    [problem] = hive_lsp.check(project.root).problems
    assert said in problem.message and problem.disables

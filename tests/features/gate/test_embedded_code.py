"""Components and notebooks through the gate, its reports, the server and an agent's pending write."""

import json

import pytest

from support.agents import Agent, denial
from support.editor import editing
from support.features import actions, applied
from support.notebooks import notebook
from support.project import places

BOOK = "src/a.ipynb"
CELLS = [("markdown", "# Never eval(this)"), "%matplotlib inline\nimport os"]
COMPONENT = '<template>\n  <p>it\'s eval(no)</p>\n</template>\n<script setup lang="ts">\n%s\n</script>\n'


@pytest.fixture
def shop(project):
    project.lesson("no-eval", "eval($A)", kind="ast", fix='print($A, "safe")', message="Parse it")
    project.commit({BOOK: notebook(*CELLS), "src/a.vue": COMPONENT % ""})
    return project


def test_every_report_names_the_cell_and_its_line(shop):
    text = notebook(*CELLS, 'a = "é"\nb = eval("c")')
    shop.write({BOOK: text})
    [finding] = shop.check()["findings"]
    assert (finding["cell"], finding["cell_line"]) == (3, 2)
    assert text.split("\n")[finding["line"] - 1][finding["column"] - 1 : finding["end_column"] - 1] == r"eval(\"c\")"
    shown = {
        form: shop.run("check", "--format", form).stdout for form in ("text", "markdown", "sarif", "github", "gitlab")
    }
    assert "src/a.ipynb:cell 3:2:5\n" in shown["text"] and '2 | b = eval("c")\n  |     ^^^^^^^^^\n' in shown["text"]
    assert "`src/a.ipynb:cell 3:2`" in shown["markdown"] and 'b = eval("c")' in shown["markdown"]
    assert all("Cell 3, line 2: Parse it" in shown[form] for form in ("sarif", "github", "gitlab"))
    assert json.loads(shown["gitlab"])[0]["location"]["lines"]["begin"] == finding["line"]


@pytest.mark.parametrize("kind", [{}, {"pattern": r"eval\(\w\)", "kind": "regex"}])
def test_running_moving_or_saving_a_notebook_anew_introduces_nothing(shop, kind):
    if kind:
        shop.lesson("no-eval", **kind)
    shop.commit({BOOK: notebook("a = eval(b)", *CELLS, separators=(",", ":"), as_one_string=True)})
    shop.write({BOOK: notebook(*CELLS, "a = eval(b)\nc = 1", "d = eval(e)", output="42")})
    assert [(f["cell"], f["state"]) for f in shop.check()["findings"]] == [(3, "existing"), (4, "introduced")]


def test_an_import_holds_in_later_cells_and_in_the_other_script(project):
    project.lesson("py", "requests.get($$$A)", kind="ast", absent="timeout=$T")
    project.lesson("ts", "axios.get($$$A)", kind="ast", absent="timeout: $T")
    cells = ["%pip install a\nfrom requests import get as fetch", "%time fetch(u)\nfetch(u, timeout=1)"]
    scripts = (
        "<script>import http from 'axios'</script>\n<script setup>\nhttp.get(u)\nhttp.get(u, { timeout })\n</script>"
    )
    project.commit({BOOK: notebook("from cache import get as fetch", cells[1])})
    project.write({BOOK: notebook(*cells), "src/a.vue": scripts})
    findings = project.check()["findings"]
    assert [(f["memory"], f.get("cell_line", f["line"]), f["state"]) for f in findings] == [
        ("py", 1, "introduced"),
        ("ts", 3, "introduced"),
    ]


def test_a_regex_finds_a_secret_in_an_output(shop):
    shop.lesson("no-keys", r"KEY\d")
    shop.commit({BOOK: notebook("a = 1", output="KEY1")})
    shop.write({BOOK: notebook("a = 1", output="KEY1 KEY2")})
    assert [(f.get("cell"), f["state"]) for f in shop.check()["findings"]] == [(None, "existing"), (None, "introduced")]


def test_a_waiver_is_a_comment_in_the_code(shop):
    waiver = "hive-ignore[no-eval]: ours"
    cells = [f'a = eval("b")  # {waiver}\nc = eval(d)', f"# {waiver}\neval(e)", f"f = 1\n# {waiver}", "eval(g)"]
    shop.write({BOOK: notebook(*cells, as_one_string=True), "src/a.vue": COMPONENT % f"// {waiver}\neval(a)\neval(b)"})
    report = shop.check()
    states = [(f.get("cell"), f["state"] == "waived") for f in report["findings"]]
    assert states == [(1, True), (1, False), (2, True), (4, False), (None, True), (None, False)]
    assert {f["waiver"]["reason"] for f in report["findings"] if "waiver" in f} == {"ours"}
    assert [notice["message"][:29] for notice in report["notices"]] == ["cell 3, line 2: unused waiver"]


@pytest.mark.parametrize("layout", [{}, {"as_one_string": True, "separators": (",", ":")}])
def test_a_fix_changes_the_code_and_no_other_byte(shop, layout):
    def files(call):
        book = notebook(*CELLS, f"é = '😀'\n%time a = {call}\nb = 1", output="eval(x)", **layout)
        return {BOOK: book.replace("\n", "\r\n"), "src/a.vue": COMPONENT % f"const a = {call}"}

    shop.write(files('eval("x")'))
    assert shop.check("--fix")["fixed"] == 2
    assert {path: shop.read(path) for path in files("")} == files('print("x", "safe")')


def test_a_broken_notebook_is_not_passed_in_silence(shop):
    shop.write({BOOK: notebook("eval(a)").replace('"cells": [', '"cells": [\n<<<<<<< HEAD')})
    [problem] = shop.check()["problems"]
    assert "not valid JSON (line 3" in problem["message"]


def test_an_agent_is_refused_with_the_place_in_the_cell(shop):
    agent = Agent(shop, "claude")
    edit = {"notebook_path": BOOK, "cell_id": "c0", "new_source": "a = 1\neval(b)"}
    assert not denial(agent.send("before", "NotebookEdit", edit))
    assert "src/a.ipynb:cell 1:2" in denial(agent.send("before", "NotebookEdit", edit | {"cell_type": "code"}))
    assert "src/a.vue:5" in denial(agent.write("src/a.vue", COMPONENT % "eval(a)"))
    assert "src/tool:2" in denial(agent.write("src/tool", "#!/usr/bin/env python3\neval(a)\n"))


async def test_the_waive_action_writes_the_comment_of_the_code_and_none_into_json(shop):
    async with editing(shop.root) as editor:

        async def waived(path, text):
            editor.open(path, text)
            [found] = await editor.diagnostics(path)
            offered = await actions(editor, path, found.range)
            return [applied(text, one.edit) for one in offered if one.title.startswith("Waive")]

        assert await waived(BOOK, notebook("eval(a)")) == []
        for path, frame in {"src/tool": "#!/bin/node\n%s\n", "src/a.vue": COMPONENT}.items():
            assert await waived(path, frame % "eval(a)") == [frame % "// hive-ignore[no-eval]: \neval(a)"]


async def test_the_server_agrees_with_the_gate(shop):
    files = {BOOK: notebook("eval(a)"), "src/a.vue": COMPONENT % "eval(a)", "src/tool": "#!/bin/node\neval(a)\n"}
    shown = []
    async with editing(shop.root) as editor:
        for path, text in files.items():
            editor.open(path, text)
            shown += [("no-eval", path, found.range.start.line + 1) for found in await editor.diagnostics(path)]
    shop.write(files)
    assert len(shown) == 3 and shown == places(shop.check())

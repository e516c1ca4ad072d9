import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.span import Lines, Span
from hive_lsp.features.editor.capture import capture
from hive_lsp.features.editor.waiver_edit import waiver_insertion
from hive_lsp.repo.git import find_repo
from support.editor import capabilities, editing
from support.features import able, action, actions, applied, execute, selection
from support.project import Project, places

OLD = "def old():\r\n    requests.get(a)\r\n"
NEW = OLD + "def new():\r\n    requests.get(b)\r\n    requests.get(c)\r\n"


@pytest.fixture
def guarded(project):
    fix = "requests.get($URL, timeout=5)"
    project.lesson("timeout", "requests.get($URL)", kind="ast", language="python", fix=fix)
    project.commit({"a.py": OLD})
    return project


async def test_a_finding_is_fixed_alone_or_with_all_new_ones(guarded):
    async with editing(guarded.root, able()) as editor:
        editor.open("a.py", NEW)
        one = await action(editor, "a.py", selection(3, 6), "Fix timeout")
        assert applied(NEW, one.edit) == NEW.replace("(b)", "(b, timeout=5)")
        assert one.is_preferred and one.diagnostics[0].code == "timeout"
        [everything] = await actions(editor, "a.py", selection(0), only=["source.fixAll"])
        assert everything.kind == "source.fixAll.hive-lsp"
        assert applied(NEW, everything.edit) == NEW.replace("(b)", "(b, timeout=5)").replace("(c)", "(c, timeout=5)")
        await execute(editor, (await action(editor, "a.py", selection(3, 6), "Open the lesson")).command)
        await editor.wait(lambda: editor.client.shown_documents)
        assert editor.client.shown_documents[0].uri == editor.uri(".ai/memories/team/timeout.md")


async def test_a_fix_brings_its_import_and_a_proposed_one_is_not_applied_on_save(project):
    project.lesson("no-eval", "eval($A)", kind="ast", fix="ast.literal_eval($A)", imports=["import ast"])
    project.lesson("no-print", "print($A)", kind="ast", fix="repr($A)", front={"status": "proposed"})
    project.commit()
    text = "print(eval(a), eval(b))\r\nprint(c)\r\n"
    async with editing(project.root, able()) as editor:
        editor.open("a.py", text)
        [on_save] = await actions(editor, "a.py", selection(0), only=["source.fixAll"])
        assert applied(text, on_save.edit) == "import ast\r\n\r\n" + text.replace("eval", "ast.literal_eval")
        chosen = await action(editor, "a.py", selection(1, 2), "Fix no-print")
        assert applied(text, chosen.edit) == text.replace("print(c)", "repr(c)")


async def test_a_waiver_counts_only_once_its_reason_is_typed(guarded):
    async with editing(guarded.root, able()) as editor:
        editor.open("a.py", NEW)
        waived = applied(NEW, (await action(editor, "a.py", selection(3, 6), "Waive")).edit)
        assert "def new():\r\n    # hive-ignore[timeout]: \r\n    requests.get(b)" in waived
        guarded.write({"a.py": waived})
        assert len(places(guarded.check())) == 2
        guarded.write({"a.py": waived.replace("]: ", "]: a local call")})
        assert places(guarded.check(), "waived") == [("timeout", "a.py", 5)]


async def test_a_client_with_snippets_gets_the_cursor_at_the_reason(guarded):
    async with editing(guarded.root, able(snippets=True)) as editor:
        editor.open("a.py", NEW)
        [change] = (await action(editor, "a.py", selection(3, 6), "Waive")).edit.document_changes
        assert change.edits[0].snippet.value == "    # hive-ignore[timeout]: $0\r\n"
        assert change.text_document.version == 1


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.tsx", "x = <p>\n  <BAD />\n</p>", "x = <p>\n  {/* W */}\n  <BAD />\n</p>"),
        ("a.jsx", "x = <p>\n  some\n  BAD text\n</p>", "x = <p>\n  some\n  {/* W */}\n  BAD text\n</p>"),
        ("a.tsx", "x = <p\n  BAD={1}\n/>", "x = <p\n  // W\n  BAD={1}\n/>"),
        ("a.tsx", "x = (\n  <BAD>a</BAD>\n)", "x = (\n  // W\n  <BAD>a</BAD>\n)"),
        ("a.tsx", "x = <p>{\n  BAD\n}</p>", "x = <p>{\n  // W\n  BAD\n}</p>"),
        ("a.go", "func f() {\n\tBAD()\n}", "func f() {\n\t// W\n\tBAD()\n}"),
        ("a.py", "x = 1 + \\\n    BAD", "x = 1 + \\\n    BAD  # W"),
        ("a.py", 'x = ("a"\n     "BAD")', 'x = ("a"\n     # W\n     "BAD")'),
        ("a.py", 'x = """\nBAD\n"""', None),
        ("a.ts", "x = `\nBAD\n`", None),
        ("a.sh", "cat <<E\nBAD\nE\n", None),
        ("a.sh", "a \\\n BAD \\\n c", None),
        ("a.c", "#define A \\\n BAD \\\n c", "#define A \\\n /* W */ BAD \\\n c"),
        ("a.php", "<?php BAD();\nx();", "<?php BAD();  // W\nx();"),
        ("a.css", "a {\n  BAD: 1;\n}", "a {\n  /* W */\n  BAD: 1;\n}"),
        ("a.vue", "<template>\n <BAD />\n</template>", "<template>\n <!-- W -->\n <BAD />\n</template>"),
        ("a.html", "<script>\nBAD()\n</script>", "<script>\n// W\nBAD()\n</script>"),
        ("a.sql", "BAD", "-- W\nBAD"),
        ("Dockerfile", "RUN a \\\n  BAD", "RUN a \\\n  # W\n  BAD"),
        ("package.json", '{\n"BAD": 1}', None),
    ],
)
def test_a_waiver_is_a_comment_where_it_stands(path, text, expected):
    lines = Lines(text)
    place = waiver_insertion(path, lines, text[: text.index("BAD")].count("\n") + 1, Rule("x", "x.md", sensor=Sensor()))
    at = place and lines.offset(place.line, place.column)
    waived = place and text[:at] + place.before + "why" + place.after + text[at:]
    assert waived == (expected and expected.replace("W", "hive-ignore[x]: why"))


async def test_ordinary_code_lights_no_bulb(guarded):
    async with editing(guarded.root, able()) as editor:
        editor.open("a.py")
        assert not await actions(editor, "a.py", selection(0, 5), trigger_kind=lsp.CodeActionTriggerKind.Automatic)
        assert len(await actions(editor, "a.py", selection(0, 5), trigger_kind=lsp.CodeActionTriggerKind.Invoked)) == 3


@pytest.mark.parametrize("git", [True, False])
async def test_a_captured_mistake_is_live_in_a_project_that_had_no_memories(tmp_path, git):
    project = Project(tmp_path / "p", git=git)
    code = "class Cart:\n    def load(self):\n        return pickle.loads(blob)\n"
    project.write({"src/a.py": code})
    head = project.commit() if git else None
    async with editing(project.root, able()) as editor:
        editor.open("src/a.py")
        offered = await action(editor, "src/a.py", selection(2, 15, 33), "Capture a lesson: failed attempt")
        saved = await execute(editor, offered.command)
        path = f".ai/memories/team/{saved['id']}.md"
        memory, problems = read_memory(path, project.read(path))
        assert not problems and (memory.type, memory.status) == ("attempt", "draft")
        assert memory.anchor == (("src/a.py",), ("Cart.load",), head)
        assert memory.author == ("Test" if git else None)
        assert (memory.sensor.severity, memory.sensor.examples_bad) == ("warn", ("pickle.loads(blob)",))
        await editor.wait(lambda: editor.client.shown_documents)
        assert editor.client.shown_documents[0].uri == saved["uri"] == editor.uri(path)
        editor.open("b.py", "# pickle.loads(blob)\nx = pickle.loads( blob )\n")
        [found] = await editor.diagnostics("b.py", until=bool)
        assert (found.range.start.line, found.severity) == (1, lsp.DiagnosticSeverity.Warning)
        with pytest.raises(JsonRpcException, match="`type` must be one of"):
            await execute(editor, "capture", uri=editor.uri("src/a.py"), type="rumour")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f():\n«    if x:\n        go(1)\n»"),
        ("a.py", "def f():\n    «a = 1\n    b = [2]»\n"),
        ("a.py", "call(«verify=False», x)\n"),
        ("a.py", "x = 'a «SELECT * FROM» b'\n"),
        ("a.py", "un«safe_lo»ad(x)\n"),
        ("a.ts", "«const x = y as any;»\n"),
        ("a.php", "<?php\n«eval($_GET['a']);»\n"),
        ("a.go", "package a\nfunc f() {\n\t«panic(err)»\n}\n"),
        ("Dockerfile", "FROM «node:latest»\n"),
        ("été à.sql", "«DROP TABLE é» ;\n"),
    ],
)
def test_any_selection_makes_a_sensor_that_finds_it(project, path, text):
    start, end = text.index("«"), text.index("»") - 1
    text = text.replace("«", "").replace("»", "")
    project.write({path: text})
    memory = capture(find_repo(project.root), path, text, Lines(text).span(start, end), "gotcha")
    assert places(project.check()) == [(memory.id, path, text[:start].count("\n") + 1)]


@pytest.mark.parametrize(("kind", "span"), [("decision", Span(2, 5, 2, 11)), ("gotcha", Span(1, 5, 1, 15))])
def test_a_decision_or_a_bare_symbol_flags_nothing(project, kind, span):
    text = "def fetch_user():\n    go(1)\nfetch_user()\n"
    project.write({"a.py": text})
    memory = capture(find_repo(project.root), "a.py", text, span, kind)
    assert memory.anchor.symbols == ("fetch_user",) and not project.check()["findings"]


async def test_a_lesson_is_learned_from_the_edited_lines_alone(project):
    old = "import yaml\n\ndef read(file):\n    data = yaml.load(file)\n    log(data)\n    return data\n"
    project.commit({"a.py": old, "b.py": "import yaml\nconfig = yaml.load(text)\n"})
    async with editing(project.root, able()) as editor:

        async def offered(line):
            return [one for one in await actions(editor, "a.py", selection(line, 4)) if "Learn" in one.title]

        editor.open("b.py")
        editor.open("a.py", old.replace(".load", ".safe_load"))
        assert [line for line in range(6) if await offered(line)] == [3]
        [learned] = (await execute(editor, (await offered(3))[0].command))["memories"]
        assert learned["state"] == "saved" and editor.client.shown_documents[0].uri == learned["uri"]
        await editor.diagnostics("b.py", bool)
        editor.type("a.py", old.replace("    log(data)\n", ""))
        assert [line for line in range(5) if await offered(line)] == [3, 4]
        editor.type("a.py", old + "# a remark\n")
        assert await execute(editor, "learn", uri=editor.uri("a.py")) == {"memories": []}
        assert "Nothing to learn" in editor.client.messages[-1].message


@pytest.mark.parametrize(("encoding", "start"), [("utf-16", 8), ("utf-8", 12)])
async def test_a_fix_and_a_hover_after_emoji_are_in_the_negotiated_encoding(guarded, encoding, start):
    async with editing(guarded.root, capabilities(encoding)) as editor:
        editor.open("b.py", "'😀😀'; requests.get(a)\n")
        [[edit]] = (await action(editor, "b.py", selection(0, start), "Fix timeout")).edit.changes.values()
        assert edit.range == selection(0, start, start + 15)
        assert await editor.hover("b.py", 0, start) and not await editor.hover("b.py", 0, start - 1)

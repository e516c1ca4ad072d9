import pytest
from lsprotocol import types as lsp

from hive_lsp.core.memory.reader import KEYS, SENSOR_KEYS
from hive_lsp.features.editor.key_help import KEY_HELP
from support.editor import editing
from support.features import able, action, actions, applied, execute, lenses, selection
from support.project import memory

LESSON = ".ai/memories/team/lesson.md"
CLIENT = "class Client:\n    def track(self):\n        return '😀', eval(a), eval(b)\n"


@pytest.fixture
def shop(project):
    other = memory(title="Another", tags=["billing"])
    project.commit({"src/client.py": CLIENT, "src/app/[id]/page.py": "eval(c)\n", ".ai/memories/team/other.md": other})
    return project


def front(yaml):
    return f"---\n{yaml}\n---\n# A lesson\n"


def cursor(text):
    before = text.partition("‸")[0].split("\n")
    return text.replace("‸", ""), lsp.Position(len(before) - 1, len(before[-1]))


async def test_each_problem_is_shown_at_its_key_as_it_is_typed(shop):
    cases = {
        "type: gotcha\nsensor: {pattern: 'x\nstatus: draft": (2, "invalid YAML"),
        "sensor:\n  pattern: x\n  absnet: y": (3, "did you mean `absent`"),
        "sensor:\n  severity: warn\n  pattern: '('": (3, "not a valid JavaScript"),
        "sensor:\n  kind: ast\n  language: python\n  pattern: foo((": (4, "do not balance"),
        "sensor:\n  pattern: x\n  examples:\n    bad:\n      - x\n      - y": (6, "blind"),
        "sensor:\n  pattern: x\n  examples:\n    bad: x\n    good: xx": (5, "noisy"),
        "type: gotcha\nid: other": (2, "duplicate id"),
        "anchor:\n  paths:\n    - src\n    - gone.py": (4, "`gone.py` is missing"),
        "anchor:\n  paths: [src]\n  symbols: [Client.track, Client.nope]": (3, "`Client.nope` is missing"),
    }
    async with editing(shop.root) as editor:
        editor.open(LESSON, front("anchor: {paths: [src/client.py], symbols: [track]}"))
        assert await editor.diagnostics(LESSON) == []
        for yaml, (line, words) in cases.items():
            editor.type(LESSON, front(yaml).replace("\n", "\r\n"))
            [found] = await editor.diagnostics(LESSON)
            assert (found.range.start.line, found.source) == (line, "hive-lsp") and words in found.message
        editor.open(".ai/hive-lsp.toml", "[gate]\nweakenng = 'block'\n")
        [found] = await editor.diagnostics(".ai/hive-lsp.toml")
        assert found.range.start.line == 1 and "weakening" in found.message


async def test_completion(shop):
    cases = [
        ("type: gotcha\nsen‸", "sensor", "type: gotcha\nsensor: ", "type"),
        ("sensor:\n  ‸\n  kind: ast", "severity", "sensor:\n  severity: \n  kind: ast", "kind"),
        ("sensor:\n  sev‸rity: warn", "severity", "sensor:\n  severity: warn", "type"),
        ("anchor: {‸}", "paths", "anchor: {paths: }", "pattern"),
        ("sensor:\n  rule:\n    any:\n      - ins‸", "inside", "sensor:\n  rule:\n    any:\n      - inside: ", "fix"),
        ("sensor:\n  severity: ‸", "block", "sensor:\n  severity: block", "gotcha"),
        ("status: va‸ # why", "validated", "status: validated # why", "warn"),
        ("anchor:\n  paths:\n    - ‸", "src/", "anchor:\n  paths:\n    - src/", ".ai/"),
        ("anchor:\n  paths:\n  - 'src/‸'", "src/client.py", "anchor:\n  paths:\n  - 'src/client.py'", "src/"),
        ("anchor: {paths: [pag‸]}", "src/app/[id]/page.py", "anchor: {paths: ['src/app/[id]/page.py']}", "src/"),
        ("anchor: {symbols: [tr‸], paths: src}", "Client.track", "anchor: {symbols: [Client.track], paths: src}", "a"),
        ("related_ids: [‸", "other", "related_ids: [other", "lesson"),
        ("tags: [a, ‸]", "billing", "tags: [a, billing]", "a"),
    ]
    async with editing(shop.root) as editor:

        async def complete(path, marked):
            text, position = cursor(marked)
            editor.open(path, text)
            params = lsp.CompletionParams(editor.identifier(path), position)
            found = await editor.client.text_document_completion_async(params)
            return text, {item.label: item for item in found.items} if found else {}

        for yaml, label, expected, unwanted in cases:
            text, items = await complete(LESSON, front(yaml))
            assert applied(text, lsp.WorkspaceEdit({"": [items[label].text_edit]})) == front(expected)
            assert unwanted not in items
        assert await editor.hover(LESSON, 1, 2) == KEY_HELP[""]["tags"] and not await editor.hover(LESSON, 1, 7)
        assert "type" in (await complete(LESSON, "---\nty‸"))[1]
        for quiet in (front("type: gotcha") + "ty‸", front("# ty‸"), front("sensor:\n  fix: |\n    ty‸")):
            assert (await complete(LESSON, quiet))[1] == {}
        assert (await complete("notes.md", front("ty‸")))[1] == {}


def test_every_key_that_is_offered_is_one_that_is_read():
    assert KEY_HELP[""].keys() <= set(KEYS) and KEY_HELP["sensor"].keys() <= set(SENSOR_KEYS)


@pytest.mark.parametrize(
    ("yaml", "expected"),
    [
        ("anchor: {paths: [src], symbols: [Client, Client.tr‸ack]}", [("src/client.py", 1, 8)]),
        ("anchor:\n  paths: ./src/cl‸ient.py", [("src/client.py", 0, 0)]),
        ("related_ids:\n- ot‸her", [(".ai/memories/team/other.md", 0, 0)]),
        ("anchor: {paths: [../../e‸tc]}", []),
    ],
)
async def test_go_to_definition(shop, yaml, expected):
    text, position = cursor(front(yaml))
    async with editing(shop.root) as editor:
        editor.open(LESSON, text)
        params = lsp.DefinitionParams(editor.identifier(LESSON), position)
        found = await editor.client.text_document_definition_async(params) or []
        places = [(one.uri, one.range.start.line, one.range.start.character) for one in found]
        assert places == [(editor.uri(path), line, column) for path, line, column in expected]


async def test_the_sensor_lens_counts_what_references_list(shop):
    async with editing(shop.root, able()) as editor:

        async def counted():
            [lens] = await lenses(editor, LESSON)
            assert lens.range.start.line == 2
            return (await editor.client.code_lens_resolve_async(lens)).command

        editor.open(LESSON, front("type: gotcha\nsensor:\n  pattern: eval"))
        assert (await counted()).title == "3 matches in 2 files"
        editor.type(LESSON, front("type: gotcha\nsensor:\n  pattern: eval\n  exclude: src/app"))
        command = await counted()
        assert command.title == "2 matches in 1 file"
        params = lsp.ReferenceParams(lsp.ReferenceContext(True), editor.identifier(LESSON), lsp.Position(3, 4))
        found = await editor.client.text_document_references_async(params)
        assert [(one.uri, one.range) for one in found] == [
            (editor.uri("src/client.py"), selection(2, start, start + 4)) for start in (21, 30)
        ]
        assert len((await execute(editor, command))["locations"]) == 2
        assert "src/client.py:3" in shop.read(".git/hive-lsp/matches.md")
        editor.type(LESSON, front("type: gotcha\nsensor:\n  pattern: '('"))
        assert await lenses(editor, LESSON) == []


async def test_a_moved_anchor_is_repaired_by_a_quick_fix_that_keeps_the_rest(shop):
    text = front("anchor:\n  paths: [src/client.py]  # ours\n  symbols: [track]\nowner: me").replace("\n", "\r\n")
    shop.commit({LESSON: text})
    async with editing(shop.root, able()) as editor:
        editor.open(LESSON)
        assert await editor.diagnostics(LESSON) == []
        shop.git("mv", "src/client.py", "src/tracks.py")
        [found] = await editor.diagnostics(LESSON, lambda found: found and found[0].code == "anchor-moved")
        assert found.range == selection(2, 10, 23)
        [fix] = await actions(editor, LESSON, found.range)
        assert fix.is_preferred and applied(text, fix.edit) == text.replace("client", "tracks")
        editor.type(LESSON, applied(text, fix.edit))
        assert await editor.diagnostics(LESSON) == []


@pytest.mark.parametrize(
    ("yaml", "title", "expected"),
    [
        ("anchor: {paths: [src/clent.py]}", "Anchor to", "anchor: {paths: [src/client.py]}"),
        ("anchor: {paths: [src], symbols: [trak]}", "Anchor to", "anchor: {paths: [src], symbols: [track]}"),
        ("anchor: {paths: [src, zzz]}", "Remove", "anchor: {paths: [src]}"),
        ("sensor: {pattern: x, absnet: y}", "Change", "sensor: {pattern: x, absent: y}"),
    ],
)
async def test_a_slip_has_a_quick_fix(shop, yaml, title, expected):
    async with editing(shop.root, able()) as editor:
        editor.open(LESSON, front(yaml))
        await editor.diagnostics(LESSON)
        fix = await action(editor, LESSON, selection(1), title)
        assert applied(front(yaml), fix.edit) == front(expected)


async def test_changed_code_is_noted_and_can_be_confirmed(shop):
    text = memory(anchor={"paths": ["src"], "symbols": ["track"], "commit": shop.git("rev-parse", "HEAD")})
    head = shop.commit({LESSON: text, "src/client.py": CLIENT.replace("(a)", "(z)")})
    async with editing(shop.root, able()) as editor:
        editor.open(LESSON)
        [found] = await editor.diagnostics(LESSON, bool)
        assert (found.code, found.severity) == ("anchor-changed", lsp.DiagnosticSeverity.Information)
        assert head in applied(text, (await action(editor, LESSON, found.range, "Confirm")).edit)

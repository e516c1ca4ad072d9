import pytest
from lsprotocol import types as lsp

from support.editor import capabilities, editing
from support.project import Project

ERROR, WARNING, INFORMATION, HINT = lsp.DiagnosticSeverity
BAD = "data = pickle.loads(blob)\n"


@pytest.fixture
def guarded(project):
    body = "Pickles run code.\n\n**Instead, use:** `json.loads`"
    project.lesson("no-pickle", r"pickle\.loads", body=body, front={"id": "2026-03-09-gotcha-no-pickle"})
    project.commit({"a.py": "data = 1\n"})
    return project


def severities(expected):
    return lambda diagnostics: [diagnostic.severity for diagnostic in diagnostics] == expected


async def test_a_typed_mistake_is_an_error_linked_to_its_lesson(guarded):
    async with editing(guarded.root) as editor:
        editor.open("a.py")
        assert await editor.diagnostics("a.py") == []
        editor.type("a.py", BAD)
        [found] = await editor.diagnostics("a.py")
        assert (found.severity, found.source, found.code) == (ERROR, "hive-lsp", "no-pickle")
        assert found.data["memory"] == "2026-03-09-gotcha-no-pickle"
        assert found.code_description.href == editor.uri(".ai/memories/team/no-pickle.md")
        card = await editor.hover("a.py", 0, 10)
        assert "Pickles run code." in card and "`json.loads`" in card
        assert await editor.hover("a.py", 0, 1) is None
        editor.close("a.py")
        await editor.wait(lambda: not editor.latest("a.py").diagnostics)


@pytest.mark.parametrize(("encoding", "start"), [("utf-8", 15), ("utf-16", 10), ("utf-32", 8)])
async def test_ranges_are_in_the_negotiated_encoding(guarded, encoding, start):
    async with editing(guarded.root, capabilities(encoding)) as editor:
        editor.open("a.py", "a\fb\u2028\r\n'😀😀é' + pickle.loads(b)\r\n")
        [found] = await editor.diagnostics("a.py")
        assert found.range == lsp.Range(lsp.Position(1, start), lsp.Position(1, start + 12))
        assert await editor.hover("a.py", 1, start) and not await editor.hover("a.py", 1, start - 1)


async def test_a_ranged_edit_does_not_take_a_form_feed_for_a_line_end(guarded):
    async with editing(guarded.root) as editor:
        editor.open("a.py", "a\fb\nloads\n")
        editor.type("a.py", "pickle.", at=lsp.Range(lsp.Position(1, 0), lsp.Position(1, 0)))
        [found] = await editor.diagnostics("a.py")
        assert found.range.start == lsp.Position(1, 0)


async def test_versions_are_published_in_order_and_an_unchanged_list_too(guarded):
    async with editing(guarded.root) as editor:
        editor.open("a.py")
        for copies in range(40):
            editor.type("a.py", BAD * copies)
        await editor.diagnostics("a.py")
        assert all(len(params.diagnostics) == max(params.version - 2, 0) for params in editor.published)
        versions = [params.version for params in editor.published]
        assert versions == sorted(versions)
        editor.type("a.py", BAD * 39)
        assert len(await editor.diagnostics("a.py")) == 39


async def test_after_a_commit_errors_become_existing_without_a_keystroke(guarded):
    guarded.write({"a.py": BAD})
    async with editing(guarded.root) as editor:
        editor.open("a.py")
        await editor.diagnostics("a.py", severities([ERROR]))
        guarded.commit()
        await editor.diagnostics("a.py", severities([INFORMATION]))
        for setting, expected in (("hint", [HINT]), ("full", [ERROR]), ("off", [])):
            change = lsp.DidChangeConfigurationParams({"hiveLsp": {"existing": setting}})
            editor.client.workspace_did_change_configuration(change)
            await editor.diagnostics("a.py", severities(expected))


@pytest.mark.parametrize("git", [True, False])
async def test_memories_and_configuration_reload_by_themselves(tmp_path, git):
    project = Project(tmp_path, git=git)
    async with editing(project.root) as editor:
        editor.open("src/a.py", BAD)
        assert await editor.diagnostics("src/a.py") == []
        path = project.lesson("no-pickle", "pickle", paths=["./src/a.py"])
        await editor.diagnostics("src/a.py", severities([ERROR]))
        project.write({".ai/hive-lsp.toml": 'exclude = ["src"]'})
        await editor.diagnostics("src/a.py", severities([]))
        project.write({".ai/hive-lsp.toml": None})
        project.lesson("no-pickle", "pickle", paths=["src/**"], severity="warn")
        await editor.diagnostics("src/a.py", severities([WARNING]))
        project.write({path: None})
        await editor.diagnostics("src/a.py", severities([]))


async def test_a_client_that_pulls_is_never_pushed_to(guarded):
    async with editing(guarded.root, capabilities(pull=True)) as editor:
        params = lsp.DocumentDiagnosticParams(editor.identifier("a.py"))
        editor.open("a.py", BAD)
        assert severities([ERROR])((await editor.client.text_document_diagnostic_async(params)).items)
        guarded.commit({"a.py": BAD})
        while not severities([INFORMATION])((await editor.client.text_document_diagnostic_async(params)).items):
            seen = editor.refreshes
            await editor.wait(lambda seen=seen: editor.refreshes > seen)
        assert editor.published == []


async def test_several_folders_strays_and_ignored_files(guarded, tmp_path):
    other = Project(tmp_path / "other")
    other.lesson("no-blob", "blob", severity="warn")
    guarded.write({".gitignore": "build/\n"})
    async with editing(tmp_path, folders=[guarded.root, other.root]) as editor:
        expected = {"project/b.py": ["no-pickle"], "other/b.py": ["no-blob"], "b.py": [], "project/build/b.py": []}
        for path in expected:
            editor.open(path, BAD)
        assert editor.server_capabilities.diagnostic_provider is None
        assert {path: [d.code for d in await editor.diagnostics(path)] for path in expected} == expected


async def test_moving_old_code_between_buffers_is_free(guarded):
    guarded.commit({"a.py": BAD})
    async with editing(guarded.root) as editor:
        editor.open("a.py")
        editor.open("b.py", BAD)
        await editor.diagnostics("b.py", severities([ERROR]))
        editor.type("a.py", "")
        await editor.diagnostics("b.py", severities([INFORMATION]))


async def test_a_hanging_pattern_and_a_broken_memory_are_reported_and_the_rest_holds(guarded):
    guarded.lesson("slow", "(a+)+$")
    guarded.write({".ai/memories/team/broken.md": "---\nid: [\n---\n"})
    async with editing(guarded.root) as editor:
        editor.open("a.py", BAD + "a" * 60 + "!\n")
        found, problem = await editor.diagnostics("a.py")
        assert found.code == "no-pickle" and "`slow` could not judge" in problem.message
        await editor.wait(lambda: any("broken.md:2" in shown.message for shown in editor.client.messages))


async def test_a_workspace_opened_through_a_link_keeps_its_spelling(guarded, tmp_path):
    (tmp_path / "link").symlink_to(guarded.root)
    async with editing(tmp_path / "link") as editor:
        editor.open("a.py", BAD)
        [found] = await editor.diagnostics("a.py")
        assert found.code_description.href == editor.uri(".ai/memories/team/no-pickle.md")

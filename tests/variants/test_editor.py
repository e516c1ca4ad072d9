"""Every feature of the server, in a workspace that the editor names in its own way, on files as people save them."""

import json
import re

import pytest
from lsprotocol import converters
from lsprotocol import types as lsp

from support.editor import editing
from support.features import able, action, applied, execute, lenses, selection
from support.project import Project
from support.saving import saved_as

LESSON = ".ai/memories/team/no-eval.md"
CODE = "src/café au lait.py"


@pytest.fixture
def shop(tmp_path):
    project = Project(tmp_path / "real")
    anchor = {"paths": [CODE], "symbols": ["ship"]}
    project.lesson("no-eval", r"eval\(", fix="repr(", front={"anchor": anchor})
    project.commit({CODE: "def ship(x):\n    return x\n", "lib.py": "import pickle\n\nx = pickle.loads(data)\n"})
    return project


async def test_through_a_link_every_answer_names_the_link(shop, tmp_path):
    link = tmp_path / "c:" / "mon lien"
    link.parent.mkdir()
    link.symlink_to(shop.root)
    shop.write({CODE: "def ship(x):\n    return eval(x)\n", "lib.py": "import json\n\nx = json.loads(data)\n"})
    async with editing(link, able()) as editor:
        client, uri = editor.client, editor.uri(CODE)
        assert "c%3A" in uri
        editor.open(CODE)
        editor.open(LESSON)
        lines = shop.read(LESSON).split("\n")
        symbol, pattern = (
            lsp.Position(next(n for n, line in enumerate(lines) if word in line), 5) for word in ("- ship", "pattern")
        )
        renaming = lsp.RenameFilesParams([lsp.FileRename(uri, editor.uri("src/b.py"))])
        lesson = editor.identifier(LESSON)
        answers = {
            "diagnostics": await editor.diagnostics(CODE),
            "hover": await editor.hover(CODE, 0, 5),
            "fix": await action(editor, CODE, selection(1, 12), "Waive"),
            "lenses": await lenses(editor, CODE),
            "definition": await client.text_document_definition_async(lsp.DefinitionParams(lesson, symbol)),
            "references": await client.text_document_references_async(
                lsp.ReferenceParams(lsp.ReferenceContext(False), lesson, pattern)
            ),
            "symbols": await client.workspace_symbol_async(lsp.WorkspaceSymbolParams("lesson")),
            "rename": await client.workspace_will_rename_files_async(renaming),
            "list": await execute(editor, "list"),
            "search": await execute(editor, "search", query="eval"),
            "scan": await execute(editor, "scan"),
            "approve": await execute(editor, "approve", uri=editor.uri(LESSON)),
            "learn": await execute(editor, "learn", uri=editor.uri("lib.py")),
            "capture": await execute(editor, "capture", uri=uri, title="Ship once"),
        }
        shop.lesson("no-ship", "ship")
        assert await editor.diagnostics(CODE, lambda found: len(found) == 2)
    for feature, answer in answers.items():
        text = json.dumps(converters.get_converter().unstructure(answer))
        assert "mon%20lien/" in text and "/real/" not in text, feature


async def test_a_file_on_a_drive_that_is_not_here_gets_no_other_file_s_findings(shop, monkeypatch):
    monkeypatch.chdir(shop.root)
    shop.lesson("anywhere", "exec")
    async with editing(shop.root) as editor:
        uri = "file:///c%3A/work/a.py"
        editor.client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "", 1, "exec")))
        editor.open("lib.py", "exec")
        assert await editor.diagnostics("lib.py")
        assert not await editor.client.text_document_hover_async(
            lsp.HoverParams(lsp.TextDocumentIdentifier(uri), lsp.Position(0, 1))
        )


async def test_fixes_waivers_and_repairs_keep_the_other_bytes(shop):
    text = "def ship(x):\t\n    x += 'é'\n    return eval(x)\n"
    async with editing(shop.root, able()) as editor:
        for form in ("windows", "mixed", "no-final-newline"):
            saved = saved_as(form, text).decode()
            editor.open(CODE, saved)
            await editor.diagnostics(CODE)
            fix, waiver = [await action(editor, CODE, selection(2, 12), title) for title in ("Fix no-", "Waive")]
            assert applied(saved, fix.edit) == saved.replace("eval", "repr")
            assert re.sub(r" +# hive-ignore.*\n", "", applied(saved, waiver.edit)) == saved
            editor.close(CODE)

            lesson = saved_as(form, shop.read(LESSON).replace("type:", "created_at: x\ntype:  ")).decode()
            editor.open(LESSON, lesson)
            renaming = lsp.RenameFilesParams([lsp.FileRename(editor.uri(CODE), editor.uri("src/b.py"))])
            edit = await editor.client.workspace_will_rename_files_async(renaming)
            assert applied(lesson, edit) == lesson.replace(CODE, "src/b.py")
            editor.close(LESSON)

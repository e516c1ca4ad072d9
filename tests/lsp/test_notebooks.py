"""Notebook cells get diagnostics, cards and fixes through LSP's notebook sync."""

import pytest
from lsprotocol import types as lsp

from support.editor import capabilities, editing
from support.features import action, actions, applied, execute, selection
from support.notebooks import notebook
from support.project import memory

ERROR, INFORMATION = lsp.DiagnosticSeverity.Error, lsp.DiagnosticSeverity.Information
Kind = lsp.NotebookCellKind
CELLS = {
    "imports": "import yaml as y\nfrom rates import quote",
    "prose": "Do not call y.load(text)",
    "old": '%matplotlib inline\nold = y.load("é")\nquote(1)',
}


@pytest.fixture
def lab(project):
    project.lesson("safe", "yaml.load($T)", kind="ast", fix="yaml.safe_load($T)", body="It builds any object.")
    cents = memory(title="Quotes are in cents", anchor={"paths": ["rates.py"], "symbols": ["quote"]})
    saved = notebook(CELLS["imports"], ("markdown", CELLS["prose"]), CELLS["old"], output="done")
    project.commit({"a.ipynb": saved, "rates.py": "def quote(n): ...\n", ".ai/memories/team/cents.md": cents})
    return project


class Notebook:
    """A cell's URI is that of a file of its name, which is all that the test client's helpers need."""

    def __init__(self, editor):
        self.editor, self.uri = editor, editor.uri("a.ipynb")
        cells, texts = zip(*(self._cell(name, text) for name, text in CELLS.items()), strict=True)
        opened = lsp.NotebookDocument(self.uri, "jupyter-notebook", 1, cells)
        editor.client.notebook_document_did_open(lsp.DidOpenNotebookDocumentParams(opened, texts))

    def _cell(self, name, text):
        uri, (kind, language) = (
            self.editor.uri(name),
            (Kind.Markup, "markdown") if name == "prose" else (Kind.Code, "python"),
        )
        self.editor.versions[name] = 1
        return lsp.NotebookCell(kind, uri), lsp.TextDocumentItem(uri, language, 1, text)

    def _change(self, **changes):
        event = lsp.NotebookDocumentChangeEvent(cells=lsp.NotebookDocumentCellChanges(**changes))
        identifier = lsp.VersionedNotebookDocumentIdentifier(2, self.uri)
        self.editor.client.notebook_document_did_change(lsp.DidChangeNotebookDocumentParams(identifier, event))

    def splice(self, start, removed, name=None, text=None):
        cell, item = self._cell(name, text) if name else (None, None)
        array = lsp.NotebookCellArrayChange(start, removed, [cell] if cell else None)
        self._change(structure=lsp.NotebookDocumentCellChangeStructure(array, did_open=[item] if item else None))

    def type(self, name, where, text):
        self.editor.versions[name] += 1
        cell = lsp.VersionedTextDocumentIdentifier(self.editor.versions[name], self.editor.uri(name))
        change = lsp.TextDocumentContentChangePartial(where, text)
        self._change(text_content=[lsp.NotebookDocumentCellContentChanges(cell, [change])])

    def close(self):
        params = lsp.DidCloseNotebookDocumentParams(lsp.NotebookDocumentIdentifier(self.uri), [])
        self.editor.client.notebook_document_did_close(params)


def with_notebooks(**options):
    found = capabilities(**options)
    found.notebook_document = lsp.NotebookDocumentClientCapabilities(lsp.NotebookDocumentSyncClientCapabilities())
    return found


async def test_cells_get_diagnostics_cards_and_fixes(lab):
    async with editing(lab.root, with_notebooks()) as editor:
        assert editor.server_capabilities.notebook_document_sync.save
        book = Notebook(editor)
        [old] = await editor.diagnostics("old")
        assert (old.severity, old.range) == (INFORMATION, selection(1, 6, 17))
        assert await editor.diagnostics("prose") == []
        assert "Quotes are in cents" in await editor.hover("old", 2, 1)
        assert await editor.hover("prose", 0, 14) is None

        book.splice(1, 0, "new", "x = 1\r\n")
        book.type("new", selection(1), typed := 'new = "😀", y.load(x)')
        [new] = await editor.diagnostics("new", bool)
        assert (new.severity, new.range) == (ERROR, selection(1, 12, 21))
        assert "It builds any object." in await editor.hover("new", 1, 14)

        fix = await action(editor, "old", selection(1, 8), "Fix safe")
        assert list(fix.edit.changes) == [editor.uri("old")]
        assert applied(CELLS["old"], fix.edit) == CELLS["old"].replace("y.load", "y.safe_load")
        waive = await action(editor, "new", selection(1, 14), "Waive safe")
        assert applied(f"x = 1\r\n{typed}", waive.edit) == f"x = 1\r\n# hive-ignore[safe]: \r\n{typed}"
        assert not await actions(editor, "imports", selection(0, 0, 4))
        book.type("new", selection(1), "# hive-ignore[safe]: ours\r\n")
        assert await editor.diagnostics("new") == []
        book.type("new", selection(2, 0, 21), "")
        assert [(d.code, d.range.start.line) for d in await editor.diagnostics("new")] == [("idle-waiver", 1)]

        book.splice(1, 1)
        await editor.wait(lambda: not editor.latest("new").diagnostics)
        await execute(editor, "scan")
        assert not editor.latest("a.ipynb").diagnostics
        book.close()
        await editor.wait(lambda: editor.latest("a.ipynb").diagnostics and not editor.latest("old").diagnostics)


async def test_a_client_that_pulls_gets_each_cells_own(lab):
    async with editing(lab.root, with_notebooks(pull=True)) as editor:
        Notebook(editor)
        for name, count in (("imports", 0), ("old", 1)):
            params = lsp.DocumentDiagnosticParams(editor.identifier(name))
            assert len((await editor.client.text_document_diagnostic_async(params)).items) == count

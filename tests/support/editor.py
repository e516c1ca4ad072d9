"""An editor for tests: pytest-lsp's client, talking to a real server process."""

import asyncio
from contextlib import asynccontextmanager

from lsprotocol import types as lsp
from pytest_lsp import make_test_lsp_client

from support.warm_start import program

PATIENCE = 60


def capabilities(encoding="utf-16", *, pull=False):
    return lsp.ClientCapabilities(
        general=lsp.GeneralClientCapabilities(position_encodings=[encoding]),
        text_document=lsp.TextDocumentClientCapabilities(
            publish_diagnostics=lsp.PublishDiagnosticsClientCapabilities(version_support=True),
            diagnostic=lsp.DiagnosticClientCapabilities() if pull else None,
            hover=lsp.HoverClientCapabilities(content_format=[lsp.MarkupKind.Markdown]),
        ),
        workspace=lsp.WorkspaceClientCapabilities(
            diagnostics=lsp.DiagnosticWorkspaceClientCapabilities(refresh_support=pull)
        ),
    )


class Editor:
    def __init__(self, root):
        self.root = root
        self.client = make_test_lsp_client()
        self.published = []
        self.refreshes = 0
        self.versions = {}
        self.server_capabilities = None
        self.registrations = []
        self.questions = []
        self.answers = []  # for each question in turn, how the title of the button to press starts
        self.edits = []
        features = self.client.protocol.fm.features
        features[lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self.published.append
        features[lsp.WORKSPACE_DIAGNOSTIC_REFRESH] = self._refreshed
        features[lsp.WINDOW_SHOW_MESSAGE_REQUEST] = self._choose
        features[lsp.WORKSPACE_APPLY_EDIT] = self._apply
        features[lsp.CLIENT_REGISTER_CAPABILITY] = lambda params: self.registrations.extend(params.registrations)

    def _choose(self, params):
        self.questions.append(params)
        wanted = self.answers.pop(0) if self.answers else None
        return wanted and next(action for action in params.actions if action.title.startswith(wanted))

    def _apply(self, params):
        self.edits.append(params.edit)
        return lsp.ApplyWorkspaceEditResult(applied=True)

    def _refreshed(self, _):
        self.refreshes += 1

    def uri(self, path):
        return (self.root / path).as_uri()

    def identifier(self, path):
        return lsp.TextDocumentIdentifier(self.uri(path))

    def open(self, path, text=None):
        text = (self.root / path).read_bytes().decode() if text is None else text
        self.versions[path] = self.versions.get(path, 0) + 1
        item = lsp.TextDocumentItem(self.uri(path), "plaintext", self.versions[path], text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def type(self, path, text, at=None):
        self.versions[path] += 1
        change = (
            lsp.TextDocumentContentChangePartial(at, text) if at else lsp.TextDocumentContentChangeWholeDocument(text)
        )
        document = lsp.VersionedTextDocumentIdentifier(self.versions[path], self.uri(path))
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    def save(self, path):
        self.client.text_document_did_save(lsp.DidSaveTextDocumentParams(self.identifier(path)))

    def close(self, path):
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.identifier(path)))

    def latest(self, path):
        return next((params for params in reversed(self.published) if params.uri == self.uri(path)), None)

    async def diagnostics(self, path, until=lambda diagnostics: True):
        """Those of the file's present version, once they meet the condition."""

        def arrived():
            latest = self.latest(path)
            return latest and latest.version == self.versions[path] and until(list(latest.diagnostics))

        await self.wait(arrived)
        return list(self.latest(path).diagnostics)

    async def wait(self, condition):
        for _ in range(PATIENCE * 100):
            if condition():
                return
            await asyncio.sleep(0.01)
        raise AssertionError(f"it never happened; last published: {self.published[-1:]}, {self.client.messages}")

    async def hover(self, path, line, character):
        position = lsp.Position(line, character)
        hover = await self.client.text_document_hover_async(lsp.HoverParams(self.identifier(path), position))
        return hover and hover.contents.value


@asynccontextmanager
async def editing(root, client_capabilities=None, options=None, folders=None):
    editor = Editor(root)
    await editor.client.start_io(*program(), "serve", "--stdio")
    params = lsp.InitializeParams(
        client_capabilities or capabilities(),
        root_uri=root.as_uri(),
        initialization_options=options,
        workspace_folders=[lsp.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders or [root]],
    )
    editor.server_capabilities = (await editor.client.initialize_session(params)).capabilities
    try:
        yield editor
    finally:
        await editor.client.shutdown_session()
        await editor.client.stop()

"""Follows the editor's notebooks."""

from lsprotocol import types as lsp

from hive_lsp.lsp import diagnostics, sync
from hive_lsp.lsp.notebooks import NotebookDocument, cells_of, key_of
from hive_lsp.lsp.server import HiveServer


def register(server: HiveServer) -> None:
    @server.feature(lsp.NOTEBOOK_DOCUMENT_DID_OPEN)
    def did_open(params: lsp.DidOpenNotebookDocumentParams) -> None:
        notebook = params.notebook_document
        cells = cells_of(notebook.cells, params.cell_text_documents, server.encoding, {})
        sync.opened(server, NotebookDocument(key_of(notebook.uri), cells, server.encoding, notebook.version))
        if notebook.uri not in server.files:
            # A scan's rows were on the file, and are now on its cells.
            diagnostics.push(server, notebook.uri, [])

    @server.feature(lsp.NOTEBOOK_DOCUMENT_DID_CHANGE)
    def did_change(params: lsp.DidChangeNotebookDocumentParams) -> None:
        file = server.files.get(key_of(params.notebook_document.uri))
        if file and isinstance(earlier := file.document, NotebookDocument) and params.change.cells:
            file.document = earlier.with_change(params.change.cells, params.notebook_document.version)
            for removed in {part.uri for part in earlier.parts} - {part.uri for part in file.document.parts}:
                diagnostics.push(server, removed, [])
            sync.edited(server, file)

    @server.feature(lsp.NOTEBOOK_DOCUMENT_DID_SAVE)
    def did_save(params: lsp.DidSaveNotebookDocumentParams) -> None:
        server.spawn(sync.saved(server, key_of(params.notebook_document.uri)))

    @server.feature(lsp.NOTEBOOK_DOCUMENT_DID_CLOSE)
    def did_close(params: lsp.DidCloseNotebookDocumentParams) -> None:
        uri = params.notebook_document.uri
        file = server.files.get(key_of(uri))
        for part in file.document.parts if file else ():
            diagnostics.push(server, part.uri, [])
        sync.closed(server, key_of(uri), rows_at=uri)

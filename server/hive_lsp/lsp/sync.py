"""Follows the editor's files and settings."""

from typing import Any

from lsprotocol import types as lsp

from hive_lsp.lsp import diagnostics, hover
from hive_lsp.lsp.abilities import abilities_of
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.project import OpenFile
from hive_lsp.lsp.server import HiveServer
from hive_lsp.lsp.settings import SECTION, our_section
from hive_lsp.lsp.watch import end_with_editor, watch


def register(server: HiveServer) -> None:
    _register_lifecycle(server)
    _register_files(server)


def _register_lifecycle(server: HiveServer) -> None:
    @server.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        server.client = abilities_of(params)
        server.settings = server.settings.updated(our_section(params.initialization_options))
        if params.process_id:
            server.spawn(end_with_editor(params.process_id))
        if server.client.pulls_diagnostics:
            diagnostics.offer_pull(server)

    @server.feature(lsp.INITIALIZED)
    def initialized(_: lsp.InitializedParams) -> None:
        server.spawn(watch(server))
        server.spawn(_read_settings(server, None))

    @server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def did_change_configuration(params: lsp.DidChangeConfigurationParams) -> None:
        server.spawn(_read_settings(server, params.settings))


def _register_files(server: HiveServer) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        server.files[item.uri] = file = OpenFile(Document(item.uri, item.text, server.encoding, item.version))
        _edited(server, file)
        server.spawn(hover.prepare(server, file))

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
        if file := server.files.get(params.text_document.uri):
            unchanged = lsp.TextDocumentContentChangeWholeDocument(file.document.raw)
            for change in params.content_changes or [unchanged]:
                file.document = file.document.changed(change, params.text_document.version)
            _edited(server, file)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: lsp.DidSaveTextDocumentParams) -> None:
        if (file := server.files.get(params.text_document.uri)) and file.project:
            server.spawn(server.refresh(file.project))

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
        server.files.pop(params.text_document.uri, None)
        if not server.client.pulls_diagnostics:
            server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))


def _edited(server: HiveServer, file: OpenFile) -> None:
    if not server.client.pulls_diagnostics:
        server.spawn(diagnostics.publish(server, file))


async def _read_settings(server: HiveServer, pushed: Any) -> None:
    settings = our_section(pushed)
    if not settings and server.client.gives_settings:
        answer = await server.workspace_configuration_async(
            lsp.ConfigurationParams([lsp.ConfigurationItem(section=SECTION)])
        )
        settings = our_section(answer[0] if answer else None)
    if (updated := server.settings.updated(settings)) != server.settings:
        server.settings = updated
        await diagnostics.update(server, list(server.files.values()))

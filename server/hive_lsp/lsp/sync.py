"""Follows the editor's files and settings."""

from typing import Any

from lsprotocol import types as lsp

from hive_lsp.lsp import diagnostics, hover
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.project import OpenFile
from hive_lsp.lsp.server import HiveServer
from hive_lsp.lsp.watch import end_with_editor, watch

_SECTION = "hiveLsp"


def register(server: HiveServer) -> None:
    _register_lifecycle(server)
    _register_files(server)


def _register_lifecycle(server: HiveServer) -> None:
    @server.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        server.settings |= _our_section(params.initialization_options)
        if params.process_id:
            server.spawn(end_with_editor(params.process_id))
        if params.client_info and params.client_info.name == "helix" and params.capabilities.window:
            # Helix answers `window/showDocument`, but does not say so.
            params.capabilities.window.show_document = lsp.ShowDocumentClientCapabilities(support=True)
        if diagnostics.pulls(server):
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
        if not diagnostics.pulls(server):
            server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))


def _edited(server: HiveServer, file: OpenFile) -> None:
    if not diagnostics.pulls(server):
        server.spawn(diagnostics.publish(server, file))


async def _read_settings(server: HiveServer, pushed: Any) -> None:
    settings = _our_section(pushed)
    if not settings and server.client_can("workspace.configuration"):
        answer = await server.workspace_configuration_async(
            lsp.ConfigurationParams([lsp.ConfigurationItem(section=_SECTION)])
        )
        settings = _our_section(answer[0] if answer else None)
    if (merged := server.settings | settings) != server.settings:
        server.settings = merged
        await diagnostics.update(server, list(server.files.values()))


def _our_section(settings: Any) -> dict[str, Any]:
    """Clients send the settings nested under the section's name, with it as a prefix, or bare."""
    section = settings.get(_SECTION, settings) if isinstance(settings, dict) else None
    return (
        {key.removeprefix(f"{_SECTION}."): value for key, value in section.items()} if isinstance(section, dict) else {}
    )

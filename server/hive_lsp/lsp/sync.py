"""Follows the editor's files and settings."""

import asyncio
from typing import Any

from lsprotocol import types as lsp

from hive_lsp.lsp import diagnostics, watch
from hive_lsp.lsp.abilities import abilities_of
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.project import OpenFile, Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.lsp.settings import SECTION, our_section
from hive_lsp.repo.disk_changes import changes_to

_TYPING_PAUSE = 0.3


def register(server: HiveServer) -> None:
    _register_lifecycle(server)
    _register_files(server)


def _register_lifecycle(server: HiveServer) -> None:
    @server.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        server.client = abilities_of(params)
        server.settings = server.settings.updated(our_section(params.initialization_options))
        if params.process_id:
            server.spawn(watch.end_with_editor(params.process_id))
        if server.client.pulls_diagnostics:
            diagnostics.offer_pull(server)

    @server.feature(lsp.INITIALIZED)
    def initialized(_: lsp.InitializedParams) -> None:
        server.spawn(watch.ask_client_to_watch(server))
        server.spawn(_read_settings(server, None))

    @server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def did_change_configuration(params: lsp.DidChangeConfigurationParams) -> None:
        server.spawn(_read_settings(server, params.settings))

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def did_change_folders(_: lsp.DidChangeWorkspaceFoldersParams) -> None:
        server.spawn(server.choose_watchers())


def _register_files(server: HiveServer) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        opened(server, Document(item.uri, item.text, server.encoding, item.version))

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
        if file := server.files.get(params.text_document.uri):
            file.document = file.document.after(params.content_changes, params.text_document.version)
            edited(server, file)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: lsp.DidSaveTextDocumentParams) -> None:
        server.spawn(saved(server, params.text_document.uri))

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
        closed(server, params.text_document.uri, rows_at=params.text_document.uri)


def opened(server: HiveServer, document: Document) -> None:
    server.files[document.uri] = file = OpenFile(document)
    edited(server, file)
    for listener in server.on_open:
        server.spawn(listener(file))


def edited(server: HiveServer, file: OpenFile) -> None:
    if not server.client.pulls_diagnostics:
        server.spawn(diagnostics.publish(server, file))
    if len(server.files) > 1:
        server.spawn(_judge_the_others(server, file, file.document))


async def saved(server: HiveServer, uri: str) -> None:
    if (file := await server.located(uri)) and file.project:
        await server.refresh(file.project, changes_to(file.path))


def closed(server: HiveServer, key: str, rows_at: str) -> None:
    """A scan's rows take the place of the file's own diagnostics."""
    file = server.files.pop(key, None)
    project = file.project if file else None
    diagnostics.push(server, rows_at, (project.scan_rows or {}).get(file.path, []) if file and project else [])
    if project:
        server.spawn(_judge_again(server, project))


async def _judge_the_others(server: HiveServer, file: OpenFile, edited_to: Document) -> None:
    await asyncio.sleep(_TYPING_PAUSE)
    if file.document is edited_to and await server.located(edited_to.uri) and file.project:
        await _judge_again(server, file.project, but=file)


async def _judge_again(server: HiveServer, project: Project, but: OpenFile | None = None) -> None:
    """Cutting old code from one buffer makes its copy in another a move. Closing that buffer unsaved undoes it."""
    for file in server.files_in(project):
        # A first verdict that is still under way may have read the other buffers before they changed.
        may_differ = bool(file.diagnosed.findings) if file.diagnosed else not file.judged
        if may_differ and file is not but:
            file.judged = None
            _, report = await server.verdict(file)
            if file.diagnosed not in (None, report):
                await diagnostics.update(server, [file])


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

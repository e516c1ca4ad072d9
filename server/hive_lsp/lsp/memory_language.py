"""Memory files as a language: completion, go to definition, and a sensor's matches as its references."""

import asyncio
import re

from lsprotocol import types as lsp

from hive_lsp.core.memory.span import Span
from hive_lsp.features.editor.memory_words import Completion, suggestions, targets
from hive_lsp.features.editor.yaml_positions import Scalar, scalar_at, typed_at
from hive_lsp.lsp import diagnostics
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.matches import locations_of
from hive_lsp.lsp.open_memory import OpenMemory, open_memory
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.disk_changes import DiskChanges

_Kind = lsp.CompletionItemKind
_KINDS = {
    "key": _Kind.Property,
    "value": _Kind.EnumMember,
    "file": _Kind.File,
    "folder": _Kind.Folder,
    "symbol": _Kind.Function,
    "memory": _Kind.Reference,
}
_NEEDS_NO_QUOTES = re.compile(r"[\w.][\w./$@+ -]*")


def register(server: HiveServer) -> None:
    async def verify_again(project: Project, _: DiskChanges) -> None:
        for file in server.files_in(project):
            if memory := open_memory(server, file):
                server.spawn(diagnostics.update_if(server, file, memory.verify()))

    server.on_refresh.append(verify_again)

    @server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["/"]))
    async def completion(params: lsp.CompletionParams) -> lsp.CompletionList | None:
        if not (memory := open_memory(server, await server.located(params.text_document.uri))):
            return None
        document, buffers = memory.document, server.buffers_in(memory.project)
        if not (typed := typed_at(document.text, *document.place(params.position))):
            return None
        index = await memory.project.lessons()
        found = await asyncio.to_thread(suggestions, memory.path, document.text, typed, index, buffers)
        items = [_item(document, typed, one, rank) for rank, one in enumerate(found)]
        # Paths, symbols and ids are chosen by what has been typed so far.
        return lsp.CompletionList(is_incomplete=not typed.is_key, items=items)

    @server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: lsp.DefinitionParams) -> list[lsp.Location] | None:
        if not (memory := open_memory(server, await server.located(params.text_document.uri))):
            return None
        document, project = memory.document, memory.project
        if not (value := scalar_at(document.text, *document.place(params.position))):
            return None
        index, buffers = await project.lessons(), server.buffers_in(project)

        def find() -> list[lsp.Location]:
            places = targets(memory.path, document.text, value, index, buffers)
            texts = {path: buffers.get(path) or index.code.text(path) for path, _ in places}
            return [_location(memory, path, texts[path], span) for path, span in places]

        return await asyncio.to_thread(find) or None

    @server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
    async def references(params: lsp.ReferenceParams) -> list[lsp.Location] | None:
        memory = open_memory(server, await server.located(params.text_document.uri))
        found = memory and await memory.matches(anew=True)
        return await locations_of(server, memory.project, found) if memory and found else None


def _item(document: Document, typed: Scalar, one: Completion, rank: int) -> lsp.CompletionItem:
    text = one.text
    if typed.is_key:
        text += "" if document.lines.lines[typed.span.line - 1][typed.span.end_column - 1 :].startswith(":") else ": "
    elif not typed.is_quoted and not _NEEDS_NO_QUOTES.fullmatch(text):
        text = "'" + text.replace("'", "''") + "'"
    return lsp.CompletionItem(
        one.text,
        kind=_KINDS[one.kind],
        detail=one.detail or None,
        sort_text=f"{rank:04}",
        filter_text=f"./{one.text}" if typed.text.startswith("./") else None,
        text_edit=lsp.TextEdit(document.range(typed.span), text),
    )


def _location(memory: OpenMemory, path: str, text: str, span: Span) -> lsp.Location:
    document = Document(memory.project.uri(path), text, memory.server.encoding)
    return lsp.Location(document.uri, document.range(span))

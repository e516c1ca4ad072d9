"""Offers, on a renamed definition, to write its new name into the lessons that are anchored to it."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any

from lsprotocol import types as lsp

from hive_lsp.core.text.terminal import one_line, plural
from hive_lsp.errors import UserError
from hive_lsp.features.editor.anchor_index import ResolvedAnchor
from hive_lsp.features.lessons.anchors import Verifier
from hive_lsp.features.lessons.anchors_repair import after_renames
from hive_lsp.features.lessons.save import edit_memory
from hive_lsp.lsp import command_helpers
from hive_lsp.lsp.command_helpers import Arguments, text_in
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.project import OpenFile, Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.disk_changes import changes_to


def register(server: HiveServer) -> None:
    command_helpers.add_command(server, "updateAnchor", _update)


def update_lenses(document: Document, marks: Iterable[ResolvedAnchor]) -> list[lsp.CodeLens]:
    return [
        lsp.CodeLens(document.range(renamed[0].definition.name_span), _command(document, renamed))
        for renamed in _by_new_symbol(marks).values()
    ]


async def update_actions(file: OpenFile, project: Project, selection: lsp.Range) -> list[lsp.CodeAction]:
    """The lenses of the selected lines, as quick fixes."""
    index, document = await project.lessons(), file.document
    marks = index.marks_carried_over(file.path, document.text)
    if marks is None:
        marks = await asyncio.to_thread(index.marks_in, file.path, document.text)
    lenses = update_lenses(document, marks)
    commands = [lens.command for lens in lenses if selection.start.line <= lens.range.start.line <= selection.end.line]
    return [lsp.CodeAction(one.title, lsp.CodeActionKind.QuickFix, command=one) for one in commands if one]


def _by_new_symbol(marks: Iterable[ResolvedAnchor]) -> dict[str, list[ResolvedAnchor]]:
    renamed: dict[str, list[ResolvedAnchor]] = {}
    for mark in marks:
        if mark.rename:
            renamed.setdefault(mark.definition.qualified_name, []).append(mark)
    return renamed


def _command(document: Document, renamed: Sequence[ResolvedAnchor]) -> lsp.Command:
    first, lessons = renamed[0], len({mark.pin.memory.path for mark in renamed})
    anchors = "the lesson's anchor" if lessons == 1 else f"the anchors of {plural(lessons, 'lesson')}"
    title = f"Update {anchors}: {first.pin.symbol} is now {first.rename.symbol if first.rename else ''}"
    symbol = first.definition.qualified_name
    return command_helpers.command(one_line(title), "updateAnchor", uri=document.uri, symbol=symbol)


async def _update(server: HiveServer, arguments: Arguments) -> dict[str, Any]:
    """Writes to disk, since an edit of the lesson's buffer would stay unsaved. Without `symbol`, for the whole file."""
    project, path = await command_helpers.place_of(server, text_in(arguments, "uri"))
    await server.refresh(project, changes_to(".ai"))
    index, document = await project.lessons(latest=True), await command_helpers.document_at(server, project, path)
    renamed = _by_new_symbol(await asyncio.to_thread(index.marks_in, path, document.text))
    marks = [mark for name, found in renamed.items() if text_in(arguments, "symbol") in ("", name) for mark in found]
    if not marks:
        raise UserError(f"no anchored definition in {path} has been renamed")
    memories = {mark.pin.memory.path: mark.pin.memory for mark in marks}
    for memory in memories.values():
        await command_helpers.require_saved(server, project, memory.path)
    verifier = Verifier(index.code, index.history, server.buffers_in(project))

    def write() -> None:
        for memory in memories.values():
            own = [mark for mark in marks if mark.pin.memory is memory]
            renames = {
                mark.pin.symbol: verifier.renamed(memory, mark.pin.symbol, mark.rename) for mark in own if mark.rename
            }
            edit_memory(project.repo, memory.path, after_renames(memory, renames))

    await asyncio.to_thread(write)
    await server.refresh(project, changes_to(*memories))
    return {"updated": [project.uri(memory_path) for memory_path in memories]}

"""Code lenses: a file's briefing, the lessons of each anchored definition, and a sensor's matches."""

import asyncio
from collections.abc import Sequence
from posixpath import basename, dirname

from lsprotocol import types as lsp

from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.prose import shorten
from hive_lsp.core.memory.span import Span
from hive_lsp.core.text.terminal import one_line, plural
from hive_lsp.features.editor.anchor_index import AnchorIndex, ResolvedAnchor
from hive_lsp.features.editor.pages import matches_summary
from hive_lsp.features.recall.briefing import module_contexts
from hive_lsp.lsp import command_helpers
from hive_lsp.lsp.anchor_renames import update_lenses
from hive_lsp.lsp.blocking import block_command
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.fix_all import fix_all_command
from hive_lsp.lsp.open_memory import OpenMemory, open_memory
from hive_lsp.lsp.project import OpenFile, Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.disk_changes import DiskChanges

_TITLE_LENGTH = 80
# A count that takes longer is left to `codeLens/resolve`.
_QUICK_COUNT = 0.1
_TYPING_PAUSE = 0.4


def register(server: HiveServer) -> None:
    async def refresh(project: Project, _: DiskChanges) -> None:
        await project.lessons(latest=True)
        _refresh(server)

    server.on_refresh.append(refresh)

    @server.feature(lsp.TEXT_DOCUMENT_CODE_LENS, lsp.CodeLensOptions(resolve_provider=True))
    async def code_lenses(params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
        file = await server.located(params.text_document.uri)
        if memory := open_memory(server, file):
            return await _on_sensor(memory)
        if not file or not file.project or in_ai_folder(file.path):
            return []
        project, index, document = file.project, await file.project.lessons(), file.document
        if (marks := index.marks_carried_over(file.path, document.text)) is not None:
            server.spawn(_correct(server, file, index, marks))
        elif index.covering(file.path):
            # Parsing holds the interpreter, so the diagnostics go first.
            document = (await server.shown_verdict(file))[0]
            marks = await asyncio.to_thread(index.marks_in, file.path, document.text)
        return _on_code(project, index, file.path, document, marks or [])

    @server.feature(lsp.CODE_LENS_RESOLVE)
    async def resolve(lens: lsp.CodeLens) -> lsp.CodeLens:
        if not lens.command:
            memory = open_memory(server, server.files.get(str(lens.data)))
            lens.command = await _counted(memory) if memory else lsp.Command("", "")
        return lens


def _refresh(server: HiveServer) -> None:
    if server.client.refreshes_lenses:
        server.workspace_code_lens_refresh(None)


async def _correct(server: HiveServer, file: OpenFile, index: AnchorIndex, shown: Sequence[ResolvedAnchor]) -> None:
    """Parses the file once the typing pauses, which also readies it for a hover."""
    document = file.document
    await asyncio.sleep(_TYPING_PAUSE)
    if file.document is document:
        marks = await asyncio.to_thread(index.marks_in, file.path, document.text)
        if [mark.definition.name_span for mark in marks] != [mark.definition.name_span for mark in shown]:
            _refresh(server)


def _on_code(
    project: Project, index: AnchorIndex, path: str, document: Document, marks: Sequence[ResolvedAnchor]
) -> list[lsp.CodeLens]:
    lenses = []
    lessons, modules = index.about(path, marks), module_contexts(project.repo, path)
    if lessons or modules:
        contents = [plural(len(lessons), "lesson")] if lessons else []
        # A module's context lies in a folder of the module's name.
        contents += [f"module {basename(dirname(context.path))}" for context in modules]
        command = command_helpers.command(one_line(f"Briefing: {', '.join(contents)}"), "briefing", uri=document.uri)
        lenses.append(lsp.CodeLens(document.range(Span(1, 1, 1, 1)), command))
    by_place: dict[Span, list[ResolvedAnchor]] = {}
    for mark in marks:
        by_place.setdefault(mark.definition.name_span, []).append(mark)
    for span, here in sorted(by_place.items()):
        memories = list({mark.pin.memory.path: mark.pin.memory for mark in here}.values())
        symbol = here[0].definition.qualified_name
        command = (
            command_helpers.command(_title(memories), "briefing", uri=document.uri, symbol=symbol)
            if memories[1:]
            else command_helpers.command(_title(memories), "open", uri=project.uri(memories[0].path))
        )
        lenses.append(lsp.CodeLens(document.range(span), command))
    return [*lenses, *update_lenses(document, marks)]


def _title(memories: Sequence[Memory]) -> str:
    best, *others = memories
    title = shorten(one_line(best.title).replace("`", ""), _TITLE_LENGTH)
    return f"{best.type.capitalize()}: {title}" + (f" (+{len(others)} more)" if others else "")


async def _on_sensor(memory: OpenMemory) -> list[lsp.CodeLens]:
    analysis = await memory.analyse()
    if not (rule := analysis.examined.rule):
        return []
    counting = asyncio.ensure_future(_counted(memory))
    await asyncio.wait([counting], timeout=_QUICK_COUNT)
    command = None if counting.cancel() else counting.result()
    where = analysis.document.line_range(rule.sensor_line)
    client, project = memory.server.client, memory.project
    # Each leads to a question or an edit, so a lens is shown only where the client can go on with it.
    offers = [
        block_command(project, rule) if client.shows_buttons and not rule.retired_by else None,
        fix_all_command(project, rule) if client.applies_edits and not rule.retired_by else None,
    ]
    return [lsp.CodeLens(where, command, data=memory.uri), *(lsp.CodeLens(where, offer) for offer in offers if offer)]


async def _counted(memory: OpenMemory) -> lsp.Command:
    found, rule = await memory.matches(), (await memory.analyse()).examined.rule
    if not found or not rule:
        return lsp.Command("The sensor cannot run", "")
    off = f" (the sensor is off: {rule.retired_by})" if rule.retired_by else ""
    return command_helpers.command(
        one_line(matches_summary(found.findings, found.unjudged) + off), "matches", uri=memory.uri
    )

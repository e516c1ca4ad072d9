"""The commands behind a client's lists of memories, and workspace symbols."""

import asyncio
from typing import Any

from lsprotocol import types as lsp

from hive_lsp.core.memory.model import Memory
from hive_lsp.core.text.terminal import one_line
from hive_lsp.errors import UserError
from hive_lsp.features.editor.anchor_index import AnchorIndex
from hive_lsp.features.lessons import memories
from hive_lsp.features.lessons.permissions import Saved
from hive_lsp.lsp import command_helpers
from hive_lsp.lsp.abilities import CHANGED
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer

_MOST_RESULTS = 50
_MOST_SYMBOLS = 500


def register(server: HiveServer) -> None:
    command_helpers.add_command(server, "list", _list)
    command_helpers.add_command(server, "search", _search)
    command_helpers.add_command(server, "approve", _approve)
    command_helpers.add_command(server, "reject", _reject)

    async def announce(_: Project) -> None:
        if server.client.wants_changes:
            server.protocol.notify(CHANGED, {})

    server.on_refresh.append(announce)

    @server.feature(lsp.WORKSPACE_SYMBOL)
    async def symbols(params: lsp.WorkspaceSymbolParams) -> list[lsp.SymbolInformation]:
        words = params.query.casefold().split()
        found = [
            _symbol(project, memory)
            for project in await _projects(server)
            for memory in (await _current_index(server, project)).by_path.values()
            if memory.status != "rejected" and all(word in f"{memory.title} {memory.slug}".casefold() for word in words)
        ]
        return found[:_MOST_SYMBOLS]


async def _list(server: HiveServer, arguments: command_helpers.Arguments) -> dict[str, Any]:
    """With `about`, only those anchored to the file at `uri`, best first."""
    project, path = await command_helpers.place_of(server, command_helpers.text_in(arguments, "uri"))
    index = await _current_index(server, project)
    if arguments.get("about"):
        document = await command_helpers.document_at(server, project, path)
        found = index.about(path, await asyncio.to_thread(index.marks_in, path, document.text))
    else:
        found = sorted(index.by_path.values(), key=lambda memory: memory.created_at or "", reverse=True)
    return {"memories": [_entry(project, memory) for memory in found]}


async def _search(server: HiveServer, arguments: command_helpers.Arguments) -> dict[str, Any]:
    from hive_lsp.features.recall.search import search

    project, _ = await command_helpers.place_of(server, command_helpers.text_in(arguments, "uri"))
    results = await asyncio.to_thread(
        search, project.repo, command_helpers.text_in(arguments, "query"), limit=_MOST_RESULTS
    )
    described = zip(results.hits, results.to_json()["memories"], strict=True)
    return {"memories": [{**found, **_entry(project, hit.memory)} for hit, found in described]}


async def _approve(server: HiveServer, arguments: command_helpers.Arguments) -> dict[str, Any]:
    project, path = await _memory_at(server, arguments)
    return await _reviewed(server, project, await asyncio.to_thread(memories.approve, project.repo, "human", path))


async def _reject(server: HiveServer, arguments: command_helpers.Arguments) -> dict[str, Any]:
    project, path = await _memory_at(server, arguments)
    saved = await asyncio.to_thread(
        memories.reject, project.repo, "human", path, command_helpers.text_in(arguments, "reason")
    )
    return await _reviewed(server, project, saved)


async def _memory_at(server: HiveServer, arguments: command_helpers.Arguments) -> tuple[Project, str]:
    project, path = await command_helpers.place_of(server, command_helpers.text_in(arguments, "uri"))
    await server.refresh(project)
    if path not in (await project.lessons(latest=True)).by_path:
        raise UserError(f"{path or 'this folder'} is not a memory that can be read; open one under .ai/memories/")
    return project, path


async def _reviewed(server: HiveServer, project: Project, saved: Saved) -> dict[str, Any]:
    await server.refresh(project)
    for note in saved.notes:
        command_helpers.tell(server, one_line(note))
    return _entry(project, saved.memory)


async def _current_index(server: HiveServer, project: Project) -> AnchorIndex:
    # A project is watched from its first refresh, which otherwise waits for a file to be opened.
    if project.live.case is None or await asyncio.to_thread(project.live.is_stale):
        await server.refresh(project)
    return await project.lessons(latest=True)


async def _projects(server: HiveServer) -> list[Project]:
    for uri in [*server.workspace.folders, server.workspace.root_uri or ""]:
        await server.project_at(uri)
    return list(server.projects.values())


def _entry(project: Project, memory: Memory) -> dict[str, Any]:
    return {
        **memories.memory_json(memory),
        "title": one_line(memory.title),
        "uri": project.uri(memory.path),
        "needs_review": memory.status in memories.AWAITING_REVIEW and memory.type != "session_recap",
    }


def _symbol(project: Project, memory: Memory) -> lsp.SymbolInformation:
    start = lsp.Position(0, 0)
    return lsp.SymbolInformation(
        name=one_line(memory.title) or memory.id,
        kind=lsp.SymbolKind.File,
        location=lsp.Location(project.uri(memory.path), lsp.Range(start, start)),
        container_name=memory.type,
        tags=[lsp.SymbolTag.Deprecated] if memory.retired_by else None,
    )

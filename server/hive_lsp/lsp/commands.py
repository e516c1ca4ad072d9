"""The commands behind a client's lists of memories, and workspace symbols."""

import asyncio
from typing import Any
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp

from hive_lsp.core.engine.rule import Rulebook
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.text.terminal import one_line
from hive_lsp.features.editor.anchor_index import AnchorIndex
from hive_lsp.features.lessons import memories
from hive_lsp.features.lessons.permissions import Saved
from hive_lsp.lsp import command_helpers, dialogs
from hive_lsp.lsp.abilities import CHANGED
from hive_lsp.lsp.command_helpers import Arguments, text_in
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.repositories import repositories_at, workspace_repositories
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo import clock
from hive_lsp.repo.disk_changes import DiskChanges, changes_to

_MOST_RESULTS = 50
_MOST_SYMBOLS = 500


def register(server: HiveServer) -> None:
    command_helpers.add_command(server, "list", _list)
    command_helpers.add_command(server, "search", _search)
    command_helpers.add_command(server, "approve", _approve)
    command_helpers.add_command(server, "reject", _reject)
    announced: WeakKeyDictionary[Project, Rulebook] = WeakKeyDictionary()

    async def announce(project: Project, _: DiskChanges) -> None:
        if server.client.wants_changes and announced.get(project) is not project.rulebook:
            announced[project] = project.rulebook
            server.protocol.notify(CHANGED, {})

    server.on_refresh.append(announce)

    @server.feature(lsp.WORKSPACE_SYMBOL)
    async def symbols(params: lsp.WorkspaceSymbolParams) -> list[lsp.SymbolInformation]:
        words = params.query.casefold().split()
        found = [
            _symbol(project, memory)
            for project in await workspace_repositories(server)
            for memory in (await _watched_index(server, project)).by_path.values()
            if memory.status != "rejected" and all(word in f"{memory.title} {memory.slug}".casefold() for word in words)
        ]
        return found[:_MOST_SYMBOLS]


async def _list(server: HiveServer, arguments: Arguments) -> dict[str, Any]:
    """With `about`, only those about the file at `uri`, best first."""
    if arguments.get("about"):
        return await _list_about(server, text_in(arguments, "uri"))
    projects, entries = await repositories_at(server, text_in(arguments, "uri")), []
    for project in projects:
        # A lesson may have been written a moment ago, before the watcher could tell.
        await server.refresh(project, changes_to(".ai"))
        entries += _entries(project, list((await project.lessons(latest=True)).by_path.values()))
    entries.sort(key=lambda entry: entry["created_at"] or "", reverse=True)
    return {"memories": entries, "repositories": list(map(_repository, projects))}


async def _list_about(server: HiveServer, uri: str) -> dict[str, Any]:
    project, path = await command_helpers.place_of(server, uri)
    index, document = await _watched_index(server, project), await command_helpers.document_at(server, project, path)
    found = await asyncio.to_thread(lambda: index.about(path, index.marks_in(path, document.text)))
    return {"memories": _entries(project, found), "repositories": [_repository(project)]}


async def _search(server: HiveServer, arguments: Arguments) -> dict[str, Any]:
    """Scores are relative to the query's weight, so they compare between repositories."""
    from hive_lsp.features.recall.search import search

    projects = await with_lessons(server, await repositories_at(server, text_in(arguments, "uri")))
    query, ranked = text_in(arguments, "query"), []
    for project in projects:
        results = await asyncio.to_thread(search, project.repo, query, limit=_MOST_RESULTS)
        entries = _entries(project, [hit.memory for hit in results.hits])
        for hit, found, entry in zip(results.hits, results.to_json()["memories"], entries, strict=True):
            ranked.append((hit.score if query.strip() else hit.memory.created_at or "", found | entry))
    ranked.sort(key=lambda scored: scored[0], reverse=True)
    best = [entry for _, entry in ranked[:_MOST_RESULTS]]
    return {"memories": best, "repositories": list(map(_repository, projects))}


async def with_lessons(server: HiveServer, projects: list[Project]) -> list[Project]:
    """Of several repositories, those that have memories. If none has, the first, which will say so."""
    if len(projects) > 1:
        await asyncio.gather(*(server.refresh(project) for project in projects))
    return [project for project in projects if project.rulebook.rules or project.rulebook.problems] or projects[:1]


async def _approve(server: HiveServer, arguments: Arguments) -> dict[str, Any]:
    project, memory = await command_helpers.memory_at(server, arguments)
    saved = await asyncio.to_thread(memories.approve, project.repo, "human", memory.path)
    return await _reviewed(server, project, saved)


async def _reject(server: HiveServer, arguments: Arguments) -> dict[str, Any]:
    project, memory = await command_helpers.memory_at(server, arguments)
    saved = await asyncio.to_thread(memories.reject, project.repo, "human", memory.path, text_in(arguments, "reason"))
    return await _reviewed(server, project, saved)


async def _reviewed(server: HiveServer, project: Project, saved: Saved) -> dict[str, Any]:
    await server.refresh(project, changes_to(saved.memory.path))
    for note in saved.notes:
        dialogs.tell(server, one_line(note))
    return _entries(project, [saved.memory])[0]


async def _watched_index(server: HiveServer, project: Project) -> AnchorIndex:
    # A project is watched from its first refresh, which otherwise waits for a file to be opened.
    if project.live.inputs is None:
        await server.refresh(project)
    return await project.lessons(latest=True)


def _repository(project: Project) -> dict[str, Any]:
    return {"name": project.name, "uri": project.uri("")}


def _entries(project: Project, listed: list[Memory]) -> list[dict[str, Any]]:
    broken = {problem.path: problem.cause for problem in project.rulebook.problems if problem.disables}
    now = clock.now()

    def sensor_state(memory: Memory) -> str | None:
        if memory.path in broken:
            return "broken"
        if not memory.sensor:
            return None
        return "on" if memory.is_active(now) else "retired" if memory.retired_by else "expired"

    return [
        {
            **memories.memory_json(memory),
            "title": one_line(memory.title),
            "uri": project.uri(memory.path),
            "repository": project.name,
            "needs_review": memory.status in memories.AWAITING_REVIEW and memory.type != "session_recap",
            "sensor_state": sensor_state(memory),
            "sensor_problem": broken.get(memory.path),
        }
        for memory in listed
    ]


def _symbol(project: Project, memory: Memory) -> lsp.SymbolInformation:
    start = lsp.Position(0, 0)
    return lsp.SymbolInformation(
        name=one_line(memory.title) or memory.id,
        kind=lsp.SymbolKind.File,
        location=lsp.Location(project.uri(memory.path), lsp.Range(start, start)),
        container_name=memory.type,
        tags=[lsp.SymbolTag.Deprecated] if memory.retired_by else None,
    )

"""A sensor's matches in the whole repository."""

import asyncio
from typing import Any

from lsprotocol import types as lsp

from hive_lsp.core.engine.rule import Rule
from hive_lsp.errors import UserError
from hive_lsp.features.editor.memory_file import Matches, examine, matches_of
from hive_lsp.features.editor.pages import matches_page, matches_summary
from hive_lsp.lsp import command_helpers, dialogs
from hive_lsp.lsp.abilities import LOCATIONS
from hive_lsp.lsp.command_helpers import Arguments, text_in
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer


def register(server: HiveServer) -> None:
    command_helpers.add_command(server, "matches", _matches)


async def _matches(server: HiveServer, arguments: Arguments) -> dict[str, Any]:
    project, path = await command_helpers.place_of(server, text_in(arguments, "uri"))
    if arguments.get("show", True):
        locations = await show_places(server, project, path)
    else:
        locations = await locations_of(server, project, (await search_with(server, project, path))[1])
    return {"locations": list(map(_location_json, locations))}


async def search_with(server: HiveServer, project: Project, path: str) -> tuple[Rule, Matches]:
    """With the lesson and the code as the editor holds them."""
    await server.refresh(project)
    index, document = await project.lessons(latest=True), await command_helpers.document_at(server, project, path)
    if not (rule := (await asyncio.to_thread(examine, path, document.text, index, project.rulebook.configs)).rule):
        raise UserError("`uri` must be a memory whose sensor has a pattern that compiles")
    return rule, await asyncio.to_thread(matches_of, rule, index.code, server.buffers_in(project), lambda: True)


async def show_places(server: HiveServer, project: Project, path: str) -> list[lsp.Location]:
    _, found = await search_with(server, project, path)
    locations = await locations_of(server, project, found)
    if server.client.lists_locations:
        title = matches_summary(found.findings, found.unjudged)
        server.protocol.notify(LOCATIONS, {"title": title, "locations": list(map(_location_json, locations))})
    else:
        page = matches_page(path, found.findings, found.texts, found.unjudged, project.uri)
        dialogs.show(server, await command_helpers.write_page(project, "matches.md", page))
    return locations


async def locations_of(server: HiveServer, project: Project, found: Matches) -> list[lsp.Location]:
    documents = _documents(server, project, found)

    def locate() -> list[lsp.Location]:
        seen = (documents[path].seen(finding) for path, findings in found.findings.items() for finding in findings)
        return [lsp.Location(part.uri, part.range(finding.span)) for part, finding in seen]

    return await asyncio.to_thread(locate)


def _documents(server: HiveServer, project: Project, found: Matches) -> dict[str, Document]:
    """The text of each file with a match, as it was searched: its buffer, unless that has been typed in since."""
    buffers = {file.path: file.document for file in server.files_in(project)}
    return {
        path: buffers[path]
        if path in buffers and buffers[path].text == text
        else Document(project.uri(path), text, server.encoding)
        for path, text in found.texts.items()
    }


def _location_json(location: lsp.Location) -> dict[str, Any]:
    return {"uri": location.uri, "range": command_helpers.range_json(location.range)}

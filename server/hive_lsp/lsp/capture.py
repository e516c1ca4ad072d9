"""The commands that write a lesson from the code, and open one."""

import asyncio
import os
from typing import Any

from hive_lsp.core.memory.layout import MEMORIES
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.span import Span
from hive_lsp.core.text.terminal import one_line, plural
from hive_lsp.errors import UserError
from hive_lsp.features.editor.capture import capture
from hive_lsp.lsp import command_helpers, dialogs
from hive_lsp.lsp.commands_progress import with_progress
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.disk_changes import changes_to


def register(server: HiveServer) -> None:
    command_helpers.add_command(server, "capture", _capture)
    command_helpers.add_command(server, "learn", _learn)
    command_helpers.add_command(server, "open", _open)


async def _capture(server: HiveServer, arguments: command_helpers.Arguments) -> dict[str, Any]:
    uri, kind, title, why, instead = (
        command_helpers.text_in(arguments, k) for k in ("uri", "type", "title", "why", "instead")
    )
    selection = command_helpers.range_in(arguments)
    if not await server.project_at(uri) and (folder := server.workspace_folder_of(uri)):
        # Without git, it is this folder that makes a project.
        os.makedirs(os.path.join(folder, MEMORIES), exist_ok=True)
    project, path = await command_helpers.place_of(server, uri)
    file = server.files.get(uri)
    document = file.document if file else await command_helpers.document_at(server, project, path)
    span = document.span(selection) if selection else None
    memory = await asyncio.to_thread(
        capture, project.repo, path, document.text, span, kind or "gotcha", title, why, instead
    )
    return await _opened(server, project, memory)


async def _learn(server: HiveServer, arguments: command_helpers.Arguments) -> dict[str, Any]:
    # The learner is large, and most sessions never need it.
    from hive_lsp.features.learn.learn import NOTHING_TO_LEARN, lessons_in_buffer, save_lessons

    uri, title, why = (command_helpers.text_in(arguments, key) for key in ("uri", "title", "why"))
    selection = command_helpers.range_in(arguments)
    project, path = await command_helpers.place_of(server, uri)
    document = await command_helpers.document_at(server, project, path)
    lines = command_helpers.lines_of(selection) if selection else (1, len(document.lines.lines))

    lessons = await with_progress(
        server,
        "hive-lsp: learning from the fix",
        lambda _: lessons_in_buffer(project.repo, path, document.text, lines),
        cancellable=False,
        counted=False,
    )
    if lessons is None:
        return {"memories": []}
    if learned := await asyncio.to_thread(save_lessons, project.repo, lessons, title=title, why=why):
        await _opened(server, project, learned[0].memory)
    news = [
        f"{'already known' if one.state == 'known' else 'learned'}: {one_line(one.memory.title)}"
        + (f" ({plural(len(one.lesson.others), 'other place')} to fix)" if one.lesson.others else "")
        for one in learned
    ]
    dialogs.tell(server, "; ".join(news) or NOTHING_TO_LEARN)
    return {"memories": [{**one.to_json(), "uri": project.uri(one.memory.path)} for one in learned]}


async def _opened(server: HiveServer, project: Project, memory: Memory) -> dict[str, Any]:
    """Opens a new lesson with its title selected, and makes it live."""
    document = await command_helpers.document_at(server, project, memory.path)
    lines = document.lines.lines
    line = next((number for number, text in enumerate(lines, 1) if text.startswith("# ")), 1)
    await server.refresh(project, changes_to(memory.path))
    dialogs.show(server, document.uri, document.range(Span(line, 3, line, len(lines[line - 1]) + 1)))
    return {"id": memory.id, "uri": document.uri}


async def _open(server: HiveServer, arguments: command_helpers.Arguments) -> None:
    project, path = await command_helpers.place_of(server, command_helpers.text_in(arguments, "uri"))
    if not os.path.isfile(project.repo.absolute(path)):
        raise UserError(f"{path} is no longer there")
    dialogs.show(server, project.uri(path))

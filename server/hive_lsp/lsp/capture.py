"""The commands that write a lesson from the code, and open one."""

import asyncio
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.span import Span
from hive_lsp.core.text.terminal import one_line, plural
from hive_lsp.errors import UserError
from hive_lsp.features.editor.capture import CaptureCandidate, candidates, capture
from hive_lsp.lsp import command_helpers, dialogs
from hive_lsp.lsp.command_helpers import Arguments, text_in
from hive_lsp.lsp.commands_progress import with_progress
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.fix_all import FIX_THEM_ALL, fix_them_all
from hive_lsp.lsp.matches import show_places
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.disk_changes import changes_to

if TYPE_CHECKING:
    from hive_lsp.features.learn.saving import Learned

_SHOW_OTHERS = "Show the other places"


def register(server: HiveServer) -> None:
    command_helpers.add_command(server, "candidates", _candidates)
    command_helpers.add_command(server, "capture", _capture)
    command_helpers.add_command(server, "learn", _learn)
    command_helpers.add_command(server, "open", _open)


async def _selection(server: HiveServer, arguments: Arguments) -> tuple[Project, str, Document, Span | None]:
    uri, selection = text_in(arguments, "uri"), command_helpers.range_in(arguments)
    await command_helpers.ensure_project(server, uri)
    project, path = await command_helpers.place_of(server, uri)
    file = server.files.get(uri)
    document = file.document if file else await command_helpers.document_at(server, project, path)
    return project, path, document, document.span(selection) if selection else None


async def _candidates(server: HiveServer, arguments: Arguments) -> dict[str, Any]:
    found = await _candidates_at(server, *await _selection(server, arguments))
    return {"candidates": [{"pattern": c.pattern, "matches": c.matches, "is_default": c.is_default} for c in found]}


async def _candidates_at(
    server: HiveServer, project: Project, path: str, document: Document, span: Span | None
) -> list[CaptureCandidate]:
    if span is None:
        return []
    found = await with_progress(
        server,
        "hive-lsp: counting matches",
        lambda _: candidates(project.repo, path, document.text, span),
        cancellable=False,
        counted=False,
    )
    return found or []


async def _capture(server: HiveServer, arguments: Arguments) -> dict[str, Any] | None:
    """Given a `title`, it asks nothing. Null if the user dismisses a question."""
    kind, pattern = text_in(arguments, "type") or "gotcha", text_in(arguments, "pattern")
    title, why, instead = (text_in(arguments, key) for key in ("title", "why", "instead"))
    project, path, document, span = await _selection(server, arguments)
    if arguments.get("title") is None:
        if not pattern and kind != "decision" and server.client.shows_buttons:
            if (chosen := await _choose(server, await _candidates_at(server, project, path, document, span))) is None:
                return None
            pattern = chosen
        if (typed := await dialogs.ask_text(server, "Capture a lesson", "The lesson, in one line")) is None:
            return None
        title = typed
    memory = await asyncio.to_thread(
        capture, project.repo, path, document.text, span, kind, title, why, instead, pattern
    )
    return await _opened(server, project, memory)


async def _choose(server: HiveServer, found: Sequence[CaptureCandidate]) -> str | None:
    """The pattern that the user takes, or an empty one where there is no choice."""
    if len(found) < 2:
        return ""
    default_first = sorted(found, key=lambda one: not one.is_default)
    labels = {f"{one_line(one.pattern)}  ({plural(one.matches, 'match', 'matches')})": one for one in default_first}
    chosen = labels.get(await dialogs.choose(server, "what is the mistake?", list(labels)) or "")
    return chosen.pattern if chosen else None


async def _learn(server: HiveServer, arguments: Arguments) -> dict[str, Any]:
    # The learner is large, and most sessions never need it.
    from hive_lsp.features.learn.learn import NOTHING_TO_LEARN, lessons_in_buffer
    from hive_lsp.features.learn.saving import save_lessons

    uri, title, why = (text_in(arguments, key) for key in ("uri", "title", "why"))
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
    if arguments.get("why") is None and server.client.takes_text:
        planned = await asyncio.to_thread(save_lessons, project.repo, lessons, title=title, dry_run=True)
        if new := next((one.memory for one in planned if one.state != "known"), None):
            question = "Why? Say what went wrong, or what would"
            why = await dialogs.ask_text(server, one_line(new.title).replace("`", ""), question) or ""
    learned = await asyncio.to_thread(save_lessons, project.repo, lessons, title=title, why=why)
    await server.refresh(project, changes_to(*(one.memory.path for one in learned)))
    if learned:
        await _opened(server, project, learned[0].memory)
        server.follow_up(_offer_the_rest(server, project, learned))
    else:
        dialogs.tell(server, NOTHING_TO_LEARN)
    return {"memories": [{**one.to_json(), "uri": project.uri(one.memory.path)} for one in learned]}


async def _offer_the_rest(server: HiveServer, project: Project, learned: "Sequence[Learned]") -> None:
    for one in learned:
        memory, others = one.memory, one.lesson.others
        news = f"{'already known' if one.state == 'known' else 'learned'}: {one_line(memory.title)}"
        choices = []
        if others and not memory.retired_by:
            news += f" ({plural(len(others), 'other place')} to fix)"
            has_fix = memory.sensor and memory.sensor.fix is not None and server.client.applies_edits
            choices = [_SHOW_OTHERS, FIX_THEM_ALL] if has_fix else [_SHOW_OTHERS]
        chosen = await dialogs.choose(server, news, choices)
        if chosen == _SHOW_OTHERS:
            await show_places(server, project, memory.path)
            if FIX_THEM_ALL in choices:
                chosen = await dialogs.choose(server, news, [FIX_THEM_ALL])
        if chosen == FIX_THEM_ALL:
            await fix_them_all(server, project, memory.path)


async def _opened(server: HiveServer, project: Project, memory: Memory) -> dict[str, Any]:
    """Opens a new lesson with its title selected, and makes it live."""
    document = await command_helpers.document_at(server, project, memory.path)
    lines = document.lines.lines
    line = next((number for number, text in enumerate(lines, 1) if text.startswith("# ")), 1)
    await server.refresh(project, changes_to(memory.path))
    dialogs.show(server, document.uri, document.range(Span(line, 3, line, len(lines[line - 1]) + 1)))
    return {"id": memory.id, "uri": document.uri}


async def _open(server: HiveServer, arguments: Arguments) -> None:
    project, path = await command_helpers.place_of(server, text_in(arguments, "uri"))
    if not os.path.isfile(project.repo.absolute(path)):
        raise UserError(f"{path} is no longer there")
    dialogs.show(server, project.uri(path))

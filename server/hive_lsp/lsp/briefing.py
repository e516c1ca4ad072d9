"""The command that opens a file's briefing."""

import asyncio
from typing import Any

from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.provenance import is_guess
from hive_lsp.core.text.cards import Card, memory_card
from hive_lsp.features.editor.pages import briefing_page
from hive_lsp.features.recall.briefing import briefing, module_contexts
from hive_lsp.lsp import command_helpers, dialogs
from hive_lsp.lsp.server import HiveServer

_MOST_OTHERS = 30


def register(server: HiveServer) -> None:
    command_helpers.add_command(server, "briefing", _briefing)


async def _briefing(server: HiveServer, arguments: command_helpers.Arguments) -> dict[str, Any]:
    project, path = await command_helpers.place_of(server, command_helpers.text_in(arguments, "uri"))
    symbol = command_helpers.text_in(arguments, "symbol")
    text = (await command_helpers.document_at(server, project, path)).text
    index, buffers = await project.lessons(latest=True), server.buffers_in(project)

    def page() -> str:
        marks = [mark for mark in index.marks_in(path, text) if symbol in ("", mark.definition.qualified_name)]
        by_path = {mark.pin.memory.path: mark for mark in marks}

        def card(memory: Memory) -> Card:
            changed = index.has_changed(by_path[memory.path], buffers) if memory.path in by_path else None
            found = memory_card(memory, project.uri(memory.path), changed)
            return found._replace(labels=(*found.labels, *(f"`{name}`" for name in memory.anchor.symbols[:3])))

        if symbol:
            return briefing_page(f"{symbol} in {path}", [], [card(m.pin.memory) for m in by_path.values()], [])
        anchored = [memory for memory in index.about(path, marks) if not is_guess(memory)]
        most = len(anchored) + _MOST_OTHERS
        hits = briefing(project.repo, files=[path], max_memories=most, pointers_only=True, track=False).hits
        shown = {memory.path for memory in anchored}
        others = [card(hit.memory) for hit in hits if hit.memory.path not in shown]
        modules = [(part.heading, part.text, project.uri(part.path)) for part in module_contexts(project.repo, path)]
        return briefing_page(path, modules, list(map(card, anchored)), others)

    markdown = await asyncio.to_thread(page)
    uri = await command_helpers.write_page(project, "briefing.md", markdown)
    if arguments.get("show", True):
        dialogs.show(server, uri)
    return {"markdown": markdown, "uri": uri}

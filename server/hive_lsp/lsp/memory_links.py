"""A memory's anchors, paths and related ids as links."""

import asyncio

from lsprotocol import types as lsp

from hive_lsp.features.editor.memory_words import ValueLink, links, targets
from hive_lsp.features.editor.yaml_positions import scalar_at
from hive_lsp.lsp.open_memory import open_memory
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer


def register(server: HiveServer) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_LINK, lsp.DocumentLinkOptions(resolve_provider=True))
    async def document_links(params: lsp.DocumentLinkParams) -> list[lsp.DocumentLink] | None:
        if not (memory := open_memory(server, await server.located(params.text_document.uri))):
            return None
        document, project = memory.document, memory.project
        index, buffers = await project.lessons(), server.buffers_in(project)
        found = await asyncio.to_thread(links, memory.path, document.text, index, buffers)
        return [lsp.DocumentLink(document.range(link.span), _target(project, link), data=memory.uri) for link in found]

    @server.feature(lsp.DOCUMENT_LINK_RESOLVE)
    async def resolve(link: lsp.DocumentLink) -> lsp.DocumentLink:
        memory = open_memory(server, server.files.get(str(link.data)))
        if link.target or not memory:
            return link
        document, project = memory.document, memory.project
        if value := scalar_at(document.text, *document.place(link.range.start)):
            index, buffers = await project.lessons(), server.buffers_in(project)
            for path, span in (await asyncio.to_thread(targets, memory.path, document.text, value, index, buffers))[:1]:
                link.target = _target(project, ValueLink(value.span, path, span.line))
        return link


def _target(project: Project, link: ValueLink) -> str | None:
    if link.path is None:
        return None
    return project.uri(link.path) + (f"#L{link.line}" if link.line > 1 else "")

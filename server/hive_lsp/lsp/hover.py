"""Hovering a finding shows its lesson."""

from lsprotocol import types as lsp

from hive_lsp.lsp.diagnostics import severity_of
from hive_lsp.lsp.server import HiveServer
from hive_lsp.render.cards import finding_card


def register(server: HiveServer) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        file = await server.located(params.text_document.uri)
        if not file or not file.project:
            return None
        document, report = await server.verdict(file)
        place = document.place(params.position)
        here = [f for f in report.findings if f.span.contains(*place) and severity_of(server, f)]
        if not here:
            return None
        cards = [finding_card(finding, file.project.uri(finding.rule.path)) for finding in here]
        return lsp.Hover(
            lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n---\n\n".join(cards)), document.range(here[0].span)
        )

"""Hovering a finding or an anchored symbol shows its lessons, and a memory's key its meaning."""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from urllib.parse import quote

from lsprotocol import types as lsp

from hive_lsp.core.engine.report import Finding
from hive_lsp.core.memory.layout import in_ai_folder, is_memory_file
from hive_lsp.core.memory.span import Span
from hive_lsp.core.text.cards import (
    MOST_CARDS,
    Card,
    cards_markdown,
    cards_plain,
    finding_card,
    memory_card,
    without_hook,
)
from hive_lsp.features.editor.anchor_index import AnchorIndex, ResolvedAnchor
from hive_lsp.features.editor.key_help import keys_under
from hive_lsp.features.editor.yaml_positions import scalar_at
from hive_lsp.lsp.commands_setup import INSTALL_HOOK, lacks_hook
from hive_lsp.lsp.diagnostics import severity_of
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.notebooks import NotebookDocument
from hive_lsp.lsp.project import OpenFile, Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.disk_changes import DiskChanges

_GRAVITY = ("block", "warn", "review")
_MOST_PREPARED = 3


def register(server: HiveServer) -> None:
    async def prepare_all(project: Project, _: DiskChanges) -> None:
        for file in server.files_in(project)[-_MOST_PREPARED:]:
            server.spawn(prepare(server, file))

    server.on_refresh.append(prepare_all)
    server.on_open.append(lambda file: prepare(server, file))

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        file = await server.holder_of(params.text_document.uri)
        if not file or not (project := file.project):
            return None
        if in_ai_folder(file.path):
            return _key_help(file.document, params.position) if is_memory_file(file.path) else None
        document, report = await server.shown_verdict(file)
        index, buffers = await project.lessons(), server.buffers_in(project)
        buffers[file.path] = document.text
        part = document.part_at(params.text_document.uri)
        place = part.place(params.position)
        here = (finding for finding in document.findings_in(part, report.findings) if finding.span.contains(*place))
        findings = [finding for finding in here if severity_of(server, project, finding)]
        is_unguarded = any(finding.refuses for finding in findings) and await lacks_hook(project)

        def look() -> lsp.Hover | None:
            name, marks = _anchors_at(index, file.path, document, part, place, buffers)
            cards = _cards(index, findings, marks, buffers, project.uri)
            if is_unguarded:
                refusing = {project.uri(finding.rule.path) for finding in findings if finding.refuses}
                cards = [_offering_hook(server, project, card) if card.link in refusing else card for card in cards]
            span = name if marks and name else findings[0].span if findings else None
            return span and lsp.Hover(_content(server, cards), part.range(span))

        return await asyncio.to_thread(look)


def _anchors_at(
    index: AnchorIndex, path: str, document: Document, part: Document, place: tuple[int, int], buffers: dict[str, str]
) -> tuple[Span | None, list[ResolvedAnchor]]:
    if not isinstance(document, NotebookDocument):
        return index.marks_at(path, *place, buffers)
    if part is document or not (code := document.code_view(path, part)):
        return None, []
    name, marks = index.marks_at(code.path, place[0] + code.lines_above, place[1], buffers | {code.path: code.text})
    return name and name._replace(line=name.line - code.lines_above, end_line=name.end_line - code.lines_above), marks


def _offering_hook(server: HiveServer, project: Project, card: Card) -> Card:
    if not project.repo.git_dir:
        return without_hook(card, "", "")
    if server.client.follows_command_links:
        arguments = quote(json.dumps([{"uri": project.uri("")}]), safe="")
        return without_hook(card, INSTALL_HOOK, f"command:hive-lsp.installHook?{arguments}")
    return without_hook(card, f"To install one, take the code action “{INSTALL_HOOK}”.", "")


async def prepare(server: HiveServer, file: OpenFile) -> None:
    """Once the file has its diagnostics, does the slow part of its first hover."""
    await server.shown_verdict(file)
    if project := file.project:
        if project.live.inputs and any(rule.blocks for rule in project.live.inputs.rules):
            await lacks_hook(project)
        index, buffers = await project.lessons(latest=True), server.buffers_in(project)
        if file.path in buffers:
            await asyncio.to_thread(index.prepare, file.path, buffers)


def _key_help(document: Document, position: lsp.Position) -> lsp.Hover | None:
    key = scalar_at(document.text, *document.place(position))
    if not key or not key.is_key or not (meaning := keys_under(key.parent).get(key.text)):
        return None
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, meaning), document.range(key.span))


def _cards(
    index: AnchorIndex,
    findings: Sequence[Finding],
    marks: Sequence[ResolvedAnchor],
    buffers: Mapping[str, str],
    link: Callable[[str], str],
) -> list[Card]:
    """One for each lesson: the broken ones first."""
    by_path = {mark.pin.memory.path: mark for mark in marks}
    gravest = sorted(findings, key=lambda finding: (finding.state != "introduced", _GRAVITY.index(finding.severity)))
    cards: dict[str, Card] = {}

    def changed(path: str) -> bool | None:
        return index.has_changed(by_path[path], buffers) if path in by_path and len(cards) < MOST_CARDS else None

    for finding in gravest:
        if (path := finding.rule.path) not in cards:
            cards[path] = finding_card(finding, link(path), index.by_path.get(path), changed(path))
    for path, mark in by_path.items():
        if path not in cards:
            memory = mark.pin.memory if len(cards) < MOST_CARDS else mark.pin.memory._replace(body="")
            cards[path] = memory_card(memory, link(path), changed(path))
    return list(cards.values())


def _content(server: HiveServer, cards: Sequence[Card]) -> lsp.MarkupContent:
    if server.client.markdown_hovers:
        return lsp.MarkupContent(lsp.MarkupKind.Markdown, cards_markdown(cards))
    return lsp.MarkupContent(lsp.MarkupKind.PlainText, cards_plain(cards))

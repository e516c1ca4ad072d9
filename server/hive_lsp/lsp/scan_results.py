"""Keeps a scan's findings true while the files change, and shows them as the diagnostics of the closed files."""

import asyncio
from collections.abc import Sequence
from queue import SimpleQueue

from lsprotocol import types as lsp

from hive_lsp.core.engine.report import Finding
from hive_lsp.core.memory.model import Problem
from hive_lsp.core.text.terminal import safe
from hive_lsp.errors import UserError
from hive_lsp.features.editor.scan import LiveScan
from hive_lsp.lsp import command_helpers, diagnostics
from hive_lsp.lsp.memory_diagnostics import problem_diagnostic
from hive_lsp.lsp.project import Project, drained
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.disk_changes import EVERYTHING, NO_CHANGES, DiskChanges

# More would freeze an editor's list.
MOST_SHOWN = 5000

_Items = dict[str, list[Finding | Problem]]  # by path


class ScanResults:
    """One project's. It gathers the changes on disk from before the scan starts, and follows them once it is shown."""

    def __init__(self, server: HiveServer, project: Project) -> None:
        self.scan = LiveScan(project.repo)
        self.is_shown = False
        self._server, self._project = server, project
        self._pending: SimpleQueue[DiskChanges] = SimpleQueue()
        self._turn = asyncio.Lock()
        self._items: _Items = {}

    def notice(self, changes: DiskChanges) -> None:
        self._pending.put(changes)
        self._server.spawn(self._follow())

    async def show(self) -> None:
        """Shows every row anew, in place of an earlier scan's."""
        async with self._turn:
            self.is_shown, self._items = True, {}
            await self._draw()
        await diagnostics.update(self._server, self._server.files_in(self._project))
        self._server.spawn(self._follow())

    async def _follow(self) -> None:
        async with self._turn:
            if not self.is_shown or (changes := drained(self._pending)) == NO_CHANGES:
                return
            try:
                await asyncio.to_thread(self.scan.update, changes)
            except (UserError, OSError) as error:
                self._pending.put(EVERYTHING)
                self._server.cannot_check(self._project, error)
                return
            await self._draw()

    async def _draw(self) -> None:
        items = by_path([finding for finding in self.scan.findings if finding.state != "waived"], self.scan.problems)
        changed = {path: found for path, found in items.items() if found != self._items.get(path)}
        rows = await asyncio.to_thread(rows_of, self._server, self._project, changed)
        if self.is_shown:
            self._items = items
            kept = {path: shown for path, shown in (self._project.scan_rows or {}).items() if path in items}
            replace_rows(self._server, self._project, kept | rows)


def replace_rows(server: HiveServer, project: Project, rows: dict[str, list[lsp.Diagnostic]] | None) -> None:
    """Sends only the files whose rows differ, so that the user keeps their place. An open file has its own."""
    earlier, project.scan_rows, rows = project.scan_rows or {}, rows, rows or {}
    for path in sorted({*earlier, *rows} - {file.path for file in server.files_in(project)}):
        if earlier.get(path) != rows.get(path):
            diagnostics.push(server, project.uri(path), rows.get(path, []))


def by_path(findings: Sequence[Finding], problems: Sequence[Problem]) -> _Items:
    """As many as are shown, the new findings first."""
    ordered = sorted(findings, key=lambda finding: (finding.state != "introduced", finding.path, finding.span))
    items: _Items = {}
    shown: list[Finding | Problem] = [*ordered[:MOST_SHOWN], *problems[:MOST_SHOWN]]
    for item in shown:
        items.setdefault(item.path, []).append(item)
    return items


def rows_of(server: HiveServer, project: Project, items: _Items) -> dict[str, list[lsp.Diagnostic]]:
    """The diagnostics of saved files. It reads them, so call it in a thread."""
    rows: dict[str, list[lsp.Diagnostic]] = {}
    for path, found in items.items():
        document, rows[path] = command_helpers.saved_document(server, project, path), []
        for item in found:
            if isinstance(item, Problem):
                rows[path].append(problem_diagnostic(document, item))
                continue
            row = diagnostics.diagnostic_with(diagnostics.listed_severity(server, item), project, document, item)
            row.message += safe(f"\n{item.output}") if item.output else ""
            rows[path].append(row)
    return rows

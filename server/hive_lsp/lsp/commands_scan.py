"""The commands that judge saved files: the workspace scan, and command sensors."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Any

from lsprotocol import types as lsp

from hive_lsp.core.engine.report import Finding, Report
from hive_lsp.core.memory.model import Problem
from hive_lsp.core.text.terminal import plural, safe
from hive_lsp.features.gate.check import check_with_commands
from hive_lsp.lsp import command_helpers, diagnostics, dialogs
from hive_lsp.lsp.command_helpers import Arguments, text_in
from hive_lsp.lsp.commands import with_lessons
from hive_lsp.lsp.commands_progress import with_progress
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.repositories import repositories_at
from hive_lsp.lsp.scan_results import MOST_SHOWN, ScanResults, by_path, replace_rows, rows_of
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.disk_changes import DiskChanges

_Rows = dict[str, list[lsp.Diagnostic]]  # by URI


def register(server: HiveServer) -> None:
    scans = _Scans()
    server.on_refresh.append(scans.notice)
    command_helpers.add_command(server, "scan", scans.scan)
    command_helpers.add_command(server, "clearScan", scans.clear)
    command_helpers.add_command(server, "runSensors", _run_sensors)


class _Scans:
    def __init__(self) -> None:
        # For each project, the scan that is shown and those that are still running.
        self._results: dict[Project, list[ScanResults]] = {}

    async def notice(self, project: Project, changes: DiskChanges) -> None:
        for results in self._results.get(project, ()):
            results.notice(changes)

    async def scan(self, server: HiveServer, arguments: Arguments) -> dict[str, Any] | None:
        projects = await with_lessons(server, await repositories_at(server, text_in(arguments, "uri")))
        reports = []
        for project in projects:
            title = f"hive-lsp: scanning {project.name}" if len(projects) > 1 else "hive-lsp: scanning"
            if (report := await self._scan(server, project, title)) is None:
                return None
            reports.append(report)
        rows = {project.uri(path): found for project in projects for path, found in (project.scan_rows or {}).items()}
        return _answer(server, rows, _scan_summary(reports))

    async def _scan(self, server: HiveServer, project: Project, title: str) -> Report | None:
        results = ScanResults(server, project)
        project.scan_rows = project.scan_rows or {}
        try:
            await server.refresh(project)  # which begins to watch the files
            self._results.setdefault(project, []).append(results)
            if (report := await with_progress(server, title, results.scan.start)) is not None:
                self._drop(project, [other for other in self._results[project] if other.is_shown])
                await results.show()
            return report
        finally:
            if not results.is_shown:
                self._drop(project, [results])
            if not self._results[project]:
                replace_rows(server, project, None)

    def _drop(self, project: Project, dropped: list[ScanResults]) -> None:
        self._results[project] = [results for results in self._results.get(project, ()) if results not in dropped]
        for results in dropped:
            results.is_shown = False

    async def clear(self, server: HiveServer, _: Arguments) -> None:
        for project, scans in list(self._results.items()):
            self._drop(project, [results for results in scans if results.is_shown])
            replace_rows(server, project, None)
            await diagnostics.update(server, server.files_in(project))


async def _run_sensors(server: HiveServer, arguments: Arguments) -> dict[str, Any] | None:
    """For a folder, those that the uncommitted change touches there."""
    uri = text_in(arguments, "uri")
    place = await server.project_at(uri)
    projects = await with_lessons(server, await repositories_at(server, uri))
    paths = [place[1]] if place and place[1] else []

    def run(_: object) -> list[Report]:
        return [check_with_commands(project.repo, paths) for project in projects]

    if (reports := await with_progress(server, "hive-lsp: running command sensors", run, counted=False)) is None:
        return None
    rows: _Rows = {}
    summaries = []
    for project, report in zip(projects, reports, strict=True):
        failed = [finding for finding in report.findings if finding.output is not None]
        commands = {rule.id for rule in report.ran_commands}
        problems = [problem for problem in report.problems if problem.memory in commands]
        found = await asyncio.to_thread(rows_of, server, project, by_path(failed, problems))
        rows |= {project.uri(path): items for path, items in found.items()}
        for finding in failed:
            server.window_log_message(lsp.LogMessageParams(lsp.MessageType.Info, safe(finding.output or "")))
        prefix = f"{project.name}: " if len(projects) > 1 else ""
        summaries += [prefix + part for part in _commands_summary(report, failed, problems)]
    return _answer(server, rows, "; ".join(summaries) or "no command sensor covers this")


def _answer(server: HiveServer, rows: _Rows, summary: str) -> dict[str, Any]:
    dialogs.tell(server, summary)
    return {"summary": summary, "files": [{"uri": uri, "diagnostics": items} for uri, items in rows.items()]}


def _scan_summary(reports: Sequence[Report]) -> str:
    states = Counter(finding.state for report in reports for finding in report.findings)
    count = states["introduced"] + states["existing"]
    where = f" in {len(reports)} repositories" if len(reports) > 1 else ""
    parts = [f"{plural(sum(report.files_checked for report in reports), 'file')} scanned{where}"]
    parts.append(plural(count, "finding") if count else "no findings")
    if count:
        parts.append(f"{states['introduced']:,} new" if states["introduced"] else "none new")
    if any(sum(finding.state != "waived" for finding in report.findings) > MOST_SHOWN for report in reports):
        parts.append(f"the first {MOST_SHOWN:,} are shown")
    if problems := sum(len(report.problems) for report in reports):
        parts.append(f"{plural(problems, 'problem')} with the memories")
    if skipped := sum(len(report.skipped_commands) for report in reports):
        parts.append(f"{plural(skipped, 'command sensor')} not run")
    return ", ".join(parts)


def _commands_summary(report: Report, failed: Sequence[Finding], problems: Sequence[Problem]) -> list[str]:
    passed = {rule.id for rule in report.ran_commands} - {f.memory for f in failed} - {p.memory for p in problems}
    parts = [f"{plural(len(passed), 'command sensor')} passed"] if passed else []
    parts += [f"{finding.rule.slug} failed" for finding in failed]
    parts += [safe(problem.message) for problem in problems]
    if report.skipped_commands:
        skipped = plural(len(report.skipped_commands), "command sensor")
        parts.append(f"{skipped} not run: set `run_commands = true` under [gate] in .ai/hive-lsp.toml")
    return parts

"""The commands that judge saved files: the workspace scan, and command sensors."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Any

from lsprotocol import types as lsp

from hive_lsp.core.engine.report import Finding, Report
from hive_lsp.core.memory.model import Problem
from hive_lsp.core.text.terminal import plural, safe
from hive_lsp.features.editor.scan import scan
from hive_lsp.features.gate.check import check_with_commands
from hive_lsp.lsp import command_helpers, diagnostics
from hive_lsp.lsp.commands_progress import with_progress
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.memory_diagnostics import problem_diagnostic
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo import disk

# More would freeze an editor's list.
MOST_SHOWN = 5000

Diagnostics = dict[str, list[lsp.Diagnostic]]  # by URI


def register(server: HiveServer) -> None:
    pushed: dict[Project, set[str]] = {}

    async def scan_and_push(server: HiveServer, arguments: command_helpers.Arguments) -> dict[str, Any] | None:
        project, _ = await command_helpers.place_of(server, command_helpers.text_in(arguments, "uri"))
        report = await with_progress(server, "hive-lsp: scanning", lambda progress: scan(project.repo, progress))
        if report is None:
            return None
        shown = [finding for finding in report.findings if finding.state != "waived"]
        found = await asyncio.to_thread(_diagnostics, server, project, shown, report.problems)
        if not server.client.pulls_diagnostics:
            _push(server, project, {uri: [] for uri in pushed.get(project, ())} | found)
            pushed[project] = set(found)
        return _answer(server, found, _scan_summary(report))

    command_helpers.add_command(server, "scan", scan_and_push)
    command_helpers.add_command(server, "runSensors", _run_sensors)


async def _run_sensors(server: HiveServer, arguments: command_helpers.Arguments) -> dict[str, Any] | None:
    """For a folder, those that the uncommitted change touches there."""
    project, path = await command_helpers.place_of(server, command_helpers.text_in(arguments, "uri"))

    def run(_: object) -> Report:
        return check_with_commands(project.repo, [path] if path else [])

    if (report := await with_progress(server, "hive-lsp: running command sensors", run, counted=False)) is None:
        return None
    failed = [finding for finding in report.findings if finding.output is not None]
    commands = {rule.id for rule in report.ran_commands}
    problems = [problem for problem in report.problems if problem.memory in commands]
    found = await asyncio.to_thread(_diagnostics, server, project, failed, problems)
    for finding in failed:
        server.window_log_message(lsp.LogMessageParams(lsp.MessageType.Info, safe(finding.output or "")))
    return _answer(server, found, _commands_summary(report, failed, problems))


def _diagnostics(
    server: HiveServer, project: Project, findings: Sequence[Finding], problems: Sequence[Problem]
) -> Diagnostics:
    documents: dict[str, Document] = {}
    found: Diagnostics = {}

    def saved(path: str) -> Document:
        if path not in documents:
            # An editor drops the byte order mark when it opens the file.
            text = (disk.read_file(project.repo, path) or b"").decode("utf-8-sig", errors="replace")
            documents[path] = Document(project.uri(path), text, server.encoding)
        return documents[path]

    for finding in sorted(findings, key=lambda finding: finding.state != "introduced")[:MOST_SHOWN]:
        document = saved(finding.path)
        # A scan is a request to see them, whatever `hiveLsp.existing` says.
        severity = min(filter(None, [diagnostics.severity_of(server, finding), lsp.DiagnosticSeverity.Information]))
        diagnostic = diagnostics.diagnostic_with(severity, project, document, finding)
        diagnostic.message += safe(f"\n{finding.output}") if finding.output else ""
        found.setdefault(document.uri, []).append(diagnostic)
    for problem in problems[:MOST_SHOWN]:
        document = saved(problem.path)
        found.setdefault(document.uri, []).append(problem_diagnostic(document, problem))
    return found


def _push(server: HiveServer, project: Project, found: Diagnostics) -> None:
    """An open file has its live diagnostics."""
    live = {project.uri(file.path) for file in server.files_in(project)}
    for uri in found.keys() - live:
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found[uri]))


def _answer(server: HiveServer, found: Diagnostics, summary: str) -> dict[str, Any]:
    command_helpers.tell(server, summary)
    return {"summary": summary, "files": [{"uri": uri, "diagnostics": items} for uri, items in found.items()]}


def _scan_summary(report: Report) -> str:
    states = Counter(finding.state for finding in report.findings)
    count = states["introduced"] + states["existing"]
    parts = [f"{plural(report.files_checked, 'file')} scanned", plural(count, "finding") if count else "no findings"]
    if count:
        parts.append(f"{states['introduced']:,} new" if states["introduced"] else "none new")
    if count > MOST_SHOWN:
        parts.append(f"the first {MOST_SHOWN:,} are shown")
    if report.problems:
        parts.append(f"{plural(len(report.problems), 'problem')} with the memories")
    if report.skipped_commands:
        parts.append(f"{plural(len(report.skipped_commands), 'command sensor')} not run")
    return ", ".join(parts)


def _commands_summary(report: Report, failed: Sequence[Finding], problems: Sequence[Problem]) -> str:
    passed = {rule.id for rule in report.ran_commands} - {f.memory for f in failed} - {p.memory for p in problems}
    parts = [f"{plural(len(passed), 'command sensor')} passed"] if passed else []
    parts += [f"{finding.rule.slug} failed" for finding in failed]
    parts += [safe(problem.message) for problem in problems]
    if report.skipped_commands:
        skipped = plural(len(report.skipped_commands), "command sensor")
        parts.append(f"{skipped} not run: set `run_commands = true` under [gate] in .ai/hive-lsp.toml")
    return "; ".join(parts) or "no command sensor covers this"

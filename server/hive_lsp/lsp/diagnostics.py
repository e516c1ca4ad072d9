"""Findings as diagnostics, pushed or pulled."""

from collections.abc import Awaitable, Iterator

from lsprotocol import types as lsp

from hive_lsp.core.engine.report import Finding, Report
from hive_lsp.core.memory.config import read_config
from hive_lsp.core.memory.layout import is_config_file
from hive_lsp.lsp.documents import SOURCE, Document
from hive_lsp.lsp.memory_diagnostics import memory_diagnostics, problem_diagnostic
from hive_lsp.lsp.open_memory import open_memory
from hive_lsp.lsp.project import OpenFile, Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.lsp.settings import ExistingFindings

_Severity = lsp.DiagnosticSeverity
_BY_SEVERITY = {"block": _Severity.Error, "warn": _Severity.Warning, "review": _Severity.Information}
_QUIET = {ExistingFindings.HINT: _Severity.Hint, ExistingFindings.OFF: None}


def offer_pull(server: HiveServer) -> None:
    options = lsp.DiagnosticOptions(identifier=SOURCE, inter_file_dependencies=True, workspace_diagnostics=False)

    @server.feature(lsp.TEXT_DOCUMENT_DIAGNOSTIC, options)
    async def pull(params: lsp.DocumentDiagnosticParams) -> lsp.RelatedFullDocumentDiagnosticReport:
        file = await server.holder_of(uri := params.text_document.uri)
        by_part = (await diagnose(server, file))[1] if file else {}
        items = [diagnostic for part, found in by_part.items() if part.uri == uri for diagnostic in found]
        return lsp.RelatedFullDocumentDiagnosticReport(items=items)


def push(server: HiveServer, uri: str, diagnostics: list[lsp.Diagnostic], version: int | None = None) -> None:
    """A client that pulls is never pushed to."""
    if not server.client.pulls_diagnostics:
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, version))


async def publish(server: HiveServer, file: OpenFile) -> None:
    """Publishes for the file's present version, unless another supersedes it first."""
    asked_for = file.document
    document, by_part = await diagnose(server, file)
    if asked_for is document is file.document and server.files.get(document.uri) is file:
        for part in document.parts:
            push(server, part.uri, by_part.get(part, []), part.version)


async def update(server: HiveServer, files: list[OpenFile]) -> None:
    """For when the verdict may have changed without an edit."""
    if not server.client.pulls_diagnostics:
        for file in files:
            await publish(server, file)
    elif files:
        server.workspace_diagnostic_refresh(None)


async def update_if(server: HiveServer, file: OpenFile, is_news: Awaitable[bool]) -> None:
    if await is_news:
        await update(server, [file])


async def diagnose(server: HiveServer, file: OpenFile) -> tuple[Document, dict[Document, list[lsp.Diagnostic]]]:
    """The version that was judged, and the diagnostics of each of its parts."""
    document, report = await server.verdict(file)
    file.diagnosed = report
    if not file.project:
        return document, {}
    if memory := open_memory(server, file):
        if verifying := await memory.opened():
            server.spawn(update_if(server, file, verifying))
        analysis = await memory.analyse()
        return analysis.document, {analysis.document: memory_diagnostics(analysis)}
    if is_config_file(file.path):
        problems = read_config(file.path, document.text)[1]
        return document, {document: [problem_diagnostic(document, problem) for problem in problems]}
    by_part: dict[Document, list[lsp.Diagnostic]] = {}
    for part, finding in map(document.seen, report.findings):
        if diagnostic := diagnostic_of(server, file.project, part, finding):
            by_part.setdefault(part, []).append(diagnostic)
    for part, diagnostic in _remarks(document, report):
        by_part.setdefault(part, []).append(diagnostic)
    return document, by_part


def severity_of(server: HiveServer, project: Project, finding: Finding) -> lsp.DiagnosticSeverity | None:
    """None for a finding that is not shown."""
    if finding.state == "waived":
        return None
    # A scan is a request to see them all, and its rows must not vanish when their file is opened.
    if finding.state == "existing" and project.scan_rows is None and server.settings.existing in _QUIET:
        return _QUIET[server.settings.existing]
    return listed_severity(server, finding)


def listed_severity(server: HiveServer, finding: Finding) -> lsp.DiagnosticSeverity:
    """The severity of a finding that must appear in the editor's list of problems."""
    is_grave = finding.state == "introduced" or server.settings.existing is ExistingFindings.FULL
    return _BY_SEVERITY[finding.severity] if is_grave else _Severity.Information


def diagnostic_of(server: HiveServer, project: Project, document: Document, finding: Finding) -> lsp.Diagnostic | None:
    severity = severity_of(server, project, finding)
    return diagnostic_with(severity, project, document, finding) if severity else None


def diagnostic_with(severity: _Severity, project: Project, document: Document, finding: Finding) -> lsp.Diagnostic:
    note = " (weakened by an uncommitted change, so its earlier version applies)" if finding.rule.superseded else ""
    return lsp.Diagnostic(
        range=document.range(finding.span),
        message=finding.message + note,
        severity=severity,
        code=finding.rule.slug,
        code_description=lsp.CodeDescription(project.uri(finding.rule.path)),
        source=SOURCE,
        data={"memory": finding.memory, "state": finding.state},
    )


def _remarks(document: Document, report: Report) -> Iterator[tuple[Document, lsp.Diagnostic]]:
    """Sensors that could not judge the file, and waivers that waive nothing."""
    remarks = [
        *((p.line, p.message, _Severity.Error if p.refuses else _Severity.Warning, "problem") for p in report.problems),
        *((notice.line, notice.message, _Severity.Hint, "idle-waiver") for notice in report.notices),
    ]
    for line, message, severity, code in remarks:
        part, line_there = document.seen_line(line)
        yield part, lsp.Diagnostic(part.line_range(line_there), message, severity, code=code, source=SOURCE)

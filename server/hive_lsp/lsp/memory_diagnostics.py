"""What is wrong with an open memory or configuration file, and the quick fixes for it."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from lsprotocol import types as lsp

from hive_lsp.core.memory.model import Problem
from hive_lsp.core.text.terminal import one_line
from hive_lsp.errors import UserError
from hive_lsp.features.editor.yaml_positions import scalars
from hive_lsp.features.lessons.anchors import Part
from hive_lsp.features.lessons.anchors_repair import repairs_for
from hive_lsp.features.sensors.defaults import keyword_advice
from hive_lsp.lsp.documents import SOURCE, Document
from hive_lsp.lsp.open_memory import MemoryAnalysis, OpenMemory
from hive_lsp.lsp.renames import rewriting

_Severity = lsp.DiagnosticSeverity


def problem_diagnostic(document: Document, problem: Problem) -> lsp.Diagnostic:
    severity = _Severity.Error if problem.unreadable or problem.disables else _Severity.Warning
    return lsp.Diagnostic(document.line_range(problem.line), problem.message, severity, code="problem", source=SOURCE)


def memory_diagnostics(analysis: MemoryAnalysis) -> list[lsp.Diagnostic]:
    problems = [problem_diagnostic(analysis.document, problem) for problem in analysis.examined.problems]
    return [*problems, *(diagnostic for _, diagnostic in (*_anchors(analysis), *_loose_absent(analysis)))]


def _loose_absent(analysis: MemoryAnalysis) -> Iterator[tuple[str, lsp.Diagnostic]]:
    """The keyword form of a plain word under `absent`, and the diagnostic that offers it."""
    memory, form = analysis.examined.memory, analysis.examined.keyword_absent
    if memory and memory.sensor and form:
        where = analysis.document.line_range(memory.lines.get("sensor.absent", 1))
        message = keyword_advice(memory.sensor, form)
        yield form, lsp.Diagnostic(where, message, _Severity.Information, code="loose-absent", source=SOURCE)


def _anchors(analysis: MemoryAnalysis) -> list[tuple[Part, lsp.Diagnostic]]:
    if not analysis.anchors or not (parts := [part for part in analysis.anchors.parts if part.state != "fresh"]):
        return []
    document, memory = analysis.document, analysis.anchors.memory
    spans = {(one.parent, one.text.strip()): one.span for one in scalars(document.text)}
    found = []
    for part in parts:
        key = part.key.rpartition(".")[0]
        span = spans.get((key, part.name))
        where = document.range(span) if span else document.line_range(memory.lines.get(key, 1))
        message = f"`{part.name}` {'is missing' if part.state == 'missing' else f'has {part.state}'}: {part.note}"
        severity = _Severity.Warning if part.is_dead else _Severity.Information
        found.append((part, lsp.Diagnostic(where, message, severity, code=f"anchor-{part.state}", source=SOURCE)))
    return found


async def memory_actions(memory: OpenMemory, selection: lsp.Range) -> list[lsp.CodeAction]:
    analysis, index = await memory.analyse(), await memory.project.lessons()
    document = analysis.document

    def is_selected(diagnostic: lsp.Diagnostic) -> bool:
        return diagnostic.range.start.line <= selection.end.line and selection.start.line <= diagnostic.range.end.line

    def fixes() -> Iterator[tuple[str, lsp.Diagnostic, lsp.TextEdit, bool]]:
        yield from (fix for fix in _respellings(analysis) if is_selected(fix[1]))
        for form, diagnostic in _loose_absent(analysis):
            if is_selected(diagnostic):
                with suppress(UserError):
                    edit = rewriting(document, memory.path, {"sensor.absent": form})
                    yield f"Change absent to {form}", diagnostic, edit, True
        for part, diagnostic in _anchors(analysis):
            assert analysis.anchors
            offered = (
                repairs_for(analysis.anchors, part, index.code, memory.confirmation) if is_selected(diagnostic) else ()
            )
            for title, changes in offered:
                with suppress(UserError):  # front matter that cannot be rewritten has its own diagnostic
                    yield title, diagnostic, rewriting(document, memory.path, changes), part.state == "moved"

    actions: dict[str, lsp.CodeAction] = {}
    for title, diagnostic, edit, is_sure in await asyncio.to_thread(lambda: list(fixes())):
        change = memory.server.edit_of({document: [edit]})
        action = lsp.CodeAction(one_line(title), lsp.CodeActionKind.QuickFix, [], is_preferred=is_sure, edit=change)
        known = actions.setdefault(title, action)
        known.diagnostics = [*(known.diagnostics or ()), diagnostic]
    return list(actions.values())


def _respellings(analysis: MemoryAnalysis) -> Iterator[tuple[str, lsp.Diagnostic, lsp.TextEdit, bool]]:
    document = analysis.document
    for problem in analysis.examined.problems:
        if problem.respelling:
            typed, meant = problem.respelling
            keys = (one for one in scalars(document.text) if one.is_key and one.text == typed)
            if key := next((one for one in keys if one.span.line >= problem.line), None):
                edit = lsp.TextEdit(document.range(key.span), meant)
                yield f"Change {typed} to {meant}", problem_diagnostic(document, problem), edit, True

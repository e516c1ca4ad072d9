"""Code actions: fix, waive and open on a finding, capture on any selection or symbol, learn on an edit."""

import asyncio
import re
from collections.abc import Sequence

from lsprotocol import types as lsp

from hive_lsp.core.engine.fixes import compatible, edits_for, fixable_in_bulk
from hive_lsp.core.engine.fixing.model import Fix
from hive_lsp.core.engine.report import Finding
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.span import Span
from hive_lsp.core.text.terminal import one_line
from hive_lsp.features.editor.capture import KINDS, edits_lines
from hive_lsp.features.editor.waiver_edit import Insertion, waiver_insertion
from hive_lsp.lsp import command_helpers
from hive_lsp.lsp.anchor_renames import update_actions
from hive_lsp.lsp.blocking import block_command
from hive_lsp.lsp.commands_setup import INSTALL_HOOK, lacks_hook
from hive_lsp.lsp.diagnostics import diagnostic_of, severity_of
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.fix_all import FIX_THEM_ALL, fix_all_command
from hive_lsp.lsp.memory_diagnostics import memory_actions
from hive_lsp.lsp.open_memory import OpenMemory, open_memory
from hive_lsp.lsp.project import OpenFile, Project
from hive_lsp.lsp.server import HiveServer

QUICK_FIX = lsp.CodeActionKind.QuickFix
FIX_ALL = "source.fixAll.hive-lsp"
CAPTURE = "refactor.hive-lsp.capture"
LEARN = "refactor.hive-lsp.learn"
_MOST_FINDINGS = 8


def register(server: HiveServer) -> None:
    options = lsp.CodeActionOptions(code_action_kinds=[QUICK_FIX, FIX_ALL, CAPTURE, LEARN])

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, options)
    async def code_actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction | lsp.Command]:
        file = await server.holder_of(params.text_document.uri)
        if not file:
            return []
        actions = []
        if memory := open_memory(server, file):
            actions += [*await memory_actions(memory, params.range), *await _on_sensor(memory, params.range)]
        elif file.project and (_is_asked_for(QUICK_FIX, params) or _is_asked_for(FIX_ALL, params)):
            actions += await _on_findings(server, file, file.project, params)
        is_code_file = params.text_document.uri == file.document.uri and not in_ai_folder(file.path)
        if is_code_file and file.project and _is_asked_for(QUICK_FIX, params):
            actions += await update_actions(file, file.project, params.range)
        if is_code_file and (file.project or server.workspace_folder_of(file.document.uri)):
            actions += _lessons(file, params)
        asked_for = [action for action in actions if _is_asked_for(action.kind or "", params)]
        if not server.client.actions_with_edits:
            return [action.command for action in asked_for if action.command]
        return list(asked_for)


def _is_asked_for(kind: str, params: lsp.CodeActionParams) -> bool:
    only = [getattr(name, "value", name) for name in params.context.only or ()]
    kind = getattr(kind, "value", kind)
    return not only or any(not name or f"{kind}.".startswith(f"{name}.") for name in only)


async def _on_findings(
    server: HiveServer, file: OpenFile, project: Project, params: lsp.CodeActionParams
) -> list[lsp.CodeAction]:
    document, report = await server.shown_verdict(file)
    part = document.part_at(params.text_document.uri)
    span, in_part = part.span(params.range), document.findings_in(part, report.findings)
    shown = [finding for finding in in_part if severity_of(server, project, finding)]
    on_lines = [f for f in shown if f.span.line <= span.end_line and span.line <= f.span.end_line]
    here = [f for f in on_lines if f.span[:2] <= span[2:] and span[:2] <= f.span[2:]] or on_lines
    here = here[:_MOST_FINDINGS] if _is_asked_for(QUICK_FIX, params) else []
    # As `check --fix` does, and so that fixing on save leaves committed code alone.
    fixable = compatible(finding.fix for finding in fixable_in_bulk(in_part) if finding.fix)
    fixes, waivers, lessons = [], {}, {}
    for finding in here:
        slug = one_line(finding.rule.slug)
        about = list(filter(None, [diagnostic_of(server, project, part, finding)]))
        if finding.fix is not None:
            edit = await _fixing(server, file.path, document, [finding.fix])
            fixes.append(lsp.CodeAction(_fix_title(finding), QUICK_FIX, about, is_preferred=True, edit=edit))
        if place := await asyncio.to_thread(_waiver_for, document.path_for(file.path, part), part, finding):
            title = f"Waive {slug} here, with a reason"
            waivers[place] = lsp.CodeAction(title, QUICK_FIX, about, edit=_waiving(server, part, place))
        for command in await _commands_for(project, finding):
            lessons[command.title, str(command.arguments)] = lsp.CodeAction(
                command.title, QUICK_FIX, about, command=command
            )
    everything = await _fixing(server, file.path, document, fixable) if fixable else None
    if fixes and len(fixable) > 1:
        fixes.append(lsp.CodeAction(f"Fix all {len(fixable)} new findings in this file", QUICK_FIX, edit=everything))
    source = [lsp.CodeAction("Fix all new hive-lsp findings", FIX_ALL, edit=everything)] if fixable else []
    return [*fixes, *waivers.values(), *lessons.values(), *source]


def _waiver_for(path: str, document: Document, finding: Finding) -> Insertion | None:
    """None where no comment can waive the finding, or one has been begun."""
    place = waiver_insertion(path, document.lines, finding.line, finding.rule)
    nearby = "".join(document.lines.lines[max(finding.line - 2, 0) : finding.line])
    return place if place and place.before.strip() not in nearby else None


async def _commands_for(project: Project, finding: Finding) -> list[lsp.Command]:
    rule, slug = finding.rule, one_line(finding.rule.slug)
    commands = [
        command_helpers.command(f"Open the lesson {slug}", "open", uri=project.uri(rule.path)),
        fix_all_command(project, rule, f"{FIX_THEM_ALL}: {slug}, in every file") if finding.fix else None,
        block_command(project, rule),
    ]
    if finding.refuses and project.repo.git_dir and await lacks_hook(project):
        commands.append(command_helpers.command(INSTALL_HOOK, "installHook", uri=project.uri("")))
    return [command for command in commands if command]


async def _on_sensor(memory: OpenMemory, selection: lsp.Range) -> list[lsp.CodeAction]:
    """What the lenses on the line `sensor:` offer, for a client that shows no lenses."""
    rule = (await memory.analyse()).examined.rule
    first, last = command_helpers.lines_of(selection)
    if not rule or rule.retired_by or not first <= rule.sensor_line <= last:
        return []
    commands = (block_command(memory.project, rule), fix_all_command(memory.project, rule))
    return [lsp.CodeAction(command.title, QUICK_FIX, command=command) for command in commands if command]


def _fix_title(finding: Finding) -> str:
    fix = one_line(finding.fix.text if finding.fix else "")
    # The end stays, since many fixes only add an argument there.
    shown = fix if len(fix) <= 50 else f"{fix[:24]}…{fix[-24:]}"
    change = f"replace with {shown}" if fix else "remove it"
    return f"Fix {one_line(finding.rule.slug)}: {change}"


async def _fixing(server: HiveServer, path: str, document: Document, fixes: Sequence[Fix]) -> lsp.WorkspaceEdit:
    edits = await asyncio.to_thread(edits_for, path, document.text, fixes)
    return server.edit_of(document.text_edits(edits))


def _waiving(server: HiveServer, document: Document, place: Insertion) -> lsp.WorkspaceEdit:
    where = document.range(Span(place.line, place.column, place.line, place.column))
    before, after = place.before, place.after.replace("\n", document.newline)
    if not server.client.snippet_edits:
        return server.edit_of({document: [lsp.TextEdit(where, before + after)]})
    snippet = "$0".join(re.sub(r"[$}\\]", r"\\\g<0>", part) for part in (before, after))
    edit = lsp.SnippetTextEdit(where, lsp.StringValue(snippet))
    identifier = lsp.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
    return lsp.WorkspaceEdit(document_changes=[lsp.TextDocumentEdit(identifier, [edit])])


def _lessons(file: OpenFile, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    # An editor asks on every move of the cursor, and would show its light bulb on every line.
    if params.context.trigger_kind == lsp.CodeActionTriggerKind.Automatic and params.range.start == params.range.end:
        return []
    place = {"uri": params.text_document.uri, "range": command_helpers.range_json(params.range)}
    commands = [
        command_helpers.command(f"Capture a lesson: {name}", "capture", type=k, **place) for k, name in KINDS.items()
    ]
    actions = [lsp.CodeAction(command.title, CAPTURE, command=command) for command in commands]
    before = file.project.live.committed(file.path) if file.project else None
    if before is not None and edits_lines(before, file.document.text, *command_helpers.lines_of(params.range)):
        command = command_helpers.command("Learn a lesson from this fix", "learn", **place)
        actions.insert(0, lsp.CodeAction(command.title, LEARN, command=command))
    return actions

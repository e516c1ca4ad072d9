"""Fixes all of one lesson's matches, committed code included, in one edit that the user sees first and can undo."""

import asyncio
from difflib import unified_diff
from typing import Any, NamedTuple

from lsprotocol import types as lsp

from hive_lsp.core.engine.fixes import Edit, compatible, edits_for, with_edits
from hive_lsp.core.engine.report import Finding
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.text.terminal import one_line, plural
from hive_lsp.errors import UserError
from hive_lsp.lsp import command_helpers, dialogs
from hive_lsp.lsp.command_helpers import Arguments, text_in
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.matches import search_with
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer

FIX_THEM_ALL = "Fix them all"
_ANNOTATION = "fix"


class _FileFix(NamedTuple):
    path: str
    document: Document
    edits: list[Edit]
    places: int


def register(server: HiveServer) -> None:
    command_helpers.add_command(server, "fixAll", _fix_all)


def fix_all_command(project: Project, rule: Rule, title: str = FIX_THEM_ALL) -> lsp.Command | None:
    has_fix = rule.sensor and rule.sensor.fix is not None and not rule.superseded
    return command_helpers.command(title, "fixAll", uri=project.uri(rule.path)) if has_fix else None


async def _fix_all(server: HiveServer, arguments: Arguments) -> dict[str, Any]:
    return await fix_them_all(server, *await command_helpers.place_of(server, text_in(arguments, "uri")))


async def fix_them_all(server: HiveServer, project: Project, lesson_path: str) -> dict[str, Any]:
    rule, found = await search_with(server, project, lesson_path)
    if not rule.sensor or rule.sensor.fix is None:
        raise UserError(f"the sensor of “{one_line(rule.title)}” has no `fix`")
    if not server.client.applies_edits:
        raise UserError("this editor does not apply edits; see `hive-lsp check --help` for --fix")
    fixed: list[_FileFix] = []
    left: list[Finding] = []
    for path, findings in found.findings.items():
        document = await command_helpers.document_at(server, project, path)
        unwaived = [finding for finding in findings if finding.state != "waived"]
        # An editor reads a file that is not UTF-8 in its own way, so an edit might land elsewhere.
        is_as_searched = document.text == found.texts[path] and (
            document.version is not None or "\ufffd" not in document.text
        )
        fixes = compatible(finding.fix for finding in unwaived if finding.fix and is_as_searched)
        if fixes:
            fixed.append(
                _FileFix(path, document, await asyncio.to_thread(edits_for, path, document.text, fixes), len(fixes))
            )
        left += [finding for finding in unwaived if finding.fix not in fixes]
    if fixed:
        server.follow_up(_offer(server, project, rule, fixed, _left_to_do(left)))
    else:
        dialogs.tell(server, f"there is nothing to fix automatically.{_left_to_do(left)}")
    files = [project.uri(file.path) for file in fixed]
    return {"places": sum(file.places for file in fixed), "left": len(left), "files": files}


def _left_to_do(left: list[Finding]) -> str:
    if not left:
        return ""
    why = f", because {left[0].no_fix}" if left[0].no_fix else ""
    return " " + one_line(f"Left to do by hand: {plural(len(left), 'place')}, such as {left[0].place}{why}.")


async def _offer(server: HiveServer, project: Project, rule: Rule, fixed: list[_FileFix], remark: str) -> None:
    """A client with no preview of its own is shown a diff, and asked."""
    label = f"Fix {one_line(rule.slug)}"
    extent = f"{plural(sum(file.places for file in fixed), 'place')} in {plural(len(fixed), 'file')}"
    edit = server.edit_of({part: edits for f in fixed for part, edits in f.document.text_edits(f.edits).items()})
    if server.client.previews_edits:
        edit = _to_be_confirmed(edit, lsp.ChangeAnnotation(label, needs_confirmation=True, description=extent))
    elif server.client.shows_buttons:
        diff = await asyncio.to_thread(_diff, fixed)
        dialogs.show(server, await command_helpers.write_page(project, "fix-all.diff", diff))
        if (
            await dialogs.choose(server, f"change {extent}, as this diff shows?", (FIX_THEM_ALL, "Cancel"))
            != FIX_THEM_ALL
        ):
            return
        for file in fixed:
            if (await command_helpers.document_at(server, project, file.path)).text != file.document.text:
                raise UserError(f"{file.path} has changed since the diff was made, so nothing was fixed; try again")
    answer = await server.workspace_apply_edit_async(lsp.ApplyWorkspaceEditParams(edit, label))
    if answer.applied:
        dialogs.tell(server, f"the fixes are in your editor: save the files, or undo.{remark}")
    elif answer.failure_reason:
        server.warn(one_line(f"nothing was fixed: {answer.failure_reason}"))


def _to_be_confirmed(edit: lsp.WorkspaceEdit, annotation: lsp.ChangeAnnotation) -> lsp.WorkspaceEdit:
    changes = [change for change in edit.document_changes or () if isinstance(change, lsp.TextDocumentEdit)]
    for change in changes:
        plain = (one for one in change.edits if isinstance(one, lsp.TextEdit))
        change.edits = [lsp.AnnotatedTextEdit(_ANNOTATION, one.range, one.new_text) for one in plain]
    return lsp.WorkspaceEdit(document_changes=changes, change_annotations={_ANNOTATION: annotation})


def _diff(fixed: list[_FileFix]) -> str:
    lines: list[str] = []
    for path, document, edits, _ in fixed:
        after = with_edits(document.text, edits).split("\n")
        lines += unified_diff(document.lines.lines, after, f"a/{path}", f"b/{path}", lineterm="")
    return "\n".join(lines) + "\n"

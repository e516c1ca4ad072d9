"""A client that can do all that VS Code can, and the requests that go beyond diagnostics."""

import re

from lsprotocol import types as lsp

from support.editor import capabilities


def able(*, snippets=False, markdown=True):
    found = capabilities()
    found.window = lsp.WindowClientCapabilities(show_document=lsp.ShowDocumentClientCapabilities(support=True))
    found.workspace.workspace_edit = lsp.WorkspaceEditClientCapabilities(
        document_changes=snippets, snippet_edit_support=snippets
    )
    found.workspace.file_operations = lsp.FileOperationClientCapabilities(will_rename=True, did_rename=True)
    if not markdown:
        found.text_document.hover = lsp.HoverClientCapabilities(content_format=[lsp.MarkupKind.PlainText])
    return found


def selection(line, start=0, end=None, end_line=None):
    return lsp.Range(lsp.Position(line, start), lsp.Position(end_line or line, start if end is None else end))


async def actions(editor, path, where, **context):
    # lsprotocol reads an action that has a command as a bare command.
    converter = editor.client.protocol._converter
    converter.register_structure_hook(
        lsp.Command | lsp.CodeAction, lambda raw, _: converter.structure(raw, lsp.CodeAction)
    )
    params = lsp.CodeActionParams(editor.identifier(path), where, lsp.CodeActionContext([], **context))
    return list(await editor.client.text_document_code_action_async(params))


async def action(editor, path, where, title):
    offered = await actions(editor, path, where)
    [found] = [one for one in offered if one.title.startswith(title)]
    return found


async def lenses(editor, path):
    found = await editor.client.text_document_code_lens_async(lsp.CodeLensParams(editor.identifier(path)))
    return list(found or ())


async def execute(editor, command, **arguments):
    """Takes a verb with its arguments, or a lens's or an action's command."""
    if isinstance(command, str):
        command = lsp.Command("", f"hive-lsp.{command}", arguments=[arguments])
    params = lsp.ExecuteCommandParams(command.command, command.arguments)
    return await editor.client.workspace_execute_command_async(params)


def applied(text, edit):
    """The text after a workspace edit of one document whose characters each take one UTF-16 unit."""
    [edits] = edit.changes.values() if edit.changes else [change.edits for change in edit.document_changes]
    starts = [0, *(ending.end() for ending in re.finditer(r"\r\n|\n", text)), len(text)]
    for one in sorted(edits, key=lambda one: one.range.start, reverse=True):
        start, end = (starts[place.line] + place.character for place in (one.range.start, one.range.end))
        text = text[:start] + one.new_text + text[end:]
    return text

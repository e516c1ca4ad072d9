"""What the client can do, worked out once from its `initialize` request."""

from typing import NamedTuple

from lsprotocol import types as lsp

CHANGED = "hive-lsp/changed"


class ClientAbilities(NamedTuple):
    """The defaults describe a client that declares nothing."""

    pulls_diagnostics: bool = False
    markdown_hovers: bool = False
    actions_with_edits: bool = True  # if not, a code action can only be a command
    versioned_edits: bool = False
    snippet_edits: bool = False
    refreshes_lenses: bool = False
    gives_settings: bool = False
    shows_documents: bool = False
    shows_progress: bool = False
    wants_changes: bool = False  # the notification `hive-lsp/changed`


def abilities_of(params: lsp.InitializeParams) -> ClientAbilities:
    declared = params.capabilities
    document = declared.text_document or lsp.TextDocumentClientCapabilities()
    workspace = declared.workspace or lsp.WorkspaceClientCapabilities()
    window = declared.window or lsp.WindowClientCapabilities()
    edits = workspace.workspace_edit or lsp.WorkspaceEditClientCapabilities()
    experimental = declared.experimental if isinstance(declared.experimental, dict) else {}
    # A client that cannot be told to pull again would miss a commit or a new memory, so it is pushed to.
    pulls_again = bool(workspace.diagnostics and workspace.diagnostics.refresh_support)
    # Helix answers `window/showDocument`, but does not say so.
    is_helix = bool(params.client_info and params.client_info.name == "helix")
    return ClientAbilities(
        pulls_diagnostics=document.diagnostic is not None and pulls_again,
        markdown_hovers=bool(document.hover and lsp.MarkupKind.Markdown in (document.hover.content_format or ())),
        actions_with_edits=not document.code_action or bool(document.code_action.code_action_literal_support),
        versioned_edits=bool(edits.document_changes),
        snippet_edits=bool(edits.snippet_edit_support),
        refreshes_lenses=bool(workspace.code_lens and workspace.code_lens.refresh_support),
        gives_settings=bool(workspace.configuration),
        shows_documents=is_helix or bool(window.show_document and window.show_document.support),
        shows_progress=bool(window.work_done_progress),
        wants_changes=bool(experimental.get(CHANGED)),
    )

"""What the client can do, worked out once from its `initialize` request."""

from typing import NamedTuple

from lsprotocol import types as lsp

# Our additions to the protocol. A client asks for each under `experimental`, by this name.
CHANGED = "hive-lsp/changed"
ASK = "hive-lsp/ask"
LOCATIONS = "hive-lsp/locations"
COMMAND_LINKS = "hive-lsp/commandLinks"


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
    shows_buttons: bool = False
    applies_edits: bool = False
    previews_edits: bool = False
    watches_files: bool = False
    wants_changes: bool = False
    takes_text: bool = False
    lists_locations: bool = False
    follows_command_links: bool = False


def abilities_of(params: lsp.InitializeParams) -> ClientAbilities:
    declared = params.capabilities
    document = declared.text_document or lsp.TextDocumentClientCapabilities()
    workspace = declared.workspace or lsp.WorkspaceClientCapabilities()
    window = declared.window or lsp.WindowClientCapabilities()
    edits = workspace.workspace_edit or lsp.WorkspaceEditClientCapabilities()
    watching = workspace.did_change_watched_files
    experimental = declared.experimental if isinstance(declared.experimental, dict) else {}
    # A client that cannot be told to pull again would miss a commit or a new memory, so it is pushed to.
    pulls_again = bool(workspace.diagnostics and workspace.diagnostics.refresh_support)
    # Helix answers `window/showDocument`, but does not say so. It offers to watch files, and reports only its own.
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
        shows_buttons=window.show_message is not None,
        applies_edits=bool(workspace.apply_edit),
        previews_edits=bool(edits.document_changes) and edits.change_annotation_support is not None,
        watches_files=bool(watching and watching.dynamic_registration) and not is_helix,
        wants_changes=bool(experimental.get(CHANGED)),
        takes_text=bool(experimental.get(ASK)),
        lists_locations=bool(experimental.get(LOCATIONS)),
        follows_command_links=bool(experimental.get(COMMAND_LINKS)),
    )

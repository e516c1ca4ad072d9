"""Renaming a file or folder in the editor takes its anchors and sensor paths along."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence

from lsprotocol import types as lsp

from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.span import Span, normalise, shared_ends
from hive_lsp.errors import UserError
from hive_lsp.features.editor.anchor_index import AnchorIndex, load_index
from hive_lsp.features.lessons.anchors_repair import Changes, after_moves
from hive_lsp.features.lessons.save import edit_memory, edited_text
from hive_lsp.lsp import command_helpers
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer

_ANYTHING = lsp.FileOperationRegistrationOptions([lsp.FileOperationFilter(lsp.FileOperationPattern("**/*"), "file")])


def register(server: HiveServer) -> None:
    answered: set[tuple[str, str]] = set()

    @server.feature(lsp.WORKSPACE_WILL_RENAME_FILES, _ANYTHING)
    async def will_rename(params: lsp.RenameFilesParams) -> lsp.WorkspaceEdit | None:
        """The edit is part of the rename, so one undo takes back both."""
        answered.update((file.old_uri, file.new_uri) for file in params.files)
        edits: dict[Document, Sequence[lsp.TextEdit]] = {}
        for project, moves in (await _moves(server, params.files)).items():
            index = await asyncio.to_thread(load_index, project.repo, project.index)
            unsaved = [file.path for file in server.files_in(project) if file.path in index.by_path]
            for path in {*dict(await asyncio.to_thread(list, _changes(index, moves))), *unsaved}:
                document = await command_helpers.document_at(server, project, path)
                memory = read_memory(path, document.text)[0]
                changes = await asyncio.to_thread(after_moves, memory, moves, index.code) if memory else {}
                try:
                    edits |= {document: [rewriting(document, path, changes)]} if changes else {}
                except UserError as error:
                    server.warn(str(error))
        return server.edit_of(edits) if edits else None

    @server.feature(lsp.WORKSPACE_DID_RENAME_FILES, _ANYTHING)
    async def did_rename(params: lsp.RenameFilesParams) -> None:
        """For a client that tells only afterwards."""
        unasked = [file for file in params.files if (file.old_uri, file.new_uri) not in answered]
        answered.difference_update((file.old_uri, file.new_uri) for file in params.files)
        for project, moves in (await _moves(server, unasked)).items():
            for path, changes in await asyncio.to_thread(list, _changes(await project.lessons(), moves)):
                try:
                    await asyncio.to_thread(edit_memory, project.repo, path, changes)
                except (UserError, OSError) as error:
                    server.warn(str(error))
        for project in list(server.projects.values()):
            await server.refresh(project)


async def _moves(server: HiveServer, files: Sequence[lsp.FileRename]) -> dict[Project, dict[str, str]]:
    moves: dict[Project, dict[str, str]] = {}
    for file in files:
        old, new = await server.project_at(file.old_uri), await server.project_at(file.new_uri)
        if old and new and old[0] is new[0] and old[1]:
            moves.setdefault(old[0], {})[old[1]] = new[1]
    return moves


def _changes(index: AnchorIndex, moves: Mapping[str, str]) -> Iterator[tuple[str, Changes]]:
    return ((path, changes) for path, m in index.by_path.items() if (changes := after_moves(m, moves, index.code)))


def rewriting(document: Document, path: str, changes: Changes) -> lsp.TextEdit:
    """The edit of a memory's front matter that touches the fewest lines."""
    old, new = document.lines.lines, normalise(edited_text(path, document.text, changes)).split("\n")
    # The last line has no line end to replace.
    head, tail = shared_ends(old[:-1], new[:-1])
    lines = "".join(line + document.newline for line in new[head : len(new) - 1 - tail])
    return lsp.TextEdit(document.range(Span(head + 1, 1, len(old) - tail, 1)), lines)

"""Renaming a file or folder in the editor takes its anchors and sensor paths along, on disk too."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lsprotocol import types as lsp

from hive_lsp.core.engine.anchoring import path_after
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.span import Span, normalise, shared_ends
from hive_lsp.errors import UserError
from hive_lsp.features.editor.anchor_index import AnchorIndex
from hive_lsp.features.lessons.anchors_repair import Changes, after_moves
from hive_lsp.features.lessons.save import edit_memory, edited_text
from hive_lsp.lsp import command_helpers
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo import disk
from hive_lsp.repo.disk_changes import changes_to
from hive_lsp.repo.git import Repo

_ANYTHING = lsp.FileOperationRegistrationOptions([lsp.FileOperationFilter(lsp.FileOperationPattern("**/*"), "file")])
_Moves = dict[str, str]  # old path to new


class _LessonEdit(NamedTuple):
    memory: Memory  # as it was saved before the rename
    changes: Changes


def register(server: HiveServer) -> None:
    # Worked out before the rename, while the files were still where the lessons say.
    planned: dict[Project, tuple[_Moves, list[_LessonEdit]]] = {}

    @server.feature(lsp.WORKSPACE_WILL_RENAME_FILES, _ANYTHING)
    async def will_rename(params: lsp.RenameFilesParams) -> lsp.WorkspaceEdit | None:
        edits: dict[Document, Sequence[lsp.TextEdit]] = {}
        for project, moves in (await _moves(server, params.files)).items():
            await server.refresh(project, changes_to(".ai", *moves))
            index = await project.lessons(latest=True)
            rewrites = await asyncio.to_thread(_rewrites, index, moves)
            planned[project] = moves, rewrites
            open_memories = [file.path for file in server.files_in(project) if file.path in index.by_path]
            for path in {*(rewrite.memory.path for rewrite in rewrites), *open_memories}:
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
        """An edit that stayed in an unsaved buffer would switch the rule off, so it is written to disk here."""
        for project, moves in (await _moves(server, params.files)).items():
            planned_moves, rewrites = planned.pop(project, ({}, []))
            if planned_moves != moves:
                rewrites = await asyncio.to_thread(_rewrites, await project.lessons(latest=True), moves)
            for rewrite in rewrites:
                try:
                    await asyncio.to_thread(_save, project.repo, path_after(rewrite.memory.path, moves), rewrite)
                except (UserError, OSError) as error:
                    server.warn(str(error))
            await server.refresh(project, changes_to(".ai", *moves, *moves.values()))


async def _moves(server: HiveServer, files: Sequence[lsp.FileRename]) -> dict[Project, _Moves]:
    moves: dict[Project, _Moves] = {}
    for file in files:
        old, new = await server.project_at(file.old_uri), await server.project_at(file.new_uri)
        if old and new and old[0] is new[0] and old[1]:
            moves.setdefault(old[0], {})[old[1]] = new[1]
    return moves


def _rewrites(index: AnchorIndex, moves: Mapping[str, str]) -> list[_LessonEdit]:
    found = (_LessonEdit(memory, after_moves(memory, moves, index.code)) for memory in index.by_path.values())
    return [rewrite for rewrite in found if rewrite.changes]


def _save(repo: Repo, path: str, rewrite: _LessonEdit) -> None:
    """Unless the client has saved the edit itself."""
    with disk.write_lock(repo):
        saved = read_memory(path, disk.read_text(repo, path))[0]
        if saved and _paths_of(saved) == _paths_of(rewrite.memory):
            edit_memory(repo, path, rewrite.changes)


def _paths_of(memory: Memory) -> object:
    return memory.anchor.paths, memory.sensor and (memory.sensor.paths, memory.sensor.exclude)


def rewriting(document: Document, path: str, changes: Changes) -> lsp.TextEdit:
    """The edit of a memory's front matter that touches the fewest lines."""
    old, new = document.lines.lines, normalise(edited_text(path, document.text, changes)).split("\n")
    # The last line has no line end to replace.
    head, tail = shared_ends(old[:-1], new[:-1])
    lines = "".join(line + document.newline for line in new[head : len(new) - 1 - tail])
    return lsp.TextEdit(document.range(Span(head + 1, 1, len(old) - tail, 1)), lines)

"""What the commands behind lenses and code actions share. Each takes one JSON object."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.uris import from_fs_path

from hive_lsp.core.memory.layout import MEMORIES
from hive_lsp.core.memory.model import Memory
from hive_lsp.errors import UserError
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo import disk
from hive_lsp.repo.disk_changes import changes_to

Arguments = dict[str, Any]


def add_command(server: HiveServer, verb: str, work: Callable[[HiveServer, Arguments], Awaitable[Any]]) -> None:
    @server.command(f"hive-lsp.{verb}")
    async def run(*arguments: Any) -> Any:
        try:
            arguments = arguments or ({},)
            if len(arguments) != 1 or not isinstance(arguments[0], dict):
                raise UserError(f"hive-lsp.{verb} takes one object, with a `uri`")
            return await work(server, arguments[0])
        except (UserError, OSError) as error:
            raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed) from None


def command(title: str, verb: str, **arguments: Any) -> lsp.Command:
    return lsp.Command(title, f"hive-lsp.{verb}", arguments=[arguments])


def text_in(arguments: Arguments, key: str) -> str:
    if not isinstance(value := arguments.get(key) or "", str):
        raise UserError(f"`{key}` must be text")
    return value


def range_in(arguments: Arguments) -> lsp.Range | None:
    if not (given := arguments.get("range")):
        return None
    try:
        return lsp.Range(*(lsp.Position(given[end]["line"], given[end]["character"]) for end in ("start", "end")))
    except (KeyError, TypeError, ValueError):
        raise UserError("`range` must be an LSP range") from None


def range_json(selection: lsp.Range) -> dict[str, Any]:
    ends = {"start": selection.start, "end": selection.end}
    return {name: {"line": end.line, "character": end.character} for name, end in ends.items()}


def lines_of(selection: lsp.Range) -> tuple[int, int]:
    """The first and the last, from 1. A selection of whole lines ends at the start of the next one."""
    first = selection.start.line + 1
    return first, max(first, selection.end.line + bool(selection.end.character))


async def place_of(server: HiveServer, uri: str) -> tuple[Project, str]:
    """Without a `uri`, the first workspace folder."""
    uri = uri or next(iter(server.workspace_uris()), "")
    file = await server.located(uri)
    found = (file.project, file.path) if file and file.project else await server.project_at(uri)
    if not found:
        raise UserError(f"{uri or 'the `uri`'} is not a file in a git repository or under a folder with .ai/")
    return found


async def ensure_project(server: HiveServer, uri: str) -> None:
    """Without git, it is `.ai/` that makes a workspace folder a project."""
    if not await server.project_at(uri) and (folder := server.workspace_folder_of(uri)):
        os.makedirs(os.path.join(folder, MEMORIES), exist_ok=True)


async def require_saved(server: HiveServer, project: Project, path: str) -> None:
    saved = await asyncio.to_thread(saved_document, server, project, path)
    if (await document_at(server, project, path)).text.rstrip() != saved.text.rstrip():
        raise UserError(f"save {path} first")


async def document_at(server: HiveServer, project: Project, path: str) -> Document:
    """The buffer, or else the file on disk."""
    if file := next((file for file in server.files_in(project) if file.path == path), None):
        return file.document
    return await asyncio.to_thread(saved_document, server, project, path)


def saved_document(server: HiveServer, project: Project, path: str) -> Document:
    """An editor drops the byte order mark when it opens the file."""
    data = disk.read_file(project.repo, path) or b""
    return Document(project.uri(path), data.decode("utf-8-sig", errors="replace"), server.encoding)


async def memory_at(server: HiveServer, arguments: Arguments) -> tuple[Project, Memory]:
    """The memory at `uri`, as it is saved."""
    project, path = await place_of(server, text_in(arguments, "uri"))
    await server.refresh(project, changes_to(path or ".ai"))
    if not (memory := (await project.lessons(latest=True)).by_path.get(path)):
        raise UserError(f"{path or 'this folder'} is not a memory that can be read; open one under .ai/memories/")
    return project, memory


async def write_page(project: Project, name: str, text: str) -> str:
    """LSP can show only a file, so a page is kept among the caches. Returns its URI."""
    location = os.path.join(project.repo.state_dir, name)
    await asyncio.to_thread(disk.write_atomically, location, text.encode(errors="replace"))
    return from_fs_path(location) or ""

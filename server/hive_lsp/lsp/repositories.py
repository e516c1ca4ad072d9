"""The repositories that a command is about: one, those below a parent folder, or all of the workspace."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress

from pygls.uris import from_fs_path, to_fs_path

from hive_lsp.errors import UserError
from hive_lsp.lsp.project import Project
from hive_lsp.lsp.server import HiveServer

_DEEPEST = 3
_MOST_FOLDERS = 5000


async def repositories_at(server: HiveServer, uri: str) -> list[Project]:
    """The one around `uri`, or else those below it. Without a `uri`, those of every workspace folder."""
    if projects := await (_around_or_below(server, uri) if uri else workspace_repositories(server)):
        return projects
    raise UserError(f"{uri or 'the workspace'} is not in a git repository or under a folder with .ai/, and holds none")


async def workspace_repositories(server: HiveServer) -> list[Project]:
    """Those of the open files count too, such as a submodule or a file from elsewhere."""
    found = [project for uri in server.workspace_uris() for project in await _around_or_below(server, uri)]
    return list(dict.fromkeys([*found, *(file.project for file in server.files.values() if file.project)]))


async def _around_or_below(server: HiveServer, uri: str) -> list[Project]:
    if around := await server.project_at(uri):
        return [around[0]]
    folder = to_fs_path(uri) if uri.startswith("file:") else None
    below = await asyncio.to_thread(list, _holders_below(folder)) if folder else []
    places = [await server.project_at(from_fs_path(holder) or "") for holder in below]
    return list(dict.fromkeys(place[0] for place in places if place))


def _holders_below(top: str) -> Iterator[str]:
    """The folders with `.git` or `.ai/`, nearest first. It does not look inside them."""
    level = [top]
    for _ in range(_DEEPEST):
        folders = [below for folder in level for below in _subfolders(folder)][:_MOST_FOLDERS]
        holders = [f for f in folders if any(os.path.exists(os.path.join(f, name)) for name in (".git", ".ai"))]
        yield from holders
        level = sorted(set(folders).difference(holders))


def _subfolders(folder: str) -> list[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        visible = (entry for entry in entries if not entry.name.startswith(".") and entry.name != "node_modules")
        return sorted(entry.path for entry in visible if entry.is_dir())
    return []

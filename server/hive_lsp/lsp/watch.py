"""Follows what happens outside the open buffers: files on disk, new repositories, and the editor's own end.

The work tree is watched by the client where it can. Each project watches the rest; see `Project.read`.
"""

import asyncio
import os
import sys
from collections.abc import Collection

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from hive_lsp.features.editor.watched_folders import changes_at
from hive_lsp.lsp import diagnostics
from hive_lsp.lsp.folder_watcher import FolderWatcher
from hive_lsp.lsp.project import OpenFile
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.disk_changes import NO_CHANGES
from hive_lsp.repo.git import folders_above
from hive_lsp.repo.worker import pool

_MARKERS = (".git", ".ai")
_EDITOR_CHECK_SECONDS = 2


def register(server: HiveServer) -> None:
    strays = _Strays(server)
    server.on_open.append(strays.follow)
    server.on_refresh.append(lambda project, _: diagnostics.update(server, server.files_in(project)))

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    async def did_change_watched_files(params: lsp.DidChangeWatchedFilesParams) -> None:
        locations = [location for event in params.changes if (location := to_fs_path(event.uri))]
        strays.notice(locations)
        for project in list(server.projects.values()):
            if (changes := await asyncio.to_thread(changes_at, project.repo, locations)) != NO_CHANGES:
                server.spawn(server.refresh(project, changes))


async def ask_client_to_watch(server: HiveServer) -> None:
    if not server.client.watches_files:
        return
    options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher("**/*")])
    registration = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
    try:
        await server.client_register_capability_async(lsp.RegistrationParams([registration]))
    except JsonRpcException:
        server.client = server.client._replace(watches_files=False)
        await server.choose_watchers()


class _Strays:
    """A file outside git finds its project again when `git init` or a first memory appears above it."""

    def __init__(self, server: HiveServer) -> None:
        self._server = server
        self._watcher = FolderWatcher(self._seen, deep=False)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._turn = asyncio.Lock()

    def _files(self) -> list[OpenFile]:
        files = (file for file in self._server.files.values() if file.document.uri.startswith("file:"))
        return [file for file in files if file.located and not (file.project and file.project.repo.git_dir)]

    def _seen(self, locations: Collection[str] | None) -> None:
        if self._loop and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self.notice, locations or ())

    def notice(self, locations: Collection[str]) -> None:
        if self._files() and any(name in _MARKERS for location in locations for name in location.split(os.sep)[-2:]):
            self._server.spawn(self._relocate())

    async def follow(self, file: OpenFile) -> None:
        await self._server.located(file.document.uri)
        if file in self._files():
            await self._relocate()

    async def _relocate(self) -> None:
        server, self._loop = self._server, asyncio.get_running_loop()
        async with self._turn:
            await self._watch()
            await server.relocate(self._files())
            await self._watch()

    async def _watch(self) -> None:
        folders = [folder for file in self._files() for folder in self._folders_above(file)]
        # `git init` takes a moment, and ends with a write inside `.git`.
        folders += [os.path.join(folder, name) for folder in folders for name in _MARKERS]
        await asyncio.to_thread(self._watcher.watch, frozenset(filter(os.path.isdir, folders)))

    def _folders_above(self, file: OpenFile) -> list[str]:
        """Up to its workspace folder."""
        own = os.path.dirname(to_fs_path(file.document.uri) or "")
        top = self._server.workspace_folder_of(file.document.uri) or own
        return [folder for folder in folders_above(own) if len(folder) >= len(top)]


async def end_with_editor(process_id: int) -> None:
    """Stdin stays open if a child of the dead editor inherited it. In a container the editor is never seen."""
    if sys.platform == "win32" or not _is_running(process_id):
        return
    while _is_running(process_id):
        await asyncio.sleep(_EDITOR_CHECK_SECONDS)
    pool.stop_all()
    os._exit(0)


def _is_running(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)
    except (OSError, OverflowError):
        return False
    return True

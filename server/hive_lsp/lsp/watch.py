"""Notices commits, edited memories and new `.ai/` folders by polling, since many clients watch no files."""

import asyncio
import logging
import os
import sys

from pygls.uris import to_fs_path

from hive_lsp.core.text.terminal import one_line
from hive_lsp.lsp import diagnostics
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.project import OpenFile, Project
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.git import folders_above
from hive_lsp.repo.worker import pool

_INTERVAL = 0.5
_log = logging.getLogger(__name__)


async def watch(server: HiveServer) -> None:
    server.on_refresh.append(lambda project: diagnostics.update(server, server.files_in(project)))
    buffers: list[Document] = []
    markers: dict[str, list[bool]] = {}
    while True:
        await asyncio.sleep(_INTERVAL)
        try:
            server.forget_handled()
            markers = await _relocate(server, markers)
            for project in list(server.projects.values()):
                await _look_at(server, project)
            previous, buffers = buffers, [file.document for file in server.files.values()]
            if previous != buffers and len(buffers) > 1:
                await _follow_moved_code(server)
        except Exception as error:  # the watch must outlive any one fault
            _log.error("%r", error)


async def end_with_editor(process_id: int) -> None:
    """Stdin stays open if a child of the dead editor inherited it. In a container the editor is never seen."""
    if sys.platform == "win32" or not _is_running(process_id):
        return
    while _is_running(process_id):
        await asyncio.sleep(_INTERVAL)
    pool.stop_all()
    os._exit(0)


def _is_running(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)
    except (OSError, OverflowError):
        return False
    return True


async def _look_at(server: HiveServer, project: Project) -> None:
    if await asyncio.to_thread(project.live.is_stale):
        await server.refresh(project)
    silenced = {problem for problem in project.rulebook.problems if problem.unreadable or problem.disables}
    open_paths = {file.path for file in server.files_in(project)}
    # An open memory shows its own problems.
    news = sorted(problem for problem in silenced - project.announced if problem.path not in open_paths)
    project.announced |= silenced
    if news:
        more = f" (and {len(news) - 1} more; `hive-lsp memory lint` lists them)" if len(news) > 1 else ""
        server.warn(one_line(f"{news[0].path}:{news[0].line}: {news[0].message}{more}"))


async def _relocate(server: HiveServer, known: dict[str, list[bool]]) -> dict[str, list[bool]]:
    """A file outside git finds its project again when `git init` or a first memory appears above it."""
    strays = [f for f in server.files.values() if f.located and not (f.project and f.project.repo.git_dir)]
    markers = {file.document.uri: _markers(file) for file in strays}
    for file in strays:
        if any(markers[file.document.uri]) and markers[file.document.uri] != known.get(file.document.uri):
            before, file.located = file.project, False
            await server.located(file.document.uri)
            if file.project is not before:
                file.judged = None
                await diagnostics.update(server, [file])
    return markers


def _markers(file: OpenFile) -> list[bool]:
    folders = folders_above(os.path.realpath(to_fs_path(file.document.uri) or os.sep))
    return [os.path.exists(os.path.join(folder, name)) for folder in folders for name in (".git", ".ai/memories")]


async def _follow_moved_code(server: HiveServer) -> None:
    """Cutting old code from one buffer makes its copy in another a move, and no longer a new finding."""
    for file in list(server.files.values()):
        # A first verdict that is still under way may have read the other buffers before they changed.
        if file.diagnosed.findings if file.diagnosed else not file.judged:
            file.judged = None
            _, report = await server.verdict(file)
            if file.diagnosed not in (None, report):
                await diagnostics.update(server, [file])

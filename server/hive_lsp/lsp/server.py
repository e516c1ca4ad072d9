"""The server's state: the open files, their repositories, and the verdict on each."""

import asyncio
import logging
import os
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextvars import Context
from json import JSONDecodeError
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from hive_lsp import __version__
from hive_lsp.core.engine.report import Report
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.text.terminal import one_line
from hive_lsp.errors import UserError
from hive_lsp.lsp.abilities import ClientAbilities
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.project import OpenFile, Project, drained
from hive_lsp.lsp.protocol import HiveProtocol, lenient_converter
from hive_lsp.lsp.settings import Settings
from hive_lsp.repo.disk_changes import EVERYTHING, NO_CHANGES, DiskChanges
from hive_lsp.repo.git import Repo, find_repo

_log = logging.getLogger(__name__)
_JUPYTER = lsp.NotebookDocumentFilterPattern(pattern="**/*.ipynb", scheme="file")
_NOTEBOOKS = lsp.NotebookDocumentSyncOptions([lsp.NotebookDocumentFilterWithNotebook(_JUPYTER)], save=True)


class HiveServer(LanguageServer):
    protocol: HiveProtocol

    def __init__(self) -> None:
        super().__init__(
            "hive-lsp",
            __version__,
            text_document_sync_kind=lsp.TextDocumentSyncKind.Full,
            notebook_document_sync=_NOTEBOOKS,
            protocol_cls=HiveProtocol,
            converter_factory=lenient_converter,
        )
        self.files: dict[str, OpenFile] = {}
        self.projects: dict[str, Project] = {}
        self.client = ClientAbilities()
        self.settings = Settings()
        # Started after a project's memories, HEAD or saved files have been read again.
        self.on_refresh: list[Callable[[Project, DiskChanges], Coroutine[Any, Any, None]]] = []
        self.on_open: list[Callable[[OpenFile], Coroutine[Any, Any, None]]] = []
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def encoding(self) -> str:
        chosen = self.workspace.position_encoding or "utf-16"
        return str(getattr(chosen, "value", chosen))

    def spawn(self, work: Coroutine[Any, Any, None], context: Context | None = None) -> None:
        task = asyncio.create_task(work, context=context)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    def follow_up(self, work: Coroutine[Any, Any, None]) -> None:
        """Goes on with the user after a command has answered, since a question may stay open for ever."""

        async def explained() -> None:
            try:
                await work
            except (UserError, OSError) as error:
                self.warn(one_line(str(error)))

        # In a context of its own, so that its progress is not tied to the request.
        self.spawn(explained(), Context())

    def _finished(self, task: "asyncio.Task[None]") -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            _log.error("%r", error)

    def report_server_error(self, error: Exception, source: Any) -> None:
        if isinstance(error, JSONDecodeError | UnicodeDecodeError | RecursionError) and source is JsonRpcException:
            self.protocol.refuse(None, lsp.ErrorCodes.ParseError, f"the message is not JSON: {error}")
        else:
            super().report_server_error(error, source)

    def warn(self, message: str) -> None:
        self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, f"hive-lsp: {message}"))

    def files_in(self, project: Project) -> list[OpenFile]:
        return [file for file in list(self.files.values()) if file.project is project]

    def buffers_in(self, project: Project) -> dict[str, str]:
        return {file.path: file.document.text for file in self.files_in(project) if not in_ai_folder(file.path)}

    async def project_at(self, uri: str) -> tuple[Project, str] | None:
        """The repository, or folder with `.ai/`, around a file or folder, and its path there."""
        location = to_fs_path(uri) if uri.startswith("file:") else None
        repo = await asyncio.to_thread(_repo_around, location) if location else None
        path = repo.relative(os.path.realpath(location)) if repo and location else None
        # A commit message, or one of our own pages, is no part of the work tree.
        if not location or not repo or path is None or ".git" in path.split("/"):
            return None
        known = self.projects.get(repo.root)
        if known is None or known.repo != repo:
            tail = os.path.join("", *path.split("/"))
            shown = location.removesuffix(tail) if location.endswith(tail) else repo.root
            if known:
                known.close()
            shown = shown if os.path.realpath(shown) == repo.root else repo.root
            self.projects[repo.root] = known = Project(repo, shown, lambda *seen: self.spawn(self.refresh(*seen)))
            known.client_watches = self._client_watches(known)
        return known, path

    def workspace_uris(self) -> list[str]:
        folders = [folder.uri for folder in self.workspace.folders.values()]
        return folders or list(filter(None, [self.workspace.root_uri]))

    def workspace_folder_of(self, uri: str) -> str | None:
        """The innermost one that holds a file or folder, or is that folder."""
        location = os.path.join((to_fs_path(uri) if uri.startswith("file:") else None) or "", "")
        folders = filter(None, map(to_fs_path, self.workspace_uris()))
        return max((f for f in folders if location.startswith(os.path.join(f, ""))), key=len, default=None)

    def _client_watches(self, project: Project) -> bool:
        """A client watches its workspace folders, and one of those may be only a part of the repository."""
        return self.client.watches_files and self.workspace_folder_of(project.uri("")) is not None

    async def choose_watchers(self) -> None:
        """For when the workspace folders, or what the client will watch, have changed."""
        for project in list(self.projects.values()):
            if project.client_watches != self._client_watches(project):
                project.client_watches = not project.client_watches
                await self.refresh(project, EVERYTHING)

    async def relocate(self, files: Sequence[OpenFile]) -> None:
        """Finds the project of these files again, for when one may have been made around them."""
        moved = set()
        for file in files:
            place = await self.project_at(file.document.uri)
            if place and place[0] is not file.project:
                (file.project, file.path), file.judged = place, None
                moved.add(place[0])
        for project in moved:
            await self.refresh(project, EVERYTHING)

    async def located(self, uri: str) -> OpenFile | None:
        """The open file, once it is known which project it lies in, if any."""
        file = self.files.get(uri)
        if file and not file.located:
            file.project, file.path = await self.project_at(uri) or (None, "")
            file.located = True
        return file

    async def holder_of(self, uri: str) -> OpenFile | None:
        """The open file, or the notebook that has this cell."""
        notebooks = (key for key, file in self.files.items() if any(part.uri == uri for part in file.document.parts))
        return await self.located(uri if uri in self.files else next(notebooks, uri))

    async def verdict(self, file: OpenFile) -> tuple[Document, Report]:
        """The findings in the file's latest version, and that version."""
        await self.located(file.document.uri)
        project = file.project
        if project is None:
            return file.document, Report()
        if file.judged and file.judged[:2] == (file.document, project.live.generation):
            return file.judged[0], file.judged[2]
        if not project.live.knows(file.path):
            await self.refresh(project)
        others = [other for other in self.files_in(project) if other is not file]

        def judge() -> tuple[Document, int, Report]:
            # Read when its turn comes, so that the versions typed in the meantime are never scanned.
            document = file.document
            buffers = {other.path: other.document.text for other in others} | {file.path: document.text}
            report = project.live.findings(file.path, buffers) if project.live.knows(file.path) else Report()
            return document, project.live.generation, report

        try:
            file.judged = await project.in_turn(judge)
        except (UserError, OSError) as error:
            self.cannot_check(project, error)
            return file.document, Report()
        return file.judged[0], file.judged[2]

    async def shown_verdict(self, file: OpenFile) -> tuple[Document, Report]:
        """The verdict behind the diagnostics that the user sees. It waits for an edit's scan, but for no refresh."""
        if file.judged and file.judged[0] is file.document:
            return file.document, file.judged[2]
        return await self.verdict(file)

    def edit_of(self, edits: Mapping[Document, Sequence[lsp.TextEdit]]) -> lsp.WorkspaceEdit:
        """Tied to each document's version, where the client can check that."""
        if not self.client.versioned_edits:
            return lsp.WorkspaceEdit(changes={document.uri: changes for document, changes in edits.items()})
        versioned = lsp.OptionalVersionedTextDocumentIdentifier
        return lsp.WorkspaceEdit(
            document_changes=[lsp.TextDocumentEdit(versioned(d.uri, d.version), e) for d, e in edits.items()]
        )

    async def refresh(self, project: Project, changes: DiskChanges = NO_CHANGES) -> None:
        """Reads these changes on disk, with any others that are waiting, and shows what follows from them."""
        project.pending.put(changes)

        def read() -> DiskChanges:
            # Listed when its turn comes, so that one reading serves all the files that were opened together.
            return project.read([file.path for file in self.files_in(project)], drained(project.pending))

        try:
            changes = await project.in_turn(read)
        except (UserError, OSError) as error:
            project.pending.put(EVERYTHING)
            self.cannot_check(project, error)
            return
        self._announce_silenced(project)
        if changes != NO_CHANGES:
            for listener in self.on_refresh:
                self.spawn(listener(project, changes))

    def _announce_silenced(self, project: Project) -> None:
        """Warns once of each lesson that is not being enforced. An open memory shows its own problems."""
        silenced = {problem for problem in project.rulebook.problems if problem.unreadable or problem.disables}
        open_paths = {file.path for file in self.files_in(project)}
        news = sorted((p for p in silenced - project.announced if p.path not in open_paths), key=lambda p: p[:3])
        project.announced |= silenced
        if news:
            more = f" (and {len(news) - 1} more; `hive-lsp memory lint` lists them)" if len(news) > 1 else ""
            self.warn(one_line(f"{news[0].path}:{news[0].line}: {news[0].message}{more}"))

    def cannot_check(self, project: Project, error: Exception) -> None:
        if str(error) not in project.announced:
            project.announced.add(str(error))
            self.warn(f"{project.repo.root} is not being checked: {error}")


def _repo_around(location: str) -> Repo | None:
    # Away from Windows, `c:/src` would be looked for in the folder that the server was started in.
    if not os.path.isabs(location):
        return None
    folder = os.path.realpath(location)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    try:
        repo = find_repo(folder)
    except UserError as error:
        _log.warning("%s", error)
        return None
    return repo._replace(index_file=None) if repo.git_dir or os.path.isdir(repo.absolute(".ai")) else None

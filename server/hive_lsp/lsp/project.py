"""One repository that the editor has files open in."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from pygls.uris import from_fs_path

from hive_lsp.core.engine.report import Report
from hive_lsp.core.engine.rule import Rulebook
from hive_lsp.core.memory.model import Problem
from hive_lsp.errors import UserError
from hive_lsp.features.editor.anchor_index import AnchorIndex, load_index
from hive_lsp.features.editor.live import LiveCheck
from hive_lsp.features.lessons.anchored_code import Code, History
from hive_lsp.lsp.documents import Document
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import Tree

T = TypeVar("T")
_QUICK_RELOAD = 0.05


class Project:
    def __init__(self, repo: Repo, shown_root: str) -> None:
        self.repo = repo
        self.live = LiveCheck(repo)
        self.index: AnchorIndex | None = None
        self._indexing: tuple[int, asyncio.Future[AnchorIndex]] | None = None  # with the generation that it is for
        self.announced: set[Problem | str] = set()
        self._shown_root = shown_root  # differs from the real one in a workspace opened through a link
        self._thread = ThreadPoolExecutor(1)

    @property
    def rulebook(self) -> Rulebook:
        return self.live.case.rulebook if self.live.case else Rulebook()

    def uri(self, path: str) -> str:
        return from_fs_path(os.path.join(self._shown_root, *path.split("/"))) or ""

    async def in_turn(self, work: Callable[[], T]) -> T:
        """Runs work on `live`, one piece at a time, while the server goes on answering."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def lessons(self, *, latest: bool = False) -> AnchorIndex:
        """The memories, indexed. If reading them again is slow the last ones serve, unless `latest` is set."""
        if self._indexing is None or self._indexing[0] != self.live.generation:
            self._indexing = self.live.generation, asyncio.ensure_future(self._reindex(self._indexing))
        loading = self._indexing[1]
        if not loading.done():
            await asyncio.wait([loading], timeout=_QUICK_RELOAD if self.index and not latest else None)
        return self.index if self.index and not loading.done() else loading.result()

    async def _reindex(self, earlier: "tuple[int, asyncio.Future[AnchorIndex]] | None") -> AnchorIndex:
        if earlier:
            await asyncio.wait([earlier[1]])
        try:
            self.index = await asyncio.to_thread(load_index, self.repo, self.index)
        except (UserError, OSError):  # the user hears of it once, from the diagnostics
            self.index = self.index or AnchorIndex((), Code(Tree(self.repo)), History(self.repo))
        return self.index


class OpenFile:
    """A file that is open in the editor, with its latest verdict."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.project: Project | None = None
        self.path = ""  # from the project's root
        self.located = False
        self.judged: tuple[Document, int, Report] | None = None  # with the project's generation at the time
        self.diagnosed: Report | None = None  # what the editor was last told; a hover may have judged since

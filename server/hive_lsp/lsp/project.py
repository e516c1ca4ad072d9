"""One repository that the editor has files open in."""

import asyncio
import os
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

from lsprotocol import types as lsp
from pygls.uris import from_fs_path

from hive_lsp.core.engine.report import Report
from hive_lsp.core.engine.rule import Rulebook
from hive_lsp.core.memory.layout import roots_above
from hive_lsp.core.memory.model import Problem
from hive_lsp.errors import UserError
from hive_lsp.features.editor.anchor_index import AnchorIndex, load_index
from hive_lsp.features.editor.live import LiveCheck
from hive_lsp.features.editor.watched_folders import changes_at, folders_to_watch
from hive_lsp.features.lessons.anchored_code import Code, History
from hive_lsp.lsp.documents import Document
from hive_lsp.lsp.folder_watcher import FolderWatcher
from hive_lsp.repo.disk_changes import EVERYTHING, NO_CHANGES, DiskChanges, combined
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import Tree

T = TypeVar("T")
_QUICK_RELOAD = 0.05
_NO_RULES = Rulebook()


class Project:
    def __init__(self, repo: Repo, shown_root: str, on_change: Callable[["Project", DiskChanges], None]) -> None:
        """`on_change` is called in the event loop with what the project's own watchers see."""
        self.repo = repo
        self.live = LiveCheck(repo)
        self.index: AnchorIndex | None = None
        self.announced: set[Problem | str] = set()
        self.client_watches = False  # the editor reports the changes in this work tree
        self.scan_rows: dict[str, list[lsp.Diagnostic]] | None = None  # by path, while a scan is shown
        self.has_hook: bool | None = None  # None until it is next asked
        self.pending: SimpleQueue[DiskChanges] = SimpleQueue()
        self._shown_root = shown_root  # differs from the real one in a workspace opened through a link
        self._thread = ThreadPoolExecutor(1)
        self._unindexed: SimpleQueue[DiskChanges] = SimpleQueue()
        self._indexing: asyncio.Future[AnchorIndex] | None = None
        self._indexed_rulebook: Rulebook | None = None
        self._watches_tree = False
        loop = asyncio.get_running_loop()

        def seen(locations: Collection[str] | None) -> None:
            changes = EVERYTHING if locations is None else changes_at(repo, locations)
            if changes != NO_CHANGES and not loop.is_closed():
                loop.call_soon_threadsafe(on_change, self, changes)

        self._shallow, self._deep = FolderWatcher(seen, deep=False), FolderWatcher(seen, deep=True)

    @property
    def name(self) -> str:
        return os.path.basename(self._shown_root.rstrip("/\\")) or self._shown_root

    @property
    def rulebook(self) -> Rulebook:
        """The same object for as long as no memory changes."""
        return self.live.inputs.rulebook if self.live.inputs else _NO_RULES

    def uri(self, path: str) -> str:
        return from_fs_path(os.path.join(self._shown_root, *path.split("/"))) or ""

    async def in_turn(self, work: Callable[[], T]) -> T:
        """Runs work on `live`, one piece at a time, while the server goes on answering."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def read(self, open_paths: Collection[str], changes: DiskChanges) -> DiskChanges:
        """Brings `live` up to date, and returns what has changed since the last reading. Call it in turn."""
        is_first = self.live.inputs is None and changes == NO_CHANGES
        # It watches before it reads, so that no change is missed.
        if self._watch(open_paths) or (changes != NO_CHANGES and self._may_miss_changes()):
            changes = EVERYTHING
        changes = self.live.refresh(open_paths, changes)
        # What was read may have brought the first lesson, or another ignore file.
        if self._watch(open_paths):
            changes = self.live.refresh(open_paths, EVERYTHING)
        if changes != NO_CHANGES:
            self.has_hook = None
            self._unindexed.put(changes)
        return NO_CHANGES if is_first else changes

    def _may_miss_changes(self) -> bool:
        is_watched = self.client_watches or self._watches_tree
        return not (is_watched and self._shallow.is_complete and self._deep.is_complete)

    def _watch(self, open_paths: Collection[str]) -> bool:
        """True if it has just begun to watch the whole work tree, which a repository without lessons is spared."""
        roots = {"", *(root for path in open_paths for root in roots_above(path))}
        has_lessons = self.rulebook.rules or any(os.path.isdir(self.repo.absolute(f"{root}.ai")) for root in roots)
        # Without git, no file bears on another's verdict.
        is_needed = self.scan_rows is not None or bool(self.repo.git_dir and has_lessons)
        watched, self._watches_tree = self._watches_tree, is_needed and not self.client_watches
        folders = folders_to_watch(self.repo, open_paths, self.live.ignored if self._watches_tree else None)
        self._shallow.watch(folders.shallow)
        self._deep.watch(folders.deep)
        return self._watches_tree and not watched

    def close(self) -> None:
        for watcher in (self._shallow, self._deep):
            self._thread.submit(watcher.watch, frozenset())

    async def lessons(self, *, latest: bool = False) -> AnchorIndex:
        """The memories, indexed. If reading them again is slow the last ones serve, unless `latest` is set."""
        if self._indexing is None or not self._unindexed.empty() or self._indexed_rulebook is not self.rulebook:
            memories_changed, self._indexed_rulebook = self._indexed_rulebook is not self.rulebook, self.rulebook
            reindexing = self._reindex(self._indexing, drained(self._unindexed), memories_changed)
            self._indexing = asyncio.ensure_future(reindexing)
        loading = self._indexing
        if not loading.done():
            await asyncio.wait([loading], timeout=_QUICK_RELOAD if self.index and not latest else None)
        return self.index if self.index and not loading.done() else loading.result()

    async def _reindex(
        self, earlier: "asyncio.Future[AnchorIndex] | None", changes: DiskChanges, memories_changed: bool
    ) -> AnchorIndex:
        if earlier:
            await asyncio.wait([earlier])
        # The diagnostics have just looked at every memory file.
        loaded = self.live.inputs.comparison.after.loaded_rulebook if self.live.inputs else None
        stamps = loaded[0] if loaded else None
        try:
            self.index = await asyncio.to_thread(load_index, self.repo, self.index, changes, memories_changed, stamps)
        except (UserError, OSError):  # the user hears of it once, from the diagnostics
            self.index = self.index or AnchorIndex((), Code(Tree(self.repo)), History(self.repo))
            self.pending.put(EVERYTHING)
        return self.index


def drained(queue: SimpleQueue[DiskChanges]) -> DiskChanges:
    return combined(queue.get() for _ in range(queue.qsize()))


class OpenFile:
    """A file that is open in the editor, with its latest verdict."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.project: Project | None = None
        self.path = ""  # from the project's root
        self.located = False
        self.judged: tuple[Document, int, Report] | None = None  # with the project's generation at the time
        self.diagnosed: Report | None = None  # what the editor was last told; a hover may have judged since

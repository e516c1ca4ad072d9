"""The memories of a repository, or the notes of a vault, kept loaded and indexed between the searches of a server."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING

from hive_lsp.core.memory.model import Memory
from hive_lsp.errors import UserError
from hive_lsp.features.recall.index import full_text
from hive_lsp.features.recall.index.catalogue import Catalogue
from hive_lsp.features.recall.index.lexical import Relevance, relevance
from hive_lsp.features.recall.index.ranking import fuse
from hive_lsp.repo import store
from hive_lsp.repo.databases import with_database
from hive_lsp.repo.extras import has_extra, missing_extra
from hive_lsp.repo.git import Repo
from hive_lsp.repo.records import Held
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.worker.runner import Progress

if TYPE_CHECKING:
    from hive_lsp.features.recall.index.semantic import MeaningIndex

# Up to this many files, a search looks at each for a change. Above it that would be most of the search, so it looks
# at their folders, which shows a file added, removed or replaced, and at each file only once in a while.
_FEW_FILES = 1000
_TRUSTED_SECONDS = 2.0


class Corpus:
    def __init__(self, home: Repo, *, is_vault: bool = False) -> None:
        self.home, self._is_vault = home, is_vault
        self.memories: list[Memory] = []
        self.catalogue = Catalogue(self.memories)
        self._lock = threading.RLock()
        self._stamps: Mapping[str, str] | None = None
        self._folders: dict[str, int] = {}
        self._texts: full_text.TextIndex | None = None
        self._meanings: MeaningIndex | None = None
        self._texts_for: list[Memory] | None = None
        self._held: Held[Memory] = {}
        self._scanned_at = 0.0

    @contextmanager
    def current(self) -> Iterator[list[Memory]]:
        """The memories as they are on disk. Positions in this list hold until the block ends."""
        with self._lock:
            is_trusted = len(self.memories) > _FEW_FILES and time.monotonic() - self._scanned_at < _TRUSTED_SECONDS
            if not is_trusted or self._folders != _times_of(self._folders):
                self._refresh()
            yield self.memories

    def _scan(self) -> dict[str, str]:
        if self._is_vault:
            from hive_lsp.features.recall.vaults import note_stamps

            return note_stamps(self.home)
        return WorkTree(self.home).memory_stamps()

    def _refresh(self) -> None:
        before = _times_of(self._folders)
        stamps = self._scan()
        if stamps != self._stamps:
            if self._is_vault:
                from hive_lsp.features.recall.vaults import load_notes

                self.memories = load_notes(self.home, stamps)
            else:
                self.memories = store.load_memories(self.home, stamps, self._held)
            self._stamps, self.catalogue = stamps, Catalogue(self.memories)
        holders = {path.rpartition("/")[0] for path in stamps}
        folders = {*holders, *(folder.rpartition("/")[0] for folder in holders)}
        # The times from before the scan, so that a change made during it is seen next time.
        self._folders = {place: before.get(place, 0) for place in map(self.home.absolute, folders)}
        self._scanned_at = time.monotonic()

    def relevance(
        self, query: str, admits: Callable[[int], bool], *, semantic: bool = False, wanted: int = 30
    ) -> dict[int, Relevance]:
        """By position. Call it inside `current`."""
        if not self.memories:
            return {}
        found = self._by_words(query, admits, wanted)
        return fuse(found, self.meanings().similar(query, admits)) if semantic else found

    def _by_words(self, query: str, admits: Callable[[int], bool], wanted: int) -> dict[int, Relevance]:
        def look_up(texts: full_text.TextIndex) -> dict[int, Relevance]:
            if self._texts_for is not self.memories or texts.was_changed_by_another_process:
                texts.sync(self.memories)
            self._texts, self._texts_for = texts, self.memories
            return relevance(texts, query, admits, wanted)

        if self._texts is not None:
            with suppress(sqlite3.DatabaseError):
                return look_up(self._texts)
        return with_database(
            self.home, self._name(f"search-{full_text.VERSION}"), lambda db: look_up(full_text.TextIndex(db))
        )

    def meanings(self, progress: Progress | None = None) -> "MeaningIndex":
        """Embeds what is new. Call it inside `current`, where there is a memory."""
        if not has_extra("semantic"):
            raise UserError(missing_extra("semantic"))
        from hive_lsp.features.recall.embedder import load_embedder
        from hive_lsp.features.recall.index.semantic import MeaningIndex

        embedder, known = load_embedder(), self._meanings
        if not known or known.memories is not self.memories or known.embedder != embedder:
            known = self._meanings = with_database(
                self.home, self._name("meaning-1"), lambda db: MeaningIndex(db, embedder, self.memories, progress)
            )
        return known

    def _name(self, stem: str) -> str:
        """Linked worktrees share a state folder, and each has its own memories."""
        is_linked = self.home.git_dir != self.home.common_dir
        return f"{stem}-{blake2b(os.fsencode(self.home.root), digest_size=6).hexdigest()}" if is_linked else stem


def _times_of(folders: Mapping[str, int]) -> dict[str, int]:
    times = {}
    for folder in folders:
        with suppress(OSError):
            times[folder] = os.stat(folder).st_mtime_ns
    return times


@lru_cache(maxsize=16)
def corpus_of(home: Repo, *, is_vault: bool = False) -> Corpus:
    return Corpus(home, is_vault=is_vault)


def vault_corpora() -> tuple[list[Corpus], list[str]]:
    """The user's vaults, and what is wrong with the configuration that names them."""
    from hive_lsp.repo.user_config import load_user_config

    config = load_user_config()
    remarks = [f"{problem.path}:{problem.line}: {problem.message}" for problem in config.problems]
    remarks += [f"{config.path}: the vault {v} is not a folder" for v in config.vaults if not os.path.isdir(v)]
    return [corpus_of(Repo(vault), is_vault=True) for vault in config.vaults if os.path.isdir(vault)], remarks


def embed_ahead(repo: Repo, progress: Progress | None, *, vaults: bool) -> None:
    """Does the slow part of a first search by meaning, for a caller that can show its progress."""
    for corpus in (corpus_of(repo), *(vault_corpora()[0] if vaults else ())):
        with corpus.current() as memories:
            if memories:
                corpus.meanings(progress)

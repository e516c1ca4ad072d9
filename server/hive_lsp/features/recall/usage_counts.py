"""How often each memory was read on this machine. Linked worktrees share the counts."""

import sqlite3
import time
from collections.abc import Collection
from contextlib import closing

from hive_lsp.core.memory.model import Memory
from hive_lsp.features.recall.index.usage import Usage
from hive_lsp.repo.databases import with_database
from hive_lsp.repo.git import Repo

_NAME = "usage-1"
_SCHEMA = "CREATE TABLE IF NOT EXISTS usage (memory TEXT PRIMARY KEY, reads INTEGER, confidence REAL, read_at REAL)"


def usage_key(memory: Memory) -> str:
    """The same when the memory's file moves to another scope."""
    return ascii(memory.root + memory.id)


def load_usage(repo: Repo) -> dict[str, Usage]:
    """By `usage_key`, faded to the present."""

    def load(database: sqlite3.Connection) -> dict[str, Usage]:
        with closing(database):
            database.execute(_SCHEMA)
            now, rows = time.time(), database.execute("SELECT * FROM usage")
            return {key: Usage(reads, confidence).after(now - at) for key, reads, confidence, at in rows}

    return with_database(repo, _NAME, load)


def reinforce(repo: Repo, memories: Collection[Memory]) -> list[Usage]:
    """Counts one reading of each, in one transaction, so that no count of another process is lost."""

    def count(database: sqlite3.Connection) -> list[Usage]:
        with closing(database), database:
            database.execute("BEGIN IMMEDIATE")
            database.execute(_SCHEMA)
            return [_count_one(database, usage_key(memory), time.time()) for memory in memories]

    return with_database(repo, _NAME, count) if memories else []


def _count_one(database: sqlite3.Connection, key: str, now: float) -> Usage:
    row = database.execute("SELECT reads, confidence, read_at FROM usage WHERE memory = ?", (key,)).fetchone()
    usage = (Usage(row[0], row[1]).after(now - row[2]) if row else Usage()).reinforced()
    database.execute("INSERT OR REPLACE INTO usage VALUES (?, ?, ?, ?)", (key, *usage, now))
    return usage

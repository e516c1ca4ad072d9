"""SQLite files in the state folder. One that is damaged is started afresh, and one that cannot be used costs time."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from hive_lsp.repo.git import Repo

T = TypeVar("T")
_PATIENCE = 30.0
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


def with_database(repo: Repo, name: str, use: Callable[[sqlite3.Connection], T]) -> T:
    """Where the file will not do, `use` gets a database in memory. It may keep the connection."""
    location = os.path.join(repo.state_dir, f"{name}.sqlite")
    for _ in range(2):
        try:
            os.makedirs(repo.state_dir, exist_ok=True)
            if os.path.islink(location):
                os.unlink(location)
            return _used(_connect(location), use)
        except OSError:
            break
        except sqlite3.DatabaseError as error:
            if not getattr(error, "sqlite_errorname", "").startswith(_DAMAGED):
                break
        with suppress(OSError):
            os.unlink(location)
    return use(_connect(":memory:"))


def _used(connection: sqlite3.Connection, use: Callable[[sqlite3.Connection], T]) -> T:
    """A connection that fails is closed at once, since Windows deletes no file that is open."""
    try:
        return use(connection)
    except sqlite3.DatabaseError:
        connection.close()
        raise


def _connect(location: str) -> sqlite3.Connection:
    return sqlite3.connect(location, timeout=_PATIENCE, isolation_level=None, check_same_thread=False)

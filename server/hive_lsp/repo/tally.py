"""Counts, in this clone alone, what the hooks caught. No verdict depends on it."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import NamedTuple

from hive_lsp.engine.report import Finding
from hive_lsp.errors import UserError
from hive_lsp.repo import clock
from hive_lsp.repo.git import Repo

_FILE = "catches-v1.sqlite"
_TABLE = "CREATE TABLE IF NOT EXISTS catches (at TEXT, hook TEXT, root TEXT, memory TEXT, refused INTEGER)"
_TOTALS = "SELECT root, memory, sum(refused), sum(NOT refused), max(at) FROM catches GROUP BY root, memory"


class Tally(NamedTuple):
    refusals: int = 0
    warnings: int = 0
    last_fired: str | None = None


def record(repo: Repo, hook: str, findings: Iterable[Finding]) -> None:
    """One run of a hook counts once for each lesson, however many findings it had."""
    refused: dict[tuple[str, str], bool] = {}
    for finding in findings:
        key = (finding.rule.root, finding.memory)
        refused[key] = refused.get(key, False) or finding.refuses
    rows = [(clock.now(), hook, *key, value) for key, value in refused.items()]
    with suppress(OSError, sqlite3.Error, UnicodeError):
        os.makedirs(repo.state_dir, exist_ok=True)
        with closing(sqlite3.connect(os.path.join(repo.state_dir, _FILE))) as database, database:
            database.execute(_TABLE)
            database.executemany("INSERT INTO catches VALUES (?, ?, ?, ?, ?)", rows)


def totals(repo: Repo) -> dict[tuple[str, str], Tally]:
    """By each memory's root and id."""
    location = os.path.join(repo.state_dir, _FILE)
    if not os.path.exists(location):
        return {}
    try:
        with closing(sqlite3.connect(location)) as database:
            database.execute(_TABLE)
            return {(root, memory): Tally(*counts) for root, memory, *counts in database.execute(_TOTALS)}
    except sqlite3.Error as error:
        raise UserError(f"the counts cannot be read ({error}); delete {location} to start again") from None

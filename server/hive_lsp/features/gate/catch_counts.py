"""Counts, in this clone alone, what the hooks caught. No verdict depends on it."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import NamedTuple

from hive_lsp.core.engine.report import Finding
from hive_lsp.repo import clock
from hive_lsp.repo.databases import with_database
from hive_lsp.repo.git import Repo

_NAME = "catches-v1"
_TABLE = "CREATE TABLE IF NOT EXISTS catches (at TEXT, hook TEXT, root TEXT, memory TEXT, refused INTEGER)"
_TOTALS = "SELECT root, memory, sum(refused), sum(NOT refused), max(at) FROM catches GROUP BY root, memory"


class CatchCounts(NamedTuple):
    refusals: int = 0
    warnings: int = 0
    last_fired: str | None = None


def record(repo: Repo, hook: str, findings: Iterable[Finding]) -> None:
    """One run of a hook counts once for each lesson, however many findings it had."""
    refused: dict[tuple[str, str], bool] = {}
    for finding in findings:
        key = (finding.rule.root, finding.memory)
        refused[key] = refused.get(key, False) or finding.refuses
    record_lessons(repo, hook, [(*key, value) for key, value in refused.items()])


def record_lessons(repo: Repo, hook: str, catches: Iterable[tuple[str, str, bool]]) -> None:
    """Each is a memory's root, its id, and whether it refused."""
    rows = [(clock.now(), hook, *catch) for catch in catches]

    def insert(database: sqlite3.Connection) -> None:
        with closing(database), database:
            database.execute("BEGIN IMMEDIATE")
            database.execute(_TABLE)
            database.executemany("INSERT INTO catches VALUES (?, ?, ?, ?, ?)", rows)

    with suppress(UnicodeError):
        with_database(repo, _NAME, insert)


def totals(repo: Repo) -> dict[tuple[str, str], CatchCounts]:
    """By each memory's root and id."""

    def load(database: sqlite3.Connection) -> dict[tuple[str, str], CatchCounts]:
        with closing(database):
            database.execute(_TABLE)
            return {(root, memory): CatchCounts(*counts) for root, memory, *counts in database.execute(_TOTALS)}

    return with_database(repo, _NAME, load)

"""The full-text index: an SQLite FTS5 table, kept in step with the memories."""

import json
import sqlite3
from collections.abc import Collection, Mapping
from hashlib import blake2b
from math import log

from hive_lsp.core.memory.model import Memory
from hive_lsp.features.recall.index.words import words

# Raise it when the same text would be indexed differently.
VERSION = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT UNIQUE);
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(title, labels, anchors, body, tokenize = 'porter ascii');
"""
_WEIGHTS = "3.0, 2.0, 0.7, 0.7"
_SCORES = f"SELECT rowid, bm25(texts, {_WEIGHTS}) FROM texts WHERE texts MATCH ?"


class TextIndex:
    """A memory is known by its position in the list that `sync` was last given."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(_SCHEMA)
        self._positions: dict[int, int] = {}
        self._rows: list[int] = []
        self._version: object = None

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def was_changed_by_another_process(self) -> bool:
        return bool(self._database.execute("PRAGMA data_version").fetchone() != self._version)

    def sync(self, memories: Collection[Memory]) -> None:
        """Indexes only what is new or changed."""
        fields = {_digest(memory.path, texts := _fields(memory)): texts for memory in memories}
        rows = self._stored()
        if rows.keys() != fields.keys():
            with self._database:
                self._database.execute("BEGIN IMMEDIATE")
                rows = self._update(self._stored(), fields)
        self._rows = [rows[digest] for digest in fields]
        self._positions = {row: position for position, row in enumerate(self._rows)}

    def _stored(self) -> dict[str, int]:
        self._version = self._database.execute("PRAGMA data_version").fetchone()
        return dict(self._database.execute("SELECT digest, id FROM entries"))

    def _update(self, rows: dict[str, int], fields: Mapping[str, tuple[str, ...]]) -> dict[str, int]:
        execute = self._database.execute
        for digest in rows.keys() - fields.keys():
            execute("DELETE FROM entries WHERE id = ?", (rows[digest],))
            execute("DELETE FROM texts WHERE rowid = ?", (rows[digest],))
        for digest in (digest for digest in fields if digest not in rows):
            rows[digest] = execute("INSERT INTO entries (digest) VALUES (?)", (digest,)).lastrowid or 0
            values = (rows[digest], *(" ".join(words(text)) for text in fields[digest]))
            execute("INSERT INTO texts (rowid, title, labels, anchors, body) VALUES (?, ?, ?, ?, ?)", values)
        return rows

    def count(self, expression: str) -> int:
        return int(
            self._database.execute("SELECT count(*) FROM texts WHERE texts MATCH ?", (expression,)).fetchone()[0]
        )

    def strengths(self, expression: str, count: int, among: Collection[int] | None = None) -> dict[int, float]:
        """For each memory with the phrase, BM25's term frequency part, which lies between 0 and 2.2.

        FTS5's own measure of rarity is divided out: it is nil for a word in half of the memories, and so is useless
        to a team that has three.
        """
        if among is None:
            found = self._database.execute(_SCORES, (expression,))
        else:
            rows = json.dumps([self._rows[position] for position in among])
            found = self._database.execute(
                f"{_SCORES} AND +rowid IN (SELECT value FROM json_each(?))", (expression, rows)
            )
        rarity = log((max(len(self) - count, 0) + 0.5) / (count + 0.5))
        scale = -1 / (rarity if rarity > 0 else 1e-6)
        positions = self._positions
        return {positions[row]: score * scale for row, score in found if row in positions}


def _fields(memory: Memory) -> tuple[str, ...]:
    sensor = memory.sensor
    keywords = memory.activation.keywords if memory.activation else ()
    # A title that was made from the slug would count twice.
    slug = "" if memory.slug.replace("-", " ").lower() in memory.title.lower() else memory.slug
    labels = (slug, memory.type, *memory.tags, *keywords, memory.topic, memory.domain, memory.module)
    about_sensor = (sensor.message if sensor.message != memory.title else "", sensor.incident) if sensor else ()
    return (
        memory.title,
        " ".join(filter(None, labels)),
        " ".join((*memory.anchor.symbols, *memory.anchor.paths)),
        " ".join(filter(None, (memory.body.replace(f"# {memory.title}", "", 1), *about_sensor))),
    )


def _digest(path: str, fields: tuple[str, ...]) -> str:
    return blake2b("\0".join((path, *fields)).encode(errors="replace"), digest_size=12).hexdigest()

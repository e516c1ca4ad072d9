"""Search by meaning. Each passage is embedded once, and kept under a digest of its text and the model's name."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from hashlib import blake2b
from textwrap import wrap
from typing import Any, NamedTuple

import numpy

from hive_lsp.core.memory.model import Memory

# Small models read about 250 tokens at a time.
_PASSAGE_LENGTH = 700
_MOST_PASSAGES = 8
_BATCH = 32
# Below this cosine, two texts have nothing to do with each other.
_UNRELATED = 0.2
_NEAREST = 50


class Embedder(NamedTuple):
    name: str
    embed: Callable[[Sequence[str]], Iterable[Any]]  # gives vectors of length 1


class MeaningIndex:
    def __init__(
        self,
        database: sqlite3.Connection,
        embedder: Embedder,
        memories: list[Memory],
        progress: Callable[[int, int], None] | None,
    ) -> None:
        self.embedder, self.memories, self._progress = embedder, memories, progress
        passages = [(position, text) for position, memory in enumerate(memories) for text in _passages(memory)]
        self._owners = [position for position, _ in passages]
        with closing(database):
            vectors = self._vectors(database, [text for _, text in passages])
        self._matrix = numpy.frombuffer(b"".join(vectors), dtype="<f4").reshape(len(vectors), -1)

    def _vectors(self, database: sqlite3.Connection, texts: list[str]) -> list[bytes]:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (digest TEXT PRIMARY KEY, vector BLOB)")
        stored = dict(database.execute("SELECT digest, vector FROM vectors"))
        digests = [blake2b(f"{self.embedder.name}\0{text}".encode(), digest_size=12).hexdigest() for text in texts]
        missing = list({d: text for d, text in zip(digests, texts, strict=True) if d not in stored}.items())
        # A batch at a time, so that an interrupted first run is not lost.
        for start in range(0, len(missing), _BATCH):
            if self._progress:
                self._progress(start, len(missing))
            keys, batch = zip(*missing[start : start + _BATCH], strict=True)
            vectors = (vector.astype("<f4").tobytes() for vector in self.embedder.embed(batch))
            stored |= (fresh := dict(zip(keys, vectors, strict=True)))
            _write(database, "INSERT OR REPLACE INTO vectors VALUES (?, ?)", list(fresh.items()))
        _write(database, "DELETE FROM vectors WHERE digest = ?", [(key,) for key in stored.keys() - set(digests)])
        return [stored[digest] for digest in digests]

    def similar(self, query: str, admits: Callable[[int], bool]) -> dict[int, float]:
        """The nearest memories by position, each with how far its best passage lies above the unrelated."""
        (vector,) = self.embedder.embed([_encodable(query)])
        cosines = self._matrix @ vector.astype("<f4")
        nearest: dict[int, float] = {}
        for passage in numpy.argsort(-cosines, kind="stable"):
            if cosines[passage] <= _UNRELATED or len(nearest) == _NEAREST:
                break
            if admits(self._owners[passage]):
                nearest.setdefault(self._owners[passage], float(cosines[passage]) - _UNRELATED)
        return nearest


def _write(database: sqlite3.Connection, statement: str, rows: Sequence[tuple[Any, ...]]) -> None:
    if rows:
        with database:
            database.execute("BEGIN IMMEDIATE")
            database.executemany(statement, rows)


def _passages(memory: Memory) -> list[str]:
    body = " ".join(memory.body.replace(f"# {memory.title}", "", 1).split())[: _PASSAGE_LENGTH * _MOST_PASSAGES]
    pieces = wrap(body, _PASSAGE_LENGTH, break_on_hyphens=False) if len(body) > _PASSAGE_LENGTH else [body]
    return [_encodable(f"{memory.title}. {piece}") for piece in pieces]


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()

"""Caches of plain values under the state folder. A missing, damaged or unwritable cache only costs time."""

import marshal
import os
import zlib
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from typing import Any

from hive_lsp import core
from hive_lsp.repo.disk import write_atomically
from hive_lsp.repo.git import Repo
from hive_lsp.version import VERSION

_SPARE_ENTRIES = 200


class Cache:
    def __init__(self, repo: Repo, name: str) -> None:
        self._location = os.path.join(repo.state_dir, f"{name}.cache") if repo.use_cache else None
        self._stored = self._load()
        self._used: dict[str, Any] = {}
        self._grew = False

    def _load(self) -> dict[str, Any]:
        if self._location:
            with suppress(OSError), open(self._location, "rb") as file:
                seal, content = file.readline(), file.read()
                if seal == _seal(content):
                    return dict(marshal.loads(content))
        return {}

    def get(self, key: str) -> Any:
        if (value := self._stored.get(key)) is not None:
            self._used[key] = value
        return value

    def put(self, key: str, value: Any) -> None:
        self._used[key] = value
        self._grew = True

    def save(self) -> None:
        """Keeps what was used, and a few of the latest other entries for the other side of a change."""
        if self._location and self._grew:
            spare = [(key, value) for key, value in self._stored.items() if key not in self._used][-_SPARE_ENTRIES:]
            content = marshal.dumps(dict(spare) | self._used)
            self._grew = False
            with suppress(OSError):
                write_atomically(self._location, _seal(content) + content)


def _seal(content: bytes) -> bytes:
    return f"{VERSION} {_code_stamp()} {zlib.crc32(content)}\n".encode()


@cache
def _code_stamp() -> int:
    """Differs when the code that fills the caches does, so that an upgrade never trusts an older answer.

    That is the two lower tiers and the matchers. A feature that changes the form of its entries renames its cache.
    """
    matchers = [PathFinder.find_spec(name) for name in ("ast_grep_py", "regress")]
    installed = sum(os.stat(spec.origin).st_mtime_ns for spec in matchers if spec and spec.origin)
    return installed + sum(map(_folder_stamp, (*core.__path__, os.path.dirname(__file__))))


def _folder_stamp(folder: str) -> int:
    """Adds up the sizes of the files below a folder, and when they last changed: some installers give all one time.

    Bytecode comes and goes, and is left out.
    """
    with os.scandir(folder) as entries:
        return sum(
            _folder_stamp(entry.path) if entry.is_dir() else entry.stat().st_mtime_ns + entry.stat().st_size
            for entry in entries
            if entry.name != "__pycache__"
        )

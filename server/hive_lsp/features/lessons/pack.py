"""Reads the pack: the lessons and the knowledge of APIs that ship with the program."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from hive_lsp.core.memory.layout import MEMORIES
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.reader import read_memory


@cache
def pack_folder(name: str) -> list[Memory]:
    """The lessons in one folder of the pack."""
    entries = sorted((files("hive_lsp") / "pack" / name).iterdir(), key=lambda entry: entry.name)
    read = (read_memory(f"{MEMORIES}team/{entry.name}", entry.read_text("utf-8")) for entry in entries)
    return [memory for memory, _ in read if memory]


@cache
def known_mistakes() -> dict[str, Any]:
    """The table of each family of languages."""
    return tomllib.loads((files("hive_lsp") / "pack" / "known-mistakes.toml").read_text("utf-8"))

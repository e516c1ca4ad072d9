"""Narrows a search."""

from typing import NamedTuple

from hive_lsp.core.engine.scope import entries, matches
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.spelling import folded

ANY_STATUS = "all"


class Filters(NamedTuple):
    """An empty field lets everything through. Of `tags` a memory needs all, and of the other lists one."""

    types: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()  # when empty, all but `rejected`
    scopes: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # from the repository's root
    module: str | None = None
    since: str | None = None  # ISO times in UTC, both inclusive
    until: str | None = None

    def admits(self, memory: Memory) -> bool:
        return (
            (not self.types or memory.type in self.types)
            and (self._has_status(memory) if self.statuses else memory.status != "rejected")
            and (not self.scopes or memory.scope in self.scopes)
            and (not self.module or memory.module == self.module)
            and (not self.since or (memory.created_at or "") >= self.since)
            and (not self.until or (memory.created_at or "~") <= self.until)
            and (not self.tags or all(_has_tag(memory, tag) for tag in self.tags))
            and (not self.paths or any(overlaps(entry, path) for entry in paths_of(memory) for path in self.paths))
        )

    def _has_status(self, memory: Memory) -> bool:
        return memory.status in self.statuses or ANY_STATUS in self.statuses


def _has_tag(memory: Memory, wanted: str) -> bool:
    """As in Obsidian, `db` takes in `db/postgres`."""
    return any(folded(f"{tag}/").startswith(folded(f"{wanted.lstrip('#')}/")) for tag in memory.tags)


def paths_of(memory: Memory) -> tuple[str, ...]:
    """What its anchor and its sensor name, from the repository's root."""
    return entries(memory.root, (*memory.anchor.paths, *(memory.sensor.paths if memory.sensor else ())))


def overlaps(entry: str, path: str) -> bool:
    """The entry covers the path, or lies in it."""
    return matches(entry, path) or matches(path, entry)

"""Reads one memory or vault note on a user's request, which reinforces it."""

from typing import Any, NamedTuple

from hive_lsp.core.memory.model import Memory
from hive_lsp.errors import UserError
from hive_lsp.features.lessons import memories
from hive_lsp.features.lessons.lookup import memory_named, require_memories_folder
from hive_lsp.features.recall import vault_notes
from hive_lsp.features.recall.corpus import corpus_of
from hive_lsp.features.recall.index.notes import PREFIX, SCOPE
from hive_lsp.features.recall.index.usage import Usage
from hive_lsp.features.recall.usage_counts import reinforce
from hive_lsp.repo.git import Repo


class Reading(NamedTuple):
    memory: Memory
    usage: Usage
    links: vault_notes.Links | None = None  # for a vault note

    def to_json(self) -> dict[str, Any]:
        links = self.links._asdict() if self.links else {}
        return memories.memory_json(self.memory, full=True) | self.usage.to_json() | links


def read(repo: Repo, name: str) -> Reading:
    memory, links = find(repo, name)
    return Reading(memory, reinforce(repo, [memory])[0], links)


def find(repo: Repo, name: str) -> tuple[Memory, vault_notes.Links | None]:
    """A memory by its id or slug; failing that, a note by its id or as a wikilink names it."""
    with corpus_of(repo).current() as known:
        is_ours = not name.startswith(PREFIX) and any(name in (m.id, m.path, m.slug) for m in known)
    note = None if is_ours else vault_notes.find_note(name)
    if not note and not known:
        require_memories_folder(repo)
    return note or (memory_named(known, name), None)


def file_text(repo: Repo, memory: Memory) -> str:
    """Its whole file, less the private text."""
    if memory.scope != SCOPE:
        return memories.public_text(repo, memory)
    if (text := vault_notes.note_text(memory)) is None:
        raise UserError(f"{memory.path} is gone")
    return text

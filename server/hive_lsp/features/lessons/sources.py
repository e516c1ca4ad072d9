"""Picks the memories that await review, all of them or those from one source."""

from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.provenance import importer_of, origin_of
from hive_lsp.errors import UserError
from hive_lsp.features.lessons.memories import AWAITING_REVIEW
from hive_lsp.repo import store
from hive_lsp.repo.git import Repo

_MOST_LISTED = 12


def pending(repo: Repo, source: str | None = None) -> list[Memory]:
    """`source` is an importer, a stack of the pack, or the file or folder that was imported.

    A memory that someone has already approved or rejected is never among them.
    """
    memories = [memory for memory in store.load_memories(repo) if memory.type != "session_recap"]
    if source is not None:
        memories = _from(memories, source, repo.relative(source))
    return [memory for memory in memories if memory.status in AWAITING_REVIEW]


def _from(memories: list[Memory], source: str, path: str | None) -> list[Memory]:
    # A folder may have an importer's name, as `notes/` does. With its slash it is the folder.
    if chosen := [memory for memory in memories if source and importer_of(memory) == source.lower()]:
        return chosen
    places = tuple(f"{place.rstrip('/')}/" for place in (source, path) if place)
    if chosen := [memory for memory in memories if origin_of(memory) and f"{origin_of(memory)}/".startswith(places)]:
        return chosen
    importers = sorted({importer_of(memory) for memory in memories} - {""})
    origins = sorted({origin_of(memory) for memory in memories if importer_of(memory) not in ("", "git", "github-pr")})
    known = ", ".join([*importers, *origins][:_MOST_LISTED])
    raise UserError(f"no memory was imported from `{source}`" + (f"; the sources here are {known}" if known else ""))

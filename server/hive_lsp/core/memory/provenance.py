"""Where an imported memory came from, as its `imported` key records it."""

from hive_lsp.core.memory.model import Memory

PROVENANCE = "imported"


def stamp_of(memory: Memory) -> dict[str, str]:
    stamp = memory.extra.get(PROVENANCE)
    return {key: str(value) for key, value in stamp.items()} if isinstance(stamp, dict) else {}


def is_guess(memory: Memory) -> bool:
    """Whether an importer proposed it and nobody has approved it. No briefing or instruction file holds a guess."""
    return memory.status == "proposed" and PROVENANCE in memory.extra


def importer_of(memory: Memory) -> str:
    """Such as `notes` or `git`. Empty for a memory that was not imported."""
    return stamp_of(memory).get("key", "").partition(":")[0]


def origin_of(memory: Memory) -> str:
    """The file, commit or stack that it was taken from, without a line number."""
    place, _, line = (source := stamp_of(memory).get("source", "")).rpartition(":")
    return place if line.isdigit() else source

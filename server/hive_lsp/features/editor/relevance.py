"""Orders the memories that an editor shows for one place."""

from collections.abc import Iterable

from hive_lsp.core.memory.model import Memory

_URGENCY = ("attempt", "gotcha", "decision", "convention", "architecture", "glossary", "skill", "session_recap")


def by_relevance(memories: Iterable[Memory]) -> list[Memory]:
    """What can refuse a commit, then what was validated, then mistakes before background, then the newest."""
    newest = sorted(memories, key=lambda memory: memory.verified_at or memory.created_at or "", reverse=True)
    return sorted(
        newest,
        key=lambda m: (
            not (m.sensor and m.sensor.severity == "block"),
            m.status != "validated",
            _URGENCY.index(m.type),
        ),
    )

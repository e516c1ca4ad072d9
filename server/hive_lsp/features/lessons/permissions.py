"""What a person may do to a memory, and what an agent may: add and tighten, but never weaken a block sensor."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.engine.rule import Rulebook
from hive_lsp.core.engine.weakening import Files, weakened
from hive_lsp.core.memory.model import Memory
from hive_lsp.errors import Refusal
from hive_lsp.features.lessons.save import edit_memory, memory_after
from hive_lsp.repo import clock, disk
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.worker.cures import spares_more

Actor = Literal["human", "agent"]


class Saved(NamedTuple):
    memory: Memory
    created: bool = False
    similar: tuple[Memory, ...] = ()  # likely duplicates, the closest first
    notes: tuple[str, ...] = ()  # what the user should hear, the likely duplicates included


def permit(repo: Repo, actor: Actor, old: Memory, new: Memory | None) -> tuple[str, ...]:
    """Refuses an agent's weakening, and returns a note on a person's. `new` is None for a deletion."""
    before, after = (Rulebook((compile_rule(m, [], None)[0],) if m else ()) for m in (old, new))
    found = next(weakened(before, after, Files(WorkTree(repo).files, {}, clock.now()), spares_more), None)
    if found and actor == "agent":
        raise Refusal(
            f"an agent may not weaken the block sensor of {old.id} ({found.change}); "
            "leave it as it is and ask a person, or save a second lesson"
        )
    if not found or old.scope == "personal":
        return ()
    return (f"This weakens a block sensor ({found.change}); the gate will list it under weakenings.",)


def revise(repo: Repo, actor: Actor, memory: Memory, changes: Mapping[str, Any], body: str | None = None) -> Saved:
    """`edit_memory`, within what the actor may do. Hold `disk.write_lock` from reading `memory` until here."""
    with disk.write_lock(repo):
        after = memory_after(repo, memory.path, changes, body)
        notes = permit(repo, actor, memory, after)
        if actor == "agent" and after.validated_by == "human" and after.body != memory.body:
            # No person has read the new text.
            changes = {**changes, "validated_by": "agent"}
        return Saved(edit_memory(repo, memory.path, changes, body), notes=notes)

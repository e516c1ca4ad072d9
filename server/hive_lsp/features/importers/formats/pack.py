"""Starter lessons for the stacks that a repository uses."""

import re
from collections.abc import Mapping, Sequence

from hive_lsp.core.memory.model import Anchor, Memory
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import Draft, Harvest, Malformed, Note
from hive_lsp.features.importers.formats.stacks import DETECTED, stacks_in

# The idioms of the languages are matters of taste in some teams, so they are imported only by name.
STACKS = (*DETECTED, "idioms")


def read_pack(lessons: Mapping[str, Sequence[Memory]], wanted: Sequence[str], codebase: Codebase) -> Harvest:
    """The lessons of the `wanted` stacks or, if none is named, of those that are used."""
    names = [re.sub(r"\W", "", name.lower()) for name in wanted]
    for name in names:
        if name not in STACKS:
            raise Malformed(f"the pack has no stack `{name}`{did_you_mean(name, STACKS)} (it has {', '.join(STACKS)})")
    used = stacks_in(codebase)
    chosen = {name: used.get(name, [""]) for name in names} or used
    drafts = [_draft(memory, stack, folders) for stack, folders in chosen.items() for memory in lessons[stack]]
    others = [memory for stack in DETECTED if stack not in chosen and not names for memory in lessons[stack]]
    return Harvest(drafts, [Note(memory.id, "its stack is not used here") for memory in others])


def _draft(memory: Memory, stack: str, folders: list[str]) -> Draft:
    # The sensor has the scope, and there is no anchor: the lesson is not about every file that it reads.
    sensor = memory.sensor and memory.sensor._replace(
        paths=tuple(folder + glob for folder in folders for glob in memory.sensor.paths)
    )
    return Draft(memory.id, stack, memory._replace(status="proposed", tags=(stack,), anchor=Anchor(), sensor=sensor))

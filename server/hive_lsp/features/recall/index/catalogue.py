"""Finds memories by the code that they are anchored to. It is built once, so a briefing does not look at them all."""

import re
from collections.abc import Sequence
from functools import cached_property
from math import log

from hive_lsp.core.engine.scope import entries, is_glob, matches
from hive_lsp.core.memory.model import Memory
from hive_lsp.features.recall.index.filters import overlaps, paths_of
from hive_lsp.features.recall.index.words import words

# Beside the best match for the task, which scores 1.
_FILE_WEIGHT, _FOLDER_WEIGHT, _SYMBOL_WEIGHT, _SKILL_WEIGHT = 0.6, 0.3, 0.8, 0.3


class Catalogue:
    """Each answer gives a score for each memory, by its position."""

    def __init__(self, memories: list[Memory]) -> None:
        self.memories = memories

    @cached_property
    def recaps(self) -> list[Memory]:
        return [memory for memory in self.memories if memory.type == "session_recap"]

    @cached_property
    def waiting(self) -> set[int]:
        """The skills that name their triggers, and so are not shown for other words."""
        return {
            position
            for position, memory in enumerate(self.memories)
            if memory.type == "skill" and memory.scope != "vault" and any(memory.activation or ())
        }

    @cached_property
    def _by_entry(self) -> dict[str, dict[int, int]]:
        """For each path or glob, the memories that name it, and how many each names in all."""
        holders: dict[str, dict[int, int]] = {}
        for position, memory in enumerate(self.memories):
            named = set(paths_of(memory))
            for entry in named:
                holders.setdefault(entry, {})[position] = len(named)
        return holders

    @cached_property
    def _symbols(self) -> list[tuple[int, set[str]]]:
        return [(p, _name_parts(symbol)) for p, memory in enumerate(self.memories) for symbol in memory.anchor.symbols]

    def by_files(self, files: Sequence[str]) -> dict[int, float]:
        """An anchor says less the more memories share it, and the more else its own memory is anchored to."""
        scores: dict[int, float] = {}
        for entry, file in ((entry, file) for file in files for entry in self._by_entry if overlaps(entry, file)):
            weight = _FILE_WEIGHT if entry == file and not is_glob(entry) else _FOLDER_WEIGHT * _closeness(entry, file)
            holders = self._by_entry[entry]
            for position, named in holders.items():
                scores[position] = max(scores.get(position, 0.0), weight / (1 + 0.25 * log(len(holders) * named)))
        return scores

    def by_symbols(self, symbols: Sequence[str]) -> dict[int, float]:
        """`track` and `Client` both meet `Client.track`, and `Server.track` does not."""
        return {
            position: _SYMBOL_WEIGHT
            for wanted in map(_name_parts, symbols)
            for position, parts in self._symbols
            if parts <= wanted or wanted <= parts
        }

    def activated(self, task: str, files: Sequence[str]) -> dict[int, float]:
        said = f" {' '.join(words(task))}" if self.waiting else ""
        return {p: _SKILL_WEIGHT for p in self.waiting if _is_activated(self.memories[p], said, files)}


def _is_activated(skill: Memory, said: str, files: Sequence[str]) -> bool:
    """A keyword must start a word, so `deploy` is in "deploying", and `api` is not in "rapid"."""
    assert skill.activation
    keywords, globs, always = skill.activation
    stems = (" ".join(words(keyword)) for keyword in keywords)
    return (
        always
        or any(f" {re.sub(r'(?<=[a-z]{4})[es]$', '', stem)}" in said for stem in stems if stem)
        or any(matches(glob, file) for glob in entries(skill.root, globs) for file in files)
    )


def _closeness(entry: str, file: str) -> float:
    depths = [1 + sum(1 for part in path.split("/") if part and not is_glob(part)) for path in (entry, file)]
    return min(depths) / max(depths)


def _name_parts(symbol: str) -> set[str]:
    return set(re.findall(r"\w+", symbol.casefold())) or {symbol}

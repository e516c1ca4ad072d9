"""Puts memories in order: by a query alone, or by the task, files and symbols of a briefing."""

import re
from collections.abc import Iterable, Mapping, Sequence
from heapq import nsmallest
from typing import Any, NamedTuple

from hive_lsp.core.memory import fences, prose
from hive_lsp.core.memory.model import Memory
from hive_lsp.features.recall.index.catalogue import Catalogue
from hive_lsp.features.recall.index.lexical import Relevance, query_words
from hive_lsp.features.recall.index.usage import Usage
from hive_lsp.features.recall.index.words import words

_RETIRED_WEIGHT = 0.5
_NEAR_IN_MEANING = 0.15  # above the unrelated
_NEAR_THE_BEST = 0.3
_EXCERPT_LENGTH = 160
_PROSE_SIGN = re.compile(r"(?m)^[ \t]*(?:#{1,6} .*|[-*>] |\d+[.)] )|\*\*")


class Ranked(NamedTuple):
    memory: Memory
    score: float
    reasons: tuple[str, ...] = ()  # in a briefing: task, file, symbol, skill, standing
    usage: Usage | None = None

    def to_json(self) -> dict[str, Any]:
        memory = self.memory
        return {
            **{key: getattr(memory, key) for key in ("id", "title", "type", "status", "path", "scope", "tags")},
            "score": round(self.score, 3),
            "requires_human_approval": memory.requires_human_approval,
            **({"reasons": self.reasons} if self.reasons else {}),
            **(self.usage.to_json() if self.usage else {}),
        }


def best_first(hits: Iterable[Ranked], limit: int) -> list[Ranked]:
    """Scores are rounded so that no machine's arithmetic breaks a tie its own way."""
    return nsmallest(
        limit, hits, key=lambda hit: (-round(hit.score, 6), hit.memory.status != "validated", hit.memory.path)
    )


def weighed(memory: Memory, score: float, now: str) -> Ranked:
    """A retired lesson can be found, but it yields to a live one."""
    return Ranked(
        memory, score if memory.is_active(now) and memory.type != "session_recap" else score * _RETIRED_WEIGHT
    )


def fuse(lexical: Mapping[int, Relevance], similar: Mapping[int, float]) -> dict[int, Relevance]:
    """Averages the two scores, each as a share of its best. What is near in meaning counts as specific."""
    best_words = max((found.score for found in lexical.values()), default=1.0)
    best_meaning = max(similar.values(), default=1.0)
    fused = {position: found._replace(score=found.score / best_words / 2) for position, found in lexical.items()}
    for position, similarity in similar.items():
        found = fused.get(position, Relevance(0.0))
        fused[position] = Relevance(
            found.score + similarity / best_meaning / 2, found.is_specific or similarity >= _NEAR_IN_MEANING
        )
    return fused


def for_briefing(
    catalogue: Catalogue, by_task: Mapping[int, Relevance], task: str, files: Sequence[str], symbols: Sequence[str]
) -> list[Ranked]:
    """Those that are specific to the work, in no order. The best match for the task scores 1, and anchors add."""
    best = max((found.score for found in by_task.values()), default=1.0)
    near = [p for p, found in by_task.items() if found.score >= best * _NEAR_THE_BEST and p not in catalogue.waiting]
    anchored = {
        "file": catalogue.by_files(files),
        "symbol": catalogue.by_symbols(symbols),
        "skill": catalogue.activated(task, files),
    }
    signals = {"task": {position: found.score / best for position, found in by_task.items()}, **anchored}
    hits = []
    for position in set(near if any(by_task[p].is_specific for p in near) else ()).union(*anchored.values()):
        parts = {reason: scores[position] for reason, scores in signals.items() if position in scores}
        hits.append(Ranked(catalogue.memories[position], sum(parts.values()), tuple(parts)))
    return hits


def excerpt(memory: Memory, query: str = "") -> str:
    """The sentence with most of the query's words, or else the first."""
    starts = {word[:5] for word in query_words(query)}
    text = _PROSE_SIGN.sub("", fences.without_marks(memory.body[:20_000]))
    sentences = [" ".join(part.split()) for part in re.split(r"(?<=[.!?])\s+|\n\s*\n", text) if part.strip()]
    best = max(sentences, key=lambda s: len(starts.intersection(word[:5] for word in words(s))), default="")
    return prose.shorten(best, _EXCERPT_LENGTH)

"""Puts memories in order: by a query alone, or by the task, files and symbols of a briefing."""

import re
from collections.abc import Iterable, Mapping, Sequence
from heapq import nsmallest
from math import log
from typing import Any, NamedTuple

from hive_lsp.engine.scope import entries, is_glob, matches
from hive_lsp.memory import prose
from hive_lsp.memory.model import Memory
from hive_lsp.recall.filters import overlaps, paths_of
from hive_lsp.recall.lexical import Relevance, query_words
from hive_lsp.recall.usage import Usage
from hive_lsp.recall.words import words

_RETIRED_WEIGHT = 0.5
_FILE_WEIGHT = 0.6
_FOLDER_WEIGHT = 0.3
_SYMBOL_WEIGHT = 0.8
_SKILL_WEIGHT = 0.3
# A task's words make a memory specific when they are this share of the task, or this many.
_ENOUGH_SHARE = 0.2
_ENOUGH_WORDS = 3
_NEAR_THE_BEST = 0.3
_EXCERPT_LENGTH = 160
_PROSE_SIGN = re.compile(r"(?m)^[ \t]*(?:#{1,6} .*|```.*|~~~.*|[-*>] )|\*\*")


class Hit(NamedTuple):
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


def best_first(hits: Iterable[Hit], limit: int) -> list[Hit]:
    """Scores are rounded so that no machine's arithmetic breaks a tie its own way."""
    return nsmallest(
        limit, hits, key=lambda hit: (-round(hit.score, 6), hit.memory.status != "validated", hit.memory.path)
    )


def weighed(memory: Memory, score: float, now: str) -> Hit:
    """A retired lesson can be found, but it yields to a live one."""
    return Hit(memory, score if memory.is_active(now) and memory.type != "session_recap" else score * _RETIRED_WEIGHT)


def fuse(lexical: Mapping[int, Relevance], similar: Mapping[int, float]) -> dict[int, Relevance]:
    """Averages the two scores, each as a share of its best. What is near in meaning counts as specific."""
    best_words = max((found.score for found in lexical.values()), default=1.0)
    best_meaning = max(similar.values(), default=1.0)
    fused = {position: found._replace(score=found.score / best_words / 2) for position, found in lexical.items()}
    for position, similarity in similar.items():
        found = fused.get(position, Relevance(0.0))
        fused[position] = Relevance(found.score + similarity / best_meaning / 2, found.words, 1.0)
    return fused


def for_briefing(
    memories: Mapping[int, Memory],
    by_task: Mapping[int, Relevance],
    task: str,
    files: Sequence[str],
    symbols: Sequence[str],
) -> list[Hit]:
    """Those that are specific to the work, in no order. The best match for the task scores 1, and anchors add."""
    best = max((found.score for found in by_task.values()), default=1.0)
    signals = {
        "task": {p: found.score / best for p, found in by_task.items()},
        "file": _by_files(memories, files),
        "symbol": _by_symbols(memories, symbols),
        "skill": {p: _SKILL_WEIGHT for p, m in memories.items() if _waits(m) and _is_activated(m, task, files)},
    }
    specific = {p for p, found in by_task.items() if _is_specific(found, best) and not _waits(memories[p])}
    hits = []
    for position in specific.union(signals["file"], signals["symbol"], signals["skill"]):
        parts = {reason: scores[position] for reason, scores in signals.items() if position in scores}
        hits.append(Hit(memories[position], sum(parts.values()), tuple(parts)))
    return hits


def _is_specific(found: Relevance, best: float) -> bool:
    return found.score >= best * _NEAR_THE_BEST and (found.share >= _ENOUGH_SHARE or found.words >= _ENOUGH_WORDS)


def _waits(memory: Memory) -> bool:
    """A skill that names its triggers is not shown for other words."""
    return (
        memory.type == "skill" and memory.scope != "vault" and memory.activation is not None and any(memory.activation)
    )


def _is_activated(memory: Memory, task: str, files: Sequence[str]) -> bool:
    assert memory.activation
    keywords, globs, always = memory.activation
    said = f" {' '.join(words(task))}" if keywords else ""
    return (
        always
        or any(f" {' '.join(found)}" in said for keyword in keywords if (found := words(keyword)))
        or any(matches(glob, file) for glob in entries(memory.root, globs) for file in files)
    )


def _by_files(memories: Mapping[int, Memory], files: Sequence[str]) -> dict[int, float]:
    """An anchor says less the more memories share the file, and the more else its own memory is anchored to."""
    anchored = {p: set(paths) for p, memory in memories.items() if files and (paths := paths_of(memory))}
    holders: dict[str, list[int]] = {}
    for position, named in anchored.items():
        for entry in named:
            holders.setdefault(entry, []).append(position)
    scores: dict[int, float] = {}
    for file in files:
        for entry in (entry for entry in holders if overlaps(entry, file)):
            exact = entry == file and not is_glob(entry)
            weight = _FILE_WEIGHT if exact else _FOLDER_WEIGHT * _closeness(entry, file)
            for position in holders[entry]:
                dilution = 1 + 0.25 * log(len(holders[entry]) * len(anchored[position]))
                scores[position] = max(scores.get(position, 0.0), weight / dilution)
    return scores


def _closeness(entry: str, file: str) -> float:
    shallow, deep = sorted(
        len([part for part in path.split("/") if part and not is_glob(part)]) + 1 for path in (entry, file)
    )
    return shallow / deep


def _by_symbols(memories: Mapping[int, Memory], symbols: Sequence[str]) -> dict[int, float]:
    wanted = [_name_parts(symbol) for symbol in symbols]
    return {
        position: _SYMBOL_WEIGHT
        for position, memory in (memories.items() if wanted else ())
        if any(
            ours <= theirs or theirs <= ours for ours in map(_name_parts, memory.anchor.symbols) for theirs in wanted
        )
    }


def _name_parts(symbol: str) -> set[str]:
    """`track` and `Client` both meet `Client.track`, and `Server.track` does not."""
    return set(re.findall(r"\w+", symbol.casefold())) or {symbol}


def excerpt(memory: Memory, query: str = "") -> str:
    """The sentence with most of the query's words, or else the first."""
    starts = {word[:5] for word in query_words(query)}
    text = _PROSE_SIGN.sub("", memory.body[:20_000])
    sentences = [" ".join(part.split()) for part in re.split(r"(?<=[.!?])\s+|\n\s*\n", text) if part.strip()]
    best = max(sentences, key=lambda s: len(starts.intersection(word[:5] for word in words(s))), default="")
    return prose.shorten(best, _EXCERPT_LENGTH)

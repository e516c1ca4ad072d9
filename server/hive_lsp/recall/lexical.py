"""Scores memories by the words of a query."""

from collections.abc import Callable
from heapq import nlargest
from itertools import pairwise
from math import log
from typing import NamedTuple

from hive_lsp.recall.index import TextIndex
from hive_lsp.recall.words import FILLERS, words

_MOST_WORDS = 64
_PAIR_WEIGHT = 0.3
_PREFIX_WEIGHT = 0.5
_SHORTEST_PREFIX = 3
# Rare words find the candidates. Once they have matched this often, commoner words only reorder the best of them.
_MATCHES_SCORED = 2500
_CANDIDATES = 300


class Relevance(NamedTuple):
    score: float  # relative to the weight of the query, so that it compares between indexes
    words: int = 0  # how many of the query's words the memory has
    share: float = 0.0  # of the query's weight that those carry


class _Term(NamedTuple):
    matches: int
    expression: str
    weight: float
    is_word: bool = True


def query_words(query: str) -> list[str]:
    """The words that carry meaning, or all of them if none does."""
    found = words(query)
    return [word for word in found if word not in FILLERS] or found


def relevance(index: TextIndex, query: str, admits: Callable[[int], bool]) -> dict[int, Relevance]:
    """By position, for the memories that `admits` lets through and that have any of the words."""
    terms = _terms(index, query)
    scores: dict[int, float] = {}
    matched: dict[int, list[float]] = {}
    scored, best = 0, None
    for term in (term for term in terms if term.matches):
        scored += term.matches
        if best is None and len(scores) >= _CANDIDATES // 10 and scored > _MATCHES_SCORED:
            best = nlargest(_CANDIDATES, sorted(scores), key=scores.__getitem__)
        for position, strength in index.strengths(term.expression, term.matches, best).items():
            if position in scores or admits(position):
                scores[position] = scores.get(position, 0.0) + term.weight * strength
                if term.is_word:
                    matched.setdefault(position, []).append(term.weight)
    whole = sum(term.weight for term in terms if term.is_word)
    return {
        position: Relevance(scores[position] / whole, len(weights), sum(weights) / whole)
        for position in (scores if best is None else best)
        for weights in (matched.get(position, []),)
    }


def _terms(index: TextIndex, query: str) -> list[_Term]:
    """Rarest first. Words hold only letters and digits, so quotes make FTS5 read each as plain text."""

    def term(expression: str, weight: float, is_word: bool = True) -> _Term:
        count = index.count(expression)
        rarity = log(1 + (max(len(index) - count, 0) + 0.5) / (max(count, 1) + 0.5))
        return _Term(count, expression, weight * rarity, is_word)

    sought = query_words(query)
    terms = []
    for word in list(dict.fromkeys(sought))[:_MOST_WORDS]:
        exact = term(f'"{word}"', 1.0)
        is_start = not exact.matches and (len(word) >= _SHORTEST_PREFIX or word > "\u0e00")
        terms.append(term(f'"{word}"*', _PREFIX_WEIGHT) if is_start else exact)
    for first, second in list(dict.fromkeys(pairwise(sought)))[:_MOST_WORDS]:
        terms += [term(f'"{first} {second}"', _PAIR_WEIGHT, False), term(f'"{first}{second}"', 1.0, False)]
    return sorted(terms)

"""Scores memories by the words of a query."""

from collections.abc import Callable, Iterator
from heapq import nlargest
from itertools import pairwise
from math import log, log10
from typing import NamedTuple

from hive_lsp.features.recall.index.full_text import TextIndex
from hive_lsp.features.recall.index.vocabulary import FILLERS, SYNONYMS, VAGUE
from hive_lsp.features.recall.index.words import words

_MOST_WORDS = 64
_SHORTEST_PREFIX = 3
# Beside a word of the query itself, which weighs 1.
_VAGUE_WEIGHT, _PREFIX_WEIGHT, _SYNONYM_WEIGHT, _PAIR_WEIGHT = 0.4, 0.5, 0.6, 0.15
# A strength that a word reaches in a title, or when it is said again and again.
_SUBJECT = 1.7
_MANY_WORDS = 4
# Rare words find the candidates. Once they have matched this often, commoner words only reorder the best of them.
_MATCHES_SCORED = 1500
_CANDIDATES = 200


class Relevance(NamedTuple):
    score: float  # relative to the weight of the query, so that it compares between indexes
    is_specific: bool = False  # more than a chance meeting of words


class _Term(NamedTuple):
    matches: int
    expression: str
    weight: float
    stands_for: str  # of the terms that stand for one word, only a memory's best counts
    is_telling: bool = False


def query_words(query: str) -> list[str]:
    """The words that carry meaning, or all of them if none does."""
    found = words(query)
    return [word for word in found if word not in FILLERS] or found


def relevance(index: TextIndex, query: str, admits: Callable[[int], bool], wanted: int) -> dict[int, Relevance]:
    """By position, for the memories that `admits` lets through and that have any of the words.

    Where many do, it gives the best of them, and no fewer than `wanted`.
    """
    terms = sorted(_terms(index, query_words(query)))
    credits: dict[int, dict[str, float]] = {}
    telling: dict[int, list[bool]] = {}
    scored, best = 0, None
    for term in (term for term in terms if term.matches):
        scored += term.matches
        if best is None and len(credits) >= wanted and scored > _MATCHES_SCORED:
            best = _leading(credits, wanted)
        is_rare = term.matches <= max(3, len(index) / 20)
        for position, strength in index.strengths(term.expression, term.matches, best).items():
            if position in credits or admits(position):
                credit = credits.setdefault(position, {})
                credit[term.stands_for] = max(credit.get(term.stands_for, 0.0), term.weight * strength)
                if term.is_telling:
                    telling.setdefault(position, []).append(is_rare and strength >= _SUBJECT)
    whole = sum(term.weight for term in terms if term.expression == f'"{term.stands_for}"')
    # The more memories there are, the better one of them matches by chance.
    enough = min(0.2 * log10(len(index)), 0.5)
    found = {}
    for position in best or _leading(credits, wanted):
        score, subjects = sum(credits[position].values()) / whole, telling.get(position, ())
        is_specific = score >= 1 or (
            bool(subjects) and (score >= enough or any(subjects) or len(subjects) >= _MANY_WORDS)
        )
        found[position] = Relevance(score, is_specific)
    return found


def _leading(credits: dict[int, dict[str, float]], wanted: int) -> list[int]:
    return nlargest(wanted + _CANDIDATES, sorted(credits), key=lambda position: sum(credits[position].values()))


def _terms(index: TextIndex, sought: list[str]) -> Iterator[_Term]:
    """Words hold only letters and digits, so quotes make FTS5 read each as plain text."""

    def term(expression: str, weight: float, stands_for: str, at_least: int = 1) -> _Term:
        count = index.count(expression)
        frequency = min(max(count, at_least), len(index))
        return _Term(
            count, expression, weight * log(1 + (len(index) - frequency + 0.5) / (frequency + 0.5)), stands_for
        )

    for word in list(dict.fromkeys(sought))[:_MOST_WORDS]:
        weight = _VAGUE_WEIGHT if word in VAGUE else 1.0
        yield (exact := term(f'"{word}"', weight, word)._replace(is_telling=word not in VAGUE))
        if not exact.matches and (len(word) >= _SHORTEST_PREFIX or word > "\u0e00"):
            yield term(f'"{word}"*', weight * _PREFIX_WEIGHT, word)
        for synonym in SYNONYMS.get(word, ()):
            yield term(f'"{synonym}"', weight * _SYNONYM_WEIGHT, word, at_least=exact.matches or 1)
    for first, second in list(dict.fromkeys(pairwise(sought)))[:_MOST_WORDS]:
        yield term(f'"{first} {second}"', _PAIR_WEIGHT, f"{first}+{second}")
        yield term(f'"{first}{second}"', 1.0, f"{first}+{second}")._replace(is_telling=True)

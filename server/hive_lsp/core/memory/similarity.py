"""Tells which memories say nearly the same thing, by their words alone."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_lsp.core.memory import prose
from hive_lsp.core.memory.model import Memory

# These scripts leave no space between words, so pairs of characters stand in for them.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")
_NEGATION = re.compile(r"(?i)\b(?:never|not|no|don['’]?t|avoid|stop|bans?|banned|forbid(?:den)?|disable)\b")
_FILLER = re.compile(
    r"a|an|the|of|to|in|on|for|with|and|or|is|are|be|it|its|we|you|do|does|that|this|as|at|by|from|when|because"
    r"|use|uses|using|always|must|should|prefer|enable"
)
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|s)$")
_ALIKE = 0.6
_SAME_TITLE = 0.8


class Wording(NamedTuple):
    title: frozenset[str]
    whole: frozenset[str]
    forbids: bool  # the title says what not to do


def words_of(text: str) -> frozenset[str]:
    text = _NEGATION.sub(" ", unicodedata.normalize("NFKC", text).casefold())
    pairs = [run[i : i + 2] for run in _UNSPACED.findall(text) for i in range(max(len(run) - 1, 1))]
    words = re.findall(r"[^\s!-/:-@[-`{-~\u2010-\u2027\u3000-\u303f]+", _UNSPACED.sub(" ", text))
    return frozenset([*pairs, *(_ENDING.sub("", word) for word in words if not _FILLER.fullmatch(word))])


def wording_of(memory: Memory) -> Wording:
    title = words_of(memory.title)
    body = words_of(" ".join(section.text for section in prose.sections(memory.body)))
    return Wording(title, title | body, memory.type == "attempt" or bool(_NEGATION.search(memory.title)))


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0


def are_alike(one: Wording, other: Wording) -> bool:
    return overlap(one.title, other.title) >= _SAME_TITLE or overlap(one.whole, other.whole) >= _ALIKE


def are_opposed(one: Wording, other: Wording) -> bool:
    """One title forbids what the other asks for."""
    return one.forbids != other.forbids and overlap(one.title, other.title) >= _SAME_TITLE


def alike_pairs(wordings: Sequence[Wording]) -> Iterator[tuple[int, int]]:
    """The indexes of each pair. Two sets that overlap enough share one of their rarest words, so few are compared."""
    counts = Counter(word for wording in wordings for word in wording.whole)
    holders: dict[tuple[float, str], list[int]] = {}
    for index, wording in enumerate(wordings):
        earlier: set[int] = set()
        for words, least in ((wording.title, _SAME_TITLE), (wording.whole, _ALIKE)):
            for word in sorted(words, key=lambda w: (counts[w], w))[: len(words) - int(least * len(words)) + 1]:
                earlier.update(holders.setdefault((least, word), []))
                holders[least, word].append(index)
        yield from ((other, index) for other in sorted(earlier) if are_alike(wordings[other], wording))

"""What a text must contain for a sensor to match, and the quick test of that.

A need is a literal, or a list: `["all", need, …]`, `["any", need, …]`, `["word", literal]` for a whole word, or
`["member", owner, name]` for `owner.name` in any spelling, an import of `name` from `owner` included. None needs
nothing. Literals are sought in folded text, so letter case and white space never matter.

This test asks only whether the letters are there. `members` looks closer, before a file is parsed.
"""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Any

RequiredLiterals = str | list[Any] | None

_SPACE = b" \t\n\r\f\v"
_WORTH_A_TABLE = 1 << 20  # bytes; an automaton with a full table takes five times as long to build, and half to run
_LOWER_CASE = bytes(range(256)).lower()


def fold(text: str, *, keep_lines: bool = False) -> bytes:
    """Lower-case ASCII without white space. A literal that is in a text is, folded, in the folded text."""
    if not text.isascii():
        text = text.casefold().replace("ı", "i")
    return text.encode("ascii", "ignore").translate(_LOWER_CASE, _SPACE.replace(b"\n", b"") if keep_lines else _SPACE)


def all_of(needs: Iterable[RequiredLiterals]) -> RequiredLiterals:
    known = [need for need in needs if need]
    return ["all", *known] if len(known) > 1 else next(iter(known), None)


def any_of(needs: Iterable[RequiredLiterals]) -> RequiredLiterals:
    options = list(needs)
    if not options or not all(options):
        return None
    return ["any", *options] if len(options) > 1 else options[0]


def triggers(need: RequiredLiterals) -> list[str]:
    """Literals of which at least one is in every text that meets the need, chosen to be rare."""
    if not isinstance(need, list):
        return [need] if need else []
    if need[0] == "any":
        return [literal for option in need[1:] for literal in triggers(option)]
    return max((triggers(part) for part in need[1:]), key=lambda literals: min(map(len, literals)))


def with_path(text: str, path: str) -> str:
    """A relative import takes words from the file's path, so those count as the file's own."""
    return f'{text}\n"{path.rpartition(".")[0]}"' if path else text


class Haystack:
    def __init__(self, text: str) -> None:
        self.folded = fold(text)
        self.known: dict[str, bool] = {}  # whether it holds each literal that has been sought

    def meets(self, need: RequiredLiterals) -> bool:
        if not isinstance(need, list):
            return not need or self._has(need)
        return (any if need[0] == "any" else all)(map(self.meets, need[1:]))

    def _has(self, literal: str) -> bool:
        if literal not in self.known:
            self.known[literal] = literal.encode() in self.folded
        return self.known[literal]


class Prefilter:
    """Finds, in one pass over a text, the needs that it meets."""

    def __init__(self, needs: Sequence[RequiredLiterals]) -> None:
        self.needs = needs
        self.always = [index for index, need in enumerate(needs) if not need]
        self.triggered: dict[str, list[int]] = {}
        for index, need in enumerate(needs):
            for literal in triggers(need):
                self.triggered.setdefault(literal, []).append(index)
        self.literals = list(self.triggered)
        self._all_absent = dict.fromkeys(self.literals, False)
        self._searched = 0
        self._automaton = cache(partial(_automaton_for, self.literals))

    def candidates(self, text: str, path: str = "") -> list[int]:
        if not self.literals:
            return self.always
        haystack = Haystack(with_path(text, path))
        self._searched += len(haystack.folded)
        automaton = self._automaton(with_table=self._searched > _WORTH_A_TABLE)
        matches = automaton.find_matches_as_indexes(haystack.folded, overlapping=True)
        present = {self.literals[match[0]] for match in matches}
        haystack.known = self._all_absent | dict.fromkeys(present, True)
        triggered = {index for literal in present for index in self.triggered[literal]}
        return sorted([*self.always, *(index for index in triggered if haystack.meets(self.needs[index]))])


def _automaton_for(literals: Sequence[str], *, with_table: bool) -> Any:
    from ahocorasick_rs import BytesAhoCorasick, Implementation

    implementation = Implementation.DFA if with_table else Implementation.ContiguousNFA
    return BytesAhoCorasick(map(str.encode, literals), implementation=implementation)

"""What a text must contain for a sensor to match, and the quick test of that.

A need is a literal, or a list: `["all", need, …]`, `["any", need, …]`, `["word", literal]` for a whole word, or
`["member", owner, name]` for `owner.name` in any spelling, an import of `name` from `owner` included. None needs
nothing. Literals are sought in folded text, so letter case and white space never matter.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from hive_lsp.core.engine.members import Members

RequiredLiterals = str | list[Any] | None

_SPACE = b" \t\n\r\f\v"


def fold(text: str, *, keep_lines: bool = False) -> bytes:
    """Lower-case ASCII without white space. A literal that is in a text is, folded, in the folded text."""
    ascii_only = text.casefold().replace("ı", "i").encode("ascii", "ignore")
    return ascii_only.translate(None, _SPACE.replace(b"\n", b"") if keep_lines else _SPACE)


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


class Haystack:
    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = fold(text)
        self.known: dict[str, bool] = {}  # whether it holds each literal that has been sought

    def meets(self, need: RequiredLiterals) -> bool:
        if not isinstance(need, list):
            return not need or self._has(need)
        if need[0] == "word":
            return self._has(need[1]) and self._members.has_word(need[1])
        if need[0] == "member":
            return self._has_member(need[1], need[2])
        return (all if need[0] == "all" else any)(map(self.meets, need[1:]))

    def _has(self, literal: str) -> bool:
        if literal not in self.known:
            self.known[literal] = literal.encode() in self.folded
        return self.known[literal]

    @cached_property
    def _members(self) -> Members:
        return Members(self.text)

    def _has_member(self, owner: str, name: str) -> bool:
        if not (self.known.get(owner, True) and self._has(name) and self._has(owner)):
            return False
        return self._members.has_word(name) and (self._has(f"{owner}.{name}") or self._members.has(owner, name))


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

    @cached_property
    def _automaton(self) -> Any:
        from ahocorasick_rs import BytesAhoCorasick, Implementation

        return BytesAhoCorasick(map(str.encode, self.literals), implementation=Implementation.ContiguousNFA)

    def candidates(self, text: str, path: str = "") -> list[int]:
        """A relative import takes words from the file's `path`, so those count as its own."""
        if not self.literals:
            return self.always
        haystack = Haystack(f'{text}\n"{path.rpartition(".")[0]}"' if path else text)
        matches = self._automaton.find_matches_as_indexes(haystack.folded, overlapping=True)
        present = {self.literals[match[0]] for match in matches}
        haystack.known = self._all_absent | dict.fromkeys(present, True)
        triggered = {index for literal in present for index in self.triggered[literal]}
        return sorted([*self.always, *(index for index in triggered if haystack.meets(self.needs[index]))])

"""What a text must contain for a sensor to match, and the quick test of that.

A need is a literal, or a list: `["all", need, …]`, `["any", need, …]`, or `["member", owner, name]` for `owner.name`
in any spelling, an import of `name` from `owner` included. None needs nothing. Literals are sought in folded text, so
letter case and white space never matter.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any

RequiredLiterals = str | list[Any] | None

_ANY_MEMBER = ""
_IN_A_WORD = frozenset("abcdefghijklmnopqrstuvwxyz0123456789_")
_IN_A_PATH = "".join(_IN_A_WORD) + ".?!$"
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
        self._members: dict[str, set[str]] = {}

    def meets(self, need: RequiredLiterals) -> bool:
        if not isinstance(need, list):
            return not need or self._has(need)
        if need[0] == "member":
            return self._has_member(need[1], need[2])
        return (all if need[0] == "all" else any)(map(self.meets, need[1:]))

    def _has(self, literal: str) -> bool:
        if literal not in self.known:
            self.known[literal] = literal.encode() in self.folded
        return self.known[literal]

    @cached_property
    def _lower(self) -> str:
        return self.text.lower()

    def _has_member(self, owner: str, name: str) -> bool:
        if not (self.known.get(owner, True) and self._has(name) and self._has(owner)):
            return False
        if self._has(f"{owner}.{name}"):
            return True
        if owner not in self._members:
            self._members[owner] = self._members_of(owner)
        members = self._members[owner]
        return name in members or (_ANY_MEMBER in members and self._has_word(name))

    def _has_word(self, word: str) -> bool:
        return next(self._occurrences(word), None) is not None

    def _occurrences(self, word: str) -> Iterator[tuple[int, int]]:
        text, end = self._lower, 0
        while (start := text.find(word, end)) >= 0:
            end = start + len(word)
            if text[start - 1 : start] not in _IN_A_WORD and text[end : end + 1] not in _IN_A_WORD:
                yield start, end

    def _members_of(self, owner: str) -> set[str]:
        """The names that follow an owner's dot, and `_ANY_MEMBER` if its members may be reached in another way."""
        text, members = self._lower, set()
        for start, end in self._occurrences(owner):
            after = _after_owner().match(text, end)
            if after and after["member"]:
                members.add(after["member"])
            elif not after or (after["end"] is not None and _is_given_a_name(text, start)):
                members.add(_ANY_MEMBER)
        # The names in a file's own namespace need no owner.
        if "namespace " in text and any(owner in name for name in re.findall(r"namespace +([\w.]+)", text)):
            members.add(_ANY_MEMBER)
        return members


@cache
def _after_owner() -> re.Pattern[str]:
    """What may follow an owner and hide none of its members: one `member`, the `end` of an expression, or prose."""
    return re.compile(
        r"\s*+[?!]*+\.\s*+(?!default\b)(?P<member>\w++)(?![\"'`/])"
        r"|[ \t]++(?!as\b|import\b|satisfies\b)\w|[ \t]*+[(=+*%|>]|\.\s*+(?:\"\"\"|\*/)|:(?!:|\s*+(?:\{|\w+\s*+[,}=]))"
        r"|(?P<end>[ \t]*+[,;\]}]|\)++(?!\s*+[.?!\[<#/])|[ \t]*+\n(?!\s*+[.?!)#/]))"
    )


def _is_given_a_name(text: str, start: int) -> bool:
    """Whether the path that ends with the word at `start` is assigned, or is brought into scope whole."""
    before = text[max(start - 120, 0) : start].rstrip(_IN_A_PATH).rstrip("( \t\n")
    return before.endswith(("=", "using", "static", "package"))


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

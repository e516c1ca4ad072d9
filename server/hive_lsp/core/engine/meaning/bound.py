"""What a match has gathered so far."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hive_lsp.core.syntax.forms import same_code
from hive_lsp.core.syntax.terms import Term

_HOLE = re.compile(r"([$µ])(?:\1\1(?P<list>[A-Z0-9_]*)|(?P<any>\1?)(?P<one>[A-Z_][A-Z0-9_]*))")


class Hole(NamedTuple):
    """A metavariable."""

    name: str  # empty for one that captures nothing
    is_list: bool = False
    takes_signs: bool = False  # `$$A` also matches a token such as an operator


def hole_in(text: str) -> Hole | None:
    written = _HOLE.fullmatch(text)
    if not written:
        return None
    name = written["one"] or written["list"]
    return Hole("" if name.startswith("_") else name, written["one"] is None, bool(written["any"]))


# One way in which the code is spelt otherwise than the pattern: what differs, and then how the code has it.
Liberty = tuple[str, ...]
NAME, IMPORT = "name", "import"
# The liberties that make one spelling. A match that takes them all is the cure.
Cure = frozenset[Liberty]


class Bound(NamedTuple):
    captures: Mapping[str, tuple[Term, ...]] = {}
    liberties: frozenset[Liberty] = frozenset()
    renamed: tuple[tuple[Term, str], ...] = ()  # names that the pattern spells otherwise, and how
    can_fix: bool = True  # False where the code has another shape than the one that the fix was written for

    def capturing(self, hole: Hole, terms: tuple[Term, ...]) -> Bound | None:
        """None where the metavariable already stands for other code."""
        if not hole.name:
            return self
        earlier = self.captures.get(hole.name)
        if earlier is None:
            return self._replace(captures={**self.captures, hole.name: terms})
        return self if len(earlier) == len(terms) and all(map(same_code, earlier, terms)) else None

    def taking(self, liberties: Iterable[Liberty]) -> Bound:
        return self._replace(liberties=self.liberties.union(liberties))

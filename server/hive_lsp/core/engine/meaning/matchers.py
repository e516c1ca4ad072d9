"""The kinds of rule that ast-grep has, each able to match a node and to say where its matches may be."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from ast_grep_py import SgNode, SgRoot

from hive_lsp.core.engine.meaning.bound import Bound, Hole
from hive_lsp.core.engine.meaning.compare import Comparer
from hive_lsp.core.engine.meaning.goals import PatternParse, anchors_of
from hive_lsp.core.engine.meaning.name_patterns import NamePattern
from hive_lsp.core.syntax.terms import MadeTerm, Term

if TYPE_CHECKING:
    from hive_lsp.core.engine.meaning.bans import Ban

# ast-grep compiles a rule on every call, so past this many nodes one walk of the file is cheaper.
_FEW_NODES = 24
_MANY_NODES = 150  # for a rule that most nodes may meet, whose walk costs more

# ast-grep counts from the start of the line whenever it is asked for a node's place.
_FURTHEST_COLUMN = 10_000


class TooDense(Exception):
    """A place that may match is so far into one line, as in minified code, that following it would take too long."""


class Search:
    """One file being searched, with what the rules have found out about it."""

    def __init__(self, comparer: Comparer) -> None:
        self.comparer, self.names, self.code = comparer, comparer.names, comparer.names.code
        self.known: dict[object, Any] = {}

    def find_all(self, rule: Mapping[str, Any]) -> list[SgNode]:
        """Nothing where the rule is not written for this language, as happens under a scope of mixed files."""
        try:
            return self.code.root.node.find_all(**rule)
        except RuntimeError:
            return []

    def terms(self, rule: Mapping[str, Any]) -> list[Term]:
        nodes = self.find_all(rule)
        if any(node.range().start.column > _FURTHEST_COLUMN for node in nodes):
            raise TooDense
        return [term for node in nodes if (term := self.code.term_of(node))]

    def reachable(self, offsets: list[int]) -> list[int]:
        text = self.code.text
        if any(
            offset > _FURTHEST_COLUMN and text.rfind("\n", offset - _FURTHEST_COLUMN, offset) < 0 for offset in offsets
        ):
            raise TooDense
        return offsets

    def terms_of_kinds(self, kinds: frozenset[str]) -> list[Term]:
        if kinds not in self.known:
            known = [kind for kind in sorted(kinds) if _is_kind(kind, self.names.language)]
            self.known[kinds] = self.terms({"any": [{"kind": kind} for kind in known]})
        terms: list[Term] = self.known[kinds]
        return terms


@cache
def _is_kind(kind: str, language: str) -> bool:
    """The grammars of one family share a dialect, and not every kind of node."""
    try:
        SgRoot("", language).root().find(kind=kind)
    except RuntimeError:
        return False
    return True


def has_pattern(rule: Any) -> bool:
    """Whether a rule has a pattern in it, or names a util that may."""
    if isinstance(rule, Mapping):
        return "pattern" in rule or "matches" in rule or any(map(has_pattern, rule.values()))
    return isinstance(rule, list) and any(map(has_pattern, rule))


class Matcher(ABC):
    # Whether its candidates are all the ancestors or descendants of other nodes.
    has_many_candidates = False

    @abstractmethod
    def match(self, term: Term, bound: Bound, search: Search) -> Bound | None:
        """What has been gathered once this rule matches too. None if it does not."""

    def candidates(self, search: Search) -> Iterable[Term] | None:
        """Nodes among which is every match. None where that would be all nodes."""
        return None

    @property
    def is_selective(self) -> bool:
        """Whether its candidates come from a few places in the text, and not from a walk of the tree."""
        return False


class AsSpelt(Matcher):
    """A rule that ast-grep decides."""

    def __init__(self, rule: Mapping[str, Any]) -> None:
        self.rule = rule
        kind = rule.get("kind")
        self.kind = kind if isinstance(kind, str) and kind.isidentifier() else None
        self._has_pattern = has_pattern(rule)
        variables = re.findall(r"\$(\$\$)?([A-Z][A-Z0-9_]*)", str(rule)) if self._has_pattern else []
        self.holes = [Hole(name, bool(is_list)) for is_list, name in variables]

    def match(self, term: Term, bound: Bound, search: Search) -> Bound | None:
        if (self.kind and term.kind != self.kind) or not self._holds(term, search):
            return None
        found: Bound | None = bound
        node = term.node.find(**self.rule) if self.holes else None
        for hole in self.holes:
            nodes = node.get_multiple_matches(hole.name) or [*filter(None, [node.get_match(hole.name)])] if node else []
            terms = [search.code.term_of(each) for each in nodes if each.kind() != ","]
            if found and (terms or hole.is_list):
                found = found.capturing(hole, tuple(filter(None, terms)))
        return found

    def _holds(self, term: Term, search: Search) -> bool:
        if self.kind and len(self.rule) == 1:
            return True
        asked = search.known[self] = search.known.get(self, 0) + 1
        # Only a walk of the file survives a pattern that does not compile in its language.
        if asked <= (_FEW_NODES if self._is_narrow else _MANY_NODES) and not self._has_pattern:
            return term.node.matches(**self.rule)
        if (self, "all") not in search.known:
            search.known[self, "all"] = set(search.find_all(self.rule))
        return term.node in search.known[self, "all"]

    @property
    def _is_narrow(self) -> bool:
        return not self.rule.keys().isdisjoint(("kind", "pattern", "regex", "any", "range"))

    def candidates(self, search: Search) -> Iterable[Term] | None:
        return search.terms(self.rule) if self._is_narrow else None


class Pattern(Matcher):
    def __init__(self, readings: list[PatternParse]) -> None:
        self.readings = [(reading, list(anchors_of(reading.goal))) for reading in readings]

    def match(self, term: Term, bound: Bound, search: Search) -> Bound | None:
        for (goal, kinds), _ in self.readings:
            if _may_be(term, kinds) and (found := search.comparer.whole(goal, term, bound)):
                return found
        return None

    @property
    def is_selective(self) -> bool:
        return all(anchors for _, anchors in self.readings)

    def candidates(self, search: Search) -> Iterable[Term] | None:
        found: dict[Term, None] = {}
        for (_, kinds), anchors in self.readings:
            if not kinds and not anchors:
                return None
            if anchors:
                terms: Iterable[Term] = _around(_rarest(anchors, search), search)
            else:
                terms = search.terms_of_kinds(kinds)
            for term in terms:
                if _may_be(term, kinds):
                    found |= dict.fromkeys(_with_made_expressions(term))
        return found


def _may_be(term: Term, kinds: frozenset[str]) -> bool:
    """Told from the node's kind, since its form takes longer to find."""
    return not kinds or term.kind in kinds or term.kind in term.code.spelling.same_kinds or isinstance(term, MadeTerm)


def _rarest(anchors: list[NamePattern | str], search: Search) -> list[int]:
    """The offsets of the anchor that is in the fewest places."""

    def count(anchor: NamePattern | str) -> int:
        words = [anchor] if isinstance(anchor, str) else anchor.words
        return sum(len(search.code.offsets_of(word)) for word in words)

    anchor = min(anchors, key=count)
    if isinstance(anchor, str):
        return search.reachable(search.code.offsets_of(anchor))
    for word in anchor.words:
        search.reachable(search.code.offsets_of(word))
    return search.reachable(anchor.offsets(search.names))


def _around(offsets: Iterable[int], search: Search) -> Iterator[Term]:
    return with_ancestors(search.code.term_at(offset) for offset in offsets)


def with_ancestors(terms: Iterable[Term]) -> Iterator[Term]:
    seen: set[Term] = set()
    for first in terms:
        term: Term | None = first
        while term and term not in seen:
            seen.add(term)
            yield term
            term = term.parent


def _with_made_expressions(term: Term) -> Iterator[Term]:
    yield term
    for part in term.form.parts:
        if isinstance(part, MadeTerm) and part.is_expression:
            yield from _with_made_expressions(part)


class Banned(Matcher):
    """An import pattern. Its captures come from the statement's shape, where that is the pattern's."""

    def __init__(self, ban: Ban, shape: Matcher) -> None:
        self.ban, self.shape = ban, shape

    def match(self, term: Term, bound: Bound, search: Search) -> Bound | None:
        banned = self._found(search).get(term)
        if banned is None:
            return None
        shapes = (self.shape.match(each, bound, search) for each in (term, *term.named_children[-1:]))
        shaped = next(filter(None, shapes), None)
        found = (shaped or bound).taking(banned.liberties)
        return found if shaped and banned.can_fix else found._replace(can_fix=False)

    @property
    def is_selective(self) -> bool:
        return True

    def candidates(self, search: Search) -> Iterable[Term]:
        return self._found(search)

    def _found(self, search: Search) -> dict[Term, Bound]:
        if self not in search.known:
            search.known[self] = dict(self.ban.full_names(search.names)) | dict(self.ban.statements(search.names))
        found: dict[Term, Bound] = search.known[self]
        return found


class AllOf(Matcher):
    def __init__(self, parts: list[Matcher]) -> None:
        self.parts = parts

    def match(self, term: Term, bound: Bound, search: Search) -> Bound | None:
        found: Bound | None = bound
        for part in self.parts:
            if (found := part.match(term, found, search) if found else None) is None:
                break
        return found

    @property
    def is_selective(self) -> bool:
        return any(part.is_selective for part in self.parts)

    def candidates(self, search: Search) -> Iterable[Term] | None:
        # A part that speaks of the node itself has fewer candidates than one that speaks of its relatives.
        order = sorted(self.parts, key=lambda part: (not part.is_selective, part.has_many_candidates))
        return next((found for part in order if (found := part.candidates(search)) is not None), None)


class AnyOf(Matcher):
    def __init__(self, parts: list[Matcher]) -> None:
        self.parts = parts
        self.has_many_candidates = any(part.has_many_candidates for part in parts)

    def match(self, term: Term, bound: Bound, search: Search) -> Bound | None:
        return next(filter(None, (part.match(term, bound, search) for part in self.parts)), None)

    @property
    def is_selective(self) -> bool:
        return all(part.is_selective for part in self.parts)

    def candidates(self, search: Search) -> Iterable[Term] | None:
        found: dict[Term, None] = {}
        for part in self.parts:
            if (terms := part.candidates(search)) is None:
                return None
            found |= dict.fromkeys(terms)
        return found


class Not(Matcher):
    def __init__(self, part: Matcher) -> None:
        self.part = part

    def match(self, term: Term, bound: Bound, search: Search) -> Bound | None:
        return None if self.part.match(term, bound, search) else bound

"""`inside`, `has`, `precedes` and `follows`, as ast-grep has them, but seeing through brackets and comments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hive_lsp.core.engine.meaning.bound import Bound
from hive_lsp.core.engine.meaning.matchers import Matcher, Search, with_ancestors
from hive_lsp.core.syntax.forms import ASSERTED, BRACKETS, PATH, TYPE_ARGUMENTS
from hive_lsp.core.syntax.terms import MadeTerm, Term

_SEE_THROUGH = (BRACKETS, ASSERTED, TYPE_ARGUMENTS)


class Relation(Matcher):
    """`stop` ends the search at a node that it matches. With `is_near`, only the nearest nodes are tried."""

    def __init__(self, other: Matcher, field: str | None, *, is_near: bool, stop: Matcher | None) -> None:
        self.other, self.field, self.is_near, self.stop = other, field, is_near, stop

    def match(self, term: Term, bound: Bound, search: Search) -> Bound | None:
        return next(filter(None, (self.other.match(each, bound, search) for each in self.related(term, search))), None)

    def related(self, term: Term, search: Search) -> Iterator[Term]:
        raise NotImplementedError

    def stops_at(self, term: Term, search: Search) -> bool:
        return self.is_near or bool(self.stop and self.stop.match(term, Bound(), search))


class Inside(Relation):
    has_many_candidates = True

    def related(self, term: Term, search: Search) -> Iterator[Term]:
        child = term
        for parent in term.ancestors():
            if not self.field or parent.field(self.field) is child:
                yield parent
            if not _is_see_through(parent) and self.stops_at(parent, search):
                return
            child = parent

    def candidates(self, search: Search) -> Iterable[Term] | None:
        around = self.other.candidates(search)
        return None if around is None else list(dict.fromkeys(inner for term in around for inner in term.descendants()))


class Has(Relation):
    has_many_candidates = True

    def related(self, term: Term, search: Search) -> Iterator[Term]:
        in_field = term.field(self.field) if self.field else None
        pending = ([in_field] if in_field else []) if self.field else term.children[::-1]
        # The `a.b` of a call `a.b()`, in the grammars that have no node for it.
        if not self.field and term.kind in search.code.spelling.same_kinds:
            yield from (part for part in term.form.parts if isinstance(part, MadeTerm) and part.kind == PATH)
        while pending:
            child = pending.pop()
            yield child
            if _is_see_through(child) and child.form.inner:
                pending.append(child.form.inner)
            if not self.stops_at(child, search):
                pending += child.children[::-1]

    @property
    def is_selective(self) -> bool:
        return self.other.is_selective

    def candidates(self, search: Search) -> Iterable[Term] | None:
        below = self.other.candidates(search)
        return None if below is None else list(with_ancestors(below))


class Precedes(Relation):
    step = 1

    def related(self, term: Term, search: Search) -> Iterator[Term]:
        siblings = term.parent.children[:: self.step] if term.parent else []
        for sibling in siblings[siblings.index(term) + 1 :] if term in siblings else ():
            yield sibling
            if not (self.is_near and sibling.is_comment) and self.stops_at(sibling, search):
                return


class Follows(Precedes):
    step = -1


def _is_see_through(term: Term) -> bool:
    return term.kind in term.code.spelling.wrappers and term.form.wrapping in _SEE_THROUGH


def unwrapped(term: Term) -> Iterator[Term]:
    """A node, and then what it holds inside each pair of brackets."""
    yield term
    while _is_see_through(term) and term.form.inner:
        term = term.form.inner
        yield term

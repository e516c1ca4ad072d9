"""Compares a goal with a node of the code.

It accepts what ast-grep's `smart` strictness accepts: the code may have signs that the pattern lacks, and more after
the pattern's end. Beyond that, both sides are in normal form.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hive_lsp.core.engine.meaning.bound import Bound, Hole
from hive_lsp.core.engine.meaning.goals import ANY_KIND, Goal
from hive_lsp.core.engine.meaning.name_patterns import differences
from hive_lsp.core.syntax.forms import CAST, INDEXED, PATH, REQUIRED, STRING
from hive_lsp.core.syntax.names import Names
from hive_lsp.core.syntax.terms import Form, MadeTerm, Term


class Comparer:
    """For one file. With `trusting`, a name that nothing binds is taken for a module, as in a lesson's own snippets."""

    def __init__(self, names: Names, *, trusting: bool = False) -> None:
        self.names, self.spelling, self.trusting = names, names.code.spelling, trusting

    def whole(self, goal: Goal, term: Term, bound: Bound) -> Bound | None:
        """As `match`, for a whole pattern. That matches what brackets hold, and not the brackets too."""
        if goal.hole:
            return self._capture(goal.hole, term, bound)
        if goal.kind == ANY_KIND:
            return self._sequence(goal, goal.parts, self.spelling.plain_form(term).parts, bound)
        form = term.form
        is_part_of_name = goal.name and (_is_global(form) or goal.name.marks[-1] & REQUIRED)
        if form.inner and form.wrapping != goal.wrapping and not is_part_of_name:
            return None
        if goal.name:
            return goal.name.match(term, bound, self.names, alone=True, trusting=self.trusting)
        # `$A.b` asks for a member of a value, and not for a type that a package has.
        types = self.spelling.type_accesses
        if goal.kind == PATH and (goal.node_kind in types) != (term.node.kind() in types):
            return None
        return self.match(goal, term, bound)

    def match(self, goal: Goal, term: Term, bound: Bound) -> Bound | None:
        if goal.hole:
            return self._capture(goal.hole, term, bound)
        if goal.label is not None:
            return self._label(goal, term, bound)
        form = term.form
        if goal.name:
            if form.wrapping == CAST:
                return None
            return goal.name.match(term, bound, self.names, alone=False, trusting=self.trusting)
        if form.inner and form.kind != goal.kind and form.wrapping != CAST:
            return self.match(goal, form.inner, bound.taking(differences(frozenset(), frozenset({form.wrapping}))))
        if form.kind == goal.kind:
            return self._same_kind(goal, term, form, bound)
        if goal.inner:
            return self.match(goal.inner, term, bound.taking(differences(frozenset({goal.wrapping}), frozenset())))
        if goal.kind == term.kind and INDEXED in form.marks:
            # `a[$K]` also matches the `a['k']` that reads as `a.k`.
            plain = self.spelling.plain_form(term)
            parts = tuple(part for part in plain.parts if part.kind != "optional_chain")
            return self._same_kind(goal, term, plain._replace(parts=parts, marks=form.marks - {INDEXED}), bound)
        return None

    def _same_kind(self, goal: Goal, term: Term, form: Form, bound: Bound) -> Bound | None:
        if goal.marks != form.marks:
            if (goal.marks - form.marks) & REQUIRED:
                return None
            bound = bound.taking(differences(goal.marks, form.marks))
        if goal.text is not None:
            return bound if goal.text == form.text or not goal.is_named else None
        # A string with a metavariable in it takes other quotes, but does not become a template or stop being one.
        is_requoted = goal.kind.startswith(STRING) and goal.node_kind != term.kind
        if is_requoted and (form.text is None or goal.node_kind in self.spelling.templates):
            return None
        if found := self._sequence(goal, goal.parts, form.parts, bound):
            return found
        keywords = [part for part in goal.parts if part.is_keyword]
        if not keywords:
            return None
        others = [part for part in goal.parts if not part.is_keyword]
        for rest, found in self._keywords(keywords, form.parts, bound.taking([("with", "another order")])):
            if found_all := self._sequence(goal, others, rest, found):
                return found_all
        return None

    def _keywords(
        self, goals: Sequence[Goal], terms: Sequence[Term], bound: Bound
    ) -> Iterator[tuple[Sequence[Term], Bound]]:
        """Each way to give every keyword an item, wherever it stands, with the items that are left."""
        if not goals:
            yield terms, bound
            return
        for index, term in enumerate(terms):
            if term.is_named and (found := self.match(goals[0], term, bound)):
                yield from self._keywords(goals[1:], [*terms[:index], *terms[index + 1 :]], found)

    def _sequence(self, owner: Goal, goals: Sequence[Goal], terms: Sequence[Term], bound: Bound) -> Bound | None:
        position = 0
        for index, goal in enumerate(goals):
            if goal.hole and goal.hole.is_list:
                return self._list(owner, goal.hole, goals[index + 1 :], terms[position:], bound)
            found = None
            while not found:
                if position == len(terms):
                    return None
                term, position = terms[position], position + 1
                found = self.match(goal, term, bound)
                if not found and term.kind == self.spelling.type_arguments:
                    bound = bound.taking([("with", "<>")])
                elif not found and (term.is_named or not goal.is_token):
                    return None
            bound = found
        return None if owner.is_closed and position < len(terms) else bound

    def _list(
        self, owner: Goal, hole: Hole, goals: Sequence[Goal], terms: Sequence[Term], bound: Bound
    ) -> Bound | None:
        """`$$$` takes as little as lets the rest match, or all that is left if it comes last."""
        lengths: Sequence[int] = range(len(terms) + 1) if goals else [len(terms)]
        if goals and not goals[0].is_named:
            lengths = [length for length, term in enumerate(terms) if term.kind == goals[0].kind]
        for length in lengths:
            taken = bound if length or not hole.name else bound.taking([("empty", hole.name)])
            found = taken.capturing(hole, tuple(terms[:length]))
            if found and (found := self._sequence(owner, goals, terms[length:], found)):
                return found
        return None

    def _capture(self, hole: Hole, term: Term, bound: Bound) -> Bound | None:
        if isinstance(term, MadeTerm) and not term.is_expression:
            return None
        if not (term.is_named or hole.takes_signs) or (term.kind == self.spelling.type_arguments and not hole.is_list):
            return None
        return bound.capturing(hole, (term,))

    def _label(self, goal: Goal, term: Term, bound: Bound) -> Bound | None:
        if self.spelling.key_of(term) != goal.label:
            return None
        return bound.taking(differences(goal.marks, term.form.marks)) if goal.marks != term.form.marks else bound


def _is_global(form: Form) -> bool:
    """Whether a wrapper is the sign before a global name, and so part of the name."""
    return form.wrapping not in REQUIRED and form.wrapping[:1] not in ("", "(")

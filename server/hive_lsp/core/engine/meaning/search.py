"""Finds one sensor's matches in a file, less the spellings that are its own cure."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from ast_grep_py import SgRoot

from hive_lsp.core.engine.ast_found import AstMatch, captured_text
from hive_lsp.core.engine.ast_rules import config_of, rule_of
from hive_lsp.core.engine.meaning.bound import Bound, Cure
from hive_lsp.core.engine.meaning.matchers import Search, TooDense, has_pattern
from hive_lsp.core.engine.meaning.name_patterns import Vocabulary
from hive_lsp.core.engine.meaning.relations import unwrapped
from hive_lsp.core.engine.meaning.rules import RuleBuilder
from hive_lsp.core.engine.metavariables import METAVARIABLE
from hive_lsp.core.engine.reading import languages_in_scope
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.dialects import dialect_of
from hive_lsp.core.syntax.languages import LANGUAGES, language_named
from hive_lsp.core.syntax.terms import MadeTerm, Term

_MOST_COMPILED = 4096
_compiled: dict[tuple[str, str], Finder | None] = {}


def finder_for(sensor: Sensor, language: str) -> Finder | None:
    """None where the sensor is matched as it is spelt."""
    if sensor.exact or sensor.rewriters or not dialect_of(language).matches_by_meaning:
        return None
    key = (language, repr(sensor))
    if key not in _compiled:
        if len(_compiled) >= _MOST_COMPILED:
            _compiled.clear()
        _compiled[key] = Finder(sensor, language) if _has_meaning(sensor, language) else None
    return _compiled[key]


def _has_meaning(sensor: Sensor, language: str) -> bool:
    """Whether the sensor has a pattern, and is written for this language."""
    if not (sensor.rule or sensor.constraints or sensor.transform):
        return True
    rules = [rule_of(sensor), *(sensor.constraints or {}).values()]
    # ast-grep counts the siblings for `nthChild`, and is not told the utils when it is asked about one node.
    if not has_pattern(rules) or (sensor.utils and "ofRule" in repr([rules, sensor.utils])):
        return False
    try:
        SgRoot("", language).root().find(config_of(sensor, language))  # type: ignore[call-overload]
    except RuntimeError:
        return False
    return True


class Finder:
    """One sensor, compiled for one language."""

    def __init__(self, sensor: Sensor, language: str) -> None:
        self.sensor, self.language = sensor, language
        builder = RuleBuilder(
            language, sensor.utils or {}, Vocabulary(language, sensor.imports, has_fix=bool(sensor.fix))
        )
        self._rule = builder.build(rule_of(sensor))
        self._constraints = {name: builder.build(rule) for name, rule in (sensor.constraints or {}).items()}

    def matches(self, search: Search) -> list[AstMatch] | None:
        """In source order, the outer of two first. None for code so dense or deep that it is matched as spelt."""
        try:
            found = list(self._matching(search))
        except (TooDense, RecursionError):
            return None
        if any(self._is_cure(bound) for _, bound in found):
            from hive_lsp.core.engine.meaning.cures import matches_as_spelt

            as_spelt = matches_as_spelt(self.sensor, search)
            found = [(term, bound) for term, bound in found if not self._is_cure(bound) or _place(term) in as_spelt]
        return [self._match(term, bound) for term, bound in found]

    def _matching(self, search: Search, is_constrained: bool = True) -> Iterator[tuple[Term, Bound]]:
        candidates = self._rule.candidates(search)
        root = search.code.root
        matched: set[Term] = set()
        for term in sorted((root, *root.descendants()) if candidates is None else candidates, key=_source_order):
            bound = self._rule.match(term, Bound(), search)
            bound = self._constrained(bound, search) if bound and is_constrained else bound
            if bound and not _repeats(term, matched):
                matched.add(term)
                yield term, bound

    def _constrained(self, bound: Bound, search: Search) -> Bound | None:
        for name, rule in self._constraints.items():
            captured = bound.captures.get(name)
            # As in ast-grep, a constraint says nothing about a `$$$` list.
            if captured and f"$$${name}" not in self._written:
                met = next(filter(None, (rule.match(term, bound, search) for term in unwrapped(captured[0]))), None)
                if met is None:
                    return None
                bound = met
        return bound

    @cached_property
    def _written(self) -> set[str]:
        rules = repr([rule_of(self.sensor), self.sensor.utils, self.sensor.constraints])
        return {variable[0] for variable in METAVARIABLE.finditer(rules)}

    def _match(self, term: Term, bound: Bound) -> AstMatch:
        text = term.code.text
        captures = {name: [_place(item) for item in items] for name, items in bound.captures.items()}
        transformed = {}
        if self.sensor.transform:
            from hive_lsp.core.engine.ast_transforms import transformed_texts

            values = {name: captured_text(ranges, text) for name, ranges in captures.items()}
            transformed = transformed_texts(self.sensor.transform, values, self.language)
        return AstMatch(term.node, _place(term), captures, transformed, _meaning(term, bound), bound.can_fix)

    def _is_cure(self, bound: Bound) -> bool:
        return bool(bound.liberties) and any(cure <= bound.liberties for cure in self.cures)

    @cached_property
    def cures(self) -> set[Cure]:
        from hive_lsp.core.engine.meaning.cures import cures_of

        return cures_of(self.sensor, self.language, self._matching)


def has_a_new_cure(old: Sensor, new: Sensor) -> bool:
    """Whether a later version of a sensor leaves alone a spelling that the earlier one catches."""
    stated = language_named(new.language or "")
    for language in [stated] if stated else languages_in_scope(new) or LANGUAGES:
        before, after = finder_for(old, language), finder_for(new, language)
        if before and after and any(not any(known <= cure for known in before.cures) for cure in after.cures):
            return True
    return False


def _place(term: Term) -> tuple[int, int]:
    return term.start, term.end


def _source_order(term: Term) -> tuple[int, int, bool]:
    return term.start, -term.end, isinstance(term, MadeTerm)


def _repeats(term: Term, matched: set[Term]) -> bool:
    """Whether a match is only the last name of one that was found already, as `Foo` is of `module.Foo`."""
    parent = term.parent
    if parent is None or parent not in matched or term.form.parts:
        return False
    return parent.end == term.end and parent.kind in term.code.spelling.accesses


def _meaning(term: Term, bound: Bound) -> str | None:
    text, pieces, position = term.code.text, [], term.start
    for name, spelling in sorted(bound.renamed, key=lambda renamed: renamed[0].start):
        if position <= name.start and name.end <= term.end:
            pieces += [text[position : name.start], spelling]
            position = name.end
    return "".join([*pieces, text[position : term.end]]) if pieces else None

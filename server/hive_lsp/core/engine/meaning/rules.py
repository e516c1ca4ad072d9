"""Builds the matchers of a sensor's rule."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from hive_lsp.core.engine.ast_rules import pattern_rule
from hive_lsp.core.engine.meaning.bound import Bound
from hive_lsp.core.engine.meaning.goals import readings_of
from hive_lsp.core.engine.meaning.matchers import (
    AllOf,
    AnyOf,
    AsSpelt,
    Banned,
    Matcher,
    Not,
    Pattern,
    Search,
    has_pattern,
)
from hive_lsp.core.engine.meaning.name_patterns import Vocabulary
from hive_lsp.core.engine.meaning.relations import Follows, Has, Inside, Precedes
from hive_lsp.core.syntax.terms import Term

_RELATIONS = {"inside": Inside, "has": Has, "precedes": Precedes, "follows": Follows}
# The order in which ast-grep tries the keys, which decides where a metavariable is first bound.
_KEYS = ("all", "any", "not", "matches", *_RELATIONS)


class _Later(Matcher):
    """A util inside its own definition."""

    def __init__(self, find: Callable[[], Matcher]) -> None:
        self.find = find

    def match(self, term: Term, bound: Bound, search: Search) -> Bound | None:
        return self.find().match(term, bound, search)


class RuleBuilder:
    """For one sensor in one language."""

    def __init__(self, language: str, utils: Mapping[str, Any], vocabulary: Vocabulary) -> None:
        self.language, self.utils, self.vocabulary = language, utils, vocabulary
        self._built: dict[str, Matcher] = {}

    def build(self, rule: Mapping[str, Any]) -> Matcher:
        own = [key for key in _KEYS if key in rule and (key == "matches" or has_pattern(rule[key]))]
        left = {key: value for key, value in rule.items() if key not in (*own, "pattern", "stopBy", "field")}
        parts = [self._pattern(rule["pattern"])] if "pattern" in rule else []
        parts += [AsSpelt(left)] if left else []
        parts += [self._part(key, rule[key]) for key in own]
        return parts[0] if len(parts) == 1 else AllOf(parts)

    def _part(self, key: str, value: Any) -> Matcher:
        if key == "all":
            return AllOf([self.build(part) for part in value])
        if key == "any":
            return AnyOf([self.build(part) for part in value])
        if key == "not":
            return Not(self.build(value))
        if key == "matches":
            return self._util(value)
        stop_by = value.get("stopBy", "neighbor")
        stop = None if isinstance(stop_by, str) else self.build(stop_by)
        return _RELATIONS[key](self.build(value), value.get("field"), is_near=stop_by == "neighbor", stop=stop)

    def _util(self, name: str) -> Matcher:
        if name not in self._built:
            self._built[name] = _Later(lambda: self._built[name])
            self._built[name] = self.build(self.utils[name])
        return self._built[name]

    def _pattern(self, pattern: str | Mapping[str, Any]) -> Matcher:
        written = pattern if isinstance(pattern, Mapping) else {"context": pattern}
        code, selector = written["context"], written.get("selector")
        # A pattern that chooses its own strictness gets what it asks for.
        if written.get("strictness", "smart") != "smart":
            return AsSpelt({"pattern": pattern})
        readings = readings_of(code, selector, self.language, self.vocabulary)
        shape = Pattern(readings) if readings else AsSpelt(pattern_rule(pattern, self.language))
        naming = self.vocabulary.naming
        if selector or {*naming.import_words, *naming.load_words}.isdisjoint(re.findall(r"\w+", code)):
            return shape
        from hive_lsp.core.engine.meaning.bans import ban_in

        ban = ban_in(code, self.language)
        return Banned(ban, shape) if ban else shape

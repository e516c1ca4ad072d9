"""Turns a Semgrep rule's operators, such as `patterns` and `pattern-inside`, into one ast-grep rule."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hive_lsp.features.importers.formats.data import Value
from hive_lsp.features.importers.formats.model import Unsupported
from hive_lsp.features.importers.formats.semgrep import relations, sequences
from hive_lsp.features.importers.formats.semgrep.node_rules import NodeRules
from hive_lsp.features.importers.formats.semgrep.pattern_tree import parse_pattern
from hive_lsp.features.importers.formats.semgrep.regexes import node_text_rule
from hive_lsp.features.importers.formats.semgrep.relations import NodeRule, all_of, any_of

OPERATORS = ("pattern", "patterns", "pattern-either", "pattern-regex")
_NEGATIONS = ("pattern-not", "pattern-not-inside", "pattern-not-regex")
_CONDITIONS = ("metavariable-regex", "metavariable-pattern")
_Conditions = Mapping[str, Sequence[NodeRule]]


class _CodeRange(NamedTuple):
    """The range of code that an operator matches."""

    start: NodeRule  # the node at which it is reported
    region: NodeRule  # any node that it holds
    is_context: bool = False  # it only says where the others must lie, as `pattern-inside` does


class Formula:
    def __init__(self, language: str) -> None:
        self._language = language
        self.is_one_node = True  # if not, Semgrep's match is more or less than ours, and its fix would not fit

    def rule(self, holder: Value) -> NodeRule:
        return self._term(holder, {}).start

    def _term(self, holder: Value, conditions: _Conditions) -> _CodeRange:
        operator, operand = operator_of(holder)
        match operator:
            case "pattern" | "pattern-inside":
                term = self._operand(operand, conditions, is_reported=operator == "pattern")
                return term._replace(is_context=operator == "pattern-inside")
            case "pattern-either":
                terms = [self._term(item, conditions) for item in operand.items()]
                starts, regions, are_contexts = zip(*terms, strict=True)
                return _CodeRange(any_of(starts), any_of(regions), all(are_contexts))
            case "patterns":
                return self._conjunction(operand.items(), conditions)
            case "pattern-regex":
                self.is_one_node = False
                holds = node_text_rule(operand.code())
                return _CodeRange(all_of([holds, {"not": relations.has(holds)}]), holds)
        raise Unsupported(f"it uses `{operator}`")

    def _operand(self, operand: Value, conditions: _Conditions, *, is_reported: bool = False) -> _CodeRange:
        if isinstance(operand.raw, dict):
            return self._term(operand, conditions)
        tree = parse_pattern(operand.code(), self._language)
        if not tree.nodes:
            return _CodeRange(relations.ANYTHING, relations.ANYTHING)
        rules, (first, *_) = NodeRules(tree, conditions), tree.nodes
        if len(tree.nodes) == 1 and not tree.is_followed_by_statements(first) and not tree.has_gap_before(first):
            match = rules.expression(first)
            return _CodeRange(match, relations.within(match))
        self.is_one_node &= not is_reported
        statements, has_gap_before = rules.statements(tree.nodes), tree.has_gap_before(first)
        return _CodeRange(sequences.starting(statements), sequences.region(statements, has_gap_before=has_gap_before))

    def _conjunction(self, items: Sequence[Value], outer: _Conditions) -> _CodeRange:
        by_operator = [(*operator_of(item), item) for item in items]
        conditions = {name: list(rules) for name, rules in outer.items()}
        for operator, operand, _ in by_operator:
            if operator in _CONDITIONS:
                name = _variable_of(operand, items)
                conditions.setdefault(name, []).append(self._condition(operator, operand))
            self.is_one_node &= operator != "focus-metavariable"
        others = (*_CONDITIONS, *_NEGATIONS, "focus-metavariable")
        positive = [(operator, item) for operator, _, item in by_operator if operator not in others]
        terms = [self._term(item, conditions) for operator, item in positive if operator != "pattern-regex"]
        texts = [self._term(item, conditions) for operator, item in positive if operator == "pattern-regex"]
        filters = [self._negation(operator, operand) for operator, operand, _ in by_operator if operator in _NEGATIONS]
        if any(not term.is_context for term in terms):
            filters += [text.region for text in texts]
        else:
            terms += texts
        if not terms:
            raise Unsupported("one of its `patterns` has nothing to match")
        # Semgrep reports the innermost of the ranges, whichever that is.
        reported = [term for term in terms if not term.is_context] or terms
        starts = [all_of([term.start, *(other.region for other in terms if other is not term)]) for term in reported]
        start = all_of([any_of(starts), *filters])
        if all(term.is_context for term in terms):
            return _CodeRange(start, all_of([*(term.region for term in terms), *filters]), is_context=True)
        return _CodeRange(start, relations.within(start))

    def _negation(self, operator: str, operand: Value) -> NodeRule:
        if operator == "pattern-not-regex":
            return {"not": node_text_rule(operand.code())}
        term = self._operand(operand, {})
        return {"not": term.start if operator == "pattern-not" else term.region}

    def _condition(self, operator: str, operand: Value) -> NodeRule:
        if operator == "metavariable-regex":
            return node_text_rule(operand.at("regex").code(), from_the_start=True)
        if operand.at("language").raw:
            raise Unsupported("it reads a metavariable in another language")
        inner = Value({k: v for k, v in operand.mapping().items() if k != "metavariable"}, operand.file, operand.where)
        items = inner.at("patterns").items() or [inner]
        rules = []
        for item in items:
            name, value = operator_of(item)
            if name in _NEGATIONS:
                rules.append(self._negation(name, value))
            elif name == "pattern-regex":
                rules.append(node_text_rule(value.code()))
            else:
                rules.append(relations.at_any_depth(Formula(self._language).rule(item)))
        return all_of(rules)


def operator_of(holder: Value) -> tuple[str, Value]:
    """The one operator of an item, or of a rule, with its operand."""
    keys = list(holder.mapping())
    if not (operator := next((key for key in keys if key in OPERATORS), keys[0] if keys else None)):
        raise Unsupported("it has an empty operator")
    if not holder.at(operator).raw:
        raise Unsupported(f"its `{operator}` is empty")
    return operator, holder.at(operator)


def _variable_of(condition: Value, items: Sequence[Value]) -> str:
    """A condition is built into the patterns beside it, so they must be where its metavariable is bound."""
    name = condition.at("metavariable").text()
    patterns = str([item.raw for item in items if operator_of(item)[0] not in (*_CONDITIONS, *_NEGATIONS)])
    if not re.fullmatch(r"\$[A-Z_][A-Z0-9_]*", name) or not re.search(rf"{re.escape(name)}\b", patterns):
        raise Unsupported("it has a condition on a list, a regex group or a metavariable that is bound elsewhere")
    return name

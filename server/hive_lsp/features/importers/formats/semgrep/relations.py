"""Builds ast-grep rules from smaller ones. The empty rule asks for nothing."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

NodeRule = dict[str, Any]

ANYTHING: NodeRule = {"pattern": "$_"}
# A named node that is no comment, which is what counts as an item of a list or a statement of a block.
CODE: NodeRule = {"pattern": "$_", "not": {"regex": r"^(?:#[^\[]|//|/\*)"}}
IS_FIRST: NodeRule = {"not": {"follows": {"all": [CODE], "stopBy": "end"}}}
IS_LAST: NodeRule = {"not": {"precedes": {"all": [CODE], "stopBy": "end"}}}
_NAMES = {id(CODE): "code", id(IS_FIRST): "first", id(IS_LAST): "last"}
_WORTH_A_NAME = 60  # characters


def all_of(rules: Sequence[NodeRule]) -> NodeRule:
    """They are tried in their order, so a later one can use a metavariable that an earlier one has bound."""
    kept = [rule for rule in rules if rule]
    return kept[0] if len(kept) == 1 else {"all": kept} if kept else {}


def any_of(rules: Sequence[NodeRule]) -> NodeRule:
    return rules[0] if len(rules) == 1 else {"any": list(rules)}


def has(rule: NodeRule, **options: Any) -> NodeRule:
    return {"has": {**options, "all": [rule or ANYTHING]}}


def at_any_depth(rule: NodeRule) -> NodeRule:
    """A node that matches, or holds one that does."""
    return any_of([rule, has(rule, stopBy="end")])


def within(rule: NodeRule) -> NodeRule:
    """A node that matches, or lies in one that does."""
    return any_of([rule, {"inside": {"stopBy": "end", "all": [rule]}}])


def precedes(rule: NodeRule, *, has_gap: bool) -> NodeRule:
    return {"precedes": {"stopBy": "end" if has_gap else CODE, "all": [rule]}}


def follows(rule: NodeRule, *, has_gap: bool) -> NodeRule:
    return {"follows": {"stopBy": "end" if has_gap else CODE, "all": [rule]}}


def has_at_most(count: int) -> NodeRule:
    """A node with no more than this many items."""
    one_more = CODE
    for _ in range(count):
        one_more = all_of([CODE, precedes(one_more, has_gap=False)])
    return {"not": has(one_more)}


def spelt(text: str) -> NodeRule:
    """A node with this very text, in either kind of quotes."""
    escaped = re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)
    return {"regex": "^{}$".format(re.sub("^[\"']|[\"']$", "[\"']", escaped))}


def with_utils(rule: NodeRule) -> tuple[NodeRule, dict[str, NodeRule]]:
    """The rule written out briefly, and its utils: a part that stands in several places is given once, by a name."""
    uses = Counter(map(id, _parts(rule, set())))
    utils: dict[str, NodeRule] = {}
    written: dict[int, NodeRule] = {}

    def write(part: Any) -> Any:
        if not isinstance(part, dict | list):
            return part
        if isinstance(part, list):
            return [write(item) for item in part]
        if id(part) not in written:
            brief = _merged({key: write(value) for key, value in part.items()})
            if id(part) in _NAMES or (uses[id(part)] > 1 and len(str(brief)) > _WORTH_A_NAME):
                name = _NAMES.get(id(part), f"part-{len(utils) + 1}")
                utils[name], brief = brief, {"matches": name}
            written[id(part)] = brief
        return written[id(part)]

    return write(rule), utils


def _parts(rule: Any, seen: set[int]) -> Iterator[NodeRule]:
    """Each use of a part. What a shared part holds is counted once."""
    if isinstance(rule, dict):
        yield rule
    if isinstance(rule, dict | list) and id(rule) not in seen:
        seen.add(id(rule))
        for inner in rule.values() if isinstance(rule, dict) else rule:
            yield from _parts(inner, seen)


def _merged(rule: NodeRule) -> NodeRule:
    """Drops each `all` and `any` that says nothing."""
    for key in ("all", "any"):
        if key in rule:
            flat = [inner for part in rule[key] for inner in (part[key] if list(part) == [key] else [part])]
            rule = {**rule, key: flat}
    if len(rule.get("all", ())) == 1:
        return {**{key: value for key, value in rule.items() if key != "all"}, **rule["all"][0]}
    return rule

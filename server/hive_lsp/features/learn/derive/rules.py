"""Turns a template into a sensor that is silent where the fix has been made."""

import re
from typing import Any

from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.learn.derive import known_names, snippets
from hive_lsp.features.learn.derive.edits import Edit
from hive_lsp.features.learn.derive.names import ECMASCRIPT, binds
from hive_lsp.features.learn.derive.printing import show
from hive_lsp.features.learn.derive.specificity import handler_of
from hive_lsp.features.learn.derive.template import Template
from hive_lsp.features.learn.derive.tree import HANDLERS, Node

Rule = dict[str, Any]

_FUNCTIONS = {
    "python": ("function_definition", "lambda"),
    **dict.fromkeys(ECMASCRIPT, ("function_declaration", "function_expression", "arrow_function", "method_definition")),
    "csharp": ("method_declaration", "lambda_expression"),
}
_PARAMETERS = ("parameters", "parameter_list")
_IS_ASYNC = r"^(\w+\s+)*async\b"
# Whoever gets the promise awaits it.
_HANDS_ON = r"^(await|return|yield)\b|^([\w.]*\.)?(gather|create_task|ensure_future|wait_for|all|allSettled|race)\("


def sensor_for(language: str, edit: Edit, found: Template) -> Sensor | None:
    old, new = edit.old, edit.new
    spelt = next(((code, p) for code in found.patterns if (p := snippets.pattern_for(code, old, language))), None)
    if spelt is None:
        return None
    patterns = [snippets.respelt(spelt[1], spelt[0], code) for code in found.patterns]
    rule = any_of([{"pattern": pattern} for pattern in patterns])
    absent = None
    twin = edit.twins.get(old)
    if found.missing:
        absent = _passes(found.missing, old, language)
    elif twin and twin is not new:
        rule |= _unwrapped(edit, twin, language)
    elif "TEXT" not in found.constraints and any(
        snippets.matches(p, new, language, found.constraints) for p in patterns
    ):
        fixed = [code for code in dict.fromkeys([found.fixed, found.fixed.replace(", $$$)", ")")]) if code]
        first = next(((code, p) for code in fixed if (p := snippets.pattern_for(code, new, language))), None)
        if first is None or edit.gone:
            return None
        rule["not"] = any_of([{"pattern": snippets.respelt(first[1], first[0], code)} for code in fixed])
    rule["inside"] = _setting(edit) or rule.get("inside")
    rule["not"] = any_of([*filter(None, [rule.get("not")]), *_where_fix_cannot_stand(edit, language)])
    rule = {key: value for key, value in rule.items() if value}
    pattern = rule.pop("pattern") if isinstance(rule.get("pattern"), str) else None
    return Sensor("ast", pattern=pattern, rule=rule or None, absent=absent, constraints=found.constraints or None)


def _setting(edit: Edit) -> Rule | None:
    """The surroundings without which the old code is no mistake."""
    old = edit.old
    handler = next((outer for outer in old.ancestors() if outer.kind in HANDLERS), None)
    if handler and (handler_of(old) or any(re.match("exception$|exc_info", leaf.text) for leaf in edit.came)):
        return {"kind": handler.kind, "stopBy": "end"}
    if parameters := parameters_that_cure(edit):
        has_it = {"kind": parameters.kind, "regex": rf"[(,]\s*{re.escape(edit.new.key[0])}\b"}
        return {"has": has_it, "stopBy": "end"}
    # `d.keys()` is needless in a loop's head, and needed elsewhere.
    is_dropped = old.receiver is not None and old.receiver.key == edit.new.key
    return {"kind": old.parent.kind} if is_dropped and old.parent and old.parent.kind.startswith("for") else None


def parameters_that_cure(edit: Edit) -> Node | None:
    """`t.Logf` can replace `log.Printf` only in a function that has a `t`, and had one before."""
    was, now = edit.old.receiver, edit.new.receiver or edit.new
    if not (was and was in edit.gone and now in edit.came) or now.text in ("self", "cls"):
        return None
    lists = (part for outer in edit.old.ancestors() for part in outer.parts if part.kind.endswith(_PARAMETERS))
    takes = [(each, [item.key[0] for item in each.items]) for each in lists]
    if any(binds(outer, was.text) for outer in edit.old.ancestors()):
        return None
    return next((each for each, names in takes if now.text in names), None)


def _where_fix_cannot_stand(edit: Edit, language: str) -> list[Rule]:
    if adds_await(edit) and not in_plain_function(edit.old, language):
        return _in_plain_function(language)
    is_target = edit.old.member or "subscript" in edit.old.kind
    if is_target and not edit.old.arguments and edit.new.arguments and language in ("python", *ECMASCRIPT):
        kind = "assignment" if language == "python" else "assignment_expression"
        return [{"inside": {"kind": kind, "field": "left"}}]
    return []


def any_of(rules: list[Rule]) -> Rule:
    rules = [each for rule in rules for each in (rule["any"] if rule.keys() == {"any"} else [rule])]
    return {"any": rules} if rules[1:] else {**rules[0]} if rules else {}


def adds_await(edit: Edit) -> bool:
    return edit.new.key.count("await") > edit.old.key.count("await")


def in_plain_function(node: Node, language: str) -> bool:
    """Whether `await` cannot stand here."""
    function = next((outer for outer in node.ancestors() if outer.kind in _FUNCTIONS.get(language, ())), None)
    return function is not None and not re.match(_IS_ASYNC, function.text)


def _in_plain_function(language: str) -> list[Rule]:
    functions = [{"kind": kind} for kind in _FUNCTIONS.get(language, ())]
    stop = {"any": [dict(kind) for kind in functions]}
    return [{"inside": {"any": functions, "not": {"regex": _IS_ASYNC}, "stopBy": stop}}] if functions else []


def _passes(label: str, old: Node, language: str) -> str:
    """A regex for a call that has the labelled item, or passes on options that may hold it."""
    name = re.sub(r"[$?.*+()\[\]]", r"\\\g<0>", label)
    if old.is_element:
        forms = [rf"\s{name}[\s=/>]", r"\{\.\.\."]
    elif language in ECMASCRIPT:
        forms = [rf"""[{{,\s]["']?{name}["']?\s*[:,}}(]""", *[r"[{,]\s*\.\.\.\w"] * ("..." not in old.text)]
    else:
        is_quoted = any(f"{quote}{label}{quote}" in old.root.text for quote in "'\"") or language == "php"
        closer = "[\"']?" if is_quoted else ""
        forms = [rf"\b{name}{closer}\s*[=:]"]
        forms += [r"[(,]\s*\*\*\w"] * (language in ("python", "ruby") and "**" not in old.text)
    excuse = known_names.EXCUSES.get(label)
    return "|".join([*forms, *([excuse] if excuse else [])])


def _unwrapped(edit: Edit, inner: Node, language: str) -> Rule:
    """The rule that the code meets until it stands inside what the fix put around it."""
    old, outer = edit.old, edit.new
    name = outer.called_name
    if name and outer.callee and outer.arguments:
        callee = f"$_{outer.callee.parts[1].text}{name.text}" if outer.callee.member else name.text
        head = "new " if outer.parts[0].text == "new" else ""
        if pattern := snippets.pattern_for(f"{head}{callee}($$$)", outer, language):
            return {"not": {"inside": {"pattern": pattern, "stopBy": {"regex": r"^\{"}}}}
    if old.parent and old.parent.kind == "expression_statement" and not outer.member:
        return {"inside": {"kind": old.parent.kind}}
    if outer.parts[0].text == "await":
        block = next(node.kind for node in old.ancestors() if node.is_block)
        is_passed = {"inside": {"regex": _HANDS_ON, "not": {"kind": block}, "stopBy": {"kind": block}}}
        is_chained = {"inside": {"regex": r"\.(then|catch|finally)$"}}
        is_returned = [{"inside": {"kind": "arrow_function"}}] * (language in ECMASCRIPT)
        return {"not": {"any": [is_passed, is_chained, *is_returned]}}
    steps = [node for node in inner.ancestors() if outer.holds(node) and node not in outer.ancestors()]
    pattern = snippets.pattern_for(show(outer, {inner: "$_"}), outer, language) if outer.member else None
    rule: Rule = {"pattern": pattern} if pattern else {"kind": outer.kind}
    for _ in steps:
        rule = {"inside": rule}
    return {"not": rule}


def outside_definition(sensor: Sensor, name: str, kind: str) -> Sensor:
    inside = {"inside": {"kind": kind, "has": {"regex": f"^{name}$"}, "stopBy": "end"}}
    rule = dict(sensor.rule or {})
    return sensor._replace(rule={**rule, "not": any_of([*filter(None, [rule.get("not")]), inside])})

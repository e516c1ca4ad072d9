"""Turns a template into a sensor, with the conditions that keep it silent where the old code is no mistake."""

import re
from contextlib import suppress

from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.learn.derive.code_file import SELF, CodeFile, binds
from hive_lsp.features.learn.derive.edits import TreeEdit
from hive_lsp.features.learn.derive.printing import show
from hive_lsp.features.learn.derive.snippets import pattern_for
from hive_lsp.features.learn.derive.template import Rule, Template
from hive_lsp.features.learn.derive.tree import CodeNode

ASSIGNED: Rule = {"precedes": {"regex": "^=$"}}
_FUNCTIONS = (
    *("function_definition", "function_declaration", "function_expression", "method_definition", "method_declaration"),
    *("lambda", "lambda_expression", "arrow_function"),
)
_IS_ASYNC = r"^(\w+\s+)*async\b"
# Whoever gets the promise awaits it.
_HANDS_ON = r"^(await|return|yield)\b|^([\w.]*\.)?(gather|create_task|ensure_future|wait_for|all|allSettled|race)\("


def sensor_for(template: Template, after: CodeFile) -> Sensor | None:
    """None where the pattern does not parse as the old code does."""
    pattern = pattern_for(template.pattern, template.old, template.file)
    if pattern is None:
        return None
    edit, absent = template.edit, None
    rule: Rule = {"pattern": pattern}
    if missing := template.missing:
        absent = f"{missing.label}=$T" if missing.parts[1:] and missing.parts[1].text == "=" else f"{missing.label}: $T"
    elif edit.wraps:
        rule |= _while_unwrapped(template, after)
    elif not edit.gone and (fixed := _while_unfixed(template, pattern, after)):
        rule |= fixed
    if "NAME" in template.holes.constraints:
        rule["regex"] = "|".join(map(escaped, template.level.peer_names))  # lets the scanner pass over other files
    if template.with_options:
        rule["any"] = [{"pattern": code} for code in template.with_options]
    if setting := _setting(edit):
        rule["inside"] = setting
    sensor = ast_sensor(rule)._replace(absent=absent, constraints=template.holes.constraints or None)
    if adds_await(edit) and not is_in_plain_function(edit.old):
        functions = [{"kind": kind} for kind in _FUNCTIONS if _has_kind(edit.old, kind)]
        plain = {"any": functions, "not": {"regex": _IS_ASYNC}, "stopBy": {"any": [*map(dict, functions)]}}
        sensor = excepting(sensor, {"inside": plain}) if functions else sensor
    is_attribute = not edit.old.arguments and (edit.old.member or "subscript" in edit.old.kind)
    if is_attribute and (edit.new.arguments or template.file.is_variable(edit.old)):
        # An assignment may be the attribute's definition, and a call cannot be assigned to.
        sensor = excepting(sensor, ASSIGNED)
    return sensor


def ast_sensor(rule: Rule) -> Sensor:
    """With a plain pattern under its own key, where it is easiest to read."""
    if isinstance(rule.get("pattern"), str):
        rest = {key: value for key, value in rule.items() if key != "pattern"}
        return Sensor("ast", pattern=rule["pattern"], rule=rest or None)
    return Sensor("ast", rule=rule)


def excepting(sensor: Sensor, exception: Rule) -> Sensor:
    """The sensor, less what this rule matches."""
    rule = dict(sensor.rule or {})
    earlier = rule.get("not")
    exceptions = (earlier["any"] if earlier.keys() == {"any"} else [earlier]) if earlier else []
    return sensor._replace(rule=rule | {"not": {"any": [*exceptions, exception]} if exceptions else exception})


def adds_await(edit: TreeEdit) -> bool:
    return edit.new.key.count("await") > edit.old.key.count("await")


def is_in_plain_function(node: CodeNode) -> bool:
    """Whether `await` cannot stand here."""
    function = next((outer for outer in node.ancestors() if outer.kind in _FUNCTIONS), None)
    return function is not None and not re.match(_IS_ASYNC, function.text)


def curing_parameters(edit: TreeEdit) -> CodeNode | None:
    """The parameters among which the new receiver is: `t.Logf` can replace `log.Printf` only where there is a `t`."""
    was, now = edit.old.receiver, edit.new.receiver or edit.new
    if not (was and was in edit.gone and now in edit.came) or now.text in SELF:
        return None
    if any(binds(outer, was.text) for outer in edit.old.ancestors()):
        return None
    parts = (part for outer in edit.old.ancestors() for part in outer.parts)
    lists = (part for part in parts if part.kind.endswith(("parameters", "parameter_list")))
    takers = (each for each in lists for item in each.items if item.key[0] == now.text and item.key[1:2] != (".",))
    return next(takers, None)


def _setting(edit: TreeEdit) -> Rule | None:
    """The surroundings without which the old code is no mistake."""
    old = edit.old
    handler = next((outer for outer in old.ancestors() if outer.kind in ("except_clause", "catch_clause")), None)
    if handler and any(leaf.text in ("exception", "exc_info") for leaf in edit.came):
        return {"kind": handler.kind, "stopBy": "end"}
    if parameters := curing_parameters(edit):
        return {"has": {"kind": parameters.kind, "regex": rf"[(,]\s*{escaped(edit.new.key[0])}\b"}, "stopBy": "end"}
    # `d.keys()` is needless in a loop's head, and needed elsewhere.
    is_dropped = old.receiver is not None and old.receiver.key == edit.new.key
    return {"kind": old.parent.kind} if is_dropped and old.parent and old.parent.kind.startswith("for") else None


def _while_unfixed(template: Template, pattern: object, after: CodeFile) -> Rule | None:
    """`f($A)` also matches `f(escape(a))`, so a fix that only adds must be excepted."""
    new = template.new
    if not any(match.start == new.start for match in after.matches(ast_sensor({"pattern": pattern}))):
        return None
    variables = {
        leaf: "$_" for leaf in template.introduced if leaf.is_free and not leaf.is_name and after.is_variable(leaf)
    }
    named = show(new, template.holes.layout | variables)
    code = re.sub(r"(\$+)[A-Z][A-Z\d]*\b", lambda hole: "$$$" if len(hole[1]) > 1 else "$_", named)
    fixed = pattern_for(code, new, after)
    return {"not": {"pattern": fixed}} if fixed else None


def _while_unwrapped(template: Template, after: CodeFile) -> Rule:
    """The rule that the code meets until it stands inside what the fix put around it."""
    old, outer, inner = template.old, template.new, template.twins[template.old]
    if outer.called_name and outer.arguments:
        any_receiver = {outer.receiver: "$_"} if outer.receiver else {}
        if pattern := pattern_for(show(outer, {**any_receiver, outer.arguments: ["$$$"]}), outer, after):
            return {"not": {"inside": {"pattern": pattern, "stopBy": {"regex": r"^\{"}}}}
    if old.parent and old.parent.kind == "expression_statement" and not outer.member:
        return {"inside": {"kind": old.parent.kind}}
    if outer.parts[0].text == "await":
        block = next(node.kind for node in old.ancestors() if node.is_block)
        ends = [{"kind": kind} for kind in (block, "pair") if _has_kind(old, kind)]  # nobody awaits an object's values
        is_passed = {"inside": {"regex": _HANDS_ON, "not": {"kind": block}, "stopBy": {"any": ends}}}
        is_chained = {"inside": {"regex": r"\.(then|catch|finally)$"}}
        is_returned = {"follows": {"regex": "^=>$"}}
        return {"not": {"any": [is_passed, is_chained, is_returned]}}
    pattern = pattern_for(show(outer, {inner: "$_"}), outer, after) if outer.member else None
    rule: Rule = {"pattern": pattern} if pattern else {"kind": outer.kind}
    for _ in range(len(list(inner.ancestors())) - len(list(outer.ancestors()))):
        rule = {"inside": rule}
    return {"not": rule}


def _has_kind(node: CodeNode, kind: str) -> bool:
    """Whether the node's grammar has this kind of node."""
    with suppress(RuntimeError):
        node.raw.matches(kind=kind)
        return True
    return False

"""Turns an AST sensor into ast-grep's configuration, and decides which grammar reads a file."""

import re
from typing import Any

from hive_lsp.memory.model import Sensor
from hive_lsp.syntax.languages import extension_of, language_named, language_of

_FAMILIES = ({"javascript", "typescript", "tsx"}, {"c", "cpp"})
_NOT_CODE = {"txt", "rst", "adoc", "mdx", "toml", "ini", "cfg", "lock", "csv", "tsv", "log", "svg", "xml", "map"}
_CALL = re.compile(r"[\w$.]+\(.*\)", re.DOTALL)
# Alone, these grammars read `f(x)` as a type conversion or a declaration, and the pattern would never match a call.
_CALL_CONTEXTS = {"go": "func _() { _ = %s }", "c": "void _() { _ = %s; }", "cpp": "void _() { _ = %s; }"}


def grammar_of(sensor: Sensor, path: str) -> str | None:
    """The language in which the sensor reads the file, or None if the file is not for it."""
    own = language_of(path)
    stated = language_named(sensor.language) if sensor.language else None
    if not stated or stated == own:
        return own
    if any({own, stated} <= family for family in _FAMILIES):
        # Only these two read all of their family's syntax.
        return own if own in ("tsx", "cpp") or stated == "javascript" else stated
    extension = extension_of(path)
    named = bool(extension) and any(extension in _extensions_in(entry) for entry in sensor.paths)
    return stated if named or (own is None and extension not in _NOT_CODE) else None


def languages_in_scope(sensor: Sensor) -> list[str]:
    """The languages of the scope, if each of its entries names them."""
    named = [[language_of(f".{extension}") for extension in _extensions_in(entry)] for entry in sensor.paths]
    return [language for languages in named for language in languages if language] if all(map(any, named)) else []


def _extensions_in(entry: str) -> list[str]:
    return extension_of(entry).strip("{}").split(",")


def rule_of(sensor: Sensor) -> dict[str, Any]:
    parts = [*([{"pattern": sensor.pattern}] if sensor.pattern else []), *([dict(sensor.rule)] if sensor.rule else [])]
    return {"all": parts} if len(parts) > 1 else parts[0]


def config_of(sensor: Sensor, language: str) -> dict[str, Any]:
    extras = {"constraints": sensor.constraints, "utils": sensor.utils, "transform": sensor.transform}
    rule = rule_of(sensor)
    if language in _CALL_CONTEXTS:
        rule = _with_calls(rule, _CALL_CONTEXTS[language])
    return {"rule": rule, **{key: value for key, value in extras.items() if value}}


def _with_calls(rule: Any, context: str) -> Any:
    if isinstance(rule, list):
        return [_with_calls(part, context) for part in rule]
    if not isinstance(rule, dict):
        return rule
    rule = {key: _with_calls(value, context) for key, value in rule.items()}
    pattern = rule.get("pattern")
    if isinstance(pattern, str) and _CALL.fullmatch(pattern):
        as_call = {"pattern": {"context": context % pattern, "selector": "call_expression"}}
        rule["all"] = [{"any": [as_call, {"pattern": rule.pop("pattern")}]}, *rule.get("all", ())]
    return rule

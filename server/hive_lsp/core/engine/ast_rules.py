"""Turns an AST sensor into ast-grep's configuration, and decides which grammar reads a file."""

import re
from typing import Any

from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.languages import extension_of, language_named, language_of

_FAMILIES = ({"javascript", "typescript", "tsx"}, {"c", "cpp"})
_NOT_CODE = {"txt", "rst", "adoc", "mdx", "toml", "ini", "cfg", "lock", "csv", "tsv", "log", "svg", "xml", "map"}
_CALL = r"(?s)[\w$.]+\(.*\)"
_CATCH = (r"(?s)catch\b.*\}", "try {} %s", "catch_clause")
# Alone, these read as something else (in Go `f(x)` is a conversion, in Python `a=b` an assignment) and never match.
# For each language: the pattern's shape, the code to put around it, and the kind of node that it is there.
_CONTEXTS = {
    "go": (_CALL, "func _() { _ = %s }", "call_expression"),
    **dict.fromkeys(("c", "cpp"), (_CALL, "void _() { _ = %s; }", "call_expression")),
    **dict.fromkeys(("java", "csharp", "javascript", "typescript", "tsx"), _CATCH),
    "python": (r"[a-z_]+=[\w$.]+", "_(%s)", "keyword_argument"),
}
# These have the form of a metavariable, and would match any code.
_SUPERGLOBAL = r"\$(_(?:GET|POST|REQUEST|COOKIE|SESSION|SERVER|FILES|ENV))\b"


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
    if language in _CONTEXTS:
        rule = _in_context(rule, *_CONTEXTS[language])
    if language == "php" and sensor.pattern and (names := re.findall(_SUPERGLOBAL, sensor.pattern)):
        rule = rule_of(sensor._replace(pattern=re.sub(_SUPERGLOBAL, r"$PHP\1", sensor.pattern)))
        literal = {f"PHP{name}": {"regex": rf"^\${name}$"} for name in names}
        extras["constraints"] = {**(sensor.constraints or {}), **literal}
    return {"rule": rule, **{key: value for key, value in extras.items() if value}}


def _in_context(rule: Any, shape: str, context: str, kind: str) -> Any:
    if isinstance(rule, list):
        return [_in_context(part, shape, context, kind) for part in rule]
    if not isinstance(rule, dict):
        return rule
    rule = {key: _in_context(value, shape, context, kind) for key, value in rule.items()}
    pattern = rule.get("pattern")
    if isinstance(pattern, str) and re.fullmatch(shape, pattern):
        placed = {"pattern": {"context": context % pattern, "selector": kind}}
        # A clause is no code on its own, and may not compile.
        alone = [] if kind == "catch_clause" else [{"pattern": pattern}]
        del rule["pattern"]
        rule["all"] = [{"any": [placed, *alone]}, *rule.get("all", ())]
    return rule

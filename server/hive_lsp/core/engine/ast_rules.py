"""Turns an AST sensor into ast-grep's configuration."""

import re
from typing import Any

from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.languages import LANGUAGES


def rule_of(sensor: Sensor) -> dict[str, Any]:
    parts = [*([{"pattern": sensor.pattern}] if sensor.pattern else []), *([dict(sensor.rule)] if sensor.rule else [])]
    return {"all": parts} if len(parts) > 1 else parts[0]


def config_of(sensor: Sensor, language: str) -> dict[str, Any]:
    extras = {"constraints": sensor.constraints, "utils": sensor.utils, "transform": sensor.transform}
    rule = rule_of(sensor)
    context, reserved = LANGUAGES[language].context, LANGUAGES[language].reserved_variables
    if context:
        rule = _in_context(rule, *context)
    if reserved and sensor.pattern and (names := re.findall(reserved, sensor.pattern)):
        rule = rule_of(sensor._replace(pattern=re.sub(reserved, r"$RESERVED\1", sensor.pattern)))
        literal = {f"RESERVED{name}": {"regex": rf"^\${name}$"} for name in names}
        extras["constraints"] = {**(sensor.constraints or {}), **literal}
    return {"rule": rule, **{key: value for key, value in extras.items() if value}}


def pattern_rule(pattern: Any, language: str) -> dict[str, Any]:
    """One pattern as a rule, with the code around it that it may need."""
    context = LANGUAGES[language].context
    rule: dict[str, Any] = _in_context({"pattern": pattern}, *context) if context else {"pattern": pattern}
    return rule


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

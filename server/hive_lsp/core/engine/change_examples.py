"""Runs a change sensor on an example, which lists a change: `edit shop/order.py#Order.total, add changes/12.md`."""

import re

from hive_lsp.core.engine.branch import Branch, Versions
from hive_lsp.core.engine.change_rules import Alteration, violations
from hive_lsp.core.engine.hit import Failure, Hit, Result
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import entries, scope_of
from hive_lsp.core.memory.model import Sensor

_STEP = re.compile(r"(?i)(?:(add|edit|delete|rename|move|modify|remove|create):?\s+)?([^#]+)(?:#(.+))?")
_VERSIONS = {"add": Versions(None, b"new"), "edit": Versions(b"old", b"new"), "delete": Versions(b"old", None)}


def judge_example(sensor: Sensor, example: str) -> Result:
    """A hit for each violation. The example's paths start where the sensor's do."""
    files: dict[str, Versions] = {}
    named_symbols: dict[str, list[str]] = {}
    for step in filter(None, map(str.strip, re.split(r"[,\n]", example))):
        parts = _STEP.fullmatch(step)
        action = (parts[1] or _usual_action(sensor)).lower() if parts else ""
        if not parts or action not in _VERSIONS:
            return Failure(f"`{step}` is no step of a change; write `add PATH`, `edit PATH` or `delete PATH`")
        [path] = entries("", [parts[2].strip()])
        files[path] = _VERSIONS[action]
        if parts[3]:
            named_symbols.setdefault(path, []).append(parts[3].strip())

    def read_symbols(_: Rule, path: str, versions: Versions) -> list[Alteration]:
        """A step that names no definition is about all of them."""
        altered = [symbol for symbol in sensor.symbols if symbol in named_symbols.get(path, sensor.symbols)]
        return [Alteration(versions.action or "edit", symbol=symbol) for symbol in altered]

    rule = Rule("example", "", sensor=sensor, scope=scope_of("", sensor.paths, sensor.exclude))
    found = violations(rule, Branch((rule,), files, frozenset(files)), read_symbols=read_symbols)
    return [Hit(violation.span, violation.path) for violation in found if violation.is_new]


def _usual_action(sensor: Sensor) -> str:
    """What a path alone stands for: the action that the sensor is about."""
    if sensor.forbid:
        return sensor.forbid[0]
    return "add" if sensor.sibling else "edit"

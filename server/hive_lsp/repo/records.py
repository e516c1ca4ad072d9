"""Rules, memories and results as plain lists, for the caches and for the worker's pipe."""

from typing import Any

from hive_lsp.engine.hit import Failure, Hit, Result
from hive_lsp.engine.rule import Rule
from hive_lsp.engine.scope import Scope
from hive_lsp.memory.model import Activation, Anchor, Memory, Sensor
from hive_lsp.memory.span import Span

_NESTED: dict[str, Any] = {"anchor": Anchor, "sensor": Sensor, "scope": Scope, "activation": Activation}
_NEEDS = ("file_need", "match_need")


def to_record(value: Any) -> dict[str, Any]:
    """The fields of a rule, memory or sensor that do not hold their default."""
    defaults = value._field_defaults
    return {
        key: to_record(item) if hasattr(item, "_fields") else item
        for key, item in value._asdict().items()
        if key not in defaults or item != defaults[key]
    }


def _from_record(kind: Any, record: dict[str, Any]) -> Any:
    fields = record.copy()
    for key, item in record.items():
        if type(item) is list and key not in _NEEDS:
            fields[key] = tuple(item)
        elif type(item) is dict and key in _NESTED:
            fields[key] = _from_record(_NESTED[key], item)
    return kind(**fields)


def rule_from(record: dict[str, Any]) -> Rule:
    rule: Rule = _from_record(Rule, record)
    return rule


def memory_from(record: dict[str, Any]) -> Memory:
    memory: Memory = _from_record(Memory, record)
    return memory


def sensor_from(record: dict[str, Any]) -> Sensor:
    sensor: Sensor = _from_record(Sensor, record)
    return sensor


def result_record(result: Result) -> str | list[Any]:
    return result.cause if isinstance(result, Failure) else [[*hit.span, hit.text, hit.fix] for hit in result]


def result_from(record: str | list[Any]) -> Result:
    return Failure(record) if isinstance(record, str) else [Hit(Span(*hit[:4]), *hit[4:]) for hit in record]

"""The registry of sensor kinds. Every commit imports it, so a kind imports its matcher only where it is used."""

from collections.abc import Iterator, Mapping
from typing import Any

from hive_lsp.core.engine.kinds.ast import AstKind
from hive_lsp.core.engine.kinds.base import Kind, TextKind, never
from hive_lsp.core.engine.kinds.change import ChangeKind
from hive_lsp.core.engine.kinds.command import CommandKind
from hive_lsp.core.engine.kinds.invocation import InvocationKind
from hive_lsp.core.engine.kinds.regex import RegexKind
from hive_lsp.core.engine.rule import Fault
from hive_lsp.core.memory.model import COMMON_SENSOR_FIELDS, SENSOR_KINDS, Sensor, SensorKind

KINDS: Mapping[SensorKind, Kind] = {
    "regex": RegexKind(),
    "ast": AstKind(),
    "shell": CommandKind(),
    "test": CommandKind(),
    "change": ChangeKind(),
    "invocation": InvocationKind(),
}

_OWNED_KEYS = {key for kind in KINDS.values() for key in kind.keys}
if _unhandled := ({*SENSOR_KINDS} ^ {*KINDS}) | ({*Sensor._fields} ^ {*COMMON_SENSOR_FIELDS, *_OWNED_KEYS}):
    raise NotImplementedError(f"the model and the registry of sensor kinds disagree on: {', '.join(_unhandled)}")


def kind_of(sensor: Sensor) -> Kind:
    return KINDS[sensor.kind]


def text_kind_of(sensor: Sensor | None) -> TextKind | None:
    """The sensor's kind, if it is one that reads the text of files."""
    kind = KINDS[sensor.kind] if sensor else None
    return kind if isinstance(kind, TextKind) else None


def find_fault(sensor: Sensor) -> Fault | None:
    """Why the sensor cannot run as written. This compiles patterns, so it belongs inside a worker."""
    kind = kind_of(sensor)
    return kind.missing(sensor) or kind.fault(sensor)


def foreign_keys(sensor: Sensor) -> Iterator[Fault]:
    """The keys that are set, and that only other kinds read."""
    for key, default in Sensor._field_defaults.items():
        if key in _OWNED_KEYS and key not in kind_of(sensor).keys and getattr(sensor, key) != default:
            owners = " or ".join(name for name, kind in KINDS.items() if key in kind.keys)
            yield Fault(key, f"`{key}` has no effect on a sensor of the kind `{sensor.kind}`; it is for {owners}")


def matcher_of(sensor: Sensor | None) -> list[Any]:
    """All that decides what a sensor finds, apart from its scope. Equal for two sensors that find the same."""
    if sensor is None:
        return []
    deciding = (name for name, key in kind_of(sensor).keys.items() if key.weakens is not never)
    return [sensor.kind, *(getattr(sensor, name) for name in deciding)]


def weakened_key(old: Sensor, new: Sensor) -> str | None:
    """Says which key was changed so that the sensor may refuse less, if one was."""
    if old.kind != new.kind:
        return "`kind` altered"
    for name, key in kind_of(old).keys.items():
        if key.weakens(getattr(old, name), getattr(new, name)):
            return f"`{name}` {key.weakened_as}"
    return None

"""What a hand-typed memory lacks before Hivelore, whose schema is stricter than our reader, can load it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from hive_lsp.core.memory import dates, front_matter
from hive_lsp.core.memory.model import Activation, Anchor, Memory
from hive_lsp.core.memory.reader import KEYS
from hive_lsp.core.memory.span import normalise
from hive_lsp.core.memory.writer import REMOVE

# The sensor's keys that Hivelore reads. It ignores the others.
_SENSOR_KEYS = (
    *("kind", "severity", "message", "paths", "pattern", "flags", "absent", "rule", "language", "command"),
    *("timeout_ms", "incident", "red_proven", "autogen", "last_fired", "promoted_at"),
)
_KEYS = (
    *(key for key in KEYS if key != "created_at"),
    *(f"anchor.{key}" for key in Anchor._fields),
    *(f"activation.{key}" for key in Activation._fields),
    *(f"sensor.{key}" for key in _SENSOR_KEYS),
)
_CHOICES = ("type", "scope", "status", "validated_by", "sensor.kind", "sensor.severity")
_MAY_BE_NULL = ("expires_when", "verified_at", "stale_reason", "last_read_at", "validated_by", "sensor.last_fired")
# Left without quotes, YAML makes a number, a date or a boolean of these.
_NOT_TEXT = re.compile(
    r"[-+]?\.?\d[\d_:.]*(e[-+]?\d+)?|0x[\da-f_]+|\d{4}-\d\d-\d\d([t ]\d.*)?|true|false", re.IGNORECASE
)
_STRICT_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z")
_ABSENT = object()


def conforming_changes(memory: Memory, text: str, now: str) -> dict[str, Any]:
    """Dotted keys to set in `text`, which is the file of `memory`. None of them changes what we read from it."""
    typed = front_matter.read_yaml(front_matter.split(normalise(text)).front, 1)[0] or {}
    changes = dict(_loose_values(memory, typed))
    required = ["id", "type"]
    if memory.scope == "module":
        required.append("module")
    if memory.sensor:
        required.append("sensor.message")
    changes |= {
        key: meant for key in required if _typed(typed, key) in (_ABSENT, None, "") if (meant := _read(memory, key))
    }
    created = typed.get("created_at")
    if not created:
        changes["created_at"] = dates.parse_date(memory.id[:10]) or now
    elif isinstance(created, str) and not _STRICT_TIME.fullmatch(created) and (moment := dates.parse_date(created)):
        changes["created_at"] = moment
    return changes


def _loose_values(memory: Memory, typed: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key in _KEYS:
        value, meant = _typed(typed, key), _read(memory, key)
        if value is None and key not in _MAY_BE_NULL:
            yield key, [] if meant == () else {} if key == "anchor" else REMOVE
        elif isinstance(value, str | list) and meant is not None and _is_loose(key, value, meant):
            yield key, meant


def _is_loose(key: str, value: str | list[Any], meant: Any) -> bool:
    """A value that is plain wrong is a problem, and stays for a person to mend."""
    if isinstance(value, list):
        return type(meant) is tuple and len(value) == len(meant) and any(map(_needs_quotes, value))
    is_plain = isinstance(value, front_matter.Plain)
    if key in _CHOICES:
        return bool(value != meant and value.lower() == meant)
    if isinstance(meant, bool):
        return value.lower() in ("yes", "no", "on", "off", *(() if is_plain else ("true", "false")))
    if isinstance(meant, int):
        return value.isdigit() and not is_plain
    return type(meant) is tuple or (isinstance(meant, str) and _needs_quotes(value))


def _needs_quotes(value: Any) -> bool:
    return isinstance(value, front_matter.Plain) and bool(_NOT_TEXT.fullmatch(value))


def _typed(values: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        values = values.get(key, _ABSENT) if isinstance(values, Mapping) else _ABSENT
    return values


def _read(value: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        value = getattr(value, key, None)
    return value

"""What a hand-typed memory lacks before Hivelore, whose schema is stricter than our reader, can load it."""

import re
from collections.abc import Mapping
from typing import Any

from hive_lsp.memory import dates, front_matter
from hive_lsp.memory.model import Memory
from hive_lsp.memory.span import normalise

_CHOICES = ("type", "scope", "status", "validated_by", "sensor.kind", "sensor.severity")
_LISTS = (
    "tags",
    "related_ids",
    "anchor.paths",
    "anchor.symbols",
    "sensor.paths",
    "activation.keywords",
    "activation.globs",
)
# Left without quotes, YAML would make a date or a number of these.
_TEXTS = ("expires_when", "verified_at", "last_read_at", "anchor.commit", "sensor.last_fired", "sensor.promoted_at")
_STRICT_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z")


def conforming_changes(memory: Memory, text: str, now: str) -> dict[str, Any]:
    """Dotted keys to set in `text`, which is the file of `memory`. None of them changes what we read from it."""
    typed = front_matter.read_yaml(front_matter.split(normalise(text)).front, 1)[0] or {}
    required = ["id", "type", *["module"] * (memory.scope == "module"), *["sensor.message"] * bool(memory.sensor)]
    changes = {key: _read(memory, key) for key in required if not _typed(typed, key)}
    for key in (*_CHOICES, *_LISTS, *_TEXTS):
        value = _typed(typed, key)
        if isinstance(value, str) and (meant := _read(memory, key)) and _is_loose(key, value, meant):
            changes[key] = meant
    created = typed.get("created_at")
    if not created:
        changes["created_at"] = dates.parse_date(memory.id[:10]) or now
    elif isinstance(created, str) and not _STRICT_TIME.fullmatch(created) and (moment := dates.parse_date(created)):
        changes["created_at"] = moment
    return changes


def _is_loose(key: str, typed: str, meant: Any) -> bool:
    if key in _CHOICES:
        return bool(typed != meant and typed.lower() == meant)
    return key in _LISTS or (isinstance(typed, front_matter.Plain) and bool(re.fullmatch(r"\d[\d:.TZe +-]*", typed)))


def _typed(values: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        values = values.get(key) if isinstance(values, Mapping) else None
    return values


def _read(value: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        value = getattr(value, key, None)
    return value

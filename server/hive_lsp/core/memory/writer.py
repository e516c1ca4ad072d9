"""Writes a new memory's text, and rewrites an existing one without losing what people put in it."""

import re
import unicodedata
from collections.abc import Mapping
from enum import Enum
from typing import Any

from hive_lsp.core.memory import front_matter
from hive_lsp.core.memory.model import Memory, Sensor
from hive_lsp.core.memory.private import private_parts
from hive_lsp.core.memory.reader import KEYS
from hive_lsp.core.memory.span import normalise, readable, shared_ends
from hive_lsp.core.memory.splice import spliced
from hive_lsp.core.memory.yaml_text import block_text

_SLUG_BYTES = 60


class _Edit(Enum):
    REMOVE = "remove"


REMOVE = _Edit.REMOVE


def slugify(title: str) -> str:
    """Words of any script, joined by hyphens and safe as a file name."""
    unaccented = re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", title.lower()))
    letters = unicodedata.normalize("NFC", unaccented)
    words = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in letters).split()
    slug = "-".join(words)
    if len(slug.encode()) > _SLUG_BYTES:
        slug = slug.encode()[: _SLUG_BYTES + 1].decode(errors="ignore").rsplit("-", 1)[0]
    return slug or "lesson"


def sensor_fields(sensor: Sensor) -> dict[str, Any]:
    """The sensor as front matter, without the keys that hold their default."""
    always = ("kind", "severity", "message")
    fields = {k: v for k, v in sensor._asdict().items() if k in always or v != Sensor._field_defaults[k]}
    examples = {side: fields.pop(f"examples_{side}") for side in ("bad", "good") if f"examples_{side}" in fields}
    return {**fields, "examples": examples} if examples else fields


def memory_text(memory: Memory) -> str:
    """A whole file. The title becomes the body's heading unless the body has one."""
    always = ("id", "type", "scope", "status", "anchor")
    fields = {k: v for k in KEYS if (v := getattr(memory, k)) != Memory._field_defaults.get(k) or k in always}
    fields["anchor"] = {key: value for key, value in memory.anchor._asdict().items() if value is not None}
    if memory.sensor:
        fields["sensor"] = sensor_fields(memory.sensor._replace(message=memory.sensor.message or memory.title))
    if memory.activation:
        fields["activation"] = memory.activation._asdict()
    body = memory.body.strip()
    heading = "" if body.startswith("# ") else f"# {' '.join(memory.title.split())}\n\n"
    front = block_text({**fields, **memory.extra})
    return f"---\n{front}---\n{(heading + body).rstrip()}\n"


def rewrite(text: str, changes: Mapping[str, Any], body: str | None = None) -> str:
    """Sets dotted keys (or `REMOVE`s them) and may replace the body. Private text stays in the file."""
    if "\0" in text:
        raise front_matter.FormatError("it is not UTF-8 text")
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    parts = front_matter.split(text.removeprefix(bom))
    newline = parts.opening.rpartition("-")[2].lstrip(" \t")
    front = _changed_front(parts.front, changes, newline) if changes else parts.front
    if body is None:
        return bom + parts.opening + front + parts.closing + parts.body
    closing = parts.closing if parts.closing.endswith(("\n", "\r")) else parts.closing + newline
    return bom + parts.opening + front + closing + _changed_body(parts.body, body, newline)


def _changed_front(front: str, changes: Mapping[str, Any], newline: str) -> str:
    old = new = _read(front) or {}
    if not isinstance(old, dict):
        raise front_matter.FormatError("the front matter must be `key: value` lines")
    for dotted, value in changes.items():
        new = _with_value(new, dotted.split("."), value)
    edited = spliced(front, old, new, newline)
    if (_read(edited) or {}) != _read(block_text(new)):
        raise front_matter.FormatError("its YAML is in a form that cannot be edited in place")
    return edited


def _read(front: str) -> Any:
    return front_matter.read_yaml(readable(front))[0]


def _with_value(mapping: Any, keys: list[str], value: Any) -> Any:
    """A copy that shares all that is not on the way to the key."""
    fields = dict(mapping) if isinstance(mapping, Mapping) else {}
    if value is REMOVE and keys[0] not in fields:
        return mapping
    fields[keys[0]] = _with_value(fields.get(keys[0]), keys[1:], value) if keys[1:] else value
    return {key: item for key, item in fields.items() if item is not REMOVE}


def _changed_body(old: str, body: str, newline: str) -> str:
    """The lines that are the same at its start and its end keep their bytes."""
    new = normalise(body).strip()
    private = [normalise(found) for found in private_parts(old) if normalise(found) not in new]
    wanted = "\n\n".join([new, *private]).rstrip("\n").split("\n")
    start, end = len(old) - len(old.lstrip("\r\n")) if old.strip() else 0, len(old.rstrip())
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", old[start:end])
    head, tail = shared_ends([readable(line).rstrip("\r\n") for line in lines], [readable(line) for line in wanted])
    if head == len(lines) == len(wanted):
        return old
    head = min(head, max(len(lines) - 1, 0))
    middle = "".join(line + newline for line in wanted[head : len(wanted) - tail])
    ending = "".join(lines[-tail:]) + old[end:] if tail else ""
    return old[:start] + "".join(lines[:head]) + middle + ending

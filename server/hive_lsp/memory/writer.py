"""Writes a new memory's text, and rewrites an existing one without losing what people put in it."""

import io
import re
import unicodedata
from collections.abc import Mapping
from enum import Enum
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString, SingleQuotedScalarString

from hive_lsp.memory import front_matter, prose
from hive_lsp.memory.model import Memory, Sensor
from hive_lsp.memory.reader import KEYS

_SLUG_BYTES = 60
# Text in YAML 1.2, which we write, but a number in base 60 or a boolean to older readers, such as Hivelore's.
_OLD_YAML_SCALAR = re.compile(r"[-+]?\d[\d_]*(:\d\d?)+(\.[\d_]*)?|yes|no|on|off", re.IGNORECASE)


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
    front = _dump(_yaml(), _storable({**fields, **memory.extra}))
    return f"---\n{front}---\n{(heading + body).rstrip()}\n"


def rewrite(text: str, changes: Mapping[str, Any], body: str | None = None) -> str:
    """Sets dotted keys (or `REMOVE`s them) and may replace the body. Private text stays in the file."""
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    parts = front_matter.split(text.removeprefix(bom))
    newline = "\r\n" if parts.opening.endswith("\r\n") else "\n"
    front = _change(parts.front.replace("\r\n", "\n"), changes).replace("\n", newline) if changes else parts.front
    if body is None:
        return bom + parts.opening + front + parts.closing + parts.body
    kept = [private for private in prose.PRIVATE.findall(parts.body) if private not in body]
    new_body = "\n\n".join([body.strip(), *kept]).replace("\r\n", "\n").rstrip("\n") + "\n"
    return bom + parts.opening + front + parts.closing.rstrip() + newline + new_body.replace("\n", newline)


def _change(front: str, changes: Mapping[str, Any]) -> str:
    yaml = _yaml(indent_lists=not re.search(r"(?m)^( *)\w+:\n\1- ", front))
    try:
        document = yaml.load(front)
    except (YAMLError, ValueError) as error:
        raise front_matter.FormatError(f"invalid YAML: {str(error).splitlines()[0]}") from None
    comments, document = (front, {}) if document is None else ("", document)
    for dotted, value in changes.items():
        *parents, key = dotted.split(".")
        mapping = document
        for parent in parents:
            if not isinstance(mapping.get(parent), dict):
                mapping[parent] = {}
            mapping = mapping[parent]
        _set(mapping, key, value)
    return comments + _dump(yaml, document)


def _set(mapping: Any, key: str, value: Any) -> None:
    current = mapping.get(key)
    if value is REMOVE:
        mapping.pop(key, None)
    elif isinstance(current, list) and isinstance(value, list | tuple) and len(current) == len(value):
        # Item by item, so that the comments beside them stay.
        for index, item in enumerate(value):
            if current[index] != item:
                current[index] = _storable(item)
    else:
        mapping[key] = _storable(value)


def _storable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value]
    if not isinstance(value, str):
        return value
    if _OLD_YAML_SCALAR.fullmatch(value):
        return SingleQuotedScalarString(value)
    if value.isprintable():
        return str(value)
    fits_a_block = "\n" in value and value == value.strip() and re.sub("[\n\t]", "", value).isprintable()
    return LiteralScalarString(value) if fits_a_block else DoubleQuotedScalarString(value)


def _yaml(*, indent_lists: bool = True) -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 1_000_000
    yaml.representer.add_representer(type(None), lambda r, _: r.represent_scalar("tag:yaml.org,2002:null", "null"))
    if indent_lists:
        yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _dump(yaml: YAML, document: Any) -> str:
    stream = io.StringIO()
    yaml.dump(document, stream)
    return stream.getvalue()

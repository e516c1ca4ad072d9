"""Values as YAML that Hivelore's reader and ours read alike."""

import io
import re
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString, SingleQuotedScalarString

# Text in YAML 1.2, which we write, but a number in base 60 or a boolean to older readers, such as Hivelore's.
_OLD_YAML_SCALAR = re.compile(r"[-+]?\d[\d_]*(:\d\d?)+(\.[\d_]*)?|yes|no|on|off", re.IGNORECASE)


def block_text(fields: Mapping[str, Any]) -> str:
    yaml = YAML()
    yaml.width = 1_000_000
    yaml.representer.add_representer(type(None), lambda r, _: r.represent_scalar("tag:yaml.org,2002:null", "null"))
    yaml.indent(mapping=2, sequence=4, offset=2)
    stream = io.StringIO()
    yaml.dump(_storable(fields), stream)
    return stream.getvalue()


def inline_text(value: Any) -> str:
    """On one line, and safe inside brackets."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{inline_text(key)}: {inline_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(inline_text, value)) + "]"
    if isinstance(value, str) and value.isprintable():
        return value if is_plain(value) and not re.search(r"[][{},:?]|^-", value) else single_quoted(value)
    return block_text({"k": DoubleQuotedScalarString(value) if isinstance(value, str) else value})[3:-1]


def single_quoted(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


def is_plain(text: str) -> bool:
    """Whether it needs no quotes."""
    return block_text({"k": text}) == f"k: {text}\n"


def _storable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value]
    if not isinstance(value, str) or isinstance(value, DoubleQuotedScalarString):
        return value
    if _OLD_YAML_SCALAR.fullmatch(value) or (value.startswith(("\u2018", "\u201c")) and value.isprintable()):
        return SingleQuotedScalarString(value)
    if value.isprintable():
        return str(value)
    fits_a_block = "\n" in value and value == value.strip() and re.sub("[\n\t]", "", value).isprintable()
    return LiteralScalarString(value) if fits_a_block else DoubleQuotedScalarString(value)

"""Values as YAML that Hivelore's reader and ours read alike."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

# PyYAML quotes what YAML 1.1 takes for a number or a boolean. These are such to YAML 1.2, or to Hivelore's reader.
_NOT_TEXT_ELSEWHERE = re.compile(
    r"[-+]?(?:[\d_]+\.?[\d_]*|\.[\d_]+)(?:e[-+]?\d+)?|[-+]?0o[0-7_]+|[-+]?\d[\d_]*(?::\d\d?)+(?:\.[\d_]*)?|yes|no|on|off",
    re.IGNORECASE,
)
_NO_WRAPPING = 1_000_000


class _DoubleQuoted(str):
    """Text to be written in double quotes, where a line end is an escape."""


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Indents a list below its key."""
        super().increase_indent(flow, indentless=False)

    def choose_scalar_style(self) -> Any:
        """Keeps code with tabs or trailing spaces readable, which PyYAML would put in double quotes."""
        is_block = getattr(self.event, "style", None) == "|" and not self.simple_key_context
        return "|" if is_block else super().choose_scalar_style()

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_data(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            return self.represent_dict({str(key): item for key, item in data.items()})
        if isinstance(data, list | tuple):
            return self.represent_list(data)
        if isinstance(data, str):
            return self.represent_scalar("tag:yaml.org,2002:str", str(data), _style_of(data))
        return super().represent_data(data)


def block_text(fields: Mapping[str, Any]) -> str:
    """The fields as `key: value` lines, in their order."""
    return yaml.dump(fields, Dumper=_Dumper, width=_NO_WRAPPING, allow_unicode=True, sort_keys=False)


def inline_text(value: Any) -> str:
    """On one line, and safe inside brackets."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{inline_text(key)}: {inline_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(inline_text, value)) + "]"
    if isinstance(value, str) and value.isprintable():
        return value if is_plain(value) and not re.search(r"[][{},:?]|^-", value) else single_quoted(value)
    return block_text({"k": _DoubleQuoted(value) if isinstance(value, str) else value})[3:-1]


def single_quoted(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


def is_plain(text: str) -> bool:
    """Whether it needs no quotes."""
    return block_text({"k": text}) == f"k: {text}\n"


def _style_of(text: str) -> str | None:
    """The quotes or the block sign that the text needs. With none, PyYAML decides."""
    if isinstance(text, _DoubleQuoted):
        return '"'
    if text.isprintable():
        # Our reader takes a typographic quote at the start for a slip.
        return "'" if _NOT_TEXT_ELSEWHERE.fullmatch(text) or text.startswith(("\u2018", "\u201c")) else None
    fits_a_block = "\n" in text and text == text.strip() and re.sub("[\n\t]", "", text).isprintable()
    return "|" if fits_a_block else '"'

"""Reads JSON and YAML so that a value of the wrong shape is refused by its name."""

import json
import re
from typing import Any, NamedTuple

from hive_lsp.core.memory.front_matter import FormatError, read_yaml
from hive_lsp.features.importers.formats.model import InputFile, Malformed, printable

_SPACE = re.compile(r"\s*")


class Value(NamedTuple):
    """A missing or null value reads as empty."""

    raw: Any
    file: str
    where: str = ""

    def _as(self, kind: Any, name: str, empty: Any) -> Any:
        if self.raw is not None and not isinstance(self.raw, kind):
            raise Malformed(f"{self.file}: {f'`{self.where}`' if self.where else 'the whole'} must be {name}")
        return empty if self.raw is None else self.raw

    def at(self, *keys: str) -> "Value":
        value = self
        for key in keys:
            value = Value(value.mapping().get(key), self.file, f"{value.where}.{key}".lstrip("."))
        return value

    def mapping(self) -> dict[str, Any]:
        return dict(self._as(dict, "an object of keys and values", {}))

    def items(self) -> list["Value"]:
        return [Value(item, self.file, f"{self.where}[{n}]") for n, item in enumerate(self._as(list, "a list", []))]

    def one_or_more(self) -> list["Value"]:
        return self.items() if isinstance(self.raw, list | None) else [self]

    def code(self) -> str:
        return str(self._as(str, "text", ""))

    def text(self) -> str:
        return printable(self.code()).strip()

    def number(self) -> int | None:
        return None if self.raw is None else int(self._as(int, "a whole number", 0))


def json_values(document: InputFile) -> list[Value]:
    """One value, or several back to back, as paging clients print them."""
    text, values = document.text, []
    position = len(text) - len(text.lstrip())
    try:
        while position < len(text):
            raw, end = json.JSONDecoder().raw_decode(text, position)
            values.append(Value(raw, document.name))
            position = space.end() if (space := _SPACE.match(text, end)) else end
    except json.JSONDecodeError as error:
        raise Malformed(f"{document.name}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise Malformed(f"{document.name}: the JSON is nested too deep, or holds an endless number") from None
    if not values:
        raise Malformed(f"{document.name} is empty; did the command that writes it fail?")
    return values


def yaml_values(document: InputFile) -> list[Value]:
    """One for each YAML document in the file. Its `file` ends in the line where it starts."""
    values, line = [], 1
    for part in re.split(r"(?m)^---(?=\s|\Z)", document.text):
        raw, lines = located_yaml(document.name, part, line)
        if raw is not None:
            values.append(Value(raw, f"{document.name}:{min(lines.values(), default=line)}"))
        line += part.count("\n")
    return values


def located_yaml(name: str, text: str, first_line: int = 1) -> tuple[Any, dict[str, int]]:
    try:
        return read_yaml(text, first_line)
    except FormatError as error:
        raise Malformed(f"{name}:{error.line}: {error}") from None

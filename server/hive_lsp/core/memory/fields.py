"""Typed access to one mapping of the front matter. A wrong value is noted, and the default stands in for it."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from hive_lsp.core.memory.front_matter import Plain

_TRUE, _FALSE = ("true", "yes", "on"), ("false", "no", "off")
# ast-grep's keys that take a number or a boolean. Everything else in a rule is text.
_NUMBER_KEYS = ("nthChild", "position", "line", "column", "startChar", "endChar")

Word = TypeVar("Word", bound=str)


class Fields:
    def __init__(self, values: Mapping[str, Any], prefix: str, complain: Callable[[str, str], None]) -> None:
        self.values = values
        self.prefix = prefix
        self.complain = complain

    def _wrong(self, key: str, expected: str) -> None:
        self.complain(self.prefix + key, f"`{self.prefix}{key}` must be {expected}")

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        if value is None or isinstance(value, str):
            return None if value is None else str(value)
        self._wrong(key, "text; put it in single quotes")
        return None

    def word(self, key: str) -> str | None:
        return (self.text(key) or "").strip() or None

    def texts(self, key: str) -> tuple[str, ...]:
        if (value := self.values.get(key)) is None:
            return ()
        items = [item for item in (value if isinstance(value, list) else [value]) if item is not None]
        if not all(isinstance(item, str) for item in items):
            self._wrong(key, "a list of texts; put each in single quotes")
        return tuple(str(item) for item in items if isinstance(item, str) and item.strip())

    def words(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key)
        if isinstance(value, Plain) and ", " in value and "{" not in value:
            # It would be one path or tag, which matches nothing.
            return tuple(filter(None, (item.strip() for item in value.split(","))))
        return tuple(item.strip() for item in self.texts(key))

    def choice(self, key: str, allowed: tuple[Word, ...]) -> Word | None:
        value = self.word(key)
        chosen = next((word for word in allowed if word == (value or "").lower()), None)
        if value and not chosen:
            self._wrong(key, f"one of {', '.join(allowed)}, not `{value}`")
        return chosen

    def flag(self, key: str) -> bool:
        value = (self.word(key) or "false").lower()
        if value not in _TRUE + _FALSE:
            self._wrong(key, "true or false")
        return value in _TRUE

    def number(self, key: str) -> int | None:
        value = self.word(key)
        if value is None or re.fullmatch(r"[0-9]{1,15}", value):
            return None if value is None else int(value)
        self._wrong(key, "a whole number")
        return None

    def section(self, key: str) -> "Fields":
        return Fields(self._mapping(key) or {}, f"{self.prefix}{key}.", self.complain)

    def rule(self, key: str) -> dict[str, Any] | None:
        """A part of an ast-grep rule."""
        mapping = self._mapping(key)
        return typed_rule(mapping) if mapping else None

    def _mapping(self, key: str) -> dict[str, Any] | None:
        value = self.values.get(key)
        if value is None or isinstance(value, dict):
            return value
        self._wrong(key, "a mapping of keys to values")
        return None


def typed_rule(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: typed_rule(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [typed_rule(item, key) for item in value]
    if isinstance(value, Plain) and key in _NUMBER_KEYS and re.fullmatch(r"-?[0-9]{1,15}", value):
        return int(value)
    if isinstance(value, Plain) and key == "reverse":
        return value.lower() in _TRUE
    return None if value is None else str(value)

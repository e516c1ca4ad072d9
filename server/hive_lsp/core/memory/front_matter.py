"""Splits a memory file, and reads its YAML with every scalar kept as it was typed.

A full YAML load turns `no` into false and `0777` into 511, which would change a pattern. So values are built from
the parser's events, which also gives each key's line and bounds nesting and aliases.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

MAX_DEPTH = 64
MAX_VALUES = 20_000
MAX_CHARACTERS = 4_000_000  # of the values and their dotted keys

_FENCES = re.compile(r"(?s)\A(\s*---[ \t]*(?:\r\n?|\n))(.*?)(?<=[\r\n])((?:---|\.\.\.)[ \t]*(?:\r\n?|\n|\Z))")
_NULLS = ("", "~", "null", "Null", "NULL")


class FormatError(Exception):
    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


class Parts(NamedTuple):
    """Joined in order, these give the file's text again."""

    opening: str
    front: str
    closing: str
    body: str


class _Size(NamedTuple):
    values: int
    characters: int
    depth: int


class Plain(str):
    """A scalar written without quotes, which may stand for a number or a boolean."""


def split(text: str) -> Parts:
    fences = _FENCES.match(text)
    if fences:
        return Parts(fences[1], fences[2], fences[3], text[fences.end() :])
    if text.lstrip().startswith("---"):
        raise FormatError("the front matter is not closed; add a line with --- after it")
    raise FormatError("no front matter; a memory starts with YAML between two lines of ---")


def read_yaml(text: str, first_line: int = 1) -> tuple[Any, dict[str, int]]:
    """The value, made of dicts, lists, strings and None, and the line of each dotted key."""
    builder = _Builder(yaml.parse(text, Loader=yaml.CSafeLoader), first_line)
    try:
        return builder.document(), builder.lines
    except yaml.MarkedYAMLError as error:
        if marker := re.search(r"(?m)^<{7} ", text):
            at = first_line + text.count("\n", 0, marker.start())
            raise FormatError("an unresolved merge conflict; keep one side, and delete the markers", at) from None
        # An unclosed quote or bracket is noticed far from where it was opened.
        unclosed = error.context_mark and re.search("quoted scalar|flow|simple key", error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        hint = "; write a pattern in single quotes" if "escape" in (error.problem or "") else ""
        cause = " ".join(filter(None, (error.problem, error.context)))
        line = min(mark.line if mark else 0, text.rstrip().count("\n"))
        if "\t" in re.split(r"\S", text.split("\n")[line], maxsplit=1)[0]:
            hint = "; indent with spaces, not with a tab"
        raise FormatError(f"invalid YAML: {cause}{hint}", first_line + line) from None
    except yaml.YAMLError as error:
        raise FormatError(f"invalid YAML: {str(error).splitlines()[0]}", first_line) from None


class _Builder:
    def __init__(self, events: Iterator[Any], first_line: int) -> None:
        self.events = events
        self.first_line = first_line
        self.lines: dict[str, int] = {}
        self.anchors: dict[str, tuple[Any, _Size]] = {}
        self.values = self.characters = self.deepest = 0

    def document(self) -> Any:
        value = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                value = self._value(event, "", 0)
        return value

    def _line(self, event: Any) -> int:
        return int(self.first_line + event.start_mark.line)

    def _value(self, event: Any, prefix: str, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, prefix, depth)
        values, characters, deepest = self.values, self.characters, self.deepest
        text = getattr(event, "value", "")
        if "\0" in text:
            raise FormatError("in double quotes YAML reads \\0 as NUL; use single quotes", self._line(event))
        self.deepest = depth
        self._count(1, len(prefix) + len(text), depth, event)
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(prefix, depth)
        else:
            value = self._mapping(prefix, depth)
        if event.anchor:
            size = _Size(self.values - values, self.characters - characters, self.deepest - depth)
            self.anchors[event.anchor] = (value, size)
        self.deepest = max(self.deepest, deepest)
        return value

    def _alias(self, event: Any, prefix: str, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise FormatError(f"invalid YAML: unknown alias *{event.anchor}; quote the value", self._line(event))
        value, size = self.anchors[event.anchor]
        self._count(size.values, size.characters + len(prefix), size.depth + depth, event)
        return value

    def _count(self, values: int, characters: int, depth: int, event: Any) -> None:
        self.values += values
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise FormatError(f"the YAML is nested more than {MAX_DEPTH} deep", self._line(event))
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            most = f"{MAX_VALUES} values" if self.values > MAX_VALUES else f"{MAX_CHARACTERS} characters"
            raise FormatError(f"the YAML holds more than {most}, aliases expanded", self._line(event))

    def _sequence(self, prefix: str, depth: int) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            self.lines[f"{prefix}{len(items)}"] = self._line(event)
            items.append(self._value(event, f"{prefix}{len(items)}.", depth + 1))
        return items

    def _mapping(self, prefix: str, depth: int) -> dict[str, Any]:
        pairs: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise FormatError("invalid YAML: a key must be plain text; quote the value", self._line(event))
            if event.value in pairs:
                raise FormatError(f"the key `{event.value}` is given twice", self._line(event))
            self.lines[prefix + event.value] = self._line(event)
            pairs[event.value] = self._value(next(self.events), f"{prefix}{event.value}.", depth + 1)
        return {**pairs.pop("<<"), **pairs} if isinstance(pairs.get("<<"), dict) else pairs


def _scalar(event: yaml.ScalarEvent) -> str | None:
    if not event.style:
        return None if event.value in _NULLS else Plain(event.value)
    # The newline that ends a block scalar is YAML's, not the author's.
    return event.value.rstrip("\n") if event.style in "|>" else event.value

"""The keys and values of front matter that is still being typed, each with its place."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import yaml

from hive_lsp.core.memory.front_matter import MAX_DEPTH
from hive_lsp.core.memory.reader import MAX_MEMORY_SIZE
from hive_lsp.core.memory.span import Lines, Span
from hive_lsp.features.editor.key_help import keys_under

_FRONT = re.compile(r"\A(\s*---[ \t]*\n)(.*?)(?:^(?:---|\.\.\.)[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_CURSOR = "\ue000"


class Scalar(NamedTuple):
    parent: str  # the dotted keys above it, without list indexes: `anchor.paths`
    text: str
    span: Span
    is_key: bool
    is_quoted: bool


def scalars(text: str) -> list[Scalar]:
    """All of them, up to the first mistake in the YAML."""
    front = _FRONT.match(text) if len(text) <= MAX_MEMORY_SIZE else None
    found: list[Scalar] = []
    with suppress(yaml.YAMLError):
        for scalar in _walk(front[2], front[1].count("\n") + 1) if front else ():
            found.append(scalar)
    return found


def _walk(front: str, first_line: int) -> Iterator[Scalar]:
    # For each open collection: None for a list; for a mapping, its present key, or "" while it awaits one.
    above: list[str | None] = []
    for event in yaml.parse(front, Loader=yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            above.append("" if isinstance(event, yaml.MappingStartEvent) else None)
            if len(above) > MAX_DEPTH:
                return
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            above.pop()
        is_key = above[-1:] == [""]
        if isinstance(event, yaml.ScalarEvent) and (start := event.start_mark) and (end := event.end_mark):
            span = Span(first_line + start.line, start.column + 1, first_line + end.line, end.column + 1)
            yield Scalar(".".join(filter(None, above)), event.value, span, is_key, bool(event.style))
        if above and above[-1] is not None:
            above[-1] = (getattr(event, "value", "") or "?") if is_key else ""


def scalar_at(text: str, line: int, column: int) -> Scalar | None:
    return next((scalar for scalar in scalars(text) if scalar.text and scalar.span.contains(line, column)), None)


def typed_at(text: str, line: int, column: int) -> Scalar | None:
    """The key or value that ends at the cursor, perhaps empty. Its span also takes in the rest of the word."""
    offset = Lines(text).offset(line, column)
    # The text is cut at the cursor, and finished in each way that it could go on.
    for ending in (": x", "", "'", '"'):
        found = next((one for one in scalars(text[:offset] + _CURSOR + ending) if one.text.endswith(_CURSOR)), None)
        if found and found.span.line == line and (not found.is_key or keys_under(found.parent)):
            rest = re.compile(r"""[^\s,\]}'":]*""").match(text, offset)
            span = Span(line, found.span.column + found.is_quoted, line, column + len(rest[0] if rest else ""))
            return found._replace(text=found.text[:-1], span=span)
    return None

"""Adds to and removes from a settings file in place, so that its comments, order and layout stay as they are."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Path = Sequence[str | int]

_TOKEN = re.compile(r'(?P<gap>[\s\ufeff]+|//[^\r\n]*|/\*.*?\*/)|"(?:[^"\\\n]|\\.)*"|[\w.+-]+|.', re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}
_DEEPEST = 100


class _Value(NamedTuple):
    start: int
    end: int
    value: Any
    members: "list[_Member]"


class _Member(NamedTuple):
    key: str | int
    start: int
    node: _Value
    comma: int | None


def loads(text: str) -> Any:
    """JSON with comments and trailing commas. Raises JSONDecodeError, with the line."""
    return _parse(text).value


def or_empty(text: str) -> str:
    """An empty object in place of a blank file."""
    return text if text.strip("\ufeff \t\r\n") else "{}\n"


def found(text: str, *path: str, kind: type = dict) -> Any:
    """The object or list at `path`, empty if there is none. Raises ValueError if something else is on the way."""
    value = loads(text)
    for depth, key in enumerate(path):
        _require(value, dict, path[:depth])
        if key not in value:
            return kind()
        value = value[key]
    _require(value, kind, path)
    return value


def _require(value: Any, kind: type, path: Sequence[str]) -> None:
    if not isinstance(value, kind):
        place = f"`{'.'.join(path)}`" if path else "its content"
        raise ValueError(f"{place} is not {'an object' if kind is dict else 'a list'}")


def put(text: str, path: Path, value: Any) -> str:
    """Sets a value, and creates the objects on its way. An index past the end of a list appends to it."""
    node = _parse(text)
    for depth, key in enumerate(path):
        if not (member := _member(node, key)):
            for inner in reversed(path[depth + 1 :]):
                value = {inner: value} if isinstance(inner, str) else [value]
            return _add(text, node, f"{json.dumps(key)}: " if isinstance(key, str) else "", value)
        node = member.node
    return text[: node.start] + json.dumps(value) + text[node.end :]


def remove(text: str, path: Path) -> str:
    """Undoes `put`, but for the objects that it created on its way."""
    parent = node = _parse(text)
    for key in path:
        member = _member(node, key)
        assert member
        parent, node = node, member.node
    assert member
    end = node.end if member.comma is None else member.comma + 1
    before, after = text[: member.start], text[node.end : max(node.end, end - 1)] + text[end:]
    # A line break that ends a comment has to stay.
    if re.match(r"[ \t]*[\r\n]", after) or not re.search(r"[\r\n]\s*\Z", before):
        before = before.rstrip()
    earlier = parent.members[: parent.members.index(member)]
    if member.comma is None and earlier and (comma := earlier[-1].comma):
        before = before[:comma] + before[comma + 1 :]
    is_emptied = len(before) == parent.start + 1 and after.lstrip()[:1] in ("}", "]")
    return before + (after.lstrip() if is_emptied else after)


def prune(text: str, path: Path) -> str:
    """Removes a value, and the objects and lists that hold nothing else."""
    holders = [loads(text)]
    for key in path[:-1]:
        holders.append(holders[-1][key])
    while len(path) > 1 and len(holders[len(path) - 1]) == 1:
        path = path[:-1]
    return remove(text, path)


def _member(node: _Value, key: str | int) -> _Member | None:
    return next((member for member in reversed(node.members) if member.key == key), None)


def _add(text: str, node: _Value, label: str, value: Any) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    step = indented[1] if (indented := re.search(r'(?m)^([ \t]+)"', text)) else "  "
    line = text[text.rfind("\n", 0, node.start) + 1 : node.start]
    margin = line[: len(line) - len(line.lstrip(" \t"))]
    head, tail = text[: node.end - 1].rstrip(), text[len(text[: node.end - 1].rstrip()) :]
    last = node.members[-1] if node.members else None
    if last and last.comma is None:
        head = f"{head[: last.node.end]},{head[last.node.end :]}"
    comma = "," if last and last.comma is not None else ""
    if last and not re.search(r"[\r\n]", text[node.start : node.end]):
        return f"{head} {label}{json.dumps(value)}{comma}{tail}"
    added = f"\n{label}{json.dumps(value, indent=step)}{comma}".replace("\n", newline + margin + step)
    return head + added + (tail if last or tail[0] not in "}]" else newline + margin + tail)


def _parse(text: str) -> _Value:
    tokens = (token for token in _TOKEN.finditer(text) if not token["gap"])
    node = _value(text, _next(text, tokens), tokens, 0)
    if extra := next(tokens, None):
        raise json.JSONDecodeError("Extra data", text, extra.start())
    return node


def _next(text: str, tokens: Iterator[re.Match[str]]) -> re.Match[str]:
    if token := next(tokens, None):
        return token
    raise json.JSONDecodeError("Unexpected end", text, len(text))


def _value(text: str, first: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> _Value:
    closer = _CLOSERS.get(first[0])
    if not closer or depth > _DEEPEST:
        try:
            return _Value(first.start(), first.end(), json.loads(first[0]), [])
        except ValueError:
            raise json.JSONDecodeError("Expecting a value", text, first.start()) from None
    members: list[_Member] = []
    token = _next(text, tokens)
    while token[0] != closer:
        start, key = token.start(), len(members)
        if closer == "}":
            key = _value(text, token, tokens, depth + 1).value
            if not isinstance(key, str) or _next(text, tokens)[0] != ":":
                raise json.JSONDecodeError("Expecting a name and a colon", text, start)
            token = _next(text, tokens)
        node, token = _value(text, token, tokens, depth + 1), _next(text, tokens)
        if token[0] not in (",", closer):
            raise json.JSONDecodeError("Expecting a comma", text, token.start())
        members.append(_Member(key, start, node, token.start() if token[0] == "," else None))
        token = _next(text, tokens) if token[0] == "," else token
    values = {member.key: member.node.value for member in members}
    return _Value(first.start(), token.end(), values if closer == "}" else list(values.values()), members)

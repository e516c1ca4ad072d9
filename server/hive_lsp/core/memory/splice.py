"""Edits YAML in place, so that it reads as another value while every byte that need not change stays."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import yaml

from hive_lsp.core.memory.span import readable
from hive_lsp.core.memory.yaml_text import block_text, inline_text, is_plain, single_quoted

_YAML_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_REST_OF_LINE = re.compile(r"([^\r\n]*)(\r\n?|\n|\Z)")


class _Node(NamedTuple):
    event: Any
    start: int
    end: int
    children: "list[_Node]"  # of a mapping: a key, its value, a key, …

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))


def spliced(text: str, old: Mapping[str, Any], new: Mapping[str, Any], newline: str) -> str:
    """`old` is what `text` reads as. The parts of `new` that are to stay are the very objects in `old`."""
    starts = [0, *(found.end() for found in _YAML_BREAK.finditer(text)), len(text)]
    events = yaml.parse(readable(text), Loader=yaml.CSafeLoader)
    first = next((event for event in events if isinstance(event, yaml.MappingStartEvent)), None)
    if first is None:
        return text + block_text(new).replace("\n", newline)
    editor = _Editor(text)
    editor.mapping(_node(first, events, text, starts), old, new, in_flow=False)
    for start, end, replacement in sorted(editor.edits, key=lambda edit: edit[:2])[::-1]:
        text = text[:start] + replacement.replace("\n", newline) + text[end:]
    return text


def _node(event: Any, events: Iterator[Any], text: str, starts: list[int]) -> _Node:
    start, end = (starts[mark.line] + mark.column for mark in (event.start_mark, event.end_mark))
    if not isinstance(event, yaml.CollectionStartEvent):
        return _Node(event, start, start + len(text[start:end].rstrip(" \t\r\n")), [])
    children = []
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        children.append(_node(inner, events, text, starts))
    last = _node(inner, events, text, starts) if event.flow_style else children[-1]
    return _Node(event, start, last.end, children)


class _Editor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.edits: list[tuple[int, int, str]] = []
        self.intact: set[str] = set()  # the anchors whose aliases still read as they did

    def mapping(self, node: _Node, old: Any, new: Mapping[str, Any], *, in_flow: bool) -> None:
        in_flow = in_flow or node.is_flow
        pairs = list(zip(node.children[::2], node.children[1::2], strict=True))
        kept = [pair for pair in pairs if pair[0].event.value in new or pair[0].event.value == "<<"]
        for index, (key, value) in enumerate(pairs):
            name = key.event.value
            if name in new:
                self._value(key, value, old[name], new[name], in_flow=in_flow)
            elif name != "<<" and not in_flow:
                self._drop_lines(key.start, value.end)
            elif name != "<<":
                leads = not kept or key.start < kept[0][0].start
                following = pairs[index + 1][0].start if index + 1 < len(pairs) else node.end - 1
                self.edits.append((key.start, following, "") if leads else (pairs[index - 1][1].end, value.end, ""))
        written = {key.event.value for key, _ in pairs}
        added = {k: v for k, v in new.items() if k not in written and not (k in old and old[k] is v)}
        if added and in_flow:
            at = pairs[-1][1].end if kept else node.end - 1
            self.edits.append((at, at, ", " * bool(kept) + inline_text(added)[1:-1]))
        elif added:
            self._add_lines(self._next_line(node.end), pairs[0][0].start, block_text(added))

    def _value(self, key: _Node, node: _Node, old: Any, new: Any, *, in_flow: bool) -> None:
        earlier = len(self.edits)
        is_mapping = isinstance(node.event, yaml.MappingStartEvent)
        if is_mapping and isinstance(new, Mapping) and (old is new or (new and node.children)):
            self.mapping(node, old, new, in_flow=in_flow)
        elif self._stays(node, old, new):
            pass
        elif isinstance(node.event, yaml.SequenceStartEvent) and isinstance(new, list | tuple) and old and new:
            self._sequence(node, old, new, in_flow=in_flow or node.is_flow)
        else:
            self._replace(key, node, new, in_flow=in_flow)
        if len(self.edits) == earlier:
            self._keep(node)

    def _stays(self, node: _Node, old: Any, new: Any) -> bool:
        if isinstance(node.event, yaml.AliasEvent) and node.event.anchor not in self.intact:
            return False
        if old is new:
            return self._aliases_hold(node)
        if isinstance(node.event, yaml.ScalarEvent) and isinstance(new, str):
            return bool(old == new and (node.event.style or is_plain(new)))
        return bool(old == new == [] or old == new == {})

    def _aliases_hold(self, node: _Node) -> bool:
        if isinstance(node.event, yaml.AliasEvent):
            return node.event.anchor in self.intact
        return all(map(self._aliases_hold, node.children))

    def _keep(self, node: _Node) -> None:
        self.intact.add(node.event.anchor)
        for child in node.children:
            self._keep(child)

    def _sequence(self, node: _Node, old: list[Any], new: Any, *, in_flow: bool) -> None:
        items = node.children
        matcher = SequenceMatcher(None, [str(item) for item in old], [str(item) for item in new], autojunk=False)
        for _, start, end, new_start, new_end in matcher.get_opcodes():
            shared = min(end - start, new_end - new_start)
            for index, wanted in zip(range(start, start + shared), new[new_start:], strict=False):
                if not self._stays(item := items[index], old[index], wanted):
                    self.edits.append((item.start, item.end, " " * (item.start == item.end) + _like(item, wanted)))
            self._resize(items, start + shared, end, new[new_start + shared : new_end], in_flow=in_flow)

    def _resize(self, items: list[_Node], start: int, end: int, added: Any, *, in_flow: bool) -> None:
        """Either drops `items[start:end]`, or puts `added` before `items[start]`."""
        dashes = [self.text.rfind("-", 0, item.start) for item in items]
        if not in_flow:
            for index in range(start, end):
                self._drop_lines(dashes[index], items[index].end)
            if added:
                at = self._next_line(items[start - 1].end) if start else self._line_start(dashes[0])
                self._add_lines(at, dashes[0], "".join(f"- {inline_text(item)}\n" for item in added))
        elif added:
            at, listed = items[start - 1].end if start else items[0].start, inline_text(added)[1:-1]
            self.edits.append((at, at, f", {listed}" if start else f"{listed}, "))
        elif start < end:
            span = (items[start - 1].end, items[end - 1].end) if start else (items[0].start, items[end].start)
            self.edits.append((*span, ""))

    def _replace(self, key: _Node, node: _Node, new: Any, *, in_flow: bool) -> None:
        colon = self.text.find(":", key.end, node.start + 1)
        after_key = colon + 1 if colon >= 0 else key.end
        opening, _, below = block_text({"k": new}).removeprefix("k:").partition("\n")
        if in_flow or (node.is_flow and (node.children or not isinstance(new, Mapping))):
            opening, below = f" {_like(node, new)}", ""
        elif not below:
            opening = f" {_like(node, new, opening.strip())}"
        is_beside = not below and re.fullmatch("[ \t]+", self.text[after_key : node.start]) and node.start < node.end
        start = node.start - 1 if is_beside else after_key
        self.edits.append((start, max(node.end, start), ":" * (colon < 0) + opening))
        if below:
            self._add_lines(self._next_line(node.end), key.start, below)

    def _line_start(self, offset: int) -> int:
        return max(self.text.rfind("\n", 0, offset), self.text.rfind("\r", 0, offset)) + 1

    def _next_line(self, offset: int) -> int:
        rest = _REST_OF_LINE.match(self.text, offset)
        return rest.end() if rest else offset

    def _drop_lines(self, start: int, end: int) -> None:
        self.edits.append((self._line_start(start), self._next_line(end), ""))

    def _add_lines(self, at: int, level_with: int, lines: str) -> None:
        margin = " " * (level_with - self._line_start(level_with))
        self.edits.append((at, at, re.sub(r"(?m)^(?=.)", margin, lines)))


def _like(node: _Node, value: Any, otherwise: str | None = None) -> str:
    """On one line, and in the single quotes that the old value had."""
    if isinstance(value, str) and value.isprintable() and getattr(node.event, "style", None) == "'":
        return single_quoted(value)
    return otherwise or inline_text(value)

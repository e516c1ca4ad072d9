"""Unfolds a Jupyter notebook, so that its code reads as plain lines, and leads from there back to the file.

The unfolded text is the notebook's JSON in which the `source` of each code cell is replaced by the code itself, between
two marker lines. Everything that matches, waives or pairs findings works on that text.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from hive_lsp.core.memory.span import Lines, Span
from hive_lsp.core.syntax.languages import NOTEBOOK_LANGUAGE, language_named

# JSON cannot hold this character unescaped, so no saved notebook has it.
MARK = "\x1e"
_UNFOLDED_CELL = re.compile(f"{MARK}(\\w*)\n([^{MARK}]*)\n{MARK}")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_ONE_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.")
_UNSAFE = re.compile(f"[{MARK}\ud800-\udfff]")
_read_value = json.JSONDecoder().raw_decode


class UnreadableNotebook(ValueError):
    pass


class _CodeCell(NamedTuple):
    number: int  # from 1, among the cells of every type
    code: str
    start: int  # of the code, in the unfolded text
    saved: range  # the value of `source`, in the file
    unfolded: range  # what stands for that value: the code and its markers


def cells_in(unfolded: str) -> Iterator[tuple[str | None, int, str]]:
    """The language, the offset and the code of each code cell."""
    return ((cell[1] or None, cell.start(2), cell[2]) for cell in _UNFOLDED_CELL.finditer(unfolded))


def only_cells(unfolded: str) -> str:
    """With the same lines, of which those of the JSON are empty."""
    kept, position = [], 0
    for _, start, code in cells_in(unfolded):
        kept += ["\n" * unfolded.count("\n", position, start), code]
        position = start + len(code)
    return "".join(kept) + "\n" * unfolded.count("\n", position)


def without_cells(unfolded: str) -> str:
    """Valid JSON, with the same lines and columns."""
    return _UNFOLDED_CELL.sub(lambda cell: "\n" * cell[0].count("\n") + " ", unfolded)


def why_unreadable(text: str) -> str | None:
    try:
        if MARK not in text and text.strip():
            Notebook(text)
    except UnreadableNotebook as error:
        return str(error)
    return None


@lru_cache(maxsize=8)
def notebook_of(text: str) -> "Notebook | None":
    """None for a text that is no notebook, or is unfolded already."""
    try:
        return Notebook(text)
    except UnreadableNotebook:
        return None


class Notebook:
    """Its methods take places in the unfolded text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._cells: list[_CodeCell] = []
        self._offsets: dict[int, list[int]] = {}
        parts, position, length = [], 0, 0
        for number, language, code, saved in _code_cells(text):
            opening, closing = f"[{MARK}{language}\n", f"\n{MARK}]"
            start = length + saved.start - position
            length = start + len(opening) + len(code) + len(closing)
            self._cells.append(_CodeCell(number, code, start + len(opening), saved, range(start, length)))
            parts += [text[position : saved.start], opening, code, closing]
            position = saved.stop
        self.unfolded = "".join(parts) + text[position:]

    @cached_property
    def _unfolded_lines(self) -> Lines:
        return Lines(self.unfolded)

    @cached_property
    def file_lines(self) -> Lines:
        return Lines(self.text)

    def in_file(self, span: Span) -> Span:
        return self.file_lines.span(*map(self._file_offset, self._bounds(span)))

    def in_cell(self, span: Span) -> tuple[int, Span] | None:
        """The number of the code cell that holds the whole span, and the span in that cell."""
        if not (cell := self._cell_holding(span)):
            return None
        above = self._lines_above(cell)
        return cell.number, span._replace(line=span.line - above, end_line=span.end_line - above)

    def from_cell(self, number: int, line: int, column: int) -> tuple[int, int] | None:
        """Where a position in a cell lies in the unfolded text. None for a cell that holds no code."""
        cell = next((cell for cell in self._cells if cell.number == number), None)
        return (self._lines_above(cell) + line, column) if cell else None

    def edit_in_file(self, span: Span, new_text: str) -> tuple[Span, str] | None:
        """The same edit, made to the JSON. None unless it lies in one code cell, or wholly outside them."""
        start, end = self._bounds(span)
        if not (cell := self._cell_holding(span)):
            crosses = any(start < other.unfolded.stop and other.unfolded.start < end for other in self._cells)
            return None if crosses else (self.in_file(span), new_text)
        saved = self.text[cell.saved.start : cell.saved.stop]
        newline = r"\r\n" if r'\r\n"' in saved else r"\n"
        if saved.startswith("["):
            # A list has one string for each line, laid out like its first.
            layout = saved[1 : saved.index('"')]
            newline += f'",{layout}"'
        lines = (json.dumps(line, ensure_ascii=False)[1:-1] for line in new_text.split("\n"))
        return self.in_file(span), newline.join(lines)

    def _lines_above(self, cell: _CodeCell) -> int:
        return self._unfolded_lines.span(cell.start, cell.start).line - 1

    def _bounds(self, span: Span) -> tuple[int, int]:
        lines = self._unfolded_lines
        return lines.offset(span.line, span.column), lines.offset(span.end_line, span.end_column)

    def _cell_before(self, offset: int) -> _CodeCell | None:
        count = bisect_right(self._cells, offset, key=lambda cell: cell.unfolded.start)
        return self._cells[count - 1] if count else None

    def _cell_holding(self, span: Span) -> _CodeCell | None:
        start, end = self._bounds(span)
        cell = self._cell_before(start)
        return cell if cell and cell.start <= start and end <= cell.start + len(cell.code) else None

    def _file_offset(self, offset: int) -> int:
        cell = self._cell_before(offset)
        if not cell:
            return offset
        if offset >= cell.unfolded.stop:
            return cell.saved.stop + offset - cell.unfolded.stop
        if cell.number not in self._offsets:
            self._offsets[cell.number] = _saved_offsets(self.text, cell.saved)
        return self._offsets[cell.number][min(max(offset - cell.start, 0), len(cell.code))]


def _saved_offsets(text: str, saved: range) -> list[int]:
    """Where in the file each character of a cell's code starts, and where the last one ends."""
    offsets, end = [], saved.start
    for string in _STRING.finditer(text, saved.start, saved.stop):
        value, end = json.loads(string[0]), string.end() - 1
        for index, character in enumerate(_ONE_CHARACTER.finditer(text, string.start() + 1, end)):
            if not value.endswith("\r\n", 0, index + 1):
                offsets.append(character.start())
    return [*offsets, end]


def _code_cells(text: str) -> list[tuple[int, str, str, range]]:
    """The number, language and code of each code cell that has any, and where its `source` lies."""
    try:
        notebook = json.loads(text)
        language = _language_of(notebook.get("metadata") or {})
        listed = _members(text, text.index("{"))["cells"]
        cells = []
        for number, (cell, place) in enumerate(zip(notebook["cells"], _items(text, listed.start), strict=True), 1):
            if cell.get("cell_type") == "code" and (code := _joined(cell.get("source") or "")):
                cells.append((number, language, code, _members(text, place.start)["source"]))
    except json.JSONDecodeError as error:
        raise UnreadableNotebook(f"the notebook is not valid JSON (line {error.lineno}: {error.msg})") from None
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise UnreadableNotebook("the notebook is not in nbformat 4; open it in Jupyter and save it") from None
    return cells


def _language_of(metadata: dict[str, Any]) -> str:
    """Empty for one that has no grammar."""
    stated = (metadata.get("language_info") or {}).get("name") or (metadata.get("kernelspec") or {}).get("language")
    name = re.sub(r"^i(?=python)|[\d .]+$", "", str(stated or NOTEBOOK_LANGUAGE).lower())
    return language_named(name) or ""


def _joined(source: str | list[str]) -> str:
    lines = [source] if isinstance(source, str) else list.copy(source)
    return _UNSAFE.sub("\ufffd", "".join(line.replace("\r\n", "\n").replace("\r", "\n") for line in lines))


def _items(text: str, opener: int) -> Iterator[range]:
    """Where each value of the JSON array at `opener` lies. In an object, keys and values alternate."""
    end = opener + 1
    while (gap := _BETWEEN_VALUES.match(text, end)) and text[gap.end()] not in "]}":
        _, end = _read_value(text, gap.end())
        yield range(gap.end(), end)


def _members(text: str, opener: int) -> dict[str, range]:
    items = list(_items(text, opener))
    return {_read_value(text, key.start)[0]: value for key, value in zip(items[::2], items[1::2], strict=True)}

"""A notebook that the client holds as cells. The engine is given it as the JSON that would be saved."""

import json
from collections.abc import Sequence
from posixpath import splitext
from typing import NamedTuple

from lsprotocol import types as lsp

from hive_lsp.core.engine.fixes import Edit, with_edits
from hive_lsp.core.engine.report import Finding
from hive_lsp.core.memory.span import Span
from hive_lsp.core.syntax.embedded import code_in, notebook_at
from hive_lsp.core.syntax.languages import LANGUAGES, NOTEBOOK_LANGUAGE, language_named
from hive_lsp.lsp.documents import Document

# The same file may also be open as plain JSON, under its own URI.
_MARK = "#cells"


class NotebookCell(NamedTuple):
    document: Document
    is_code: bool
    language: str


class CodeView(NamedTuple):
    """A notebook's code as one ordinary file."""

    path: str
    text: str
    lines_above: int  # the cell that was asked about


def key_of(notebook_uri: str) -> str:
    return notebook_uri + _MARK


class NotebookDocument(Document):
    """One version of all the cells. Its `text` has a line of JSON for each of their lines, and no outputs."""

    def __init__(self, key: str, cells: Sequence[NotebookCell], encoding: str, version: int) -> None:
        self.cells = cells
        self._language = next((cell.language for cell in cells if cell.is_code), NOTEBOOK_LANGUAGE)
        lines = ['{"nbformat": 4, "nbformat_minor": 4, "cells": [']
        self._first_lines = []  # in the JSON, of each cell's source
        for cell in cells:
            lines.append(f'{{"cell_type": "{"code" if cell.is_code else "markdown"}", "metadata": {{}}, "source": [')
            self._first_lines.append(len(lines) + 1)
            *ended, last = cell.document.lines.lines
            lines += [*(_json(f"{line}\n") + "," for line in ended), _json(last), "]}" if cell is cells[-1] else "]},"]
        lines.append(f'], "metadata": {_json({"language_info": {"name": self._language}})}}}')
        super().__init__(key, "\n".join(lines), encoding, version)

    @property
    def parts(self) -> Sequence[Document]:
        return [cell.document for cell in self.cells]

    def seen(self, finding: Finding) -> tuple[Document, Finding]:
        if finding.cell:
            return self.cells[finding.cell.number - 1].document, finding.as_seen
        part, line = self.seen_line(finding.line)
        return part, finding._replace(span=Span(line, 1, line, len(part.lines.lines[line - 1]) + 1))

    def seen_line(self, line: int) -> tuple[Document, int]:
        if not self.cells:
            return self, 1
        index = max(sum(first <= line for first in self._first_lines) - 1, 0)
        part = self.cells[index].document
        return part, min(max(line - self._first_lines[index] + 1, 1), len(part.lines.lines))

    def text_edits(self, edits: Sequence[Edit]) -> dict[Document, list[lsp.TextEdit]]:
        edited = json.loads(with_edits(self.text, edits))["cells"]
        texts = zip(self.parts, ("".join(cell["source"]) for cell in edited), strict=True)
        return {part: [part.edit_to(text)] for part, text in texts if text != part.text}

    def path_for(self, path: str, part: Document) -> str:
        cell = next(cell for cell in self.cells if cell.document is part)
        return _as_file(path, cell.language)

    def code_view(self, path: str, part: Document) -> CodeView | None:
        """None for a cell without code."""
        notebook = notebook_at(path, self.text)
        start = notebook and notebook.from_cell(self.parts.index(part) + 1, 1, 1)
        if not notebook or not start:
            return None
        language = language_named(self._language)
        code = next((code.text for code in code_in(path, notebook.unfolded) if code.language == language), None)
        return CodeView(_as_file(path, self._language), code, start[0] - 1) if code else None

    def with_change(self, change: lsp.NotebookDocumentCellChanges, version: int) -> "NotebookDocument":
        cells = list(self.cells)
        if structure := change.structure:
            # A cell that is moved is neither closed nor opened.
            known = {cell.document.uri: cell for cell in cells}
            added = cells_of(structure.array.cells or (), structure.did_open or (), self.encoding, known)
            cells[structure.array.start : structure.array.start + structure.array.delete_count] = added
        kinds = {cell.document: cell.kind for cell in change.data or ()}
        for index, cell in enumerate(cells):
            if kind := kinds.get(cell.document.uri):
                cells[index] = cell._replace(is_code=kind == lsp.NotebookCellKind.Code)
        for typed in change.text_content or ():
            for index, cell in enumerate(cells):
                if cell.document.uri == typed.document.uri:
                    cells[index] = cell._replace(document=cell.document.after(typed.changes, typed.document.version))
        return NotebookDocument(self.uri, cells, self.encoding, version)


def cells_of(
    listed: Sequence[lsp.NotebookCell],
    texts: Sequence[lsp.TextDocumentItem],
    encoding: str,
    known: dict[str, NotebookCell],
) -> list[NotebookCell]:
    items = {item.uri: item for item in texts}

    def cell_of(cell: lsp.NotebookCell) -> NotebookCell:
        if cell.document in known and cell.document not in items:
            return known[cell.document]
        item = items.get(cell.document) or lsp.TextDocumentItem(cell.document, "", 0, "")
        document = Document(item.uri, item.text, encoding, item.version)
        return NotebookCell(
            document, cell.kind == lsp.NotebookCellKind.Code, getattr(item.language_id, "value", item.language_id)
        )

    return list(map(cell_of, listed))


def _as_file(path: str, language: str) -> str:
    """A name beside the notebook that tells the language, so that comments and imports are read as in a file."""
    known = language_named(language)
    return path + (splitext(LANGUAGES[known].example_path)[1] if known else f".{language}")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)

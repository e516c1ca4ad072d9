"""A text as the client holds it, and positions in the encoding that the client chose."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from lsprotocol import types as lsp

from hive_lsp.core.engine.fixes import Edit
from hive_lsp.core.engine.report import Finding
from hive_lsp.core.memory.span import Lines, Span, normalise, shared_ends

SOURCE = "hive-lsp"  # of every diagnostic
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_STRIDE = 1024
_LINE_END = re.compile(r"\r\n|\r|\n")


class Document:
    """One version of a text. pygls's own class also ends lines at form feeds and U+2028, which LSP does not."""

    def __init__(self, uri: str, raw: str, encoding: str, version: int | None = None) -> None:
        self.uri = uri
        self.raw = raw
        self.encoding = encoding
        self.version = version
        # For a minified line with many findings: the width up to each `_STRIDE` characters.
        self._strides: dict[int, list[int]] = {}

    @cached_property
    def text(self) -> str:
        """As the engine sees it. Half of a surrogate pair, which no matcher takes, becomes one `?`."""
        return normalise(self.raw if self.raw.isascii() else self.raw.encode(errors="replace").decode())

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @property
    def newline(self) -> str:
        ending = _LINE_END.search(self.raw)
        return ending[0] if ending else "\n"

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(span.line, span.column), self.position(span.end_line, span.end_column))

    def line_range(self, line: int) -> lsp.Range:
        text = self._line(line)
        return self.range(Span(line, len(text) - len(text.lstrip()) + 1, line, len(text) + 1))

    def position(self, line: int, column: int) -> lsp.Position:
        text = self._line(line)
        strides, rest = divmod(min(column - 1, len(text)), _STRIDE)
        if strides and line not in self._strides:
            pieces = (text[start : start + _STRIDE] for start in range(0, len(text), _STRIDE))
            self._strides[line] = list(accumulate(map(self._width, pieces)))
        width = self._width(self._mark(line) + text[strides * _STRIDE : strides * _STRIDE + rest])
        return lsp.Position(line - 1, width + (self._strides[line][strides - 1] if strides else 0))

    def _width(self, text: str) -> int:
        codec, unit = _CODECS[self.encoding]
        return len(text.encode(codec)) // unit

    def place(self, position: lsp.Position) -> tuple[int, int]:
        """The engine's line and column."""
        codec, unit = _CODECS[self.encoding]
        line = position.line + 1
        before = (self._mark(line) + self._line(line)).encode(codec)[: position.character * unit]
        return line, max(len(before.decode(codec, errors="ignore")) - len(self._mark(line)), 0) + 1

    def span(self, selection: lsp.Range) -> Span:
        return Span(*self.place(selection.start), *self.place(selection.end))

    @property
    def parts(self) -> Sequence["Document"]:
        """The texts that the user sees. This and the methods below differ only for a notebook."""
        return [self]

    def seen(self, finding: Finding) -> tuple["Document", Finding]:
        """The part that a finding lies in, and the finding with its place in that part."""
        return self, finding

    def seen_line(self, line: int) -> tuple["Document", int]:
        return self, line

    def findings_in(self, part: "Document", findings: Iterable[Finding]) -> list[Finding]:
        return [finding for where, finding in map(self.seen, findings) if where is part]

    def part_at(self, uri: str) -> "Document":
        return next((part for part in self.parts if part.uri == uri), self)

    def path_for(self, path: str, part: "Document") -> str:
        """A file name that tells the language of a part."""
        return path

    def text_edits(self, edits: Sequence[Edit]) -> dict["Document", list[lsp.TextEdit]]:
        return {self: [lsp.TextEdit(self.range(span), text.replace("\n", self.newline)) for span, text in edits]}

    def edit_to(self, text: str) -> lsp.TextEdit:
        """One edit that gives this text, and leaves alone what the two share at either end."""
        head, tail = shared_ends(self.text, text)
        where = self.range(self.lines.span(head, len(self.text) - tail))
        return lsp.TextEdit(where, text[head : len(text) - tail].replace("\n", self.newline))

    def after(self, changes: Sequence[lsp.TextDocumentContentChangeEvent], version: int) -> "Document":
        document = Document(self.uri, self.raw, self.encoding, version)
        for change in changes:
            document = document._changed(change, version)
        return document

    def _changed(self, change: lsp.TextDocumentContentChangeEvent, version: int) -> "Document":
        if not isinstance(change, lsp.TextDocumentContentChangePartial):
            return Document(self.uri, change.text, self.encoding, version)
        starts = [len(self._mark(1)), *(ending.end() for ending in _LINE_END.finditer(self.raw))]
        places = (self.place(change.range.start), self.place(change.range.end))
        start, end = (
            starts[line - 1] + column - 1 if line <= len(starts) else len(self.raw) for line, column in places
        )
        return Document(self.uri, self.raw[:start] + change.text + self.raw[end:], self.encoding, version)

    def _line(self, line: int) -> str:
        return self.lines.lines[line - 1] if line <= len(self.lines.lines) else ""

    def _mark(self, line: int) -> str:
        """The byte order mark, which the client counts and the engine does not."""
        return "\ufeff" if line == 1 and self.raw.startswith("\ufeff") else ""

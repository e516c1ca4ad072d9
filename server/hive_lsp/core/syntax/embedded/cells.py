"""Finds the code in a notebook's cells, less what IPython reads for itself: magics, shell escapes and help."""

import re
from collections.abc import Iterator

from hive_lsp.core.syntax.embedded.file_language import language_run_by
from hive_lsp.core.syntax.embedded.notebook import cells_in, without_cells
from hive_lsp.core.syntax.embedded.pieces import Piece, Region, pieces_of
from hive_lsp.core.syntax.languages import language_named, language_of

_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(\w+)(.*)")
_RUN_THE_CELL = ("time", "timeit", "prun", "capture", "debug", "memit", "ipytest", "px", "pyspark", "skip")
_ASIDES = ("bash", "html", "markdown", "css", "json", "yaml")
# These take options, and then a statement.
_STATEMENT_MAGIC = re.compile(
    r"%(?:timeit|time|prun|lprun|mprun|memit|debug|px)[ \t]+(?:-[nrplsTDf][ \t]*[^\s-]\S*[ \t]+|--?[\w-]+[ \t]+)*(?=\S)"
)
_ASSIGNED = re.compile(r"[\w.,*()\[\] \t]+=[ \t]*(?=[!%])")
_MAGICS = "pip|conda|mamba|uv|cd|ls|cat|mkdir|rm|cp|mv|env|run|load_ext|matplotlib"
_WITHOUT_PREFIX = rf"(?:{_MAGICS}) +(?!(?:if|and|or|in|is|not) )(?:[\w~.]|[/-]\S)"
_ESCAPED_LINE = re.compile(rf"(?:[!%?,;/]|[\w.*\[\]]+\?\??[ \t]*$|{_WITHOUT_PREFIX}(?!.* = ))(?:.*\\\n)*.*", re.M)
_INDENTATION = re.compile(r"[ \t]*")
_TOKEN = re.compile(
    r"""\#.*|\\\n|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<end>\n)"""
    r"""|(?P<quotes>\"\"\"|''')(?:\\(?s:.)|(?s:.))*?(?:(?P=quotes)|(?P<unclosed>\Z))"""
    r"""|"(?:[^"\\\n]|\\(?s:.))*+"|'(?:[^'\\\n]|\\(?s:.))*+'"""
)
_FILLER = "_"


def code_in_notebook(unfolded: str) -> list[Piece]:
    cells = [Region(start, code, language) for language, start, code in cells_in(unfolded)]
    regions = [region for cell in cells for region in (_ipython(cell) if cell.language == "python" else [cell])]
    return [*pieces_of(unfolded, regions), Piece("json", without_cells(unfolded), is_aside=True)]


def _ipython(cell: Region) -> Iterator[Region]:
    while magic := _CELL_MAGIC.match(cell.text):
        cell = cell._replace(start=cell.start + magic.end(), text=cell.text[magic.end() :])
        if magic[1] not in _RUN_THE_CELL:
            language = _language_under(magic[1], magic[2])
            yield cell._replace(language=language, is_aside=language in (None, *_ASIDES), stands_alone=True)
            return
    yield from _python_and_shell(cell)


def _language_under(magic: str, arguments: str) -> str | None:
    if magic in ("writefile", "file"):
        return language_of(arguments.strip(" '\""))
    if magic == "script":
        return language_run_by(arguments)
    return language_run_by(magic) or language_named(magic)


def _python_and_shell(cell: Region) -> Iterator[Region]:
    """A magic can only begin a statement: inside brackets `%` is an operator, and inside a string it is text."""
    text, position, is_whole = cell.text, 0, True
    python = []
    while position < len(text):
        prefix = _ASSIGNED.match(text, position) or _INDENTATION.match(text, position)
        start = prefix.end() if prefix else position
        python.append(text[position:start])
        if timed := _STATEMENT_MAGIC.match(text, start):
            # The statement keeps its column, and the line its indentation.
            python.append(("" if text[position:start].strip() else f"{_FILLER};").ljust(len(timed[0])))
            start = timed.end()
        if escaped := _ESCAPED_LINE.match(text, start):
            python.append(_FILLER + re.sub(".", " ", escaped[0][1:]))
            if escaped[0].startswith("!"):
                command = escaped[0].lstrip("!")
                yield Region(cell.start + escaped.end() - len(command), command, "bash", is_aside=True)
            start = escaped.end()
        end = _statement_end(text, start)
        is_whole = end is not None
        position = end or len(text)
        python.append(text[start:position])
    # A bracket or a string that is left open would swallow the cells below.
    yield cell._replace(text="".join(python), stands_alone=not is_whole)


def _statement_end(text: str, start: int) -> int | None:
    """After the line break that ends the statement. None if a bracket or a string is never closed."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token["unclosed"] is not None:
            return None
        if token["open"]:
            depth += 1
        elif token["close"]:
            depth -= 1
        elif token["end"] and depth <= 0:
            return token.end()
    return len(text) if depth <= 0 else None

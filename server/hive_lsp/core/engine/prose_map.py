"""Tells the comments and strings of a file from its code. It parses, so it belongs inside a worker."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal

from ast_grep_py import SgNode, SgRoot

from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.comments import comment_style, lexer
from hive_lsp.core.syntax.embedded import code_in, is_notebook, languages_inside
from hive_lsp.core.syntax.embedded.notebook import cells_in
from hive_lsp.core.syntax.embedded.pages import markup_comments
from hive_lsp.core.syntax.embedded.pieces import Piece
from hive_lsp.core.syntax.language_record import HASH_COMMENTS
from hive_lsp.core.syntax.languages import LANGUAGES, extension_of

Prose = Literal["comments", "strings"]

# The kinds of node, across all grammars. Each grammar is asked which of them it has.
_COMMENTS = "comment line_comment block_comment multiline_comment documentation_comment html_comment js_comment haddock"
_STRINGS = (
    "string string_literal raw_string_literal interpreted_string_literal template_string verbatim_string_literal "
    "interpolated_string_expression encapsed_string heredoc heredoc_body nowdoc raw_string ansi_c_string sigil "
    "line_string_literal multi_line_string_literal multiline_string_literal interpolated_string string_lit "
    "string_expression indented_string_expression quoted_template heredoc_template string_value charlist "
    "double_quote_scalar single_quote_scalar"
)
_CODE_IN_STRINGS = (
    "interpolation template_substitution command_substitution interpolated_expression template_interpolation "
    "string_interpolation"
)


def prose_in(path: str, file: Lines, kind: Prose) -> bytearray:
    """For each character, 1 if it lies in such prose. A docstring is both kinds."""
    marks = bytearray(len(file.text))
    for stretch, is_prose in _stretches(path, file, kind):
        start, end = stretch.start, min(stretch.stop, len(marks))
        marks[start:end] = bytes([is_prose]) * (end - start)
    return marks


def blanked(text: str, marks: bytearray) -> str:
    """With a space for each marked character but a line break."""
    parts, position = [], 0
    for run in re.finditer(b"\x01+", marks):
        lines = text[run.start() : run.end()].split("\n")
        parts += [text[position : run.start()], "\n".join(" " * len(line) for line in lines)]
        position = run.end()
    return "".join(parts) + text[position:]


def _stretches(path: str, file: Lines, kind: Prose) -> Iterator[tuple[range, bool]]:
    """Each overrides those before it."""
    is_page = bool(languages_inside(path)) and not is_notebook(path)
    if is_notebook(path) and (cells := list(cells_in(file.text))):
        # All but the code is prose: the Markdown cells, the outputs and the metadata.
        yield range(len(file.text)), True
        yield from ((range(start, start + len(code)), False) for _, start, code in cells)
    elif is_page and kind == "comments":
        yield from ((comment, True) for comment in markup_comments(extension_of(path), file.text))
    for code in code_in(path, file.text):
        if code.language == "html" and is_page:
            continue
        yield from _parsed(code, file, kind) if code.language else _lexed(path, code, file, kind)


def _parsed(code: Piece, file: Lines, kind: Prose) -> Iterator[tuple[range, bool]]:
    assert code.language
    if code.language == "markdown" and kind == "comments":
        yield from ((range(*comment.span()), True) for comment in re.finditer(r"(?s)<!--.*?(?:-->|\Z)", file.text))
    if rules := _rules(code.language, kind):
        for node in SgRoot(code.text, code.language).root().find_all({"rule": {"any": rules}}):
            yield _stretch_of(node, file), node.kind() not in _CODE_IN_STRINGS.split()


def _stretch_of(node: SgNode, file: Lines) -> range:
    bounds = node.range()
    start, end = bounds.start, bounds.end
    return range(file.offset(start.line + 1, start.column + 1), file.offset(end.line + 1, end.column + 1))


@cache
def _rules(language: str, kind: Prose) -> list[Any]:
    names = _COMMENTS if kind == "comments" else f"{_STRINGS} {_CODE_IN_STRINGS}"
    rules: list[Any] = [{"kind": name} for name in names.split() if _has_kind(language, name)]
    docstring = LANGUAGES[language].docstring
    return [*rules, docstring] if docstring and kind == "comments" else rules


def _has_kind(language: str, name: str) -> bool:
    try:
        SgRoot("", language).root().find({"rule": {"kind": name}})
    except RuntimeError:
        return False
    return True


def _lexed(path: str, code: Piece, file: Lines, kind: Prose) -> Iterator[tuple[range, bool]]:
    """Without a grammar. In doubt it takes text for code, since what it takes for prose is not checked."""
    style = comment_style(path, code.text) or HASH_COMMENTS._replace(line=("#", "//"))
    piece = Lines(code.text)
    for token in lexer(style, brackets=False).finditer(code.text):
        is_glued = token[0].startswith(("#", ";", "//")) and code.text[token.start() - 1 : token.start()].strip()
        if f"{token.lastgroup}s" == kind and not (is_glued and len(style.block) == 0):
            span = piece.span(*token.span())
            yield range(file.offset(span.line, span.column), file.offset(span.end_line, span.end_column)), True

"""Tree-sitter grammars, each loaded from its own wheel when first needed."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from hive_lsp.core.syntax.languages import LANGUAGES

if TYPE_CHECKING:
    from tree_sitter import Language, Tree

_SLOW_TO_PARSE, _PIECE = 256 * 1024, 4096  # bytes


@cache
def language(grammar: str) -> Language:
    """The compiled grammar, for building a `tree_sitter.Query`."""
    from tree_sitter import Language

    wheel, function = LANGUAGES[grammar].grammar.split(".")
    return Language(getattr(import_module(f"tree_sitter_{wheel}"), function)())


def parse(text: str, grammar: str) -> Tree:
    """The syntax tree of `text`. Its offsets and columns count UTF-8 bytes; a lone surrogate counts as one."""
    from tree_sitter import Parser

    parser, data = Parser(language(grammar)), text.encode("utf-8", "replace")
    if len(data) < _SLOW_TO_PARSE:
        return parser.parse(data)
    # The parser holds the GIL. Asking for each piece lets the server's other threads run in between.
    return parser.parse(lambda offset, _: data[offset : offset + _PIECE])

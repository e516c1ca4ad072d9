"""Tree-sitter grammars, each loaded from its own wheel when first needed."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from posixpath import basename, splitext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Tree

# The names are ast-grep's.
EXTENSIONS = {
    "python": (".py", ".pyi", ".pyw"),
    "javascript": (".js", ".jsx", ".mjs", ".cjs"),
    "typescript": (".ts", ".mts", ".cts"),
    "tsx": (".tsx",),
    "go": (".go",),
    "rust": (".rs",),
    "java": (".java",),
    "c": (".c",),
    # A `.h` file may hold either language, and the C++ grammar reads both.
    "cpp": (".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx", ".h", ".ipp", ".inl", ".cu", ".ino"),
    "csharp": (".cs",),
    "ruby": (".rb", ".rake", ".gemspec", ".ru"),
    "php": (".php", ".phtml"),
    "kotlin": (".kt", ".kts"),
    "bash": (".sh", ".bash", ".bats", ".ksh", ".zsh"),
}

_BY_EXTENSION = {extension: grammar for grammar, extensions in EXTENSIONS.items() for extension in extensions}

_SLOW_TO_PARSE, _PIECE = 256 * 1024, 4096  # bytes

_ENTRY_POINTS = {
    "typescript": ("typescript", "language_typescript"),
    "tsx": ("typescript", "language_tsx"),
    "csharp": ("c_sharp", "language"),
    "php": ("php", "language_php"),
}


def grammar_for(path: str) -> str | None:
    """The grammar that reads the file at `path`, by its extension; None when there is none."""
    return _BY_EXTENSION.get(splitext(basename(path))[1].lower())


@cache
def language(grammar: str) -> Language:
    """The compiled grammar, for building a `tree_sitter.Query`."""
    from tree_sitter import Language

    wheel, function = _ENTRY_POINTS.get(grammar, (grammar, "language"))
    return Language(getattr(import_module(f"tree_sitter_{wheel}"), function)())


def parse(text: str, grammar: str) -> Tree:
    """The syntax tree of `text`. Its offsets and columns count UTF-8 bytes; a lone surrogate counts as one."""
    from tree_sitter import Parser

    parser, data = Parser(language(grammar)), text.encode("utf-8", "replace")
    if len(data) < _SLOW_TO_PARSE:
        return parser.parse(data)
    # The parser holds the GIL. Asking for each piece lets the server's other threads run in between.
    return parser.parse(lambda offset, _: data[offset : offset + _PIECE])

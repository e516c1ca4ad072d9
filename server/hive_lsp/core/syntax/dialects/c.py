"""C and C++."""

import re
from collections.abc import Iterator

from hive_lsp.core.syntax.dialects.base import C_LIKE_HEADS, Dialect, Heads
from hive_lsp.core.syntax.forms import BRACKETS, TYPE_ARGUMENTS, Spelling
from hive_lsp.core.syntax.imports import Import, read_using

_EXPORT_MACRO = r"\b((?:class|struct) +)([A-Z][A-Z\d_]+)(?= +(?!final\b)\w+(?: +final)?\s*(?:\{|:(?!:)))"


class CSpelling(Spelling):
    names = frozenset[str]()
    wrappers = {
        "parenthesized_expression": BRACKETS,
        **dict.fromkeys(("template_function", "template_method", "template_type"), TYPE_ARGUMENTS),
    }


class C(Dialect):
    spelling = CSpelling()
    heads: Heads = C_LIKE_HEADS
    prototypes = True
    accessors: tuple[bytes, ...] = (b"->", b".")
    unbound_names = "outwards"

    def _read_import(self, statement: str) -> Iterator[Import]:
        if match := re.match(r"""#\s*include\s*["<]([^">]+)""", statement):
            yield Import("", (), match[1])
        elif "namespace" in statement.split():
            yield from read_using(statement)
        elif names := tuple(re.findall(r"\w+", statement)[1:]):
            yield Import(names[-1], names)


class Cpp(C):
    queries = ("c", "cpp")
    heads = (("namespace", rb"namespace +(?P<name>[\w:]+) *\{"), *C_LIKE_HEADS)
    locals_read_as_prototypes = True
    accessors = (b"->", b"::", b".")
    implicit_self = True
    unbound_may_be_variable = True

    def parsable(self, text: str) -> str:
        """The grammar reads `class LIB_EXPORT Client {` as a function."""
        return re.sub(_EXPORT_MACRO, lambda macro: macro[1] + " " * len(macro[2]), text)

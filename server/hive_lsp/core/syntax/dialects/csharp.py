"""C#."""

from collections.abc import Iterator

from hive_lsp.core.syntax.dialects.base import C_LIKE_HEADS, Dialect
from hive_lsp.core.syntax.imports import Import, read_using


class CSharp(Dialect):
    heads = (("package", rb"namespace +(?P<name>[\w.]+)"), *C_LIKE_HEADS)
    namespaces_are_packages = True
    unbound_names = "outwards"
    implicit_self = True
    unbound_may_be_variable = True

    def _read_import(self, statement: str) -> Iterator[Import]:
        return read_using(statement)

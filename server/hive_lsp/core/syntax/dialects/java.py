"""Java."""

from hive_lsp.core.syntax.dialects.base import C_LIKE_HEADS, Dialect


class Java(Dialect):
    heads = C_LIKE_HEADS
    accessors = (b"::", b".")
    unbound_names = "outwards"
    packages_nest = False
    implicit_self = True
    unbound_may_be_variable = True
    calls_ignore_variables = True

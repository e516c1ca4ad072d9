"""PHP."""

from hive_lsp.core.syntax.dialects.base import TYPE_HEAD, Dialect


class Php(Dialect):
    heads = (
        ("function", rb"function +&?(?P<name>NAME)"),
        ("class", TYPE_HEAD),
        ("constant", rb"const +(?P<name>NAME) *="),
    )
    namespaces_are_packages = True
    accessors = (b"?->", b"->", b"::", b"\\")
    static_fields_have_sigils = True
    unbound_names = "namespace"
    unbound_may_be_variable = True
    quotes_decide_escapes = True

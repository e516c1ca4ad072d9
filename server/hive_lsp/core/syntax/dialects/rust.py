"""Rust."""

from hive_lsp.core.syntax.dialects.base import TYPE_HEAD, Dialect


class Rust(Dialect):
    heads = (
        ("function", rb"fn +(?P<name>NAME)"),
        ("type", TYPE_HEAD),
        ("extension", rb"impl(?:<[^\n]{0,80}?>)? +(?:[^\n]{1,80} for +)?(?P<name>NAME)"),
        ("constant", rb"(?:const|static) +(?P<name>NAME) *:"),
    )
    impl_blocks = True
    capitals_are_constants = True
    accessors = (b"?.", b"::", b".")
    unbound_names = "crate"

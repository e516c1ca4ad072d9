"""Kotlin."""

from hive_lsp.core.syntax.dialects.base import TYPE_HEAD, Dialect


class Kotlin(Dialect):
    heads = (
        (
            "function",
            rb"fun +(?:<[^\n]{0,80}?> *)?(?:(?P<owner>NAME)(?:<[^\n(]{0,80}>)?\??\.)?(?P<name>NAME) *(?:\(|$)",
        ),
        ("class", TYPE_HEAD),
        ("constant", rb"const +val +(?P<name>NAME)"),
    )
    extension_functions = True
    strings_end_with_line = True
    accessors = (b"::", *Dialect.accessors)
    unbound_names = "outwards"
    packages_nest = False
    implicit_self = True
    unbound_may_be_variable = True

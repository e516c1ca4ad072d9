"""Ruby."""

from hive_lsp.core.syntax.dialects.base import Dialect


class Ruby(Dialect):
    heads = (
        ("function", rb"def +(?:self\.)?(?P<name>NAME[?!]?)"),
        ("class", rb"class +(?P<name>[A-Z][\w:]*)"),
        ("namespace", rb"module +(?P<name>[A-Z][\w:]*)"),
        ("constant", rb"(?P<name>[A-Z]\w*) *=(?!=)"),
    )
    blocks_hold_locals = False
    values_hold_members = True
    namespaces_are_classes = True
    accessors = (b"&.", b"::", b".")
    name_suffix = "[?!]?"
    unbound_names = "outwards"
    implicit_self = True
    unbound_may_be_variable = True
    calls_ignore_variables = True
    quotes_decide_escapes = True

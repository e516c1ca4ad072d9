"""Ruby."""

from hive_lsp.core.syntax.dialects.base import Dialect
from hive_lsp.core.syntax.forms import BRACKETS, OPTIONAL, UNBRACKETED, Spelling, token
from hive_lsp.core.syntax.naming import kinds
from hive_lsp.core.syntax.terms import Form, Term


class RubySpelling(Spelling):
    names = frozenset[str]()
    wrappers = {"parenthesized_statements": BRACKETS}
    strings = kinds("string")
    single_quotes_are_raw = True
    keyword_lists = kinds("argument_list hash")

    def special_form(self, term: Term, plain: Form) -> Form | None:
        parts = plain.parts
        if term.kind == "call" and len(parts) > 1 and parts[1].kind == "&.":
            parts = (parts[0], token(term, ".", parts[1].start), *parts[2:])
            return Form(term.kind, parts, marks=frozenset({OPTIONAL}))
        if term.kind == "argument_list" and parts[0].kind != "(":
            parts = (token(term, "(", term.start), *parts, token(term, ")", term.end))
            return Form(term.kind, parts, marks=frozenset({UNBRACKETED}))
        return None


class Ruby(Dialect):
    spelling = RubySpelling()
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

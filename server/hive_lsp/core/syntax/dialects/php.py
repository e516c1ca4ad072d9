"""PHP."""

from hive_lsp.core.syntax.dialects.base import TYPE_HEAD, Dialect
from hive_lsp.core.syntax.forms import MEMBER, PATH, Chain, Spelling, token
from hive_lsp.core.syntax.naming import Naming, Target, kinds
from hive_lsp.core.syntax.terms import Form, Term

_CALLS = {"scoped_call_expression": PATH, "member_call_expression": MEMBER, "nullsafe_member_call_expression": MEMBER}


class PhpSpelling(Spelling):
    ellipses = ("$%s",)
    names = kinds("name")
    accesses = {
        **dict.fromkeys(("qualified_name", "namespace_name", "class_constant_access_expression"), PATH),
        **dict.fromkeys(("member_access_expression", "nullsafe_member_access_expression"), MEMBER),
    }
    type_accesses = kinds("qualified_name namespace_name")
    strings = kinds("string encapsed_string")
    single_quotes_are_raw = True
    keyword_lists = kinds("arguments array_creation_expression")
    labelled = kinds("argument")
    same_kinds = {kind: f"{access} call" for kind, access in _CALLS.items()}

    def special_form(self, term: Term, plain: Form) -> Form | None:
        if term.kind in _CALLS:
            return self.method_call(term, plain, _CALLS[term.kind], self.same_kinds[term.kind])
        if term.kind == "object_creation_expression":
            return self.with_empty_arguments(term, plain)
        if term.kind == "array_creation_expression" and plain.parts[0].kind == "array":
            items = (token(term, "[", term.start), *plain.parts[2:-1], token(term, "]", term.end))
            return Form(term.kind, items, marks=plain.marks | {"array()"})
        return None

    def is_label(self, name: Term) -> bool:
        return (name.parent is not None and name.parent.kind == "variable_name") or super().is_label(name)


class PhpNaming(Naming):
    import_words = ("use",)
    import_kinds = kinds("namespace_use_declaration")
    package_words = ("namespace",)
    package_kinds = kinds("namespace_definition")
    has_full_names = True
    global_signs = ("\\",)
    builtins = kinds("DateTime DateTimeImmutable Error Exception InvalidArgumentException PDO RuntimeException")
    # A variable has a sigil and hides nothing, so the only scope is a namespace in braces.
    scopes = kinds("namespace_definition")

    def follows_module(self, chain: Chain, target: Target) -> bool:
        """PHP's own functions are too many to list, so a function in a namespace is taken for another one."""
        return chain.term.kind == "qualified_name" and target.path[-1][:1].isupper()


class Php(Dialect):
    spelling = PhpSpelling()
    naming = PhpNaming()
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

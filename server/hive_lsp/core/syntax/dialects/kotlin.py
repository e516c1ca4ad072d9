"""Kotlin."""

from hive_lsp.core.syntax.dialects.base import TYPE_HEAD, Dialect
from hive_lsp.core.syntax.dialects.java import JvmNaming
from hive_lsp.core.syntax.forms import ASSERTED, BRACKETS, PATH, TYPE_ARGUMENTS, Spelling
from hive_lsp.core.syntax.naming import Declaration, any_child, kinds
from hive_lsp.core.syntax.terms import Form, MadeTerm, Term


class KotlinSpelling(Spelling):
    ellipses = ("%s: Int",)
    names = kinds("simple_identifier type_identifier")
    accesses = dict.fromkeys(("navigation_expression", "directly_assignable_expression", "user_type"), PATH)
    access_suffixes = kinds("navigation_suffix")
    type_accesses = kinds("user_type")
    wrappers = {"parenthesized_expression": BRACKETS, "postfix_expression": ASSERTED}
    strings = kinds("string_literal")
    keyword_lists = kinds("value_arguments")
    labelled = kinds("value_argument")

    def special_form(self, term: Term, plain: Form) -> Form | None:
        *before, last = plain.parts
        if term.kind == "user_type" and last.kind == self.type_arguments:
            form = self.access(term, before, PATH) if len(before) > 1 else None
            name = MadeTerm(term, form, (term.start, before[-1].end), is_expression=True) if form else before[0]
            return Form("generic_type", (name, last), inner=name, wrapping=TYPE_ARGUMENTS)
        # `a::b` is a reference, and `a[b] = c` assigns to no member.
        is_access = term.kind in self.accesses and last.kind.endswith("_suffix")
        return plain if is_access and not last.text.startswith((".", "?.")) else None


class KotlinNaming(JvmNaming):
    import_kinds = kinds("import_header")
    package_kinds = kinds("package_header")
    builtins = JvmNaming.builtins | kinds("check error listOf mapOf print println require run setOf TODO")
    scopes = kinds("statements class_body enum_class_body lambda_literal for_statement catch_block when_expression")
    hoisting = kinds("source_file class_body enum_class_body")
    binders = any_child("property_declaration when_subject")
    definitions = any_child("function_declaration class_declaration object_declaration")
    parameter_lists = kinds("function_value_parameters lambda_parameters primary_constructor")
    patterns = any_child("variable_declaration multi_variable_declaration parameter class_parameter")

    def declaration(self, name: Term) -> Declaration | None:
        """The grammar names no fields, so a name is told from a value by its place."""
        parent = name.parent
        if parent is None:
            return None
        first = next(child for child in parent.children if child.kind in name.code.spelling.names)
        if first is not name or parent.kind in self.binders or parent.kind in self.parameter_lists:
            return None
        outer = next(outer for outer in name.ancestors() if outer.kind not in self.patterns)
        if outer.kind == "catch_block" or (outer.kind == "for_statement" and outer is not parent):
            return Declaration(outer, outer, outer.children[-1].start if outer is not parent else name.end, False)
        found = super().declaration(name)
        return found._replace(visible_from=name.end) if found and found.binder.kind in self.definitions else found


class Kotlin(Dialect):
    spelling = KotlinSpelling()
    naming = KotlinNaming()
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

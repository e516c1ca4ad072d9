"""C#."""

from collections.abc import Iterator

from hive_lsp.core.syntax.dialects.base import C_LIKE_HEADS, Dialect
from hive_lsp.core.syntax.forms import ASSERTED, BRACKETS, PATH, TYPE_ARGUMENTS, Chain, Spelling
from hive_lsp.core.syntax.imports import Import, read_using
from hive_lsp.core.syntax.naming import Naming, Path, Target, kinds
from hive_lsp.core.syntax.terms import Form, MadeTerm, Term

_MEMBERS = (
    "class_declaration struct_declaration interface_declaration enum_declaration record_declaration "
    "method_declaration property_declaration local_function_statement"
)


class CSharpSpelling(Spelling):
    ellipses = ("int %s",)
    names = kinds("identifier implicit_parameter")
    accesses = dict.fromkeys(
        ("member_access_expression", "conditional_access_expression", "qualified_name", "alias_qualified_name"), PATH
    )
    access_suffixes = kinds("member_binding_expression")
    type_accesses = kinds("qualified_name alias_qualified_name")
    wrappers = {
        "parenthesized_expression": BRACKETS,
        "postfix_unary_expression": ASSERTED,
        "generic_name": TYPE_ARGUMENTS,
    }
    type_arguments = "type_argument_list"
    strings = kinds("string_literal verbatim_string_literal raw_string_literal")
    raw_strings = kinds("verbatim_string_literal raw_string_literal")
    keyword_lists = kinds("argument_list attribute_argument_list initializer_expression")
    labelled = kinds("argument attribute_argument")
    same_kinds = {"member_access_expression": "generic_name", "qualified_name": "generic_name"}

    def special_form(self, term: Term, plain: Form) -> Form | None:
        if term.kind not in self.accesses:
            return None
        *before, last = self.without_suffixes(plain.parts)
        if term.kind == "alias_qualified_name" and before[0].text == "global":
            return plain._replace(inner=last, wrapping="global::")
        if last.kind == "element_binding_expression":
            return plain
        if last.kind != "generic_name":
            return None
        # The grammar gives the type arguments to the last name, and they belong to the whole path.
        name, types = last.form.parts
        form = self.access(term, (*before, name), PATH)
        path = MadeTerm(term, form, (term.start, name.end), is_expression=True) if form else name
        return Form("generic_name", (path, types), inner=path, wrapping=TYPE_ARGUMENTS)


class CSharpNaming(Naming):
    import_words = ("using",)
    import_kinds = kinds("using_directive")
    package_words = ("namespace",)
    package_kinds = kinds("namespace_declaration file_scoped_namespace_declaration")
    wildcard_is_whole_module = True
    has_full_names = True
    global_signs = ("global::",)
    builtins = kinds("Console Convert DateTime Directory Environment Exception File Guid Math Path Random Task Thread")
    scopes = kinds(
        "block declaration_list lambda_expression for_statement foreach_statement catch_clause using_statement "
        "switch_section arrow_expression_clause"
    )
    hoisting = kinds("compilation_unit declaration_list local_function_statement")
    binders = {
        **dict.fromkeys(("variable_declarator", "catch_declaration"), "name"),
        **dict.fromkeys(("declaration_expression", "declaration_pattern"), "name"),
        "foreach_statement": "left",
        "lambda_expression": "parameters",
    }
    definitions = dict.fromkeys(_MEMBERS.split(), "name")
    parameter_lists = kinds("parameter_list")
    patterns = {"parameter": "name", "tuple_pattern": "name"}

    def packages(self, names: Path) -> list[Path]:
        return [names[:length] for length in range(len(names), 0, -1)]

    def is_full_name(self, names: Path) -> bool:
        return names[0][:1].isupper()

    def follows_module(self, chain: Chain, target: Target) -> bool:
        """Namespaces, classes and members are all capitalised, so only a type's place tells."""
        return chain.term.node.kind() == "qualified_name"


class CSharp(Dialect):
    spelling = CSharpSpelling()
    naming = CSharpNaming()
    heads = (("package", rb"namespace +(?P<name>[\w.]+)"), *C_LIKE_HEADS)
    namespaces_are_packages = True
    global_import = "global using"
    unbound_names = "outwards"
    implicit_self = True
    unbound_may_be_variable = True

    def _read_import(self, statement: str) -> Iterator[Import]:
        return read_using(statement)

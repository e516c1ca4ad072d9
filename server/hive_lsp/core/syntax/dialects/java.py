"""Java."""

from hive_lsp.core.syntax.dialects.base import C_LIKE_HEADS, Dialect
from hive_lsp.core.syntax.forms import BRACKETS, PATH, TYPE_ARGUMENTS, Chain, Spelling
from hive_lsp.core.syntax.naming import Declaration, Naming, Path, kinds
from hive_lsp.core.syntax.terms import Form, Term

_TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_PACKAGE_ROOTS = kinds("android androidx com io jakarta java javax kotlin kotlinx net org scala sun")


class JavaSpelling(Spelling):
    metavariable_sign = "$"
    ellipses = ("int %s",)
    accesses = dict.fromkeys(("field_access", "scoped_identifier", "scoped_type_identifier"), PATH)
    type_accesses = kinds("scoped_identifier scoped_type_identifier")
    wrappers = {"parenthesized_expression": BRACKETS, "generic_type": TYPE_ARGUMENTS}
    strings = kinds("string_literal")
    keyword_lists = kinds("annotation_argument_list")
    labelled = kinds("element_value_pair")
    same_kinds = {"method_invocation": "method_invocation"}

    def special_form(self, term: Term, plain: Form) -> Form | None:
        if term.kind == "method_invocation":
            return self.method_call(term, plain, PATH, term.kind)
        if term.kind == "inferred_parameters" and len(plain.parts) == 3:
            return plain._replace(inner=plain.parts[1], wrapping="(parameter)")
        return None


class JvmNaming(Naming):
    """What Java and Kotlin share."""

    package_words = ("package",)
    wildcard_is_whole_module = True
    has_full_names = True
    builtins = kinds(
        "Boolean Class Double Error Exception Integer Long Math Object Runtime RuntimeException String System Thread "
        "Throwable"
    )

    def is_full_name(self, names: Path) -> bool:
        """`a.b.C` is a class in a package, since a field's name is not capitalised and a constant's is all capitals."""
        if names[0] in _PACKAGE_ROOTS:
            return True
        first_capital = next((name for name in names if name[:1].isupper()), "")
        return bool(first_capital) and not first_capital.isupper() and names[0].islower() and names[0].isalnum()


class JavaNaming(JvmNaming):
    import_kinds = kinds("import_declaration")
    package_kinds = kinds("package_declaration")
    scopes = kinds(
        "block class_body interface_body enum_body constructor_body switch_block lambda_expression for_statement "
        "enhanced_for_statement catch_clause try_with_resources_statement"
    )
    hoisting = kinds("program class_body interface_body enum_body")
    binders = {
        **dict.fromkeys(("variable_declarator", "enhanced_for_statement", "resource", "enum_constant"), "name"),
        **dict.fromkeys(("catch_formal_parameter", "instanceof_expression"), "name"),
        "lambda_expression": "parameters",
    }
    definitions = dict.fromkeys(("method_declaration", *_TYPES), "name")
    parameter_lists = kinds("formal_parameters inferred_parameters")
    patterns = {"formal_parameter": "name"}

    def can_mean(self, binder: Term, chain: Chain) -> bool:
        parent = chain.head.parent
        is_called = parent is not None and parent.kind == "method_invocation" and chain.head.is_in_field("name")
        return is_called == (binder.kind == "method_declaration")

    def declaration(self, name: Term) -> Declaration | None:
        found = super().declaration(name)
        rest = found.binder.parent if found else None
        if found and rest and rest.kind == "spread_parameter" and rest.parent and rest.parent.parent:
            return found._replace(scope=rest.parent.parent)
        return found


class Java(Dialect):
    spelling = JavaSpelling()
    naming = JavaNaming()
    heads = C_LIKE_HEADS
    accessors = (b"::", b".")
    unbound_names = "outwards"
    packages_nest = False
    implicit_self = True
    unbound_may_be_variable = True
    calls_ignore_variables = True

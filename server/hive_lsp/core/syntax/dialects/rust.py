"""Rust."""

from hive_lsp.core.syntax.dialects.base import TYPE_HEAD, Dialect
from hive_lsp.core.syntax.forms import BRACKETS, MEMBER, PATH, TYPE_ARGUMENTS, Chain, Spelling, token
from hive_lsp.core.syntax.imports import Import
from hive_lsp.core.syntax.naming import Declaration, Naming, Path, Target, any_child, kinds
from hive_lsp.core.syntax.terms import Form, Term

_TYPE_ITEMS = ("mod_item", "struct_item", "enum_item", "union_item", "trait_item", "type_item")


class RustSpelling(Spelling):
    names = kinds("identifier type_identifier shorthand_field_identifier crate super")
    accesses = {"scoped_identifier": PATH, "scoped_type_identifier": PATH, "field_expression": MEMBER}
    wrappers = {
        "parenthesized_expression": BRACKETS,
        **dict.fromkeys(("generic_function", "generic_type", "generic_type_with_turbofish"), TYPE_ARGUMENTS),
    }
    strings = kinds("string_literal raw_string_literal")
    keyword_lists = kinds("field_initializer_list")

    def special_form(self, term: Term, plain: Form) -> Form | None:
        if term.kind != "token_tree" or not term.parent or term.parent.kind != "macro_invocation":
            return None
        # A macro takes any of the three brackets.
        first, *inner, last = plain.parts
        parts = (token(term, "(", first.start), *inner, token(term, ")", last.start))
        return Form(term.kind, parts, marks=plain.marks | {first.kind})


class RustNaming(Naming):
    import_words = ("use", "extern")
    import_kinds = kinds("use_declaration extern_crate_declaration")
    has_full_names = True
    imports_follow_imports = True
    global_signs = ("::",)
    builtins = kinds("Err None Ok Some assert assert_eq dbg eprintln format panic print println todo unimplemented vec")
    standard_modules = kinds("env fs io iter mem process ptr thread")
    scopes = kinds("block declaration_list for_expression if_expression while_expression match_arm")
    hoisting = kinds("source_file declaration_list function_item") | frozenset(_TYPE_ITEMS)
    binders = dict.fromkeys(("let_declaration", "let_condition", "for_expression"), "pattern") | {"match_pattern": ""}
    definitions = dict.fromkeys(("function_item", "const_item", "static_item", *_TYPE_ITEMS), "name")
    parameter_lists = kinds("parameters closure_parameters")
    patterns = {
        "parameter": "pattern",
        **any_child("tuple_pattern tuple_struct_pattern struct_pattern field_pattern slice_pattern or_pattern"),
        **any_child("ref_pattern reference_pattern mut_pattern captured_pattern"),
    }

    def target(self, imported: Import, path: str, statement: Term) -> Target:
        return Target(self.absolute(imported.names, path, statement))

    def absolute(self, names: Path, path: str, place: Term) -> Path:
        if names[:1] not in (("self",), ("super",)):
            return names
        file = path.removesuffix(".rs").split("/")
        file = file[len(file) - file[::-1].index("src") :] if "src" in file[:-1] else file[-1:]
        inline = [
            name.text for outer in place.ancestors() if outer.kind == "mod_item" and (name := outer.field("name"))
        ]
        here = [*(part for part in file if part not in ("mod", "lib", "main")), *reversed(inline)]
        below = tuple(name for name in names if name not in ("self", "super"))
        return ("crate", *here[: max(len(here) - names.count("super"), 0)], *below)

    def can_mean(self, binder: Term, chain: Chain) -> bool:
        is_macro = chain.term.parent is not None and chain.term.parent.kind == "macro_invocation"
        return binder.kind in _TYPE_ITEMS if chain.names else not is_macro

    def declaration(self, name: Term) -> Declaration | None:
        found = super().declaration(name)
        if found is None or found.binder.kind in self.definitions:
            # A method is reached only through its type.
            owner = found.scope.parent if found else None
            return None if owner and owner.kind in ("impl_item", "trait_item") else found
        # A capitalised name in a pattern is being matched.
        return None if name.text[:1].isupper() else found


class Rust(Dialect):
    spelling = RustSpelling()
    naming = RustNaming()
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
    module_layout = "crates"

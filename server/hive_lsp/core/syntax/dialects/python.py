"""Python."""

import builtins
import re
import sys
from collections.abc import Iterator

from hive_lsp.core.syntax.dialects.base import Dialect
from hive_lsp.core.syntax.forms import BRACKETS, PATH, Chain, Spelling, token
from hive_lsp.core.syntax.imports import WILDCARD, Import
from hive_lsp.core.syntax.naming import Declaration, Naming, Path, Target, any_child, folders_above, kinds
from hive_lsp.core.syntax.terms import Form, MadeTerm, Term

_COMPREHENSIONS = kinds("list_comprehension set_comprehension dictionary_comprehension generator_expression")
_LOAD = r"""(?:(?P<builtin>__import__)|(?:\w+\.)?import_module)\(\s*['"](?P<dots>\.*)(?P<module>\w[\w.]*)['"]\s*[,)]"""
_TUPLES = {"tuple": "tuple", "expression_list": "tuple", "tuple_pattern": "targets", "pattern_list": "targets"}


class PythonSpelling(Spelling):
    ellipses = ("**%s",)
    accesses = {"attribute": PATH, "member_type": PATH}
    # The grammar reads an annotation as a type, and `a[b]` in it as a generic one.
    wrappers = {"parenthesized_expression": BRACKETS, "type": ""}
    strings = kinds("string")
    keyword_lists = kinds("argument_list dictionary")
    labelled = kinds("keyword_argument")
    same_kinds = {**_TUPLES, "generic_type": "subscript"}

    def special_form(self, term: Term, plain: Form) -> Form | None:
        parts = plain.parts
        if term.kind == "call" and parts[-1].kind == "generator_expression":
            only = parts[-1]
            listed = (token(term, "(", only.start), only, token(term, ")", only.end))
            arguments = Form("argument_list", listed, marks=frozenset({"generator"}))
            return plain._replace(parts=(parts[0], MadeTerm(term, arguments, (only.start, only.end))))
        if term.kind == "generic_type":
            return Form("subscript", (parts[0], *parts[1].form.parts))
        if term.kind in _TUPLES or term.kind in ("import_from_statement", "with_clause"):
            bare = tuple(part for part in parts if part.kind not in ("(", ")"))
            marks = plain.marks | {BRACKETS} if len(bare) < len(parts) else plain.marks
            return Form(_TUPLES.get(term.kind, term.kind), bare, marks=marks, is_closed=term.kind in _TUPLES)
        return None


class PythonNaming(Naming):
    import_kinds = kinds("import_statement import_from_statement future_import_statement")
    load_words = ("import_module", "__import__")
    builtins = frozenset(dir(builtins))
    standard_modules = frozenset(sys.stdlib_module_names)
    scopes = kinds("function_definition lambda class_definition") | _COMPREHENSIONS
    functions = kinds("function_definition lambda")
    private_scopes = kinds("class_definition")
    branches = kinds("if_statement try_statement for_statement while_statement match_statement")
    hoisting = _COMPREHENSIONS
    binders = {
        **dict.fromkeys(("assignment", "for_statement", "for_in_clause"), "left"),
        "named_expression": "name",
        **any_child("as_pattern_target case_pattern"),
    }
    definitions = {"function_definition": "name", "class_definition": "name"}
    parameter_lists = kinds("parameters lambda_parameters")
    patterns = {
        **dict.fromkeys(("default_parameter", "typed_default_parameter"), "name"),
        **any_child("typed_parameter list_splat_pattern dictionary_splat_pattern dotted_name"),
        **any_child("pattern_list tuple_pattern list_pattern tuple list"),
    }
    assignments = {"assignment": ("left", "right")}
    path_parts = kinds("attribute parenthesized_expression")

    def load(self, call: Term) -> Import | None:
        written = re.match(_LOAD, call.text) if call.kind == "call" else None
        if not written or not call.form.parts[0].text.endswith(self.load_words):
            return None
        names = tuple(written["module"].split("."))
        if written["builtin"]:
            return Import("", names[:1], submodules=names[1:])
        return Import("", names, written["dots"])

    def target(self, imported: Import, path: str, statement: Term) -> Target:
        module_length = len(imported.names) - imported.is_member
        if not imported.file:
            return Target(imported.names, module_length + len(imported.submodules))
        folders = folders_above(path, len(imported.file) - 1)
        return Target(folders + imported.names, len(folders) + module_length, len(folders))

    def declared(self, imported: Import) -> tuple[Path, bool]:
        return imported.names, bool(imported.file)

    def follows_module(self, chain: Chain, target: Target) -> bool:
        return len(target.path) <= target.module_length + 1 or target.path[-1][:1].isupper()

    def declaration(self, name: Term) -> Declaration | None:
        found = super().declaration(name)
        if found is None or (found.binder.kind == "assignment" and found.binder.field("right") is None):
            return None
        # A name that a function binds anywhere is its own throughout.
        return found._replace(is_hoisted=True) if found.scope.kind in self.functions else found

    def outer_scope(self, name: Term) -> Term | None:
        statement = name.parent
        if statement and statement.kind == "nonlocal_statement":
            return self.scope_of(self.scope_of(name).parent or name, self.functions)
        return name.code.root if statement and statement.kind == "global_statement" else None


class Python(Dialect):
    spelling = PythonSpelling()
    naming = PythonNaming()
    heads = (
        ("function", rb"def +(?P<name>NAME)"),
        ("class", rb"class +(?P<name>NAME)"),
        ("constant", rb"(?P<name>[A-Z][A-Z\d_]*) *(?::[^=\n]{1,80})?=(?!=)"),
    )
    blocks_by_indentation = True
    class_body_is_code = True
    late_binding = True
    value_in_making = rb"\s*"
    from_imports = True
    module_layout = "packages"
    docstrings = True
    # The grammar reads an annotation as a type, but as an expression once it is wrapped in parentheses.
    layout_nodes = frozenset({"type", "generic_type", "type_parameter", "subscript"})

    def _read_import(self, statement: str) -> Iterator[Import]:
        code = re.sub(r"#.*|\\\n", " ", statement)
        match = re.match(r"(?s)(?:from\s*+(\.*+)\s*+([\w.$]*?)\s*+)?\bimport\b(.*)", code)
        if not match:
            return
        dots, module, items = match.groups()
        for name, alias in re.findall(r"([\w.$]+|\*)(?:\s+as\s+([\w$]+))?", items):
            names = tuple(filter(None, f"{module or ''}.{name.strip('*')}".split(".")))
            if module is None and not alias:
                yield Import(names[0] if names else "", names[:1], submodules=names[1:])
            else:
                yield Import(alias or name, names, dots or "", is_member=module is not None and name != WILDCARD)

"""How JavaScript and TypeScript are spelt, and how they bind names."""

import re

from hive_lsp.core.syntax.forms import (
    ASSERTED,
    BRACKETS,
    CAST,
    INDEXED,
    OPTIONAL,
    PATH,
    STRING,
    TYPE_ARGUMENTS,
    Chain,
    Spelling,
)
from hive_lsp.core.syntax.imports import DEFAULT_EXPORTS, Import, humps
from hive_lsp.core.syntax.naming import Declaration, Naming, Path, Target, any_child, folders_above, kinds
from hive_lsp.core.syntax.terms import Form, MadeTerm, Term

_FUNCTIONS = kinds(
    "function_declaration function_expression generator_function generator_function_declaration arrow_function "
    "method_definition class_static_block"
)
_OPERATIONS = ("await_expression", "unary_expression", "binary_expression")
# What compilers put around a `require`.
_INTEROP = ("__importDefault", "__importStar", "__toESM", "_interopRequireDefault", "_interopRequireWildcard")
_EXTENSION = r"(?:\.d)?\.(?:[cm]?[jt]sx?|vue|svelte)$"
_PROJECT_ROOTS = ("@", "~", "#", "$")


class ScriptSpelling(Spelling):
    metavariable_sign = "$"
    names = kinds("identifier type_identifier shorthand_property_identifier_pattern")
    accesses = dict.fromkeys(("member_expression", "nested_identifier", "nested_type_identifier"), PATH)
    type_accesses = kinds("nested_identifier nested_type_identifier")
    wrappers = {
        "parenthesized_expression": BRACKETS,
        "parenthesized_type": BRACKETS,
        "non_null_expression": ASSERTED,
        "generic_type": TYPE_ARGUMENTS,
        "instantiation_expression": TYPE_ARGUMENTS,
        "as_expression": CAST,
        "satisfies_expression": CAST,
    }
    strings = kinds("string template_string")
    templates = kinds("template_string")
    keyword_lists = kinds("object object_pattern jsx_opening_element jsx_self_closing_element")
    keyed = kinds("pair pair_pattern")
    same_kinds = {"subscript_expression": PATH, "call_expression": "call_expression"}

    def special_form(self, term: Term, plain: Form) -> Form | None:
        parts = plain.parts
        if term.kind == "call_expression":
            code = tuple(part for part in parts if part.kind not in ("?.", "optional_chain"))
            marks = frozenset({OPTIONAL} if len(code) < len(parts) else ())
            return self._call(term, Form(term.kind, code, marks=marks))
        if term.kind == "new_expression":
            return self.with_empty_arguments(term, plain)
        if term.kind == "type_assertion":
            return plain._replace(inner=parts[-1], wrapping=CAST)
        if term.kind == "subscript_expression":
            return self._subscript(plain)
        is_arrow_list = term.kind == "formal_parameters" and term.parent and term.parent.kind == "arrow_function"
        if is_arrow_list and len(parts) == 3 and parts[1].text.replace("$", "_").isidentifier():
            return plain._replace(inner=(*parts[1].children, parts[1])[0], wrapping="(parameter)")
        return None

    def _call(self, term: Term, call: Form) -> Form:
        """The TypeScript grammar reads `await f<T>(x)` as `(await f)<T>(x)`."""
        callee, *rest = call.parts
        if callee.kind not in _OPERATIONS:
            return call
        *operation, operand = callee.form.parts
        inner = self._call(term, call._replace(parts=(operand, *rest)))
        return Form(callee.kind, (*operation, MadeTerm(term, inner, (operand.start, term.end), is_expression=True)))

    def _subscript(self, plain: Form) -> Form:
        owner, *middle = plain.parts
        marks = frozenset({OPTIONAL} if middle[0].kind != "[" else ())
        key = middle[-2].form if len(middle) > 2 else plain
        if key.kind == STRING and len(key.parts) == 1 and key.parts[0].text.replace("$", "_").isidentifier():
            return Form(PATH, (owner, key.parts[0]), marks=marks | {INDEXED})
        return Form(plain.kind, (owner, *middle[len(marks) :]), marks=marks)


class ScriptNaming(Naming):
    import_words = ("import", "from '", 'from "', "from'", 'from"')
    import_kinds = kinds("import_statement export_statement")
    export_kinds = kinds("export_statement")
    load_words = ("require", "import")
    builtins = kinds(
        "Array BigInt Boolean Buffer Date Error Event File Function Headers Image Intl JSON Map Math Number Object "
        "Promise Proxy Reflect RegExp Request Response Set String Symbol URL URLSearchParams WebSocket Worker alert "
        "atob btoa clearInterval clearTimeout close confirm console document escape eval fetch history isFinite isNaN "
        "localStorage location navigator open parseFloat parseInt performance print process prompt require "
        "sessionStorage setImmediate setInterval setTimeout structuredClone unescape"
    )
    standard_modules = kinds(
        "assert buffer child_process cluster crypto dgram dns events fs http http2 https net os path querystring "
        "readline stream timers tls url util v8 vm worker_threads zlib"
    )
    scopes = _FUNCTIONS | kinds("statement_block for_statement for_in_statement catch_clause switch_body")
    functions = _FUNCTIONS
    branches = kinds("if_statement try_statement assignment_expression")
    hoisting = kinds("function_declaration generator_function_declaration")
    binders = {
        **dict.fromkeys(("variable_declarator", "function_expression"), "name"),
        **dict.fromkeys(("arrow_function", "catch_clause"), "parameter"),
        "for_in_statement": "left",
    }
    definitions = dict.fromkeys(
        (*hoisting, "class_declaration", "abstract_class_declaration", "enum_declaration", "internal_module"), "name"
    )
    parameter_lists = kinds("formal_parameters")
    patterns = {
        **dict.fromkeys(("required_parameter", "optional_parameter"), "pattern"),
        **dict.fromkeys(("assignment_pattern", "object_assignment_pattern"), "left"),
        "pair_pattern": "value",
        **any_child("object_pattern array_pattern rest_pattern"),
    }
    assignments = {"variable_declarator": ("name", "value"), "assignment_expression": ("left", "right")}
    path_parts = frozenset({*ScriptSpelling.accesses, *ScriptSpelling.wrappers, *patterns}) | kinds(
        "subscript_expression string"
    )

    def load(self, call: Term) -> Import | None:
        if call.kind == "await_expression":
            return self.load(call.form.parts[-1])
        if call.kind != "call_expression" or call.form.kind != call.kind:
            return None
        callee, arguments = call.form.parts[0].text, call.form.parts[-1].form.parts
        if len(arguments) < 3:
            return None
        if callee.rpartition(".")[2] in _INTEROP:
            return self.load(arguments[1])
        module = arguments[1].form
        if callee in ("require", "import", "module.require") and module.kind == STRING and module.text:
            return Import("", () if callee == "import" else ("module.exports",), module.text)
        return None

    def target(self, imported: Import, path: str, statement: Term) -> Target:
        module, names = _module_path(imported.file), _members(imported.names)
        if not imported.file.startswith("."):
            return Target(module + names, len(module))
        folders = folders_above(path, imported.file.split("/").count(".."))
        return Target(folders + module + names, len(folders + module), len(folders))

    def declared(self, imported: Import) -> tuple[Path, bool]:
        module = _module_path(imported.file)
        is_rooted = len(module) > 1 and module[0] in _PROJECT_ROOTS
        return module[is_rooted:] + _members(imported.names), is_rooted or imported.file.startswith(".")

    def members(self, target: Target, names: Path) -> Path:
        return _members(names[:1]) + names[1:] if len(target.path) == target.module_length else names

    def is_customary(self, name: str, module: str) -> bool:
        """`ReactDOM` for `react-dom`, and `childProcess` for `child_process`."""
        return module.islower() and "_".join(humps(name)) == module.replace("-", "_")

    def follows_module(self, chain: Chain, target: Target) -> bool:
        is_package = target.folders is None and target.path[0] not in _PROJECT_ROOTS
        return (is_package and len(target.path) == target.module_length + 1) or target.path[-1][:1].isupper()

    def declaration(self, name: Term) -> Declaration | None:
        found = super().declaration(name)
        statement = found.binder.parent if found else None
        if found and statement and statement.kind == "variable_declaration":
            return found._replace(scope=self.scope_of(statement, _FUNCTIONS))
        return found

    def keys_to(self, name: Term, target: Term) -> Path | None:
        keys: list[str | None] = [name.text] if name.kind.startswith("shorthand") else []
        while name is not target and (parent := name.parent):
            if parent.kind == "pair_pattern" and name.is_in_field("value"):
                keys.append(name.code.spelling.key_of(parent.form.parts[0]))
            elif parent.kind != "object_pattern" and not name.is_in_field("left"):
                return None
            name = parent
        return None if None in keys else tuple(filter(None, reversed(keys)))


def _module_path(file: str) -> Path:
    file = file.removeprefix("node:").partition("?")[0]
    parts = [part for part in file.split("/") if part not in ("", ".", "..")]
    if "/" in file and parts:
        parts[-1] = re.sub(_EXTENSION, "", parts[-1])
    return tuple(parts[:-1] if "/" in file and parts[-1:] == ["index"] else parts)


def _members(names: Path) -> Path:
    """A module's default export stands for the module."""
    return tuple(name for name in names if name not in DEFAULT_EXPORTS)

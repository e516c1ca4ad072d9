"""Go."""

import re
from collections.abc import Iterator

from hive_lsp.core.syntax.dialects.base import Dialect
from hive_lsp.core.syntax.forms import BRACKETS, PATH, TYPE_ARGUMENTS, Chain, Spelling
from hive_lsp.core.syntax.imports import WILDCARD, Import
from hive_lsp.core.syntax.naming import Declaration, Naming, Path, Target, kinds
from hive_lsp.core.syntax.terms import Form, MadeTerm, Term

_TYPE = r"\*?(?:\w+\.)?[A-Z]\w*|any|bool|byte|error|float\d\d|rune|string|u?int\d*"


class GoSpelling(Spelling):
    names = kinds("identifier type_identifier package_identifier")
    accesses = {"selector_expression": PATH, "qualified_type": PATH}
    type_accesses = kinds("qualified_type")
    wrappers = {
        "parenthesized_expression": BRACKETS,
        "parenthesized_type": BRACKETS,
        "generic_type": TYPE_ARGUMENTS,
        "type_instantiation_expression": TYPE_ARGUMENTS,
    }
    strings = kinds("interpreted_string_literal raw_string_literal")
    raw_strings = kinds("raw_string_literal")
    keyword_lists = kinds("literal_value")
    keyed = kinds("keyed_element")
    layout = frozenset({"\n"})
    same_kinds = {"type_conversion_expression": "call_expression", "pointer_type": "unary_expression"}

    def key_of(self, key: Term) -> str | None:
        """A field's name. Any other key is an expression."""
        return key.text if key.text.isidentifier() else None

    def special_form(self, term: Term, plain: Form) -> Form | None:
        parts = plain.parts
        if term.kind == "pointer_type":
            return plain._replace(kind="unary_expression")
        if term.kind == "type_conversion_expression":
            # The grammar cannot tell `a.B[T](x)` from a conversion.
            callee = parts[0].form.parts if parts[0].kind == "generic_type" else parts[:1]
            arguments = Form("argument_list", parts[1:], marks=plain.marks)
            return Form("call_expression", (*callee, MadeTerm(term, arguments, (parts[1].start, term.end))))
        if term.kind == "call_expression" and parts[0].kind == "index_expression":
            # Nor can it tell `a.B[T]()` from a call of an element. A package has few slices of functions.
            owner, _, index, *_ = parts[0].form.parts
            if owner.kind == "selector_expression" and re.fullmatch(_TYPE, index.text):
                listed = Form(self.type_arguments, parts[0].form.parts[1:])
                return plain._replace(parts=(owner, MadeTerm(term, listed, (owner.end, parts[0].end)), *parts[1:]))
        return None


class GoNaming(Naming):
    import_kinds = kinds("import_declaration")
    package_words = ("package",)
    package_kinds = kinds("package_clause")
    builtins = kinds(
        "append cap clear close copy delete len make max min new panic print println recover "
        "bool byte float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr"
    )
    standard_modules = kinds(
        "atomic base64 bufio bytes context errors exec filepath flag fmt http io ioutil json log maps math net os path "
        "rand reflect regexp runtime slices slog sort sql strconv strings sync template time tls url"
    )
    scopes = kinds(
        "block if_statement for_statement expression_switch_statement type_switch_statement expression_case type_case "
        "default_case communication_case"
    )
    hoisting = kinds("source_file")
    binders = {
        **dict.fromkeys(("short_var_declaration", "range_clause", "receive_statement"), "left"),
        **dict.fromkeys(("var_spec", "const_spec", "type_spec"), "name"),
        "type_switch_statement": "alias",
    }
    definitions = {"function_declaration": "name"}
    parameter_lists = kinds("parameter_list")
    patterns = {"parameter_declaration": "name", "variadic_parameter_declaration": "name", "expression_list": ""}

    def import_statements(self, statement: Term) -> list[Term]:
        specs = [term for term in statement.descendants() if term.kind == "import_spec"]
        return specs if len(specs) > 1 else [statement]

    def target(self, imported: Import, path: str, statement: Term) -> Target:
        module, _ = self.declared(imported)
        return Target(module, len(module))

    def declared(self, imported: Import) -> tuple[Path, bool]:
        # A major version is another module, and not a package below the first.
        return tuple(re.split(r"/(?!v(?:[2-9]|\d\d)(?:/|$))", imported.file)), False

    def is_customary(self, name: str, module: str) -> bool:
        return name == _package_name(module)

    def is_full_name(self, names: Path) -> bool:
        return False

    def is_home(self, name: str, path: Path) -> bool:
        return "." not in path[0]

    def follows_module(self, chain: Chain, target: Target) -> bool:
        return len(target.path) == target.module_length + 1

    def declaration(self, name: Term) -> Declaration | None:
        found = super().declaration(name)
        value = found.binder.field("value") if found and found.binder.kind == "type_switch_statement" else None
        return found._replace(visible_from=value.end) if found and value else found


class Go(Dialect):
    spelling = GoSpelling()
    naming = GoNaming()
    heads = (
        ("function", rb"func *(?:\((?:NAME +)?\*?(?P<owner>NAME)[^)\n]{0,80}\))? (?P<name>NAME) *(?:[(\[]|$)"),
        ("type", rb"type +(?P<name>NAME)"),
        ("constant", rb"const +(?P<name>NAME)"),
    )
    receivers = True
    embedded_structs = True
    literal_keys_may_be_constants = True
    unbound_names = "package"
    packages_are_folders = True
    unbound_may_be_variable = True

    def _read_import(self, statement: str) -> Iterator[Import]:
        specs = re.findall(r"""([\w.$]*)[ \t]*["`]([^"`]+)["`]""", re.sub(r"^import\b", "", statement))
        for alias, file in specs:
            yield Import(WILDCARD if alias == "." else alias or _package_name(file), (), file)


def _package_name(path: str) -> str:
    """The name that the package at an import path has by convention: `yaml` for `gopkg.in/yaml.v3`."""
    folder = re.sub(r"/v([2-9]|\d\d)$|\.v\d+$", "", path).rpartition("/")[2]
    return re.sub(r"^go[-.]|[-.]go$", "", folder)

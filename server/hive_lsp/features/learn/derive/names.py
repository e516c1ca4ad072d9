"""What a name in one file stands for: a module, something imported, or a variable of the file's own."""

import re
from functools import cached_property
from typing import Any

from ast_grep_py import SgNode

from hive_lsp.core.syntax.dialects import dialect_of
from hive_lsp.core.syntax.imports import Import
from hive_lsp.features.learn.derive import known_names
from hive_lsp.features.learn.derive.tree import Node, parse

ECMASCRIPT = ("javascript", "typescript", "tsx")

IMPORT_KINDS = {
    "python": ("import_statement", "import_from_statement"),
    "go": ("import_spec",),
    "rust": ("use_declaration",),
    "java": ("import_declaration",),
    "kotlin": ("import_header",),
    "csharp": ("using_directive",),
    "php": ("namespace_use_declaration",),
    "c": ("preproc_include",),
    "cpp": ("preproc_include",),
    **dict.fromkeys(ECMASCRIPT, ("import_statement",)),
}
_REQUIRE = {"kind": "variable_declarator", "has": {"field": "value", "regex": r"^require\("}}
_GLOBALS = {"console", "document", "window", "process", "crypto", "navigator", "jest", "vi", "super", "std"}
_BINDERS = re.compile(r"assignment|declarat|parameter|pattern|^for_|range_clause|^expression_list$|_spec$|arrow_f")
_DEFINES = re.compile(r"definition$|declaration$|declarator$|signature$|_(item|spec|elem)$|^(assignment|method|class)$")
_FUNCTIONS = re.compile(r"function|method_de|lambda|func_literal|constructor_de|^method$")
_SELF = ("self", "this", "cls", "$this")


class CodeFile:
    """One side of one changed file."""

    def __init__(self, path: str, text: str, language: str) -> None:
        self.path, self.text, self.language = path, text, language
        self._definitions: dict[str, list[SgNode]] = {}
        self._bound: dict[tuple[Node, str], bool] = {}

    @cached_property
    def tree(self) -> Node:
        return parse(self.text, self.language)

    def definitions(self, name: str) -> list[SgNode]:
        """The functions, types, fields and constants of this name. A function's own variables are not among them."""
        if name not in self._definitions:
            uses = self.tree.occurrences(name) if name in self.text else []
            self._definitions[name] = [found for use in uses if (found := _defined_by(use))]
        return self._definitions[name]

    def signatures(self, name: str) -> set[str]:
        """What each definition of the name takes, without types."""
        lists = ((found.field("value") or found).field("parameters") for found in self.definitions(name))
        items = ([item.text() for item in each.children() if item.is_named()] if each else [] for each in lists)
        return {re.sub(r"(?s)\s*[:=][^\0]*", "", "\0".join(parameters)) for parameters in items}

    def function_kinds(self, name: str) -> list[str]:
        return [
            found.kind()
            for found in self.definitions(name)
            if "class" not in found.kind() and (found.field("value") or found).field("body")
        ]

    @cached_property
    def import_statements(self) -> list[str]:
        rules: list[Any] = [{"kind": kind} for kind in IMPORT_KINDS.get(self.language, ())]
        extra = [_REQUIRE] if self.language in ECMASCRIPT else []
        return [node.text() for node in self.tree.raw.find_all(any=rules + extra)] if rules else []

    @cached_property
    def imports(self) -> dict[str, Import]:
        read = dialect_of(self.language).read_imports
        return {found.local: found for text in self.import_statements for found in read(text) if found.local}

    def is_module(self, name: str) -> bool:
        """Whether the name is a namespace, so that `name.f` and another receiver's `f` are unrelated."""
        found = self.imports.get(name)
        if found is None:
            return name in _GLOBALS
        if self.language in ECMASCRIPT:
            return found.names in ((), ("default",)) and not found.file.startswith(".")
        return len(found.names) <= 1 or found.names[-2] == name

    def is_variable(self, node: Node) -> bool:
        """Whether `a` or `a.b.c` starts with a name that other files would choose differently."""
        base = node.base
        if base is None or base.text in self.imports or base.text in _GLOBALS:
            return False
        if base.text in _SELF or self.is_local(base):
            return True
        return not base.text.lstrip("_")[:1].isupper() and base.text not in known_names.BUILT_IN_TYPES

    def is_bound(self, word: Node) -> bool:
        return word.text in _SELF or (word.text not in self.imports and binds(self.tree, word.text))

    def is_local(self, word: Node) -> bool:
        """Whether a function around the word binds it."""
        functions = [node for node in word.ancestors() if _FUNCTIONS.search(node.kind) and node.arguments is None]
        if not functions or word.text in _SELF:
            return bool(functions)
        if (key := (functions[-1], word.text)) not in self._bound:
            self._bound[key] = binds(*key)
        return self._bound[key]


def _defined_by(use: SgNode) -> SgNode | None:
    parent = use.parent()
    if parent and parent.kind() in ("attribute", "member_expression") and re.match(r"(self|this)\.\w+$", parent.text()):
        # Only the constructor's assignment introduces a field.
        function = next((node for node in parent.ancestors() if _FUNCTIONS.search(node.kind())), None)
        owner = parent.parent()
        is_set = owner and "assignment" in owner.kind() and owner.text().startswith(parent.text())
        return owner if is_set and function and re.match(r"def __init__|constructor", function.text()) else None
    if parent is None or not _DEFINES.search(parent.kind()) or "import" in parent.kind():
        return None
    name = parent.field("name") or parent.field("left") or parent.field("declarator") or parent.field("property")
    name = name or next((child for child in parent.children() if "identifier" in child.kind()), None)
    if name is None or name.range().start.index != use.range().start.index or "require(" in parent.text()[:200]:
        return None
    is_inner = any(_FUNCTIONS.search(node.kind()) for node in parent.ancestors()) and parent.kind()[9:] != "declarator"
    return None if is_inner and not (parent.field("value") or parent).field("body") else parent


def binds(scope: Node, name: str) -> bool:
    """Whether the name is assigned, declared or taken as a parameter anywhere in the scope."""
    for use in scope.occurrences(name):
        parent, before = use.parent(), use.prev()
        if (use.is_leaf() or use.kind() == "variable_name") and parent and _BINDERS.search(parent.kind()):
            holder = parent.prev() if parent.kind() == "expression_list" and before is None else before
            if holder is None or holder.text() not in ("=", ":=", ":", "in", "of", "=>", "range", "return", "+="):
                return True
    return False

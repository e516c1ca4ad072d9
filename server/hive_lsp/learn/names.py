"""What a name in one file stands for: a module, something imported, or a variable of the file's own."""

import re
from functools import cached_property
from typing import Any

from hive_lsp.learn.tree import Node, parse
from hive_lsp.syntax.imports import Import, read_imports

ECMASCRIPT = ("javascript", "typescript", "tsx")

_IMPORT_KINDS = {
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
_FUNCTIONS = re.compile(r"function|method_de|lambda|func_literal|constructor_de|^method$")
_SELF = ("self", "this", "cls", "$this")
# Values that read like variables, and are the language's own.
_BUILT_IN_TYPES = re.compile("str|bytes|int|float|bool|list|dict|set|tuple|object|unicode|basestring|long|any")


class Source:
    """One side of one changed file."""

    def __init__(self, path: str, text: str, language: str) -> None:
        self.path, self.text, self.language = path, text, language
        self.tree = parse(text, language)

    @cached_property
    def import_statements(self) -> list[str]:
        rules: list[Any] = [{"kind": kind} for kind in _IMPORT_KINDS.get(self.language, ())]
        extra = [_REQUIRE] if self.language in ECMASCRIPT else []
        return [node.text() for node in self.tree.raw.find_all(any=rules + extra)] if rules else []

    @cached_property
    def imports(self) -> dict[str, Import]:
        return {found.local: found for text in self.import_statements for found in read_imports(self.language, text)}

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
        return not base.text.lstrip("_")[:1].isupper() and not _BUILT_IN_TYPES.fullmatch(base.text)

    def is_bound(self, word: Node) -> bool:
        return word.text in _SELF or (word.text not in self.imports and binds(self.tree, word.text))

    def is_local(self, word: Node) -> bool:
        """Whether a function around the word binds it."""
        functions = [node for node in word.ancestors() if _FUNCTIONS.search(node.kind) and node.arguments is None]
        return bool(functions) and (word.text in _SELF or binds(functions[-1], word.text))


def binds(scope: Node, name: str) -> bool:
    """Whether the name is assigned, declared or taken as a parameter anywhere in the scope."""
    for use in scope.raw.find_all(regex=f"^{re.escape(name)}$"):
        parent, before = use.parent(), use.prev()
        if use.is_leaf() and parent and _BINDERS.search(parent.kind()):
            holder = parent.prev() if parent.kind() == "expression_list" and before is None else before
            if holder is None or holder.text() not in ("=", ":=", ":", "in", "of", "=>", "range", "return", "+="):
                return True
    return False

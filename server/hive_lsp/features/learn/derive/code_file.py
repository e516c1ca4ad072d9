"""One side of one changed file: its tree, its matches, and what its names stand for."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from textwrap import dedent
from typing import NamedTuple

from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.secrets import secrets_in
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.dialects import dialect_of
from hive_lsp.core.syntax.embedded import languages_inside
from hive_lsp.core.syntax.imports import DEFAULT_EXPORTS, Import
from hive_lsp.core.syntax.languages import LANGUAGES, language_of
from hive_lsp.core.syntax.names import Names
from hive_lsp.features.learn.derive.printing import show
from hive_lsp.features.learn.derive.tree import CodeNode, parse

SELF = ("self", "this", "cls", "$this")
_COMPONENTS = ("vue", "svelte", "astro")
_GLOBAL_OBJECTS = {"console", "document", "window", "process", "crypto", "navigator", "jest", "vi", "super", "std"}
_BINDERS = re.compile(r"assignment|declarat|parameter|pattern|^for_|range_clause|^expression_list$|_spec$|arrow_f")
# For the languages in which an import binds no name that the matcher follows.
_LOADS_A_FILE = re.compile(r"""(?:#\s*include|import|require)\s*[<"']?([\w./-]+)[>"']?""")
_BEFORE_A_VALUE = ("=", ":=", ":", "in", "of", "=>", "range", "return", "+=")


class Match(NamedTuple):
    start: int
    end: int
    fix: str | None


class ImportedName(NamedTuple):
    imported: Import
    statement: CodeNode


class CodeFile:
    """For a page or a notebook, the code of one language in it. `grammar` is empty for text that is read by line."""

    def __init__(self, path: str, text: str, grammar: str = "") -> None:
        self.path, self.text, self.grammar = path, text, grammar
        self.dialect = dialect_of(grammar)
        self.secrets: set[str] = set()  # values that the change shows to be secret, though nothing in this text does
        self._matches: dict[str, list[Match]] = {}
        self._is_local: dict[tuple[CodeNode, str], bool] = {}

    @cached_property
    def tree(self) -> CodeNode:
        return parse(self.text, self.grammar)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def plain_path(self) -> str:
        """The path under which a sensor reads this text, or a snippet of it, as code from the first line on."""
        if not self.grammar or language_of(self.path) == self.grammar:
            return self.path
        return posixpath.join(posixpath.dirname(self.path), LANGUAGES[self.grammar].example_path)

    @cached_property
    def scope(self) -> tuple[str, ...]:
        """Every file of this type or language, or of a language that shares its code."""
        name = self.path.rpartition("/")[2]
        if name.startswith("Dockerfile"):
            return ("**/Dockerfile*",)
        globs = {f"**/*.{name.rpartition('.')[2]}" if "." in name[1:] else f"**/{name}"}
        if own := LANGUAGES.get(self.grammar or language_of(self.path) or ""):
            kin = [each for each in LANGUAGES.values() if own.name in each.also_reads or each.name in own.also_reads]
            extensions = [each for one in (own, *kin) for each in one.extensions] if kin else [own.extensions[0]]
            extensions += [each for each in _COMPONENTS if self.grammar in languages_inside(f".{each}")]
            globs |= {f"**/*.{each}" for each in extensions}
        return tuple(sorted(globs))

    def matches(self, sensor: Sensor) -> list[Match]:
        if (key := repr(sensor)) not in self._matches:
            hits, offset = find_hits(sensor, self.plain_path, self.text), self.lines.offset
            self._matches[key] = [Match(offset(*h.span[:2]), offset(*h.span[2:]), h.fix and h.fix.text) for h in hits]
        return self._matches[key]

    def dedented(self, node: CodeNode) -> str:
        line = self.text[self.text.rfind("\n", 0, node.start) + 1 : node.start]
        return dedent(line.removesuffix(line.lstrip()) + node.text)

    @cached_property
    def all_imports(self) -> list[ImportedName]:
        if not self.dialect.naming.import_kinds:
            loads = ((_LOADS_A_FILE.fullmatch(node.text.strip()), node) for node in self.tree.items)
            return [ImportedName(Import("", (), load[1]), node) for load, node in loads if load]
        statements = Names(self.text, self.grammar, self.path, self.tree.raw).statements
        return [ImportedName(each, self._outermost(s.start, s.end)) for s in statements for each in s.imports]

    def _outermost(self, start: int, end: int) -> CodeNode:
        node = self.tree.covering(start, end)
        return [node, *(outer for outer in node.ancestors() if outer.range == node.range and outer.parent)][-1]

    @cached_property
    def imports(self) -> dict[str, ImportedName]:
        """By the name that each binds."""
        return {each.imported.local: each for each in self.all_imports}

    def statement_for(self, name: ImportedName) -> str:
        """The statement, less the other names that it imports, as it can stand on its own."""
        statement, local = name.statement, name.imported.local
        word = next((leaf for leaf in reversed(statement.leaves()) if leaf.text == local), statement)
        others = {
            sibling: ""
            for node in (word, *word.ancestors())
            if node.parent and statement.holds(node.parent)
            for sibling in _comma_separated(node.parent.children)
            if sibling is not node
        }
        text = re.sub(r"\(\s*([\w ]+?)\s*\)$", r"\1", " ".join(show(statement, others).split()))
        return f"import {text}" if statement.kind == "import_spec" else text

    def is_module(self, name: str) -> bool:
        """Whether the name is a namespace, so that `name.f` and another receiver's `f` are unrelated."""
        if name not in self.imports:
            return name in _GLOBAL_OBJECTS or (
                name in self.dialect.naming.standard_modules and not binds(self.tree, name)
            )
        imported = self.imports[name].imported
        if imported.file.strip("."):
            return set(imported.names) <= set(DEFAULT_EXPORTS) and not imported.file.startswith(".")
        return len(imported.names) <= 1 or imported.names[-2] == name

    def is_namespace(self, receiver: CodeNode | None) -> bool:
        """Whether the receiver is a class or a module, or is reached through a module."""
        if receiver is None or (base := receiver.base) is None:
            return False
        is_class = base.text[:1].isupper() and re.fullmatch(r"[A-Z][^_]*", receiver.key[-1]) is not None
        return (is_class and not self.is_local(base)) or self.is_module(base.text)

    def is_variable(self, node: CodeNode) -> bool:
        """Whether `a` or `a.b.c` starts with a name that other files would choose differently."""
        base = node.base
        if base is None or base.text in self.imports or self.is_module(base.text):
            return False
        if base.text in SELF or self.is_local(base):
            return True
        is_built_in = base.text in self.dialect.naming.builtins and not binds(self.tree, base.text)
        return not base.text.lstrip("_$")[:1].isupper() and not is_built_in

    def is_bound(self, word: CodeNode) -> bool:
        return word.text in SELF or (word.text not in self.imports and binds(self.tree, word.text))

    def is_local(self, word: CodeNode) -> bool:
        """Whether a function around the word binds it."""
        functions = [node for node in word.ancestors() if node.is_function]
        if not functions or word.text in SELF:
            return bool(functions)
        if (key := (functions[-1], word.text)) not in self._is_local:
            self._is_local[key] = binds(*key)
        return self._is_local[key]

    def is_secret(self, node: CodeNode) -> bool:
        """Whether the node is a string with a password or a token in it."""
        if not node.is_string:
            return False
        line = self.text[self.text.rfind("\n", 0, node.start) + 1 : node.end + 1]
        return any(secret in node.text for secret in self.secrets | secrets_in(line))


def binds(scope: CodeNode, name: str) -> bool:
    """Whether the name is assigned, declared or taken as a parameter anywhere in the scope."""
    for use in scope.occurrences(name):
        parent, before = use.parent(), use.prev()
        if (use.is_leaf() or use.kind() == "variable_name") and parent and _BINDERS.search(parent.kind()):
            holder = parent.prev() if parent.kind() == "expression_list" and before is None else before
            if holder is None or holder.text() not in _BEFORE_A_VALUE:
                return True
    return False


def _comma_separated(nodes: list[CodeNode]) -> Iterable[CodeNode]:
    """The commas, and the named nodes beside them."""
    for index, node in enumerate(nodes):
        if node.text == ",":
            yield from (each for each in nodes[index - 1 : index + 2] if each.named or each is node)

"""What one file defines, binds and imports, and the scope in which each name holds."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from hive_lsp.core.syntax.captures import Captures, Declared, bound_names, captures_of
from hive_lsp.core.syntax.imports import Import
from hive_lsp.core.syntax.languages import grammar_for
from hive_lsp.core.syntax.recovery import recover
from hive_lsp.core.syntax.source import MEMO_SIZE, Ranges, Source, source_of

Parts = tuple[str, ...]
TYPE_KINDS = ("class", "type", "extension")
VALUE_KINDS = ("variable", "constant", "field")
_CODE_KINDS = ("function", "method", "closure")


class NameScope(NamedTuple):
    start: int
    end: int
    kind: str
    parts: Parts
    """The full name of the nearest named scope."""
    parent: NameScope | None
    in_code: bool
    """Inside a function, where a variable is a local."""

    def outwards(self) -> list[NameScope]:
        scopes = [self]
        while parent := scopes[-1].parent:
            scopes.append(parent)
        return scopes


class Binding(NamedTuple):
    """A name that holds in `scope`: a definition (`parts`), an import, or else a local."""

    start: int
    end: int
    scope: NameScope
    parts: Parts = ()
    imported: Import | None = None


class Outline:
    """Built once for a text, then only read."""

    def __init__(self, source: Source) -> None:
        captures = captures_of(source)
        self.source = source
        self.prose = Ranges([_prose_range(source, *node.byte_range) for node in captures.marks["prose"]])
        self.labels, self.errors, self.import_statements = (
            Ranges([node.byte_range for node in captures.marks[mark]]) for mark in ("label", "error", "import")
        )
        self.definitions: list[Declared] = []
        """In source order, each with its full name."""
        self.named: dict[Parts, list[Declared]] = defaultdict(list)
        """Every full name and every start of one; also attributes and extensions."""
        self.bindings: dict[str, list[Binding]] = defaultdict(list)
        self.imports: list[Binding] = []
        self.mixins = [node.byte_range for node in captures.marks["mixin"]]
        self.scopes = [NameScope(0, len(source.data) + 1, "file", (), None, False)]
        self.package: Parts = ()
        self._placed: set[int] = set()
        self._open = self.scopes[0]
        self._build(captures)

    def scope_at(self, offset: int) -> NameScope:
        scope = self.scopes[bisect_right(self.scopes, offset, key=lambda scope: scope.start) - 1]
        while scope.parent and offset >= scope.end:
            scope = scope.parent
        return scope

    def _build(self, captures: Captures) -> None:
        source, marks = self.source, captures.marks
        declared = captures.declared
        if source.root and source.root.has_error:
            declared = recover(source, declared, self.prose)
        declared = [found for found in declared if found.name_start not in self.import_statements]
        declared += [
            Declared(*node.byte_range, 0, 0, kind, ()) for kind in ("closure", "block") for node in marks[kind]
        ]
        for found in sorted(declared, key=lambda found: (found.start, -found.end, found.kind in VALUE_KINDS)):
            self._place(found)
        for node in marks["import"]:
            for imported in source.dialect.read_imports(source.text_of(node)):
                binding = Binding(*node.byte_range, self.scope_at(node.start_byte), imported=imported)
                self.imports.append(binding)
                self.bindings[imported.local].append(binding)
        for node in (node for pattern in marks["local"] for node in bound_names(pattern)):
            self._bind_local(source.text_of(node), *node.byte_range)
        for node in marks["global"]:
            name, scope = source.text_of(node), self.scope_at(node.start_byte)
            self.bindings[name] = [binding for binding in self.bindings[name] if binding.scope is not scope]

    def _bind_local(self, name: str, start: int, end: int) -> None:
        matched = self.source.dialect.capitals_are_constants and name[:1].isupper()
        if start not in self._placed and start not in self.import_statements and not matched:
            self.bindings[name].append(Binding(start, end, self.scope_at(start)))

    def _place(self, found: Declared) -> None:
        while self._open.parent and (found.start >= self._open.end or self._is_beside(found)):
            self._open = self._open.parent
        scope = self._open
        if not found.parts:
            self._enter(found, scope.parts)
        elif found.kind == "attribute":
            owner = next((outer for outer in scope.outwards() if outer.kind in TYPE_KINDS), None)
            if owner:
                self.named[owner.parts + found.parts].append(found._replace(parts=owner.parts + found.parts))
        elif found.name_start not in self._placed and not self._is_stray(found, scope):
            self._placed.add(found.name_start)
            if self._is_local(found, scope):
                self.bindings[found.parts[-1]].append(Binding(found.name_start, found.name_end, scope))
            else:
                self._define(found, scope)

    def _is_beside(self, found: Declared) -> bool:
        """Names declared by one statement, and a package after another, do not contain each other."""
        same = (found.start, found.end) == (self._open.start, self._open.end) and bool(found.parts)
        return same or found.kind == self._open.kind == "package"

    def _is_stray(self, found: Declared, scope: NameScope) -> bool:
        """A line that only looked like the head of a method."""
        if found.kind != "member":
            return False
        return scope.in_code or (self.source.dialect.methods_need_class and scope.kind not in TYPE_KINDS)

    def _is_local(self, found: Declared, scope: NameScope) -> bool:
        if not scope.in_code or scope.kind in TYPE_KINDS:
            return False
        return found.kind in VALUE_KINDS or (found.signature and self.source.dialect.locals_read_as_prototypes)

    def _define(self, found: Declared, scope: NameScope) -> None:
        kind, parts = found.kind, scope.parts + found.parts
        if kind in ("function", "member"):
            owned = scope.kind in TYPE_KINDS or len(found.parts) > 1
            kind = "method" if owned or (self.source.dialect.namespaces_are_classes and scope.parts) else "function"
        elif kind == "variable" and scope.kind in TYPE_KINDS:
            kind = "field"
        placed = found._replace(kind=kind, parts=parts)
        self.named[parts].append(placed)
        for length in range(1, len(parts)):
            self.named.setdefault(parts[:length], [])
        if kind == "package" or (kind == "namespace" and self.source.dialect.namespaces_are_packages):
            self.package = self.package or parts
        if kind not in ("package", "extension"):
            self.definitions.append(placed)
            self._bind_definition(placed, scope, alone=len(found.parts) == 1)
        if kind not in VALUE_KINDS or self.source.dialect.values_hold_members:
            self._enter(placed, parts)

    def _bind_definition(self, placed: Declared, scope: NameScope, alone: bool) -> None:
        binding = Binding(placed.name_start, placed.name_end, scope, placed.parts)
        dialect = self.source.dialect
        is_constructor = placed.parts[-2:-1] == placed.parts[-1:]
        if placed.kind == "method" and (dialect.methods_need_class or is_constructor):
            return
        if dialect.prototypes and placed.kind == "constant" and scope.kind == "type" and scope.parent:
            # The members of a plain enum are also known outside it.
            self.named[scope.parent.parts + placed.parts[-1:]].append(placed)
        elif dialect.extension_functions and not alone:
            self.named[scope.parts + placed.parts[-1:]].append(placed)
        elif alone:
            self.bindings[placed.parts[-1]].append(binding)

    def _enter(self, found: Declared, parts: Parts) -> None:
        parent = self._open
        # Indentation can nest without limit in broken code.
        if len(parts) < 64:
            in_code = parent.in_code or found.kind in _CODE_KINDS
            in_code = in_code or (
                found.kind == "block" and parent.kind != "namespace" and self.source.dialect.blocks_hold_locals
            )
            self._open = NameScope(found.start, min(found.end, parent.end), found.kind, parts, parent, in_code)
            self.scopes.append(self._open)


def _prose_range(source: Source, start: int, end: int) -> tuple[int, int]:
    """The extent of a comment or string. An unclosed string ends with its line, where the language says so."""
    is_one_line = source.data.endswith(b'"', 0, start) and not source.data.endswith(b'"""', 0, start)
    if source.dialect.strings_end_with_line and is_one_line:
        end = min(end, source.line_end(source.line_index(start)))
    return start, end


def outline_of(path: str, text: str) -> Outline:
    return _outline(text, grammar_for(path))


@lru_cache(MEMO_SIZE)
def _outline(text: str, grammar: str | None) -> Outline:
    return Outline(source_of(text, grammar))

"""What the names in one file stand for, going by its imports and its scopes alone. Offsets count code points.

It reads the parse that the sensors run on, so the product calls it only inside a worker.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from hive_lsp.core.syntax.dialects import dialect_of
from hive_lsp.core.syntax.forms import Chain
from hive_lsp.core.syntax.import_statements import (
    ImportStatement,
    assigned_names,
    find_statements,
    package_names,
    statements_with,
)
from hive_lsp.core.syntax.imports import WILDCARD, Import, humps
from hive_lsp.core.syntax.naming import Declaration, Path, Target
from hive_lsp.core.syntax.terms import ParsedCode, Term

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MOST_ALIASES = 6  # in a row, as in `a = b` and then `c = a`
_DEEPEST_PATTERN = 8
_MOST_BINDINGS = 12  # of one name in one scope, that a use is compared with
_IN_A_PATH = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.?!['\"]"
_CALLED = re.compile(r"[\w.]++\(")
_HAS_A_MEMBER = re.compile(r"\w++\.(?!default\b)\w")
_DESTRUCTURED = re.compile(r"[\w$'\"]++\s*+(?=[,:=}])[^;}]{0,2000}+\}[\s\w,:{}]*+(?::[^=;]*+)?=[^=>]")


class NameBinding(NamedTuple):
    declaration: Declaration
    imported: Import | None = None
    name: Term | None = None  # where a local is declared


class Resolution(NamedTuple):
    """What a chain of names stands for at its place."""

    targets: tuple[Target, ...] = ()  # several where imports are alternatives, or are wildcards
    is_imported: bool = False
    is_local: bool = False  # the file declares its first name, other than by an import
    hides_import: bool = False


class Names:
    """`path` is the file's, against which relative imports are resolved. `root` is its parse, if there is one."""

    def __init__(self, text: str, language: str, path: str = "", root: SgNode | None = None) -> None:
        if root is None:
            from ast_grep_py import SgRoot

            root = SgRoot(text, language).root()
        dialect = dialect_of(language)
        self.language, self.path, self.naming = language, path, dialect.naming
        self.code = ParsedCode(text, root, dialect.spelling)
        self._targets: dict[tuple[Import, Term], Target] = {}
        self._values: dict[NameBinding, list[Target]] = {}
        self._stand_ins: dict[tuple[str, bool], list[str]] = {}
        self._bindings: dict[str, dict[Term, list[NameBinding]]] = {}

    @cached_property
    def statements(self) -> list[ImportStatement]:
        return find_statements(self.code, dialect_of(self.language))

    @cached_property
    def _headers(self) -> list[Term]:
        """The statements that name the file's package."""
        return list(statements_with(self.code, self.naming.package_words, self.naming.package_kinds))

    @cached_property
    def _imports(self) -> dict[str, list[tuple[ImportStatement, Import]]]:
        """By the name that each binds."""
        by_name: dict[str, list[tuple[ImportStatement, Import]]] = {}
        for statement in self.statements:
            for imported in statement.imports:
                by_name.setdefault(imported.local, []).append((statement, imported))
        return by_name

    def resolve(self, name: str, offset: int) -> list[Import]:
        """The imports that a bare name may come from at an offset. Empty for a local, and for an unbound name."""
        bindings = next(self._visible(name, self.code.term_at(offset)), [])
        return [binding.imported for binding in bindings if binding.imported]

    def is_bound(self, name: str, offset: int) -> bool:
        """Whether an import or a declaration of the file gives a bare name its meaning at an offset."""
        return any(self._visible(name, self.code.term_at(offset)))

    def is_imported(self, name: str) -> bool:
        """Whether any import of the file binds a name, in whatever scope."""
        return name in self._imports

    def uses(self, name: str) -> list[Term]:
        """Each place outside the import statements where a bare name stands, other than as a member or a label."""
        terms = [term for term in self.leaves(name) if not self.code.spelling.is_label(term)]
        return [term for term in terms if not any(s.start <= term.start < s.end for s in self.statements)]

    def is_in_header(self, term: Term) -> bool:
        """Whether a node is part of an import statement, or of the name of the file's package."""
        for outer in term.ancestors():
            if outer.kind in self.naming.import_kinds:
                return any(s.start <= term.start < s.end and not s.is_call for s in self.statements)
            if outer.kind in self.naming.package_kinds:
                body = outer.field("body")
                return body is None or term.start < body.start
        return False

    def target_of(self, imported: Import, statement: Term, depth: int = 0) -> Target:
        if (imported, statement) not in self._targets:
            self._targets[imported, statement] = self._target(imported, statement, depth)
        return self._targets[imported, statement]

    def _target(self, imported: Import, statement: Term, depth: int) -> Target:
        target = self.naming.target(imported, self.path, statement)._replace(origin=statement)
        if self.naming.imports_follow_imports and target.path and depth < _MOST_ALIASES:
            for other, first in self._imports.get(target.path[0], ()):
                if first is not imported and other.scope.start <= statement.start < other.scope.end:
                    start = self.target_of(first, other.term, depth + 1)
                    return start.extended(target.path[1:])._replace(origin=statement)
        return target

    def read(self, chain: Chain, depth: int = 0) -> Resolution:
        """What a chain stands for."""
        head, rest = chain.head, tuple(name.text for name in chain.names)
        if head.kind not in self.code.spelling.names:
            loaded = self.naming.load(head)
            return Resolution((self._extended(self.target_of(loaded, head), rest),), True) if loaded else Resolution()
        if self.code.text.startswith(self.naming.global_signs, chain.term.start):
            return Resolution((Target((head.text, *rest)),))
        scopes = self._visible(head.text, head, chain)
        bindings = next(scopes, None)
        if bindings is None:
            unbound = Target(self.naming.absolute((head.text, *rest), self.path, head))
            return Resolution((unbound, *self._guesses(head, rest)))
        imports = [self.target_of(b.imported, b.declaration.binder) for b in bindings if b.imported]
        if imports:
            return Resolution(tuple(self._extended(target, rest) for target in imports), is_imported=True)
        aliased = [target.extended(rest) for binding in bindings for target in self._value(binding, depth)]
        hides = any(binding.imported for outer in scopes for binding in outer)
        hides = hides or any(s.scope is bindings[0].declaration.scope for s, _ in self._imports.get(head.text, ()))
        return Resolution(tuple(aliased), is_local=True, hides_import=hides)

    def _extended(self, target: Target, names: Path) -> Target:
        return target.extended(self.naming.members(target, names))

    def stand_ins(self, word: str, *, is_last: bool = False) -> list[str]:
        """The word, and every name in the file that may stand for a path that has it, or that ends with it."""
        if (word, is_last) not in self._stand_ins:
            self._stand_ins[word, is_last] = words = [word]
            for local, imports in self._imports.items():
                if local not in (word, "", WILDCARD) and any(self._mentions(*entry, word) for entry in imports):
                    words.append(local)
            for known in words if self.naming.assignments else ():
                for offset in self.code.offsets_of(known):
                    if _may_be_assigned(self.code.text, offset, is_last=is_last):
                        words += [name for name in self._assigned_near(self.code.term_at(offset)) if name not in words]
        return self._stand_ins[word, is_last]

    def _mentions(self, statement: ImportStatement, imported: Import, word: str) -> bool:
        if word in imported.names:
            return True
        is_relative = imported.file.startswith(".") and word in self.path
        if not (is_relative or self.naming.imports_follow_imports or humps(word)[0] in imported.file.lower()):
            return False
        path = self.target_of(imported, statement.term).path
        return any(part == word or self.naming.is_customary(word, part) for part in path)

    def _assigned_near(self, leaf: Term) -> list[str]:
        """The names that are assigned a path that ends with, or is destructured by, this word."""
        for term in (leaf, *islice(leaf.ancestors(), _DEEPEST_PATTERN)):
            if term.kind in self.naming.assignments:
                value = term.field(self.naming.assignments[term.kind][1])
                is_path = value is not None and self.code.spelling.chain(value).head.kind in self.code.spelling.names
                return [name.text for name, _ in assigned_names(self.naming, value)] if value and is_path else []
            if term is not leaf and term.kind not in self.naming.path_parts:
                break
        return []

    def _value(self, binding: NameBinding, depth: int) -> list[Target]:
        """What a local stands for, if it is only another name for something that is imported or global."""
        if binding not in self._values:
            self._values[binding] = []  # for an assignment that leads back to itself
            self._values[binding] = list({t.path: t for t in self._assigned(binding, depth)}.values())[:_MOST_BINDINGS]
        return self._values[binding]

    def _assigned(self, binding: NameBinding, depth: int) -> list[Target]:
        binder = binding.declaration.binder
        fields = self.naming.assignments.get(binder.kind)
        value = binder.field(fields[1]) if fields and depth < _MOST_ALIASES else None
        keys = [keys for name, keys in assigned_names(self.naming, value) if name is binding.name] if value else []
        if not value or not keys:
            return []
        targets = self.read(self.code.spelling.chain(value), depth + 1).targets
        return [target.extended(keys[0])._replace(origin=binder) for target in targets]

    def _guesses(self, head: Term, rest: Path) -> Iterator[Target]:
        names = (head.text, *rest)
        for statement, imported in self._imports.get(WILDCARD, ()):
            if statement.scope.start <= head.start < statement.scope.end:
                yield self.target_of(imported, statement.term).extended(names)._replace(is_guess=True)
        for header in self._headers:
            for package in self.naming.packages(package_names(header)):
                yield Target(package + names, len(package), is_guess=True)

    def _visible(self, name: str, use: Term, chain: Chain | None = None) -> Iterator[list[NameBinding]]:
        """For each scope that binds a name, from the inside out, the bindings that may hold at a use."""
        by_scope = self._bindings_of(name)
        in_function = False
        for scope in (use, *use.ancestors()) if by_scope else ():
            if scope in by_scope and not (in_function and scope.kind in self.naming.private_scopes):
                here = [
                    binding
                    for binding in _nearest(by_scope[scope], use.start)
                    if binding.imported or not chain or self.naming.can_mean(binding.declaration.binder, chain)
                ]
                if holding := self._holding(here, use.start, runs_later=in_function):
                    yield holding
            in_function = in_function or scope.kind in self.naming.functions

    def _holding(self, bindings: list[NameBinding], offset: int, *, runs_later: bool) -> list[NameBinding]:
        """Of one scope's bindings, the last that is sure to be made before an offset, and those that follow it."""
        holding = []
        for binding in reversed(bindings):
            if runs_later or binding.declaration.visible_from <= offset:
                holding.append(binding)
                if not self._is_conditional(binding.declaration):
                    break
        return holding or [
            binding
            for binding in bindings
            if binding.declaration.is_hoisted
            and not binding.declaration.binder.start <= offset < binding.declaration.visible_from
        ]

    def _is_conditional(self, declaration: Declaration) -> bool:
        for outer in (declaration.binder, *declaration.binder.ancestors()):
            if outer is declaration.scope:
                break
            if outer.kind in self.naming.branches:
                return True
        return False

    def _bindings_of(self, name: str) -> dict[Term, list[NameBinding]]:
        """By scope, in source order."""
        if name in self._bindings:
            return self._bindings[name]
        imports = self._imports.get(name, [])
        bindings = [NameBinding(Declaration(s.term, s.scope, s.end, True), imported) for s, imported in imports]
        moved: dict[Term, Term] = {}
        for leaf in self.leaves(name, may_declare=True):
            if any(statement.start <= leaf.start < statement.end for statement, _ in imports):
                continue
            if declaration := self.naming.declaration(leaf):
                bindings.append(NameBinding(declaration, name=leaf))
            elif outer := self.naming.outer_scope(leaf):
                moved[self.naming.scope_of(leaf)] = outer
        by_scope: dict[Term, list[NameBinding]] = {}
        for binding in sorted(bindings, key=lambda binding: binding.declaration.binder.start):
            scope = binding.declaration.scope
            # What a function assigns to an outer name may never be assigned, so only its imports count.
            if scope not in moved or binding.imported:
                by_scope.setdefault(moved.get(scope, scope), []).append(binding)
        self._bindings[name] = by_scope
        return by_scope

    def leaves(self, word: str, *, may_declare: bool = False) -> Iterator[Term]:
        """The names that are spelt as a word. `may_declare` passes over those that touch a dot."""
        text = self.code.text
        for start in self.code.offsets_of(word):
            end = start + len(word)
            is_member = text[start - 1 : start] == "." and text[start - 2 : start - 1] != "."
            is_owner = text[end : end + 1] == "." and text[end + 1 : end + 2] != "."
            if not (may_declare and (is_member or is_owner)):
                leaf = self.code.term_at(start)
                if leaf.end - leaf.start == len(word) and leaf.kind in self.code.spelling.names:
                    yield leaf


def _nearest(bindings: list[NameBinding], offset: int) -> list[NameBinding]:
    """Of very many bindings: the first, the last, and those just before an offset."""
    if len(bindings) <= _MOST_BINDINGS:
        return bindings
    index = bisect_right(bindings, offset, 1, len(bindings) - 1, key=lambda binding: binding.declaration.binder.start)
    return [bindings[0], *bindings[max(index - _MOST_BINDINGS, 1) : index], bindings[-1]]


def _may_be_assigned(text: str, offset: int, *, is_last: bool) -> bool:
    """Told from the text around a word, since most of its places are plainly in no assignment of a path."""
    if _CALLED.match(text, offset) or (is_last and _HAS_A_MEMBER.match(text, offset)):
        return False
    before = text[max(offset - 200, 0) : offset].rstrip(_IN_A_PATH).rstrip("( \t\n")
    return (before.endswith("=") and not before.endswith("==")) or _DESTRUCTURED.match(text, offset) is not None

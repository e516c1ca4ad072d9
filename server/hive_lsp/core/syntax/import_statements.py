"""Finds the import statements in one parsed text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from hive_lsp.core.syntax.forms import PATH
from hive_lsp.core.syntax.imports import DEFAULT_EXPORTS, Import
from hive_lsp.core.syntax.naming import Naming, Path
from hive_lsp.core.syntax.terms import ParsedCode, Term

if TYPE_CHECKING:
    from hive_lsp.core.syntax.dialects.base import Dialect

_LINE = 200  # a longer one is not told to be a comment by its start
_AWAITS = ("await_expression", "await")


class ImportStatement(NamedTuple):
    """One statement, one line of a Go import group, or one call such as `require("a")` with what it is assigned to."""

    term: Term
    scope: Term  # where its names hold
    imports: tuple[Import, ...]
    call: Term | None = None

    @property
    def is_call(self) -> bool:
        return self.call is not None

    @property
    def start(self) -> int:
        return self.term.start

    @property
    def end(self) -> int:
        return self.term.end

    @property
    def text(self) -> str:
        return self.term.text


def find_statements(code: ParsedCode, dialect: Dialect) -> list[ImportStatement]:
    """In source order."""
    naming = dialect.naming
    found: dict[Term, ImportStatement] = {}
    for statement in statements_with(code, naming.import_words, naming.import_kinds):
        for term in naming.import_statements(statement):
            imports = _read(dialect, term.text)
            if term.kind in naming.export_kinds:
                imports = tuple(imported._replace(local="") for imported in imports)
            found[term] = ImportStatement(term, naming.scope_of(term), imports)
    for name in _tokens(code, naming.load_words):
        if name.parent and name.parent.kind in naming.import_kinds:
            continue
        callee = name.parent if name.parent and name.parent.kind in code.spelling.accesses else name
        calls = [call for call, _ in zip(callee.ancestors(), range(2), strict=False)]
        if load := next(((call, loaded) for call in calls if (loaded := naming.load(call))), None):
            call_statement = _call_statement(naming, *load)
            found.setdefault(call_statement.term, call_statement)
    return sorted((statement for statement in found.values() if statement.imports), key=lambda found: found.start)


def statements_with(code: ParsedCode, words: tuple[str, ...], kinds: frozenset[str]) -> Iterator[Term]:
    """The nodes of these kinds that have one of the keywords."""
    for keyword in _tokens(code, words):
        if keyword.parent and keyword.parent.kind in kinds and not keyword.is_named:
            yield keyword.parent


def _tokens(code: ParsedCode, words: tuple[str, ...]) -> Iterator[Term]:
    """The keywords at the start of each word. Lines that are plainly comments are passed over, as docs have many."""
    text = code.text
    for word in words:
        keyword = word.rstrip(" '\"")
        for offset in code.offsets_of(word):
            before = text[max(offset - _LINE, 0) : offset].rpartition("\n")[2]
            if not (before.lstrip().startswith(("* ", "// ", "# ")) and "*/" not in before and len(before) < _LINE):
                term = code.term_at(offset)
                if term.end - term.start == len(keyword):
                    yield term


@lru_cache(4096)
def _read(dialect: Dialect, statement: str) -> tuple[Import, ...]:
    return tuple(dialect.read_imports(statement))


def package_names(statement: Term) -> Path:
    header = re.match(r"\w+\s+([\w.\\]+)", statement.text)
    return tuple(re.findall(r"\w+", header[1])) if header else ()


def _call_statement(naming: Naming, call: Term, loaded: Import) -> ImportStatement:
    value, members = whole_value(naming, call)
    assignment = value.parent
    imports = [_member(loaded, name.text, members + keys) for name, keys in assigned_names(naming, value)]
    if not imports or assignment is None:
        return ImportStatement(call, naming.scope_of(call), (_member(loaded, "", members),), call=call)
    first, _ = next(assigned_names(naming, value))
    declared = naming.declaration(first)
    scope = declared.scope if declared else naming.scope_of(assignment, naming.functions)
    statement = assignment.parent
    is_alone = statement is not None and statement.parent is not None and len(statement.named_children) == 1
    return ImportStatement(statement if statement and is_alone else assignment, scope, tuple(imports), call=call)


def _member(loaded: Import, local: str, members: Path) -> Import:
    members = tuple(name for name in members if name not in DEFAULT_EXPORTS)
    if not members:
        return loaded._replace(local=local)
    return Import(local, tuple(n for n in loaded.names if n not in DEFAULT_EXPORTS) + members, loaded.file, True)


def whole_value(naming: Naming, term: Term) -> tuple[Term, Path]:
    """The largest expression that only wraps `term` or takes members of it, and those members."""
    members: Path = ()
    while parent := term.parent:
        spelling = term.code.spelling
        if parent.kind in spelling.accesses or parent.kind in spelling.same_kinds or parent.kind in spelling.wrappers:
            form = parent.form
            if form.kind == PATH and form.parts[0] is term:
                members += (form.parts[1].text,)
            elif form.kind != PATH and form.inner is not term and not naming.load(parent):
                break
        elif parent.kind not in _AWAITS and not (parent.parent and naming.load(parent.parent)):
            break
        term = parent
    return term, members


def assigned_names(naming: Naming, value: Term) -> Iterator[tuple[Term, Path]]:
    """The names that a value is assigned to, each with the members that lead to it."""
    assignment = value.parent
    fields = naming.assignments.get(assignment.kind) if assignment else None
    target = assignment.field(fields[0]) if assignment and fields and value.is_in_field(fields[1]) else None
    for name in (target, *target.descendants()) if target else ():
        if target and name.kind in name.code.spelling.names and (keys := naming.keys_to(name, target)) is not None:
            yield name, keys

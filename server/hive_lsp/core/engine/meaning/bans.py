"""A pattern that is an import statement bans what it imports, in every form."""

from collections.abc import Iterator
from typing import NamedTuple

from hive_lsp.core.engine.meaning.bound import IMPORT, Bound, Liberty, hole_in
from hive_lsp.core.engine.meaning.name_patterns import is_project_path
from hive_lsp.core.syntax.import_statements import ImportStatement
from hive_lsp.core.syntax.imports import WILDCARD, Import
from hive_lsp.core.syntax.languages import LANGUAGES
from hive_lsp.core.syntax.names import Names
from hive_lsp.core.syntax.naming import Path, Target
from hive_lsp.core.syntax.terms import Term


class Ban(NamedTuple):
    imports: tuple[Import, ...]
    is_call: bool  # the pattern is such as `require("a")`
    takes_more: bool  # the pattern has a `$$$` among its members

    @property
    def is_bare_call(self) -> bool:
        return self.is_call and not self.imports[0].local

    def statements(self, names: Names) -> Iterator[tuple[Term, Bound]]:
        """The statements that import something banned. Only one that imports nothing else can be fixed."""
        for statement in names.statements:
            reasons = [reason for imported in statement.imports for reason in self._reasons(imported, statement, names)]
            if reasons:
                is_same = len(statement.imports) == len(self.imports) and all(
                    own.local == theirs.local or hole_in(own.local)
                    for own, theirs in zip(self.imports, statement.imports, strict=True)
                )
                # A statement is the cure only if all that it imports is.
                liberties = frozenset.intersection(*reasons)
                term = statement.call if self.is_bare_call and statement.call else statement.term
                yield term, Bound(liberties=liberties, can_fix=is_same or self.takes_more or self.is_bare_call)

    def full_names(self, names: Names) -> Iterator[tuple[Term, Bound]]:
        """The places that use something banned by its full name, in the languages where that needs no import."""
        for banned in self.imports if names.naming.has_full_names else ():
            path = banned.names
            for leaf in names.leaves(path[-1]) if len(path) > 1 else ():
                chains = [names.code.spelling.chain(term) for term in _chains_around(leaf)]
                written = [(chain.head.text, *(name.text for name in chain.names)) for chain in chains]
                if not chains or names.is_in_header(leaf):
                    continue
                resolution = names.read(chains[-1])
                target = resolution.targets[0].path if resolution.targets else ()
                if not resolution.is_local and target[: len(path)] == path and len(written[-1]) > 1:
                    is_import_flagged = len(target) - len(written[-1]) + 1 >= len(path)
                    if not is_import_flagged:
                        liberties = frozenset((IMPORT, *target[:end]) for end in range(len(path) + 1, len(target) + 1))
                        yield chains[-1].term, Bound(liberties=liberties, can_fix=False)

    def _reasons(self, imported: Import, statement: ImportStatement, names: Names) -> Iterator[frozenset[Liberty]]:
        """For each banned import that covers this one, the ways in which the two differ."""
        target = names.target_of(imported, statement.term).extended(imported.submodules)
        for banned in self.imports:
            if banned.local == WILDCARD and imported.local != WILDCARD and not names.naming.wildcard_is_whole_module:
                continue
            end = _end_of_ban(banned, target, statement.term, names)
            if end is None:
                continue
            # The cure is a submodule, or else a form of import: `import { get } from` for `import _ from`.
            is_file = bool(imported.file.strip("."))
            below = target.path[end : target.module_length if is_file or target.module_length > end else None]
            liberties = {(IMPORT, *target.path[:end], *below[:length]) for length in range(1, len(below) + 1)}
            if not below and _form(imported, statement.is_call) != _form(banned, self.is_call):
                liberties = {(IMPORT, *_form(imported, statement.is_call))}
            yield frozenset(liberties)


def _chains_around(leaf: Term) -> list[Term]:
    """The ever longer chains that a name is part of."""
    spelling, chains = leaf.code.spelling, list[Term]()
    for term in leaf.ancestors():
        made = [part for part in term.form.parts[:1] if part.parent is term and part.node == term.node]
        if term.kind not in spelling.accesses and term.kind not in spelling.access_suffixes:
            return chains + [part for part in made if part.end >= leaf.end]
        if term.kind in spelling.accesses:
            chains.append(term)
    return chains


def _form(imported: Import, is_call: bool) -> tuple[str, ...]:
    style = "member" if imported.is_member else "default" if "default" in imported.names else "whole"
    return ("call" if is_call else "statement", style, imported.file, "alias" * (imported.local not in imported.names))


def _end_of_ban(banned: Import, target: Target, place: Term, names: Names) -> int | None:
    """Where in the target's path the banned path ends, if the target is that or is below it."""
    path, is_relative = names.naming.declared(banned)
    path += banned.submodules
    if banned.file.startswith("."):
        own = names.target_of(banned, place)
        return len(own.path) if target.folders is not None and target.path[: len(own.path)] == own.path else None
    path = names.naming.absolute(path, names.path, place)
    for cut in range(len(target.path) - len(path) + 1):
        end = cut + len(path)
        if target.path[cut:end] == path and (is_relative or _starts_at_root(path, target, end)):
            return end
    return None


def _starts_at_root(path: Path, target: Target, end: int) -> bool:
    if target.folders is None:
        return end == len(path)
    return is_project_path(path, Target(target.path[:end], end, target.folders))


def ban_in(pattern: str, language: str) -> Ban | None:
    """None for a pattern that is no import, or that asks about an import's form and not about one module."""
    opening = LANGUAGES[language].opening
    text = opening + pattern.strip().removesuffix(";")
    names = Names(text + (";\n" if opening else "\n"), language)
    statements = [(each.imports, each.is_call, each.start, each.end) for each in names.statements]
    names.code.close()
    if not statements:
        return None
    before, after = text[len(opening) : statements[0][2]], text[statements[-1][3] :]
    if before.strip(" \n(") not in ("", "import", "await") or after.strip(" \n)"):
        return None
    imports = [imported for found, *_ in statements for imported in found]
    if any(is_call and found[0].is_member and not found[0].local for found, is_call, *_ in statements):
        return None
    named = tuple(
        each for each in imports if not any("$" in part for part in (each.file, *each.names, *each.submodules))
    )
    return Ban(named, statements[0][1], takes_more="$$$" in pattern) if named else None

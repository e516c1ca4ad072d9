"""Spells the names of a fix as one file must: through the imports that it has, or with new ones."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from hive_lsp.core.engine.fixing.model import Withheld
from hive_lsp.core.engine.fixing.relative_imports import is_module_of, seen_from
from hive_lsp.core.engine.fixing.tokens import Token, dotted_names, plain_tokens
from hive_lsp.core.engine.fixing.tree import Node
from hive_lsp.core.engine.fixing.writers import writer_of
from hive_lsp.core.engine.meaning.name_patterns import declared_imports
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.imports import DEFAULT_EXPORTS, WILDCARD, Import
from hive_lsp.core.syntax.names import Names

Pieces = tuple[str, ...]


class Speller:
    """For one sensor's fix in one file."""

    def __init__(self, sensor: Sensor, file: Node, names: Names, language: str) -> None:
        self._sensor, self._file, self._names = sensor, file, names
        self._writer = writer_of(language)
        self._declared = {i.local: (i, text) for text in sensor.imports for i in declared_imports(text, language)}
        self._pattern_names = {pieces[0] for _, pieces in dotted_names(plain_tokens(sensor.pattern or ""))}

    def meanings(self, pattern: Sequence[Token], source: Sequence[Token]) -> dict[str, Import]:
        """What the pattern's first names stand for, going by the imports through which the match reached them."""
        meanings = {}
        for index, written in dotted_names(source):
            for imported in self._names.resolve(written[0], source[index].offset or 0)[:1]:
                for _, pieces in dotted_names(pattern):
                    if meaning := _meaning_of_first(pieces, imported, written[1:]):
                        meanings[pieces[0]] = meaning
        return meanings

    def respelt(
        self, tokens: Sequence[Token], meanings: dict[str, Import], at: int, source: Sequence[Token] = ()
    ) -> tuple[list[Token], dict[str, str]]:
        """The tokens with the fix's names spelt for the offset, and the new import statements by the name bound.

        A name that only the fix has is never spelt as the matched `source` has it: that spelling is the mistake.
        """
        in_source = {pieces for _, pieces in dotted_names(source)}
        spelt, added = list(tokens), dict[str, str]()
        for index, pieces in reversed(list(dotted_names(tokens))):
            is_known = pieces[0] in self._declared or pieces[0] in meanings
            if tokens[index].offset is None and is_known and not _is_label(tokens, index):
                is_new = pieces[0] not in self._pattern_names
                text = self._spelling(pieces, meanings.get(pieces[0]), at, added, in_source if is_new else ())
                head, rest = re.findall(r"(?s)([\w$]+)(.*)", text)[0]
                spelt[index : index + len(pieces)] = [Token(head, tokens[index].gap), *([Token(rest)] if rest else [])]
        if WILDCARD in self._declared:
            self._add_wildcard(tokens, added, at)
        return spelt, added

    def _spelling(
        self, pieces: Pieces, matched: Import | None, at: int, added: dict[str, str], wrong: Collection[Pieces]
    ) -> str:
        first, rest, join = pieces[0], pieces[1:], self._writer.separator.join
        wanted = self._declared[first][0] if first in self._declared else matched
        assert wanted
        if first in self._declared:
            wanted = seen_from(self._names.path, wanted, self._sensor.paths)
        ways = (way for way in self._through_imports(wanted, rest, at) if way == pieces or way not in wrong)
        if existing := min(ways, key=len, default=None):
            return join(existing)
        if is_module_of(self._names.path, wanted):
            raise Withheld(f"this file is the one that `{first}` comes from")
        for imported, after in self._ways_to_import(wanted, rest, prefers_member=matched is not None):
            if self._is_free(imported.local, at):
                added[imported.local] = self._statement(imported, first, at)
                return join([imported.local, *after])
        if self._writer.has_qualified_names:
            return join([*wanted.names, *rest])
        raise Withheld(f"`{first}` means something else here")

    def _through_imports(self, wanted: Import, rest: Pieces, at: int) -> Iterator[Pieces]:
        """Each way in which the file's own imports lead to a name."""
        for statement in self._names.statements:
            node = self._file.covering(statement.start, statement.end)
            # A later import has run by the time that a function is called, unless it is in that function.
            functions = (outer for outer in self._around(at) if "function" in outer.kind)
            is_in_time = statement.end <= at or any(outer.end <= statement.start for outer in functions)
            for existing in statement.imports if is_in_time else ():
                after = self._path_from(existing, wanted, rest)
                if after is None or existing.local in self._writer.blank_names:
                    continue
                if not self._writer.is_usable(node, existing.local, at):
                    continue
                if existing.local == WILDCARD:
                    if len(after) > len(rest) and not self._names.is_bound(after[0], at):
                        yield after
                elif existing in self._names.resolve(existing.local, at):
                    is_in_use = after and f"{existing.local}{self._writer.separator}{after[0]}" in self._file.source
                    if is_in_use or self._writer.reaches(existing, wanted, is_last=not rest):
                        self._check_it_has_run(node, existing.local, at)
                        yield (existing.local, *after)

    def _check_it_has_run(self, statement: Node, name: str, at: int) -> None:
        """An import under a condition counts if it has an alternative, or if the match's line relies on it already.

        A second import is no way out: the condition may be there because the module is not everywhere.
        """
        if self._writer.may_not_run(statement, at) and len(self._names.resolve(name, at)) == 1:
            source = self._file.source
            if not any("\n" not in source[min(at, use.start) : max(at, use.start)] for use in self._names.uses(name)):
                raise Withheld(f"`{name}` is imported only under a condition")

    def _path_from(self, existing: Import, wanted: Import, rest: Pieces) -> Pieces | None:
        """The names that lead from what the file imports to what is wanted."""
        term = self._names.code.root
        goal = self._names.naming.target(wanted, self._names.path, term)
        start = self._names.naming.target(existing, self._names.path, term)
        for full in (tail + rest for tail in (goal.path, *goal.tails())):
            for path in (start.path, *start.tails()):
                is_same_file = not wanted.file.strip(".") or len(path) >= len(full) - len(rest) - len(wanted.names)
                if path and full[: len(path)] == path and is_same_file and _is_one_module(existing, wanted):
                    return full[len(path) :]
        return None

    def _ways_to_import(self, wanted: Import, rest: Pieces, *, prefers_member: bool) -> Iterator[tuple[Import, Pieces]]:
        """New imports that would do, the best first, each with the names that follow it."""
        loaded = len(wanted.submodules)
        names = tuple(name for name in wanted.names if name not in DEFAULT_EXPORTS) + rest[: loaded + 1]
        can_be_member = len(rest) > loaded and not wanted.is_member and self._writer.imports_members
        as_member = [(Import(rest[loaded], names, wanted.file, True), rest[loaded + 1 :])] if can_be_member else []
        yield from as_member if prefers_member else ()
        yield wanted, rest
        yield from as_member
        for other in self._writer.other_ways(wanted):
            dropped = len(other.names) - len(wanted.names)
            yield other, (*wanted.names[len(other.names) :], *rest[max(dropped, 0) :])

    def _is_free(self, name: str, at: int) -> bool:
        """Whether a new import of the name would hold at the offset, and change the meaning of nothing."""
        bound = self._names.resolve(name, at)
        if bound and all(imported.names == (name,) and not imported.file for imported in bound):
            # `import a.b` beside `import a` binds the same package.
            return self._writer.separator == "." and any(i.submodules for i, _ in self._declared.values())
        if self._names.is_bound(name, at) or self._names.is_bound(name, len(self._file.source.rstrip()) - 1):
            return False
        is_builtin = name in self._names.naming.builtins
        return not (is_builtin and any(not self._names.is_bound(name, use.start) for use in self._names.uses(name)))

    def _statement(self, imported: Import, declared_as: str, at: int) -> str:
        statement = self._writer.statement(imported, self._file, self._names.path)
        own, text = self._declared.get(declared_as, (None, ""))
        if (statement is None and own != imported) or not self._writer.can_add_import(self._statements, at):
            raise Withheld(f"it needs an import of `{imported.local}`, which cannot be added to this file")
        return statement or text

    def _add_wildcard(self, tokens: Sequence[Token], added: dict[str, str], at: int) -> None:
        """A whole namespace, as C# imports them, is needed for a type that the file does not have yet."""
        wanted, text = self._declared[WILDCARD]
        firsts = (pieces[0] for index, pieces in dotted_names(tokens) if tokens[index].offset is None)
        is_needed = any(not self._names.uses(name) and name not in added for name in firsts if name[0].isupper())
        if is_needed and not any(wanted in statement.imports for statement in self._names.statements):
            if not self._writer.can_add_import(self._statements, at):
                raise Withheld(f"it needs `{text}`, which cannot be added to this file")
            added[WILDCARD] = text

    @cached_property
    def _statements(self) -> list[Node]:
        return [self._file.covering(statement.start, statement.end) for statement in self._names.statements]

    def _around(self, at: int) -> Iterator[Node]:
        return self._file.covering(at, at + 1).ancestors()


def _is_one_module(existing: Import, wanted: Import) -> bool:
    """`lodash` and `lodash/get`, or `net` and `net/http`, are two modules, and neither leads to the other."""
    if not wanted.file.strip(".") or wanted.file.startswith("."):
        return True
    return existing.file.removeprefix("node:") == wanted.file.removeprefix("node:")


def _meaning_of_first(pieces: Pieces, imported: Import, after: Pieces) -> Import | None:
    """The import that a pattern's first name amounts to, if its dotted name is the import followed by `after`."""
    names = (*(name for name in imported.names if name not in DEFAULT_EXPORTS), *after)
    count = len(names) - len(pieces) + 1
    if count < 0 or names[count:] != pieces[1:]:
        return None
    if (names[count - 1] != pieces[0]) if count else (len(pieces) == 1 and imported.local != pieces[0]):
        return None
    if len(after) == len(pieces) - 1:
        return imported._replace(local=pieces[0])
    is_member = count > (0 if imported.file else 1)
    return Import(pieces[0], names[:count], imported.file, is_member)


def _is_label(tokens: Sequence[Token], index: int) -> bool:
    """Whether a name is a keyword's or a key's, as in `f(timezone=x)` and `{path: x}`."""
    following = "".join(token.gap + token.text for token in tokens[index + 1 : index + 3]).lstrip()
    is_first_in_item = index > 0 and tokens[index - 1].text in ("(", "{", ",")
    return is_first_in_item and bool(re.match(r"=(?![=>])|:(?!:)", following))

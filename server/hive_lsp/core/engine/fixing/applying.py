"""Makes the edits of several fixes to one file: their replacements, and the imports that they need or leave unused."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.fixing.model import Fix
from hive_lsp.core.engine.fixing.tree import Node
from hive_lsp.core.engine.fixing.writers import writer_of
from hive_lsp.core.engine.fixing.writers.base import Writer
from hive_lsp.core.engine.fixing.writers.layout import Splice
from hive_lsp.core.engine.meaning.name_patterns import declared_imports
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.embedded import code_in
from hive_lsp.core.syntax.names import Names
from hive_lsp.core.syntax.terms import Term


class _Editing:
    """A text that is changed step by step, and the changes that lead to it from the text as it was."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.changes: list[Splice] = []

    def place_of(self, original: int) -> int:
        return original + sum(_growth(change) for change in self.changes if change.end <= original != change.start)

    def apply(self, change: Splice) -> None:
        """`change` is in terms of the text as it now is."""
        before, after, shift = [], [], 0
        start, end, inner_growth = change.start, change.end, 0
        for old in self.changes:
            first = old.start + shift + inner_growth
            if first + len(old.text) < change.start:
                before.append(old)
                shift += _growth(old)
            elif first > change.end:
                after.append(old)
            else:
                start, end = min(start, first), max(end, first + len(old.text))
                inner_growth += _growth(old)
        text = self.text[start : change.start] + change.text + self.text[change.end : end]
        self.changes = [*before, Splice(start - shift, end - shift - inner_growth, text), *after]
        self.text = self.text[: change.start] + change.text + self.text[change.end :]


class _Code(NamedTuple):
    """The code of one language in a file. The tree has the whole file's text, so that layout sees what is around."""

    language: str
    names: Names
    tree: Node

    @property
    def writer(self) -> Writer:
        return writer_of(self.language)


def changes_for(path: str, text: str, fixes: Sequence[Fix]) -> list[Splice]:
    """In order, and in terms of `text`. The fixes are in order too, and do not overlap."""
    lines, editing = Lines(text), _Editing(text)
    places = [lines.offsets(fix.span) for fix in fixes]
    for (start, end), replacement in reversed(list(zip(places, _replacements(fixes), strict=True))):
        editing.apply(Splice(start, end, replacement))
    code = None
    for fix, (start, _) in zip(fixes, places, strict=True):
        for step, subject in [*((_adding, s) for _, s in fix.imports), *((_removing, n) for n in fix.released)]:
            at = editing.place_of(start)
            code = code if code and code.tree.source == editing.text and fix.language == code.language else None
            code = code or _code_at(path, editing.text, at, fix.language)
            if change := step(code, subject, at):
                editing.apply(change)
    return editing.changes


def _replacements(fixes: Sequence[Fix]) -> Iterator[str]:
    deleted: Counter[int] = Counter()
    for fix in fixes:
        if fix.block:
            deleted[fix.block.line] += 1
        yield fix.block.filler if fix.block and deleted[fix.block.line] == fix.block.statements else fix.text


def _code_at(path: str, text: str, offset: int, language: str) -> _Code:
    # A piece has the file's lines and columns. Padded, it has its offsets too.
    widths = [len(line) for line in text.split("\n")]
    pieces = [
        "\n".join(line.ljust(width) for line, width in zip(piece.text.split("\n"), widths, strict=False))
        for piece in code_in(path, text)
    ]
    nearest = min(pieces, key=lambda piece: _distance_to_code(piece, offset), default=text)
    names = Names(nearest, language, path)
    return _Code(language, names, Node(names.code.root.node, text))


def _distance_to_code(piece: str, offset: int) -> int:
    following = len(piece) - offset - len(piece[offset:].lstrip()) if piece[offset:].strip() else len(piece)
    return min(following, offset - len(piece[:offset].rstrip()) if piece[:offset].strip() else len(piece))


def _adding(code: _Code, statement: str, at: int) -> Splice | None:
    imported = declared_imports(statement, code.language)[0]
    for other in code.names.statements:
        is_there = any((i.local, i.module) == (imported.local, imported.module) for i in other.imports)
        if is_there and other.scope.start <= at <= other.scope.end and other.end <= at:
            return None
    others = [code.tree.covering(other.start, other.end) for other in code.names.statements]
    return code.writer.add_import(code.tree, statement, imported, others, at)


def _removing(code: _Code, dotted: str, at: int) -> Splice | None:
    name = dotted.partition(".")[0]
    for statement in reversed(code.names.statements):
        for imported in statement.imports:
            # `import a.b` that no code names may be there for what it does.
            is_named = not imported.submodules or f"{dotted}.".startswith(f"{imported.module}.")
            is_visible = statement.scope.start <= at <= statement.scope.end or not statement.scope.parent
            if imported.local == name and is_named and is_visible:
                if any(_uses(code, name, statement.scope)):
                    return None
                node = code.tree.covering(statement.start, statement.end)
                return code.writer.remove_import(node, imported, code.names.path)
    return None


def _uses(code: _Code, name: str, scope: Term) -> Iterator[bool]:
    """For each mention of an imported name, whether it needs the import."""
    text, names = code.tree.source, code.names
    start, end = (scope.start, scope.end) if scope.parent else (0, len(text))
    for word in re.finditer(rf"(?<![\w$])(?<![^.]\.){re.escape(name)}(?![\w$])", text):
        offset = word.start()
        if not names.code.text.startswith(name, offset):
            # Outside the code, as in a component's template.
            yield True
        elif start <= offset < end and not any(s.start <= offset < s.end for s in names.statements):
            is_local = names.is_bound(name, offset) and not names.resolve(name, offset)
            is_declared = names.naming.declaration(names.code.term_at(offset)) is not None
            yield not (is_local or is_declared) and code.writer.is_use(code.tree.covering(*word.span()), name)


def _growth(change: Splice) -> int:
    return len(change.text) - (change.end - change.start)

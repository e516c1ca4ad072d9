"""A lesson that swaps one import for another, made in a statement that the file writes in another form."""

import re
from collections.abc import Sequence

from hive_lsp.core.engine.fixing.model import Withheld
from hive_lsp.core.engine.fixing.tree import Node, indent_at
from hive_lsp.core.engine.fixing.writers.base import Writer
from hive_lsp.core.engine.fixing.writers.layout import without_item
from hive_lsp.core.syntax.imports import DEFAULT_EXPORTS, Import

OTHER_FORM = "this import is written in another form than the pattern"


def rewritten_import(
    statement: Node, own: Sequence[Import], old: Sequence[Import], new: Sequence[Import], writer: Writer, path: str
) -> str:
    """The statement, which brings in `own`, once what the pattern imports (`old`) comes from where the fix says."""
    if len(old) != len(new):
        raise Withheld(OTHER_FORM)
    moves = {
        imported: move for imported in own for pair in zip(old, new, strict=True) if (move := _move(imported, *pair))
    }
    modules = {(imported.module, moved.module) for imported, moved in moves.items()}
    keeps_names = all(imported.member == moved.member for imported, moved in moves.items())
    if len(moves) == len(own) and len(modules) == 1 and keeps_names:
        [(before, after)] = modules
        text, count = re.subn(_written(before), lambda found: _respelt(after, found[0]), statement.text, count=1)
        if count:
            return text
    if len(moves) != 1 or not writer.imports_members:
        raise Withheld(OTHER_FORM)
    [(imported, moved)] = moves.items()
    line = writer.statement(moved, next(node for node in statement.ancestors() if not node.parent), path)
    if len(own) == 1:
        return line or ""
    start, end, _ = without_item(_item_binding(statement, imported.local))
    rest = statement.source[statement.start : start] + statement.source[end : statement.end]
    return f"{rest}\n{indent_at(statement.source, statement.start)}{line}"


def _move(imported: Import, old: Import, new: Import) -> Import | None:
    """What one of the file's imports becomes. None if the lesson is about another."""
    if imported.module.removeprefix("node:") != old.module.removeprefix("node:"):
        return None
    if old.is_member:
        return new._replace(local=imported.local) if imported.member == old.member else None
    if new.file.strip("."):
        return None if new.is_member else imported._replace(file=new.file)
    module = tuple(name for name in new.names + new.submodules if name not in DEFAULT_EXPORTS)
    if imported.is_member or imported.local == "*":
        return imported._replace(names=module + imported.names[-1:] * imported.is_member, file=new.file)
    return Import(imported.local, module, new.file)


def _written(module: str) -> str:
    """A regular expression for a module as a statement spells it: in quotes, or with the language's separator."""
    path = r"(?:\.|::|\\)".join(map(re.escape, module.split(".")))
    return rf"""(?<=["'`]){re.escape(module)}(?=["'`])|(?<![\w.'"/-]){path}(?![\w'"/-])(?!\s*["'`])(?! from\b)(?! *=)"""


def _respelt(module: str, written: str) -> str:
    separator = next((sign for sign in ("::", "\\") if sign in written), ".")
    return module.replace(".", separator)


def _item_binding(statement: Node, local: str) -> Node:
    """The item of the statement's list that binds a name."""
    names = [node for node in statement.within(*statement.range) if node.text == local and not node.children]
    for node in (names[-1], *names[-1].ancestors()) if names else ():
        if node is not statement and node.parent and any(child.kind == "," for child in node.parent.children):
            return node
    raise Withheld(OTHER_FORM)

"""Checks that a fix leaves every name with something to stand for."""

import re
from collections.abc import Collection, Iterator

from hive_lsp.core.engine.fixing.model import Withheld
from hive_lsp.core.engine.fixing.tree import Node, Range
from hive_lsp.core.engine.fixing.writers import writer_of
from hive_lsp.core.syntax.imports import WILDCARD
from hive_lsp.core.syntax.names import Names

_DOTTED_NAME = re.compile(r"(?<![\w$.])[^\W\d][\w$]*(?:\.[\w$]+)*|(?<![\w$.])\$[\w$]*|(?<=\.\.\.)[\w$]+")


def check_new_names(
    old: Names, match: Range, result: Node, written: Collection[Range], imported: Collection[str], language: str
) -> None:
    """No name that the fix writes is certainly unbound. `written` are its own ranges in the `result` of the excerpt."""
    writer, at = writer_of(language), match[0]
    visible = (statement for statement in old.statements if statement.scope.start <= at < statement.scope.end)
    if WILDCARD in (*imported, *(each.local for statement in visible for each in statement.imports)):
        return
    nodes = (node for bounds in written for node in result.within(*bounds) if node.kind in old.code.spelling.names)
    suspects = [n for n in nodes if n.text not in imported and writer.is_unbound(n) and not old.is_bound(n.text, at)]
    new = Names(result.source, language, old.path) if suspects else old
    for node in suspects:
        term = new.code.term_at(node.start)
        is_use = term in new.uses(node.text) and not new.naming.declaration(term)
        if is_use and not new.is_bound(node.text, node.start) and not _may_be_given(old, node, match, language):
            raise Withheld(f"`{node.text}` is not defined here; list its import under the sensor's `imports`")


def _may_be_given(names: Names, name: Node, match: Range, language: str) -> bool:
    """Whether the file shows that a name can reach it in a way that no scope records."""
    start, end = match
    if any(start <= use.start < end or names.naming.outer_scope(use) for use in names.uses(name.text)):
        return True
    # A build script or a plug-in is handed its functions. That shows where the match has such a name already.
    old = Node(names.code.root.node, names.code.text).within(start, end)
    unknown = (n for n in old if n.kind in names.code.spelling.names and writer_of(language).is_unbound(n))
    is_handed_names = any(
        not names.is_bound(n.text, n.start) and names.code.term_at(n.start) in names.uses(n.text) for n in unknown
    )
    return is_handed_names and name.source.startswith("(", name.end) and not name.text[0].isupper()


def check_lost_bindings(old: Names, match: Range, text: str, language: str) -> None:
    """A fix that rewrites an import still binds the names that the file uses."""
    start, end = match
    touched = [statement for statement in old.statements if statement.start < end and start < statement.end]
    if not touched:
        return
    new = Names(old.code.text[:start] + text + old.code.text[end:], language, old.path)
    for name in {imported.local for statement in touched for imported in statement.imports} - {"", WILDCARD}:
        if any(not new.is_bound(name, use.start) for use in new.uses(name)):
            raise Withheld(f"the file still uses `{name}`, which it would no longer import")


def check_variables_stay_used(old: Names, match: Range, text: str) -> None:
    """For a language in which a local variable that nothing reads is an error."""
    start, end = match
    for name in {dotted.partition(".")[0] for dotted in _dropped_names(old.code.text[start:end], text)}:
        uses = old.uses(name)
        declared = [(use, found) for use in uses if use.start < start and (found := old.naming.declaration(use))]
        visible = [(use, d) for use, d in declared if d.scope.parent and d.scope.start <= start < d.scope.end]
        for declaration, found in visible[-1:]:
            others = (use for use in uses if declaration.start < use.start < found.scope.end)
            if "parameter" not in found.binder.kind and all(start <= use.start < end for use in others):
                raise Withheld(f"`{name}` would be left unused, which does not compile")


def released_names(old: Names, match: Range, text: str) -> tuple[str, ...]:
    """The imported names, each with its members, that the match has and its replacement has not."""
    start, end = match
    dropped = _dropped_names(old.code.text[start:end], text)
    return tuple(sorted({name for name in dropped if old.resolve(name.partition(".")[0], start)}))


def _dropped_names(old: str, new: str) -> Iterator[str]:
    kept = _DOTTED_NAME.findall(new)
    for name in _DOTTED_NAME.findall(old):
        if name in kept:
            kept.remove(name)
        else:
            yield name

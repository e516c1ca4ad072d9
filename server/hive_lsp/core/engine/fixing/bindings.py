"""Checks that a fix leaves every name with something to stand for."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from hive_lsp.core.engine.fixing.model import DroppedReads, Withheld
from hive_lsp.core.engine.fixing.tree import Node, Range
from hive_lsp.core.engine.fixing.writers import writer_of
from hive_lsp.core.syntax.imports import WILDCARD
from hive_lsp.core.syntax.names import Names

_ASSIGNMENT = re.compile(r"[ \t]*=(?!=)")
_PLAIN_STRING = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`""")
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


def check_no_name_clash(old: Names, match: Range, result: Node, written: Collection[Range], pattern: str) -> None:
    """The fix's variables hide none of the match's, and the file's hide no built-in that the fix uses."""
    matched = set(re.findall(r"(?<![\w$.])[\w$]+", old.code.text[match[0] : match[1]]))
    intended = set(re.findall(r"[\w$]+", pattern))
    for node in (node for bounds in written for node in result.within(*bounds)):
        name = node.text
        if node.kind not in old.code.spelling.names or name in intended:
            continue
        is_hidden = name in old.naming.builtins and old.is_bound(name, match[0]) and not old.resolve(name, match[0])
        if is_hidden or (name in matched and any(match[0] <= use.start < match[1] for use in old.uses(name))):
            new = Names(result.source, old.language, old.path)
            term = new.code.term_at(node.start)
            is_declared = new.naming.declaration(term) is not None
            if (name in matched) if is_declared else (is_hidden and term in new.uses(name)):
                raise Withheld(f"`{name}` means something else here")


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


def dropped_reads(old: Names, match: Range, text: str) -> Iterator[DroppedReads]:
    """For a language in which a local variable that nothing reads is an error. The last read must not go."""
    start, end = match
    before, after = (_PLAIN_STRING.sub('""', code) for code in (old.code.text[start:end], text))
    dropped = Counter(dotted.partition(".")[0] for dotted in _dropped_names(before, after))
    added = Counter(dotted.partition(".")[0] for dotted in _dropped_names(after, before))
    for name, count in (dropped - added).items():
        uses = old.uses(name)
        declared = [(use, found) for use in uses if use.start < start and (found := old.naming.declaration(use))]
        visible = [(use, d) for use, d in declared if d.scope.parent and d.scope.start <= start < d.scope.end]
        for declaration, found in visible[-1:]:
            others = (use for use in uses if declaration.start < use.start < found.scope.end)
            reads = [use for use in others if not _is_assigned(old.code.text, use.start, use.end)]
            lost = min(count, sum(start <= use.start < end for use in reads))
            if lost and "parameter" not in found.binder.kind:
                if lost == len(reads):
                    raise Withheld(f"`{name}` would be left unused, which does not compile")
                yield DroppedReads(declaration.start, lost, len(reads))


def check_wildcards_stay_in_use(old: Names, match: Range, text: str) -> None:
    """For a language in which an unused import is an error. Which names a wildcard gives cannot be told from here."""
    start, end = match

    def exported_from_elsewhere(code: str) -> list[str]:
        names = re.findall(r"(?<![\w.])[A-Z]\w*+(?!:)", code)
        return [name for name in names if not old.is_bound(name, start)]

    if old.is_imported(WILDCARD) and not exported_from_elsewhere(text):
        for name in exported_from_elsewhere(old.code.text[start:end]):
            if any(start <= use.start < end for use in old.uses(name)):
                raise Withheld(f"the dot import that may give `{name}` could be left unused")


def _is_assigned(text: str, start: int, end: int) -> bool:
    before = text[text.rfind("\n", 0, start) + 1 : start].rstrip()
    return before[-1:] in ("", ";", "{") and bool(_ASSIGNMENT.match(text, end))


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

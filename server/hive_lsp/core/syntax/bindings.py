"""Which of a file's bindings a bare name means at a place."""

import re

from hive_lsp.core.syntax.expressions import Link
from hive_lsp.core.syntax.meanings import Known
from hive_lsp.core.syntax.outline import TYPE_KINDS, Binding, NameScope
from hive_lsp.core.syntax.sources import File


def own_class(file: File, scope: NameScope) -> Known | None:
    """The class whose body, or whose method, holds a scope."""
    for outer in scope.outwards():
        if outer.kind in TYPE_KINDS or (outer.kind == "namespace" and file.dialect.namespaces_are_classes):
            return Known(file, outer.parts)
        if outer.kind == "method" and len(outer.parts) > 1:
            return Known(file, outer.parts[:-1])
    return None


def bindings_at(file: File, step: Link, offset: int) -> list[Binding]:
    """The bindings of a name in the innermost scope that has any, from the last one made before `offset` backwards."""
    candidates = file.outline.bindings.get(step.name, [])
    dialect, scope = file.dialect, file.outline.scope_at(offset)
    if step.called and dialect.calls_ignore_variables:
        candidates = [binding for binding in candidates if binding.parts or binding.imported]
    for outer in scope.outwards() if candidates else []:
        is_own_body = outer is scope and dialect.class_body_is_code
        if outer.kind in TYPE_KINDS and not dialect.implicit_self and not is_own_body:
            continue
        here = sorted((binding for binding in candidates if binding.scope is outer), key=lambda binding: binding.start)
        here = [binding for binding in here if not _is_being_made(file, binding, offset)]
        made = [binding for binding in here if binding.start <= offset]
        hoisted = [b for b in here if b.parts or b.imported or dialect.late_binding]
        if made or hoisted:
            return made[::-1] or hoisted[:1]
    return []


def _is_being_made(file: File, binding: Binding, offset: int) -> bool:
    """In `let track = track()` and `def f(track=track)`, the second name is not yet the local."""
    if binding.parts or binding.imported or not binding.end <= offset < binding.end + 200:
        return False
    between = file.outline.source.data[binding.end : offset]
    value = file.dialect.value_in_making
    is_assignment = re.fullmatch(rb"[\w, ]*(?::[^=\n,)]*)?=(?!>)" + value, between) is not None
    return is_assignment and between.count(b")") <= between.count(b"(")

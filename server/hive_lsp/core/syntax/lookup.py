"""Follows a chain of names through scopes, imports, declared types and base classes.

Only two files are known: the one that uses a name, and the home of the definition in question.
"""

import re
from typing import NamedTuple

from hive_lsp.core.syntax.captures import Declared
from hive_lsp.core.syntax.expressions import LITERAL, UNREADABLE, Chain, Link, base_chains, declared_chain
from hive_lsp.core.syntax.imports import DEFAULT_EXPORTS, WILDCARD, Import
from hive_lsp.core.syntax.modules import File, is_module, share_names
from hive_lsp.core.syntax.outline import TYPE_KINDS, VALUE_KINDS, Binding, NameScope, Parts


class Known(NamedTuple):
    """A definition in one of the two files, or an instance of it; with no parts, the module itself."""

    file: File
    parts: Parts


class Foreign(NamedTuple):
    """Evidently something else, unless more names lead from it into the home module."""

    names: Parts = ()
    file: str = ""
    instance: bool = False


# None stands for a value of which nothing is evident.
Meaning = Known | Foreign | None

_NO_MODULE = "?"
_UNSEEN = Foreign(file=_NO_MODULE)
_SELF = {"self", "this", "$this", "cls", "Self", "static"}
_SUPER = {"super", "parent", "base"}
_SAME_VALUE = {"new", "default", "unwrap", "expect", "clone", "await", "prototype", "Companion"}
# Bounds the work for one question, whatever cycles the declarations form.
_MAX_STEPS = 150


class Lookup:
    def __init__(self, user: File, home: File) -> None:
        self.user, self.home = user, home
        self.shared = user is home or share_names(user, home)
        self._steps = 0

    def meaning(self, file: File, chain: Chain, offset: int, *, as_value: bool = False) -> Meaning:
        """What `chain` names at `offset`; with `as_value`, the class of what it holds or returns."""
        self._steps += 1
        if not chain or self._steps > _MAX_STEPS:
            return None
        found = self._first(file, chain[0], offset, as_value or len(chain) > 1)
        for index, step in enumerate(chain):
            wants_value = as_value or index < len(chain) - 1
            if index:
                member = self.member(found, step.name)
                if wants_value and step.name in _SAME_VALUE and not isinstance(member, Known):
                    found = found._replace(instance=True) if isinstance(found, Foreign) else found
                    continue
                # The type of a member that is defined out of sight is not evident.
                unseen = member == _UNSEEN or (isinstance(found, Foreign) and found.instance)
                found = None if wants_value and unseen and not isinstance(member, Known) else member
            if wants_value:
                found = self._value(found, step)
        return found

    def imported(self, file: File, imported: Import, offset: int) -> Meaning:
        if file is not self.user and not self.shared:
            return Foreign()
        names = imported.names
        found: Meaning = self._module(Foreign((), imported.file))
        if file.dialect.names_are_global:
            found = Known(file, ())
        elif file.dialect.unbound_names == "crate" and names:
            found, names = self._crate_root(file, names, offset)
        for name in names:
            found = self.member(found, name)
        return found if isinstance(found, Known) or not file.dialect.names_are_global else Foreign(imported.names)

    def member(self, owner: Meaning, name: str) -> Meaning:
        self._steps += 1
        if owner is None or self._steps > _MAX_STEPS * 10:
            return None
        if isinstance(owner, Foreign):
            return self._foreign_member(owner, name)
        if found := self._defined(owner.file, (*owner.parts, name)):
            return found
        if not owner.parts and owner.file.dialect.default_exports:
            return self._default_export(owner.file, name) if name in DEFAULT_EXPORTS else Foreign()
        inherited = (self.member(base, name) for base in self._bases(owner))
        return next((found for found in inherited if isinstance(found, Known)), _UNSEEN)

    def declarations(self, known: Known) -> list[Declared]:
        return known.file.outline.named.get(known.parts, [])

    def _defined(self, file: File, parts: Parts) -> Known | None:
        files = [file, self.user, self.home] if self.shared else [file]
        for other in files:
            if other.outline.named.get(parts):
                return Known(other, parts)
        return next((Known(other, parts) for other in files if parts in other.outline.named), None)

    def _first(self, file: File, step: Link, offset: int, wants_value: bool) -> Meaning:
        if step.name in (LITERAL.name, UNREADABLE.name):
            return Foreign(instance=True) if step.name == LITERAL.name else None
        scope = file.outline.scope_at(offset)
        owner = _own_class(file, scope)
        if owner and (step.name in _SELF or step.name.startswith("@")):
            own = self._class(owner, offset)
            return own if step.name in _SELF else self.member(own, step.name)
        binding = _binding(file, step, scope, offset)
        if owner and step.name in _SUPER and not binding:
            return next((base for base in self._bases(owner) if isinstance(base, Known)), Foreign())
        if binding is None:
            return self._unbound(file, step, scope, wants_value)
        if binding.imported:
            return self.imported(file, binding.imported, binding.start)
        if binding.parts:
            return Known(file, binding.parts)
        if not wants_value:
            return Foreign()
        return self.meaning(file, *declared_chain(file.outline, binding.start, binding.end), as_value=True)

    def _class(self, owner: Known, offset: int) -> Meaning:
        """Rust's `impl` may extend a type that was imported."""
        binding = _binding(owner.file, Link(owner.parts[-1]), owner.file.outline.scope_at(offset), offset)
        if binding and binding.imported and owner.file is not self.home:
            return self.imported(owner.file, binding.imported, binding.start)
        return owner

    def _unbound(self, file: File, step: Link, scope: NameScope, wants_value: bool) -> Meaning:
        dialect, name = file.dialect, step.name
        prefixes = [scope.parts[:length] for length in range(len(scope.parts), -1, -1)]
        if dialect.unbound_names == "namespace":
            prefixes = [file.outline.package, ()]
        elif not dialect.names_are_global:
            prefixes = [()] if dialect.unbound_names == "package" else []
        for prefix in prefixes:
            is_outer_package = not dialect.packages_nest and 0 < len(prefix) < len(file.outline.package)
            if not is_outer_package and isinstance(found := self.member(Known(file, prefix), name), Known):
                return found
        for binding in file.outline.bindings.get(WILDCARD, []):
            if binding.imported and binding.scope.start <= scope.start < binding.scope.end:
                found = self._from_wildcard(file, binding.imported, binding.start, name)
                if isinstance(found, Known):
                    return found
        if dialect.unbound_names == "crate":
            return self.imported(file, Import(name, (name,)), scope.start)
        may_be_variable = dialect.unbound_may_be_variable and not name[:1].isupper() and name != "std"
        return None if wants_value and may_be_variable else Foreign((name,), _NO_MODULE)

    def _from_wildcard(self, file: File, imported: Import, offset: int, name: str) -> Meaning:
        module = self.imported(file, imported, offset)
        found = self.member(module, name)
        if (
            isinstance(module, Known)
            and file.dialect.unbound_names == "crate"
            and module.file is file
            and not isinstance(found, Known)
        ):
            # `use super::*` in a test module also brings in what the file imports.
            outer = _binding(file, Link(name), file.outline.scopes[0], 0)
            return self.imported(file, outer.imported, outer.start) if outer and outer.imported else None
        return found

    def _crate_root(self, file: File, names: Parts, offset: int) -> tuple[Meaning, Parts]:
        self._steps += 1
        scope = file.outline.scope_at(offset)
        earlier = _binding(file, Link(names[0]), scope, offset)
        if earlier and earlier.imported and earlier.start != offset and self._steps < _MAX_STEPS:
            return self.imported(file, earlier.imported, earlier.start), names[1:]
        inline = next((s.parts for s in scope.outwards() if s.kind == "namespace"), ())
        while inline and names[:1] == ("super",):
            inline, names = inline[:-1], names[1:]
        if not names or any(
            found.kind in ("type", "namespace") for found in file.outline.named.get((*inline, names[0]), [])
        ):
            return Known(file, inline), names
        return Foreign(), names

    def _module(self, foreign: Foreign) -> Meaning:
        return Known(self.home, ()) if is_module(self.user, foreign.file, foreign.names, self.home) else foreign

    def _foreign_member(self, owner: Foreign, name: str) -> Meaning:
        named = self.home.outline.named
        if owner.names and self.home.dialect.impl_blocks:
            # The home file adds methods to a type that it does not define.
            extended = (*self.home.outline.package, owner.names[-1])
            if (*extended, name) in named and all(found.kind == "extension" for found in named.get(extended, [])):
                return Known(self.home, (*extended, name))
        if owner.instance or owner.file == _NO_MODULE:
            return Foreign((*owner.names, name), _NO_MODULE)
        longer = self._module(Foreign((*owner.names, name), owner.file))
        is_offered = isinstance(longer, Foreign) and (name,) in named and self.user is not self.home
        if is_offered and is_module(self.user, owner.file, owner.names, self.home, or_above=True):
            return Known(self.home, (name,))
        return longer

    def _default_export(self, file: File, name: str) -> Meaning:
        export = rb"export\s*=|module\.exports\s*=" + (rb"|export\s+default" if name == "default" else b"")
        keywords = rb"(?:(?:async|abstract|class|function\*?|new)\s+)*"
        data = file.outline.source.data
        match = re.search(rb"(?m)^(?:%s)\s*%s(?:[\w.]+\((?=[A-Z]))*([\w$]+)" % (export, keywords), data)
        match = match or re.search(rb"\b([\w$]+) as default\b", data)
        return (self._defined(file, (match[1].decode(),)) if match else None) or Known(file, ())

    def _value(self, found: Meaning, step: Link) -> Meaning:
        if isinstance(found, Foreign):
            if step.called and step.name != LITERAL.name:
                is_class = step.name[:1].isupper() or (found.names == (step.name,) and found.file == _NO_MODULE)
                return found._replace(instance=True) if is_class else None
            return found
        for declared in self.declarations(found) if found else []:
            if found and declared.kind in (*VALUE_KINDS, "attribute", "function", "method"):
                if declared.parts[-2:-1] == declared.parts[-1:]:
                    return Known(found.file, found.parts[:-1])
                chain, offset = declared_chain(found.file.outline, declared.name_start, declared.name_end)
                if chain == (LITERAL,) and found.file.dialect.default_exports:
                    return found
                if value := self.meaning(found.file, chain, offset, as_value=True):
                    return value
            else:
                return found
        is_namespace = found is not None and not self.declarations(found)
        return found if is_namespace else None

    def _bases(self, owner: Known) -> list[Meaning]:
        return [
            self.meaning(owner.file, chain, max(declared.start - 1, 0))
            for declared in self.declarations(owner)
            if declared.kind in (*TYPE_KINDS, "namespace")
            for chain in base_chains(owner.file.outline, declared.name_start, declared.name_end, declared.end)
        ]


def _own_class(file: File, scope: NameScope) -> Known | None:
    for outer in scope.outwards():
        if outer.kind in TYPE_KINDS or (outer.kind == "namespace" and file.dialect.namespaces_are_classes):
            return Known(file, outer.parts)
        if outer.kind == "method" and len(outer.parts) > 1:
            return Known(file, outer.parts[:-1])
    return None


def _binding(file: File, step: Link, scope: NameScope, offset: int) -> Binding | None:
    """The innermost binding of a name; of several in one scope, the last one made before `offset`."""
    candidates = file.outline.bindings.get(step.name, [])
    dialect = file.dialect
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
            return made[-1] if made else hoisted[0]
    return None


def _is_being_made(file: File, binding: Binding, offset: int) -> bool:
    """In `let track = track()` and `def f(track=track)`, the second name is not yet the local."""
    if binding.parts or binding.imported or not binding.end <= offset < binding.end + 200:
        return False
    between = file.outline.source.data[binding.end : offset]
    value = file.dialect.value_in_making
    is_assignment = re.fullmatch(rb"[\w, ]*(?::[^=\n,)]*)?=(?!>)" + value, between) is not None
    return is_assignment and between.count(b")") <= between.count(b"(")

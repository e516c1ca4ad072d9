"""Follows a chain of names through scopes, imports, declared types and base classes, from file to file."""

from collections.abc import Iterable, Iterator

from hive_lsp.core.syntax.bindings import bindings_at, own_class
from hive_lsp.core.syntax.declared_types import PlacedChain, base_chains, declared_chains, tested_chain
from hive_lsp.core.syntax.exports import Exports
from hive_lsp.core.syntax.expressions import EACH, ENTERED, ITEM, LIST_OF, LITERAL, MAP_OF, UNREADABLE, Chain, Link
from hive_lsp.core.syntax.imports import WILDCARD, Import
from hive_lsp.core.syntax.meanings import Collection, Foreign, FromLibrary, ImportPath, Known, Meaning
from hive_lsp.core.syntax.outline import TYPE_KINDS, VALUE_KINDS, Binding, NameScope
from hive_lsp.core.syntax.sources import File, Sources

_SELF = {"self", "this", "$this", "cls", "Self", "static"}
_SUPER = {"super", "parent", "base"}
_SAME_VALUE = {"new", "default", "unwrap", "expect", "clone", "await", "prototype", "Companion", "as_ref", "as_mut"}
# The members of a collection that give one of its values, and those that give a list of them.
_ONE_ITEM = {"get", "pop", "popleft", "setdefault", "first", "last", "at", "find", "shift", "peek", "poll", "next"}
_ALL_ITEMS = {"values", "iter", "iter_mut", "into_iter", "filter", "slice", "copy"}
_HOLDS_A_VALUE = (*VALUE_KINDS, "attribute", "function", "method")
# Bounds the work for one question, whatever the declarations are like.
_MOST_STEPS = 400
_DEEPEST = 40


class Lookup:
    """For one question: whether a name in `user` means a definition in `home`."""

    def __init__(self, sources: Sources, user: File, home: File) -> None:
        self.sources, self.user, self.home = sources, user, home
        self.exports = Exports(sources, user, home)
        self._steps = 0
        self._open: set[tuple[str, Chain, int]] = set()
        self._ancestors: dict[Known, list[Meaning]] = {}

    def meaning(self, file: File, chain: Chain, offset: int, *, as_value: bool = False) -> Meaning:
        """What `chain` names at `offset`; with `as_value`, the class of what it holds or returns."""
        self._steps += 1
        question = file.path, chain, offset
        if not chain or self._steps > _MOST_STEPS or len(self._open) > _DEEPEST or question in self._open:
            return None
        self._open.add(question)
        found = self._start(file, chain, offset, as_value)
        for index, step in enumerate(chain[1:], 2):
            if as_value or index < len(chain):
                found = self._value_of_member(found, step)
            else:
                found = self.member(found, step.name)
        self._open.remove(question)
        return found

    def member(self, owner: Meaning, name: str) -> Meaning:
        """The definition of a member, which may be inherited."""
        if extension := self._extension(owner, name):
            return extension
        if isinstance(owner, ImportPath):
            return self.exports.member(owner, name)
        if not isinstance(owner, Known):
            return Foreign() if isinstance(owner, Collection) else owner
        if found := self.exports.defined(owner.file, (*owner.parts, name)):
            return found
        for ancestor in self.ancestors(owner):
            if isinstance(ancestor, Known) and (found := self.exports.defined(ancestor.file, (*ancestor.parts, name))):
                return found
        return Foreign(name)

    def ancestors(self, owner: Known) -> list[Meaning]:
        """The base classes, direct or not, in the order in which a member is sought: each after all its subclasses."""
        if owner not in self._ancestors:
            self._ancestors[owner] = []
            bases = [
                self._value(self.meaning(owner.file, chain, max(declared.start - 1, 0)), chain[-1])
                for declared in owner.declarations
                if declared.kind in (*TYPE_KINDS, "namespace")
                for chain in base_chains(owner.file.outline, declared.name_start, declared.name_end, declared.end)
            ]
            lines = [[base, *(self.ancestors(base) if isinstance(base, Known) else ())] for base in bases]
            self._ancestors[owner] = list(dict.fromkeys(one for line in lines[::-1] for one in line[::-1]))[::-1]
        return self._ancestors[owner]

    def _start(self, file: File, chain: Chain, offset: int, as_value: bool) -> Meaning:
        """The first step of a chain."""
        step, wants_value = chain[0], as_value or len(chain) > 1
        if step.name in (LITERAL.name, UNREADABLE.name):
            return Foreign() if step.name == LITERAL.name else None
        scope = file.outline.scope_at(offset)
        owner, bindings = own_class(file, scope), bindings_at(file, step, offset)
        if owner and step.name in _SELF and not (bindings and _is_assigned(file, bindings[0])):
            return self._class(owner, offset)
        if owner and step.name in _SUPER and not bindings:
            return self._base_with(owner, chain[1].name if chain[1:] else "")
        if owner and step.name.startswith("@"):
            found = self.member(self._class(owner, offset), step.name)
        elif not bindings:
            found = self._unbound(file, step, scope, wants_value)
        elif bindings[0].imported:
            found = self.exports.imported(file, bindings[0])
        elif bindings[0].parts:
            found = Known(file, bindings[0].parts)
        else:
            return self._local(file, chain, bindings, offset) if wants_value else Foreign()
        return self._value(found, step) if wants_value else found

    def _local(self, file: File, chain: Chain, bindings: list[Binding], offset: int) -> Meaning:
        """The class of a local: the one that it was last tested for, if that has the next member, or the declared."""
        if tested := tested_chain(file.outline, chain[0].name, bindings[0].end, offset):
            found = self._first_evident(file, [tested])
            if isinstance(found, Known) and (not chain[1:] or isinstance(self.member(found, chain[1].name), Known)):
                return found
        chains = (one for binding in bindings for one in declared_chains(file.outline, binding.start, binding.end))
        return self._first_evident(file, chains)

    def _first_evident(self, file: File, chains: Iterable[PlacedChain], receiver: Meaning = None) -> Meaning:
        """Of the things that a name may hold, the first of which something is evident."""
        fallback: Meaning = None
        for chain, offset in chains:
            # A method that returns `self` returns whichever subclass it was called on.
            if isinstance(receiver, Known) and len(chain) == 1 and chain[0].name in _SELF:
                return receiver
            found = self.meaning(file, chain, offset, as_value=True)
            # An attribute that is declared as a descriptor holds what is assigned to it.
            if isinstance(found, Known) and (*found.parts, "__get__") in found.file.outline.named:
                continue
            if found and not isinstance(found, FromLibrary):
                return found
            fallback = fallback or found
        return fallback

    def _base_with(self, owner: Known, name: str) -> Meaning:
        known = (base for base in self.ancestors(owner) if isinstance(base, Known))
        return next((base for base in known if self.exports.defined(base.file, (*base.parts, name))), Foreign())

    def _class(self, owner: Known, offset: int) -> Meaning:
        """Rust's `impl` may extend a type that was imported."""
        bindings = bindings_at(owner.file, Link(owner.parts[-1]), offset)
        if bindings and bindings[0].imported and owner.file.dialect.impl_blocks:
            return self.exports.imported(owner.file, bindings[0])
        return owner

    def _extension(self, owner: Meaning, name: str) -> Known | None:
        """A method that one of the two files adds to a type which it does not define."""
        if not self.home.dialect.impl_blocks or not isinstance(owner, Known | ImportPath | Foreign):
            return None
        names = (
            (owner.name,) if isinstance(owner, Foreign) else owner.parts if isinstance(owner, Known) else owner.names
        )
        for file in (self.home, self.user):
            named = file.outline.named
            if (*names[-1:], name) in named and {one.kind for one in named.get(names[-1:], [])} == {"extension"}:
                return Known(file, (*names[-1:], name))
        return None

    def _unbound(self, file: File, step: Link, scope: NameScope, wants_value: bool) -> Meaning:
        dialect, name = file.dialect, step.name
        for found in self._unbound_candidates(file, name, scope):
            if isinstance(found, Known):
                return found
        if dialect.unbound_names == "crate":
            return self.exports.follow(file, Import(name, (name,)), scope.start)
        may_be_variable = dialect.unbound_may_be_variable and not name[:1].isupper() and name != "std"
        return None if wants_value and may_be_variable else Foreign(name)

    def _unbound_candidates(self, file: File, name: str, scope: NameScope) -> Iterator[Meaning]:
        dialect = file.dialect
        prefixes = [scope.parts[:length] for length in range(len(scope.parts), -1, -1)]
        if dialect.unbound_names == "namespace":
            prefixes = [file.outline.package, ()]
        elif not dialect.names_are_global:
            prefixes = [()] if dialect.unbound_names == "package" else []
        for prefix in prefixes:
            if dialect.packages_nest or not 0 < len(prefix) < len(file.outline.package):
                yield self.member(Known(file, prefix), name)
        for binding in file.outline.bindings.get(WILDCARD, []):
            if binding.scope.start <= scope.start < binding.scope.end:
                yield self.exports.from_wildcard(file, binding, name)
        yield from self.exports.from_global_imports(file, name)

    def _value_of_member(self, owner: Meaning, step: Link) -> Meaning:
        """The class of what one more step of a chain holds or returns."""
        if step in (LIST_OF, MAP_OF):
            return Collection(Foreign() if isinstance(owner, Collection) else owner, is_map=step == MAP_OF)
        if step == ENTERED:
            # A context manager that is written as a generator gives what it yields.
            return owner.item if isinstance(owner, Collection) else owner
        if isinstance(owner, Collection):
            if step.name in (ITEM.name, *_ONE_ITEM) or (step == EACH and not owner.is_map):
                return owner.item
            return owner._replace(is_map=False) if step.name in _ALL_ITEMS else FromLibrary()
        if step.name in (ITEM.name, EACH.name):
            # `Queue[int]()` calls the class.
            if step.called:
                return owner
            getter = self.member(owner, "__getitem__") if step == ITEM and isinstance(owner, Known) else None
            return self._value(getter, step) if isinstance(getter, Known) else None
        found = self.member(owner, step.name)
        if isinstance(found, Known):
            return self._value(found, step, owner)
        if step.name in _SAME_VALUE:
            return owner
        if isinstance(owner, Known):
            return None if all(isinstance(base, Known) for base in self.ancestors(owner)) else FromLibrary()
        return FromLibrary() if isinstance(owner, Foreign) else self._value(found, step)

    def _value(self, found: Meaning, step: Link, receiver: Meaning = None) -> Meaning:
        """The class of what a definition holds or returns. A class stands for its instances too."""
        if isinstance(found, ImportPath | Foreign) and step.called:
            return Foreign(step.name) if step.is_type or step.name[:1].isupper() else FromLibrary()
        if not isinstance(found, Known):
            return found
        holders = [declared for declared in found.declarations if declared.kind in _HOLDS_A_VALUE]
        if not holders or holders[0] is not found.declarations[0]:
            return found
        if holders[0].parts[-2:-1] == holders[0].parts[-1:] and found.file.dialect.implicit_self:
            return Known(found.file, found.parts[:-1])
        outline = found.file.outline
        chains = [one for holder in holders[:8] for one in declared_chains(outline, holder.name_start, holder.name_end)]
        if chains and chains[0].chain == (LITERAL,) and found.file.dialect.values_hold_members:
            return found
        return self._first_evident(found.file, chains, receiver)


def _is_assigned(file: File, binding: Binding) -> bool:
    """Whether `self` or `cls` is an ordinary variable here."""
    return file.outline.source.data.startswith((b" = ", b" in "), binding.end)

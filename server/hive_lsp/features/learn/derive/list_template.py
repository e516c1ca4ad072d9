"""The part of a template that generalises lists: arguments, options and attributes."""

from hive_lsp.features.learn.derive.template import Template
from hive_lsp.features.learn.derive.tree import CodeNode

_SEQUENCES = {"list", "array", "set", "tuple"}


class ListTemplate(Template):
    def _any_items(self, old: CodeNode) -> bool:
        new = self._new_list(old)
        survivors = [item for item in old.items if item in self.twins]
        if new is None:
            return False
        kept = [self.twins[item] for item in survivors if self.twins[item] in new.items]
        if [item for item in kept if not item.label] != [item for item in new.items if item in kept and not item.label]:
            return False  # the items changed places
        gone = [item for item in old.items if self.twins.get(item) not in kept]
        added = [item for item in new.items if item not in kept]
        if not gone:
            return self._gained(old, new, added)
        labels = {item.label for item in added}
        flags = [item for item in gone if item.label and item.label not in labels and item.key[-1].lower() == "true"]
        is_one_member = old.kind in _SEQUENCES - {"tuple"} and len(gone) == 1 and len(added) <= 1
        if is_one_member or all(item.label for item in gone + added):
            self._anywhere(old, new, gone[0], added)
        elif flags and not self.edit.replaces_callee:
            # `shell=True` went, and the other arguments changed to suit.
            self._anywhere(old, new, flags[0], added)
        else:
            self._first(old, new, old.items[: old.items.index(gone[-1]) + 1])
        return True

    def _gained(self, old: CodeNode, new: CodeNode, added: list[CodeNode]) -> bool:
        """All the items stayed, and some may have come."""
        is_renamed = any(leaf.is_name for leaf in self.edit.gone)
        if all(item.label for item in added):
            rest = "$$$" + self.holes.new_name("ARGS")
            # Among options, a later one wins, so a default that was put first must stay first.
            comes_first = added and added[0] is new.items[0] and old.items and (old.is_element or old.kind == "object")
            self.holes.layout[old], self.holes.layout[new] = [rest], [*added, rest] if comes_first else [rest, *added]
            self.missing = self.missing or next(iter(added), None)
            return True
        if is_renamed and new.items[-1] not in added:
            self._first(old, new, old.items[: new.items.index(added[-1]) - len(added) + 2])
            return True
        if added == new.items[-1:] and added[0].kind == "object" and not is_renamed:
            return self._gained_options(old, added[0])
        return False

    def _gained_options(self, old: CodeNode, options: CodeNode) -> bool:
        """A call that had no options at all stands for those that have others."""
        if not options.items or not all(item.label for item in options.items) or old is not self.old.arguments:
            return False
        self.holes.layout[old] = [*old.items, "$$$"]
        self.missing, self._first_options = options.items[0], old
        for item in old.items:
            self._value(item)
        return True

    def _anywhere(self, old: CodeNode, new: CodeNode, item: CodeNode, added: list[CodeNode]) -> None:
        """One item, with any others before and after it."""
        before, after = "$$$" + self.holes.new_name("ARGS"), "$$$" + self.holes.new_name("REST")
        self.holes.layout[old], self.holes.layout[new] = [before, item, after], [before, *added, after]
        self.culprit = item if item.label else None
        if item not in self.twins:
            self._value(item)

    def _first(self, old: CodeNode, new: CodeNode, head: list[CodeNode]) -> None:
        """The first items, whatever follows them. More items have a place only in a fix that keeps the list's shape."""
        tail = [self.twins[item] for item in old.items[len(head) :]]
        is_same_call = self.old.called_name in self.twins
        is_merged = old is not self.old.arguments and old.parent and old.parent.called_name in self.edit.gone
        self.holes.layout[old] = head
        if not any(self._is_unwrapped(item, new) for item in head) and not (is_merged and is_same_call):
            rest = ["$$$" + self.holes.new_name("REST")] if tail or (new.items and (is_same_call or head[1:])) else []
            self.holes.layout[old] = [*head, *rest]
            self.holes.layout[new] = [*(item for item in new.items if item not in tail), *rest]
        for item in head:
            self._value(item)

    def _is_unwrapped(self, item: CodeNode, new: CodeNode) -> bool:
        """Whether the item was a call that went, and left its own arguments in the new list."""
        inner = item.arguments
        if inner is None or item.called_name in self.twins or not any(each in self.twins for each in inner.items):
            return False
        return self._new_list(inner) in (None, new)

    def _new_list(self, old: CodeNode) -> CodeNode | None:
        """The list that the old one became."""
        name = old.parent.called_name if old.parent else None
        same_call = next(
            (node for node in self.new.walk() if name in self.twins and node.called_name is self.twins[name]), None
        )
        homes = {self.twins[item].parent for item in old.items if item in self.twins}
        if same_call and same_call.arguments and (not homes or len(same_call.arguments.items) == len(old.items)):
            home: CodeNode | None = same_call.arguments
        elif old in self.twins:
            return self.twins[old]
        elif homes:
            home = homes.pop() if len(homes) == 1 else None
        else:
            home = self._in_same_place(old)
        is_alike = home is not None and (home.kind == old.kind or {home.kind, old.kind} <= _SEQUENCES)
        return home if home and is_alike and self.new.holds(home) and home not in self.holes.layout else None

    def _in_same_place(self, old: CodeNode) -> CodeNode | None:
        if old is self.old or old.parent is None:
            return self.new
        parent = self._in_same_place(old.parent)
        if parent is None or parent.kind != old.parent.kind or len(parent.parts) != len(old.parent.parts):
            return None
        return parent.parts[old.place]

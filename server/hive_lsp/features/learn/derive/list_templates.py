"""Generalises the lists in an edit: arguments, options and attributes."""

from hive_lsp.features.learn.derive import known_names
from hive_lsp.features.learn.derive.edits import Edit
from hive_lsp.features.learn.derive.names import CodeFile
from hive_lsp.features.learn.derive.template import Level, Template, Writer
from hive_lsp.features.learn.derive.tree import Node

_SEQUENCES = {"list", "set", "tuple"}


def template(source: CodeFile, edit: Edit, level: Level) -> Template:
    return _ListWriter(source, edit, level).write()


class _ListWriter(Writer):
    def _spread(self, old: Node) -> bool:
        """Lets any number of items stand where the fix left the items alone."""
        new = self._new_list(old)
        survivors = [item for item in old.items if item in self.twin]
        if new is None or any(map(self._is_awaited_now, survivors)):
            return False
        kept = [item for item in survivors if self.twin[item] in new.items]
        gone = [item for item in old.items if item not in kept]
        added = [item for item in new.items if item not in map(self.twin.get, kept)]
        positional = [self.twin[item] for item in kept if item.label is None]
        if positional != [item for item in new.items if item not in added and not item.label]:
            return False
        if not gone:
            return self._gained(old, new, added)
        labels = {item.label for item in added}
        flags = [item for item in gone if item.label and item.label not in labels and item.key[-1].lower() == "true"]
        is_array = old.kind in ("list", "array", "set") and len(gone) == 1 and len(added) <= 1
        if is_array or all(item.label for item in gone + added):
            self._around(old, new, gone[0], added)
        elif flags and not any(leaf.is_name and leaf.end <= old.start for leaf in self.edit.gone):
            # `shell=True` went, and the other arguments changed to suit.
            self._around(old, new, flags[0], added)
        else:
            self._head(old, new, old.items[: old.items.index(gone[-1]) + 1])
        return True

    def _gained(self, old: Node, new: Node, added: list[Node]) -> bool:
        is_renamed = any(leaf.is_name for leaf in self.edit.gone)
        label = next((item.label for item in added), None)
        if occasion := next(
            (item for item in old.items if label and item.label == known_names.OCCASIONS.get(label, "")), None
        ):
            self._around(old, new, occasion, [self.twin[occasion], *added])
            self.missing, self.culprit = label, None
        elif all(item.label for item in added):
            rest = "$$$" + self._name("ARGS")
            comes_first = added and added[0] is new.items[0] and old.items and all(item.label for item in old.items)
            self.lists[old], self.lists[new] = (
                [rest],
                [*added, rest] if comes_first and (old.is_element or old.kind == "object") else [rest, *added],
            )
            self.missing = self.missing or label
        elif is_renamed and new.items[-1] not in added:
            self._head(old, new, old.items[: new.items.index(added[-1]) - len(added) + 2])
        elif added == new.items[-1:] and added[0].kind == "object" and added[0].items and not is_renamed:
            return self._first_options(old, new, added[0])
        else:
            return False
        return True

    def _first_options(self, old: Node, new: Node, options: Node) -> bool:
        """A call that had no options at all stands for those that have others."""
        if not all(item.label for item in options.items):
            return False
        self.tails[old] = [*old.items, "{ $$$MORE }"]
        self.lists[options] = ["$$$MORE", *options.items]
        self.missing = options.items[0].label
        for item in old.items:
            self._value(item)
        return True

    def _around(self, old: Node, new: Node, item: Node, added: list[Node]) -> None:
        """One item, anywhere in the list."""
        before, after = "$$$" + self._name("ARGS"), "$$$" + self._name("REST")
        self.lists[old], self.tails[old] = [before, item], [before, item, after]
        self.lists[new] = [before, *added, after]
        self.culprit = item if item.label else None
        if item not in self.twin:
            self._value(item)

    def _head(self, old: Node, new: Node, head: list[Node]) -> None:
        """The first items, whatever follows them."""
        tail = [self.twin[item] for item in old.items[len(head) :]]
        self.lists[old], self.lists[new] = list(head), [item for item in new.items if item not in tail]
        # More arguments have a place in the fix only where it keeps the list's shape.
        is_unwrapped = any(
            item.arguments
            and item.called_name not in self.twin
            and self._new_list(item.arguments) in (None, new)
            and any(i in self.twin for i in item.arguments.items)
            for item in head
        )
        is_dissolved = (
            old is not self.old.arguments and old.parent is not None and old.parent.called_name in self.edit.gone
        )
        if is_unwrapped or (is_dissolved and new is self.new.arguments and self.old.called_name in self.twin):
            del self.lists[new]
        elif tail or (new.items and new.parent is not None and (self.old.called_name in self.twin or len(head) > 1)):
            after = "$$$" + self._name("REST")
            self.tails[old] = [*head, after]
            self.lists[new].append(after)
        for item in head:
            self._value(item)

    def _new_list(self, old: Node) -> Node | None:
        homes = {self.twin[item].parent for item in old.items if item in self.twin}
        name = old.parent.called_name if old.parent else None
        twin_name = self.twin.get(name) if name else None
        calls = [n for n in self.new.walk() if twin_name and n.called_name is twin_name]
        is_wrapped = calls and calls[0].arguments and len(calls[0].arguments.items) == len(old.items)
        if old in self.twin and not is_wrapped:
            return self.twin[old]
        if not homes or is_wrapped:
            homes = {calls[0].arguments if calls else self._same_place(old)}
        home = homes.pop() if len(homes) == 1 else None
        return (
            home
            if home and (home.kind == old.kind or {home.kind, old.kind} <= _SEQUENCES) and home not in self.lists
            else None
        )

    def _same_place(self, old: Node) -> Node | None:
        if old is self.old or old.parent is None:
            return self.new
        parent = self._same_place(old.parent)
        if parent is None or parent.kind != old.parent.kind or len(parent.parts) != len(old.parent.parts):
            return None
        return parent.parts[old.place]

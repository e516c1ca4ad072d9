"""Writes an edit as a pattern and a fix, with more or less of it turned into metavariables."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, Literal, NamedTuple

from hive_lsp.engine.ast_fix import METAVARIABLE
from hive_lsp.learn import lore
from hive_lsp.learn.edits import Edit
from hive_lsp.learn.names import ECMASCRIPT, Source
from hive_lsp.learn.printing import Layout, Part, show, shown
from hive_lsp.learn.tree import Node

Receiver = Literal["exact", "qualified", "named", "any"]


class Level(NamedTuple):
    """How general a pattern is. The default keeps everything."""

    values: Literal["exact", "shape", "names", "constants", "kinds", "any"] = "exact"
    """What stays of the values that the fix left alone: all; their calls, members and literals; their members;
    their literals; whether they are strings or numbers; or nothing."""
    spread: bool = False
    """Arguments that the fix left alone may be any number."""
    dropped: bool = False
    """A variable or a message that the fix removed may be any expression."""
    receiver: Receiver = "exact"
    """`qualified` may have more names before it, and `named` is any receiver that ends in the same word."""
    receivers: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """The receivers and the called names of the edit's other instances."""


class Template(NamedTuple):
    patterns: tuple[str, ...]
    """Spellings of the same mistake."""
    fix: str
    fixed: str
    """The new code as a pattern, in which what the fix added may vary."""
    constraints: Mapping[str, Any]
    missing: str | None
    """The label of the item that the fix added, where the pattern cannot tell that it is missing."""
    kept: tuple[Node, ...]
    """The old words and literals that the pattern spells out."""
    introduced: tuple[Node, ...]
    """The new words, literals and blocks that the fix spells out."""
    culprit: Node | None
    """The labelled item that the fix took out or changed."""
    layout: Layout
    named: Mapping[str, Node]
    """The old code that each metavariable stands for."""


# A fixed text needs no escaping or converting.
_NOT_PLAIN_TEXT = {"not": {"regex": """^("[^"]*"|'[^']*')$"""}}


def template(source: Source, edit: Edit, level: Level) -> Template:
    return _Writer(source, edit, level).write()


class _Writer:
    def __init__(self, source: Source, edit: Edit, level: Level) -> None:
        self.source, self.edit, self.level = source, edit, level
        self.old, self.new, self.twin = edit.old, edit.new, edit.twins
        self.named: dict[str, Node] = {}
        self.culprit: Node | None = None
        self.holes: dict[Node, str] = {}
        self.lists: dict[Node, list[Part]] = {}
        self.tails: dict[Node, list[Part]] = {}
        self.constraints: dict[str, Any] = {}
        self.missing: str | None = None
        self.used: list[str] = []

    def write(self) -> Template:
        self._open(self.old)
        self._repeat_holes()
        layout: dict[Node, str | Sequence[Part]] = {**self.lists, **self.holes}
        tails = list(self.tails.items())[:2]
        layouts = [layout | dict(chosen) for n in range(len(tails) + 1) for chosen in combinations(tails, n)]
        patterns = [show(self.old, variant) for variant in layouts]
        if (
            self.source.language == "ruby"
            and self.old.arguments
            and patterns[0].endswith("($$$ARGS)")
            and not self.missing
        ):
            # Without brackets, the pattern matches both ways to write the call.
            patterns += [patterns[0].replace("($$$ARGS)", " $$$ARGS")]
        kept = tuple(leaf for leaf in shown(self.old, layout) if leaf.named)
        if self.source.language in ("python", "ruby", "php", *ECMASCRIPT):
            requoted = {leaf: other for leaf in kept if (other := _requoted(leaf))}
            patterns += [show(self.old, variant | requoted) for variant in layouts]
        introduced = tuple(leaf for leaf in shown(self.new, layout) if leaf.named)
        fix = show(self.new, layout)
        free = {
            leaf: "$_" for leaf in introduced if leaf.is_word and not leaf.is_name and self.source.is_variable(leaf)
        }
        fixed = re.sub(
            r"(?<!\$)\$[A-Z0-9]+\b", "$_", re.sub(r"\$\$\$[A-Z0-9]+\b", "$$$", show(self.new, layout | free))
        )
        spellings = tuple(dict.fromkeys(patterns))
        return Template(
            spellings, fix, fixed, self.constraints, self.missing, kept, introduced, self.culprit, layout, self.named
        )

    def _name(self, wanted: str = "") -> str:
        names = [wanted, *(f"{wanted}{n}" for n in range(2, 10))] if wanted else []
        names += [first + second for first in ("", *"ABCDEFGHIJKL") for second in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
        self.used.append(next(name for name in names if name not in self.used))
        return self.used[-1]

    def _hole(self, node: Node, wanted: str = "", constraint: Mapping[str, Any] | None = None) -> None:
        name = self._name(wanted)
        self.holes[node], self.named[name] = f"${name}", node
        if node in self.twin:
            self.holes[self.twin[node]] = f"${name}"
        if constraint:
            self.constraints[name] = constraint

    def _repeat_holes(self) -> None:
        """`a && a.b` uses one value twice, and so may its fix."""
        by_key = {node.key: name for node, name in self.holes.items() if node in self.twin and not node.is_literal}
        for node in (*self.old.walk(), *self.new.walk()):
            repeats = node.key in by_key and node not in self.twin and not node.is_name and not node.is_block
            if repeats and (self.old in (node, *node.ancestors()) or node not in self.holes):
                self.holes[node] = by_key[node.key]

    def _open(self, node: Node) -> None:
        """Keeps the node's own shape, and decides about its parts."""
        if node.is_list and self.level.spread and self._spread(node):
            return
        for part in node.parts:
            if node.member and part is node.member[0]:
                self._receiver(part, node)
            elif part is self.old.called_name and len(self.level.names) > 1 and part in self.twin:
                self._hole(part, "NAME", {"regex": f"^({'|'.join(map(_escaped, self.level.names))})$"})
            elif part is node.callee or part is node.arguments:
                self._open(part)
            else:
                self._value(part)

    def _receiver(self, node: Node, member: Node) -> None:
        level = self.level
        is_subject = member in (self.old, self.old.callee) or node not in self.twin or member not in self.twin
        if node not in self.twin:
            is_own = node.base is not None and self.source.is_bound(node.base)
            if is_own and level.dropped and not any(part in self.twin for part in node.walk()):
                self._hole(node, "OBJ")
            else:
                self._open(node)
        elif not is_subject or "OBJ" in self.used:
            self._value(node)
        elif member not in (self.old, self.old.callee) and self._is_model(node):
            self._hole(node, "OBJ")
        elif member not in (self.old, self.old.callee) and node.base and not self.source.is_variable(node):
            return
        elif level.receiver == "any":
            self._hole(node, "OBJ")
        elif level.receiver == "named" and node.base:
            words = "|".join(_escaped(name.lstrip("_$@")) for name in level.receivers or node.key[-1:])
            self._hole(node, "OBJ", {"regex": rf"(?:\b|_)(?i:{words})$|{words.title().replace('|', '$|')}$"})
        elif level.receiver == "qualified":
            self._hole(node, "OBJ", {"regex": rf"\b{_escaped(node.key[-1])}$"})
        elif not node.base:
            self._open(node)

    def _is_model(self, node: Node) -> bool:
        """`User` in `User.where(…).first`: one class of many that answer the same chain of calls."""
        is_class = node.is_word and node.text[:1].isupper() and not self.source.is_module(node.text)
        return is_class and self.level.receiver == "any" and sum(leaf.is_name for leaf in self.edit.gone) > 1

    def _value(self, node: Node) -> None:
        level = self.level
        if node.is_block:
            self._block(node)
        elif any(node is aside for aside, _ in self.edit.aside):
            self._hole(node)
        elif node.is_word and METAVARIABLE.fullmatch(node.text):
            # PHP's `$_GET` would be read as a metavariable.
            self._hole(node, constraint={"regex": f"^{_escaped(node.text)}$"})
        elif not node.named or node.is_name or level.values == "exact":
            self._blocks_in(node)
        elif node not in self.twin:
            self._dropped(node)
        elif node.label is not None or node.core is not node or "splat" in node.kind or "spread" in node.kind:
            self._open(node)
        else:
            self._survivor(node)

    def _survivor(self, node: Node) -> None:
        values = self.level.values
        is_variable = node.base is not None and self.source.is_variable(node)
        if node.is_literal and values in ("kinds", "names"):
            is_typed = not self.old.arguments and (node.is_string or node.text[:1].isdigit())
            self._hole(node, constraint={"kind": node.kind}) if is_typed else None
        elif self._is_awaited_now(node):
            self._hole(node, constraint={"regex": r"^async\b"})
        elif values == "any" or (is_variable and not (values in ("shape", "names") and node.member)):
            self._hole(node, constraint=_NOT_PLAIN_TEXT if self._is_passed_on(node) else None)
        elif node.is_literal or node.base:
            if node.member and is_variable:
                self._hole(node.member[0])
        elif values in ("constants", "kinds"):
            self._hole(node)
        else:
            self._open(node)

    def _is_awaited_now(self, node: Node) -> bool:
        """An asynchronous callback, in a call that the fix changed so as to wait for it."""
        return node.key[0] == "async" and self.new.key[0] == "await" and bool(self.edit.gone)

    def _is_passed_on(self, node: Node) -> bool:
        """Whether the fix only put a call around this value, as `escape(…)` or `str(…)`."""
        twin = self.twin[node]
        home = next((outer for outer in twin.ancestors() if outer.core is not twin.core), None)
        call = home.parent if home and home.is_list else None
        name = call.called_name if call and call is not self.new else None
        is_new = name is not None and name not in self.twin.values()
        return is_new and not node.is_literal and not self.edit.gone

    def _dropped(self, node: Node) -> None:
        if not self.level.dropped or node.label is not None or node.core is not node:
            self._open(node)
        elif node.is_interpolated:
            inserted = next(child.kind for child in node.children if child.children)
            self._hole(node, "TEXT", {"kind": node.kind, "has": {"kind": inserted}})
        elif node.is_prose or (node.base and self.source.is_variable(node) and node.base not in self.twin):
            is_thrown = node.parent is not None and node.parent.kind in ("throw_statement", "raise_statement")
            self._hole(node, constraint={"kind": node.kind} if is_thrown else None)
        else:
            self._open(node)

    def _blocks_in(self, node: Node) -> None:
        for inner in node.walk():
            if inner.is_block:
                self._block(inner)

    def _block(self, node: Node) -> None:
        body = "$$$" + self._name("BODY")
        for side in filter(None, (node, self.twin.get(node))):
            lines = side.text.split("\n")
            if not side.text.startswith("{"):
                self.holes[side] = body
            elif side is node or len(lines) < 3:
                self.holes[side] = f"{{ {body} }}"
            else:
                margin = lines[1][: len(lines[1]) - len(lines[1].lstrip())].removeprefix(lines[-1].rstrip("}"))
                self.holes[side] = f"{{\n{margin}{body}\n}}"

    def _spread(self, old: Node) -> bool:
        """Lets any number of items stand where the fix left the items alone."""
        new = self._new_list(old)
        survivors = [item for item in old.items if item in self.twin]
        if new is None or any(self._is_passed_on(item) or self._is_awaited_now(item) for item in survivors):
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
        flags = [item for item in gone if item.label and item.label not in labels and item.parts[-1].is_literal]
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
            (item for item in old.items if label and item.label == lore.OCCASIONS.get(label, "")), None
        ):
            self._around(old, new, occasion, [self.twin[occasion], *added])
            self.missing, self.culprit = label, None
        elif all(item.label for item in added):
            rest = "$$$" + self._name("ARGS")
            self.lists[old], self.lists[new] = [rest], [rest, *added]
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
        if is_unwrapped:
            del self.lists[new]
        elif tail or (new.items and new.parent is not None and (self.old.called_name in self.twin or len(head) > 1)):
            after = "$$$" + self._name("REST")
            self.tails[old] = [*head, after]
            self.lists[new].append(after)
        for item in head:
            self._value(item)

    def _new_list(self, old: Node) -> Node | None:
        if old in self.twin:
            return self.twin[old]
        homes = {self.twin[item].parent for item in old.items if item in self.twin}
        if not homes:
            owner = old.parent
            name = owner.called_name if owner else None
            twin_name = self.twin.get(name) if name else None
            calls = [n for n in self.new.walk() if twin_name and n.called_name is twin_name]
            homes = {calls[0].arguments if calls else self._same_place(old)}
        home = homes.pop() if len(homes) == 1 else None
        return home if home and home.kind == old.kind and home not in self.lists else None

    def _same_place(self, old: Node) -> Node | None:
        if old is self.old or old.parent is None:
            return self.new
        parent = self._same_place(old.parent)
        if parent is None or parent.kind != old.parent.kind or len(parent.parts) != len(old.parent.parts):
            return None
        return parent.parts[old.place]


def _escaped(name: str) -> str:
    return re.sub(r"[$?.]", r"\\\g<0>", name)


def _requoted(leaf: Node) -> str | None:
    match = re.fullmatch(r"""(\w*)(['"])([^'"\n]*)\2""", leaf.text) if leaf.is_string else None
    return None if match is None else "{0}{1}{2}{1}".format(match[1], "'" if match[2] == '"' else '"', match[3])

"""Writes an edit as a pattern and a fix, with more or less of it turned into metavariables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Any, Literal, NamedTuple

from hive_lsp.learn.names import ECMASCRIPT, Source
from hive_lsp.learn.tree import Node


class Level(NamedTuple):
    """How general a pattern is. The default keeps everything."""

    values: Literal["exact", "shape", "constants", "any"] = "exact"
    """What stays of the values that the fix left alone: all, their calls and literals, only literals, or nothing."""
    spread: bool = False
    """Arguments that the fix left alone may be any number."""
    dropped: bool = False
    """A variable or a message that the fix removed may be any expression."""
    receiver: Literal["exact", "named", "any"] = "exact"
    """`named` is any receiver that ends in the same name."""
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


# A fixed text needs no escaping or converting.
_NOT_PLAIN_TEXT = {"not": {"regex": """^("[^"]*"|'[^']*')$"""}}

Part = Node | str
Layout = Mapping[Node, str | Sequence[Part]]


def twins(old: Node, new: Node) -> dict[Node, Node]:
    """For each piece of the old code that survives, where it is in the new."""
    found: dict[Node, Node] = {}
    taken: set[Node] = set()
    news = [node for node in new.walk() if node.named]
    labels = {node.label for node in news if node.label}
    for node in sorted((node for node in old.walk() if node.named), key=lambda node: -len(node.key)):
        if node in found or (node.is_list and not node.items and not node.is_element):
            continue
        same = [n for n in news if n.key == node.key and n not in taken and n.is_name == node.is_name]
        # `a=True` and `b=True` share a literal, not a value.
        same = [
            n for n in same if not node.is_literal or _label_of(n) == _label_of(node) or _label_of(node) not in labels
        ]
        if same:
            twin = min(same, key=lambda n: (n.kind != node.kind, _place(n) != _place(node)))
            inside = list(zip(node.walk(), twin.walk(), strict=False)) if node.kind == twin.kind else []
            found |= {a: b for a, b in inside if a.key == b.key} | {node: twin}
            taken.update(twin.walk())
    return found


def only_adds(old: Node, twin: Mapping[Node, Node]) -> bool:
    return all(leaf in twin for leaf in old.walk() if leaf.named and not leaf.children)


def _label_of(node: Node) -> str | None:
    return node.parent.label if node.parent else None


def _place(node: Node) -> int:
    return node.parent.parts.index(node) if node.parent and not node.parent.is_block else 0


def template(source: Source, old: Node, new: Node, level: Level) -> Template:
    return _Writer(source, old, new, level).write()


class _Writer:
    def __init__(self, source: Source, old: Node, new: Node, level: Level) -> None:
        self.source, self.old, self.new, self.level = source, old, new, level
        self.twin = twins(old, new)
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
        kept = tuple(leaf for leaf in _shown(self.old, layout) if leaf.named)
        if self.source.language in ("python", "ruby", "php", *ECMASCRIPT):
            requoted = {leaf: other for leaf in kept if (other := _requoted(leaf))}
            patterns += [show(self.old, variant | requoted) for variant in layouts]
        introduced = tuple(leaf for leaf in _shown(self.new, layout) if leaf.named)
        fix = show(self.new, layout)
        free = {
            leaf: "$_" for leaf in introduced if leaf.is_word and not leaf.is_name and self.source.is_variable(leaf)
        }
        fixed = re.sub(
            r"(?<!\$)\$[A-Z0-9]+\b", "$_", re.sub(r"\$\$\$[A-Z0-9]+\b", "$$$", show(self.new, layout | free))
        )
        return Template(tuple(dict.fromkeys(patterns)), fix, fixed, self.constraints, self.missing, kept, introduced)

    def _name(self, wanted: str = "") -> str:
        names = [wanted, *(f"{wanted}{n}" for n in range(2, 10))] if wanted else []
        names += [first + second for first in ("", *"ABCDEFGHIJKL") for second in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
        self.used.append(next(name for name in names if name not in self.used))
        return self.used[-1]

    def _hole(self, node: Node, wanted: str = "", constraint: Mapping[str, Any] | None = None) -> None:
        name = self._name(wanted)
        self.holes[node] = f"${name}"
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
        elif member not in (self.old, self.old.callee) and node.base and not self.source.is_variable(node):
            return
        elif level.receiver == "any":
            self._hole(node, "OBJ")
        elif level.receiver == "named" and node.base:
            tails = "|".join(_escaped(name.lstrip("_$@")) for name in level.receivers or node.key[-1:])
            self._hole(node, "OBJ", {"regex": f"(?i)({tails})$" if "|" in tails else f"(?i){tails}$"})
        elif not node.base:
            self._open(node)

    def _value(self, node: Node) -> None:
        level = self.level
        if node.is_block:
            self._block(node)
        elif not node.named or node.is_name or level.values == "exact":
            self._blocks_in(node)
        elif node not in self.twin:
            self._dropped(node)
        elif node.label is not None or node.core is not node or "splat" in node.kind or "spread" in node.kind:
            self._open(node)
        elif level.values == "any" or (node.base and self.source.is_variable(node) and not self._shapes(node)):
            self._hole(node, constraint=_NOT_PLAIN_TEXT if self._is_passed_on(node) else None)
        elif node.is_literal or node.base:
            if node.member and self.source.is_variable(node):
                self._hole(node.member[0])
        elif level.values == "constants":
            self._hole(node)
        else:
            self._open(node)

    def _is_passed_on(self, node: Node) -> bool:
        """Whether the fix only put a call around this value, as `escape(…)` or `str(…)`."""
        home = self.twin[node].parent
        call = home.parent if home and home.is_list else None
        name = call.called_name if call and call is not self.new else None
        is_new = name is not None and name not in self.twin.values()
        return is_new and not node.is_literal and only_adds(self.old, self.twin)

    def _shapes(self, node: Node) -> bool:
        return self.level.values == "shape" and node.member is not None

    def _dropped(self, node: Node) -> None:
        if not self.level.dropped or node.label is not None or node.core is not node:
            self._open(node)
        elif node.is_interpolated:
            inserted = next(child.kind for child in node.children if child.children)
            self._hole(node, "TEXT", {"kind": node.kind, "has": {"kind": inserted}})
        elif node.is_prose or (node.base and self.source.is_variable(node) and node.base not in self.twin):
            self._hole(node)
        else:
            self._open(node)

    def _blocks_in(self, node: Node) -> None:
        for inner in node.walk():
            if inner.is_block:
                self._block(inner)

    def _block(self, node: Node) -> None:
        body = "$$$" + self._name("BODY")
        for side in filter(None, (node, self.twin.get(node))):
            self.holes[side] = f"{{ {body} }}" if side.text.startswith("{") else body

    def _spread(self, old: Node) -> bool:
        """Lets any number of items stand where the fix left the items alone."""
        new = self._new_list(old)
        if new is None or any(item in self.twin and self._is_passed_on(item) for item in old.items):
            return False
        kept = [item for item in old.items if self.twin.get(item) in new.items]
        gone = [item for item in old.items if item not in kept]
        added = [item for item in new.items if item not in map(self.twin.get, kept)]
        positional = [item for item in kept if item.label is None]
        if [self.twin[item] for item in positional] != [
            item for item in new.items if item not in added and not item.label
        ]:
            return False
        if not gone and all(item.label for item in added):
            rest = "$$$" + self._name("ARGS")
            self.lists[old], self.lists[new] = [rest], [rest, *added]
            self.missing = self.missing or next((item.label for item in added), None)
            return True
        is_array = old.kind in ("list", "array", "set") and len(gone) == 1 and len(added) <= 1
        if is_array or (gone and all(item.label for item in gone + added)):
            before, after = "$$$" + self._name("ARGS"), "$$$" + self._name("REST")
            self.lists[old], self.tails[old] = [before, gone[0]], [before, gone[0], after]
            self.lists[new] = [before, *added, after]
            self._value(gone[0])
            return True
        if not gone:
            return False
        head = old.items[: old.items.index(gone[-1]) + 1]
        tail = [self.twin[item] for item in old.items[len(head) :]]
        after = "$$$" + self._name("REST")
        self.lists[old], self.tails[old] = list(head), [*head, after]
        self.lists[new] = [*(item for item in new.items if item not in tail), after]
        for item in head:
            self._value(item)
        return True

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
        return parent.parts[_place(old)]


def _escaped(name: str) -> str:
    return re.sub(r"[$?.]", r"\\\g<0>", name)


def _requoted(leaf: Node) -> str | None:
    match = re.fullmatch(r"""(\w*)(['"])([^'"\n]*)\2""", leaf.text) if leaf.is_string else None
    return None if match is None else "{0}{1}{2}{1}".format(match[1], "'" if match[2] == '"' else '"', match[3])


def _shown(node: Node, layout: Layout) -> Iterator[Node]:
    """The leaves whose own text is written."""
    parts = layout.get(node)
    if parts is None and (not node.children or node.is_block):
        yield node
    elif not isinstance(parts, str):
        for part in node.parts if parts is None else [*node.parts[1 : 1 + node.is_element], *parts]:
            yield from () if isinstance(part, str) else _shown(part, layout)


def show(node: Node, layout: Layout) -> str:
    """The node on one line and without comments, with the layout's text in place of its nodes."""
    parts = layout.get(node)
    if isinstance(parts, str):
        return parts
    if parts is not None:
        items = [part if isinstance(part, str) else show(part, layout) for part in parts]
        if node.is_element:
            return f"<{node.parts[1].text} {' '.join(items)}{' />' if node.text.endswith('/>') else '>'}"
        opener, closer = ("" if end.named else end.text for end in (node.children[0], node.children[-1]))
        padding = " " if node.text.startswith(("{ ", "{\n")) and node.kind in ("object", "hash") else ""
        return f"{opener}{padding}{', '.join(items)}{padding}{closer}"
    if not node.children or node.is_block:
        return node.text
    children = node.children
    if node.is_list and len(children) > 2 and children[-2].text == "," and "\n" in node.text:
        children = children[:-2] + children[-1:]
    text = show(children[0], layout)
    for left, right in pairwise(children):
        text += _gap(node, left, right) + show(right, layout)
    return text


def _gap(parent: Node, left: Node, right: Node) -> str:
    gap = parent.text[left.end - parent.start : right.start - parent.start]
    if parent.is_string:
        return gap
    if "\n" in gap and (right.is_block or left.key[-1:] == ("<block>",)) and not right.text.startswith("{"):
        return "\n    " if right.is_block else "\n"
    if "\n" in gap and (left.text in ("(", "[", ".") or right.text in (")", "]", ".", "?.")):
        return ""
    return " " if gap else ""

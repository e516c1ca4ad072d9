"""Writes an edit as a pattern and a fix, with more or less of it turned into metavariables."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, Literal, NamedTuple

from hive_lsp.core.engine.metavariables import METAVARIABLE
from hive_lsp.features.learn.derive.edits import Edit
from hive_lsp.features.learn.derive.names import ECMASCRIPT, CodeFile
from hive_lsp.features.learn.derive.printing import Layout, Part, requoted, show, shown
from hive_lsp.features.learn.derive.tree import Node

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
    any_callee: bool = False
    """The function may be called bare or on anything."""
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


class Writer:
    """Decides, for each value of the old code, whether it stays or becomes a metavariable."""

    def __init__(self, source: CodeFile, edit: Edit, level: Level) -> None:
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
            quoted = {leaf: other for leaf in kept if (other := requoted(leaf))}
            patterns += [show(self.old, variant | quoted) for variant in layouts]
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
            elif part is self.old.callee and self.level.any_callee and (name := self.old.called_name):
                self._hole(part, "FUNCTION", {"regex": rf"\b{name.text}$"})
            elif part is self.old.called_name and len(self.level.names) > 1 and part in self.twin:
                self._hole(part, "NAME", {"regex": f"^({'|'.join(map(_escaped, self.level.names))})$"})
            elif (
                "subscript" in node.kind and part is node.parts[0] and part.member and not self.source.is_variable(part)
            ):
                continue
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
            self._hole(node, "OBJ", _ending_in(level.receivers or node.key[-1:]))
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
        elif node.kind == "type_arguments" and node in self.twin and node.text[0] == "<" and level.values == "any":
            self.holes[node] = self.holes[self.twin[node]] = f"<$$${self._name('TYPES')}>"
        elif node.kind == "type_identifier" and node in self.twin and node.parent is self.old.arguments:
            self._hole(node)
        elif not node.named or node.is_name or node.kind == "type_arguments" or level.values == "exact":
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
        is_thrown = self.old.kind == "throw_statement"
        if node.is_literal and (values in ("kinds", "names") or is_thrown):
            is_typed = (is_thrown or len(self.old.parts) == 3) and (node.is_string or node.is_number)
            self._hole(node, constraint={"kind": node.kind}) if is_typed else None
        elif node.is_string and not node.is_interpolated and values == "any" and self._wrapper_of(node):
            self._hole(node, constraint={"kind": node.kind})
        elif constraint := self._trait(node):
            self._hole(node, constraint=constraint)
        elif values == "any" or (is_variable and not (values in ("shape", "names") and node.member)):
            self._hole(node, constraint=_NOT_PLAIN_TEXT if self._is_passed_on(node) else None)
        elif node.is_literal or node.base:
            if node.member and is_variable:
                self._hole(node.member[0])
        elif values in ("constants", "kinds"):
            self._hole(node)
        else:
            self._open(node)

    def _trait(self, node: Node) -> dict[str, str] | None:
        """What makes a value the wrong one here: that it is `async`, or failing all else its name, as `price`."""
        if self._is_awaited_now(node):
            return {"regex": r"^async\b"}
        if self.level.values != "names" or not node.is_word or len(node.text) < 4 or not self.new.called_name:
            return None
        words = [leaf for leaf in self.old.walk() if leaf.is_word and not leaf.is_name and leaf in self.twin]
        is_best = node is max(words, key=lambda leaf: len(leaf.text), default=None)
        return _ending_in([node.text]) if is_best and self.new.called_name in self.edit.came else None

    def _is_awaited_now(self, node: Node) -> bool:
        """An asynchronous callback, in a call that the fix changed so as to wait for it."""
        return node.key[0] == "async" and self.new.key[0] == "await" and bool(self.edit.gone)

    def _is_passed_on(self, node: Node) -> bool:
        """Whether the fix only put a call around this value, as `escape(…)` or `str(…)`."""
        return self._wrapper_of(node) is not None and not node.is_literal and not self.edit.gone

    def _wrapper_of(self, node: Node) -> Node | None:
        twin = self.twin[node]
        home = next((outer for outer in twin.ancestors() if outer.core is not twin.core), None)
        call = home.parent if home and home.is_list else None
        name = call.called_name if call and call is not self.new else None
        return None if name in self.twin.values() else name

    def _dropped(self, node: Node) -> None:
        if not self.level.dropped or node.label is not None or node.core is not node:
            self._open(node)
        elif node.is_interpolated:
            inserted = next(child.kind for child in node.children if child.children)
            self._hole(node, "TEXT", {"kind": node.kind, "has": {"kind": inserted}})
        elif (text := self._pieced_together(node)) is not None:
            only_text = {"not": {"regex": """^("[^"]*"|'[^']*'|[\\s+])*$"""}}
            self._hole(
                node, "TEXT", {"kind": node.kind, "has": {"kind": text.kind, "stopBy": "end"}, "all": [only_text]}
            )
        elif node.is_prose or (node.base and self.source.is_variable(node) and node.base not in self.twin):
            is_thrown = node.parent is not None and node.parent.kind in ("throw_statement", "raise_statement")
            self._hole(node, constraint={"kind": node.kind} if is_thrown else None)
        else:
            self._open(node)

    def _pieced_together(self, node: Node) -> Node | None:
        """The text in `"… = " + name`, where the fix wrote a whole text in its place."""
        is_joined = len(node.parts) == 3 and node.parts[1].text in ("+", "%")
        is_rewritten = is_joined and any(leaf.is_prose for leaf in self.edit.came)
        return next((leaf for leaf in node.walk() if leaf.is_prose), None) if is_rewritten else None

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
        raise NotImplementedError


def _ending_in(names: Sequence[str]) -> dict[str, str]:
    """`db` stands for `self.db`, `read_db` and `readDb`, but not for `mongodb`."""
    words = [_escaped(name.lstrip("_$@")) for name in names]
    in_camel_case = "".join(f"|{word[0].upper()}{word[1:]}$" for word in words if len(word) > 1)
    return {"regex": rf"(?:\b|_)(?i:{'|'.join(words)})${in_camel_case}"}


def _escaped(name: str) -> str:
    return re.sub(r"[$?.]", r"\\\g<0>", name)

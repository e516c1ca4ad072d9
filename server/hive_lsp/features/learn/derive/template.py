"""Writes an edit as a pattern and a fix, by putting metavariables in place of what the fix left alone."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple

from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.features.learn.derive.code_file import CodeFile
from hive_lsp.features.learn.derive.edits import TreeEdit
from hive_lsp.features.learn.derive.printing import Part, show, shown
from hive_lsp.features.learn.derive.tree import CodeNode

Rule = dict[str, Any]
Receiver = Literal["exact", "named", "any"]

_LETTERS = [first + second for first in ("", *ascii_uppercase) for second in ascii_uppercase]
# A fixed text needs no escaping or converting.
_NOT_PLAIN_TEXT = {"not": {"regex": """^("[^"]*"|'[^']*'|[\\s+])*$"""}}


class Level(NamedTuple):
    """How general a pattern is."""

    keeps: Literal["nothing", "kinds", "literals", "names", "shape"]
    """What stays of the values that the fix left alone: nothing; whether they are strings or numbers; their literals;
    their calls and members; or their calls, members and literals."""
    any_arguments: bool = False  # the arguments that the fix left alone may be any number
    any_removed: bool = False  # a variable or a message that the fix removed may be any expression
    receiver: Receiver = "exact"  # `named` is any receiver that ends in the same word
    peer_receivers: tuple[str, ...] = ()
    peer_names: tuple[str, ...] = ()
    """The receivers and the called names at the other places with this edit, which the pattern is to match too."""


class Holes:
    """The metavariables of one pattern, and the code that each stands for."""

    def __init__(self) -> None:
        self.layout: dict[CodeNode, str | Sequence[Part]] = {}
        self.constraints: dict[str, Rule] = {}
        self.nodes: dict[str, CodeNode] = {}
        self._names: list[str] = []

    def new_name(self, wanted: str = "") -> str:
        names = [wanted, *(f"{wanted}{number}" for number in range(2, 10))] if wanted else []
        self._names.append(next(name for name in (*names, *_LETTERS) if name not in self._names))
        return self._names[-1]

    def add(self, node: CodeNode, wanted: str = "", constraint: Mapping[str, Any] | None = None) -> str:
        name = self.new_name(wanted)
        self.layout[node], self.nodes[name] = f"${name}", node
        if constraint:
            self.constraints[name] = dict(constraint)
        return f"${name}"

    def add_block(self, block: CodeNode) -> str:
        """Any statements. It returns the metavariable without its braces."""
        body = "$$$" + self.new_name("BODY")
        self.layout[block] = f"{{ {body} }}" if block.text.startswith("{") else body
        return body


class Template:
    """Decides, for each value of the old code, whether it stays or becomes a metavariable."""

    def __init__(
        self, file: CodeFile, edit: TreeEdit, level: Level, suits_any_receiver: Callable[[CodeNode], bool]
    ) -> None:
        """`suits_any_receiver` tells whether the name of a member that changed means the same on every object."""
        self.file, self.edit, self.level, self._suits_any_receiver = file, edit, level, suits_any_receiver
        self.old, self.new, self.twins = edit.old, edit.new, edit.twins
        self.holes = Holes()
        self.missing: CodeNode | None = None
        """The labelled item that the fix added, where the pattern cannot tell that it is missing."""
        self.culprit: CodeNode | None = None  # the labelled item that the fix took out or changed
        self._first_options: CodeNode | None = None
        self._open(self.old)
        self._repeat_holes()
        layout = self.holes.layout
        self.pattern, self.fix = show(self.old, layout), show(self.new, layout)
        self.with_options: list[str] = []
        """Where the fix passed the first options of a call: the call without any, and the call with others."""
        if listed := self._first_options:
            heads = ([*listed.items], [*listed.items, "{ $$$ }"])
            self.with_options = [show(self.old, {**layout, listed: head}) for head in heads]
        self.kept = [leaf for leaf in shown(self.old, layout) if leaf.named]
        """The old words and literals that the pattern spells out."""
        self.introduced = [leaf for leaf in shown(self.new, layout) if leaf.named]
        """The words, literals and blocks that the fix spells out."""

    def _any_items(self, old: CodeNode) -> bool:
        """Lets any number of items stand in the list where the fix left them alone. False if that cannot be said."""
        raise NotImplementedError

    def _hole(self, node: CodeNode, wanted: str = "", constraint: Mapping[str, Any] | None = None) -> None:
        variable = self.holes.add(node, wanted, constraint)
        if twin := self.twins.get(node):
            # In `next(a for a in b)`, the generator's own brackets are the call's.
            lends_brackets = twin.kind == "generator_expression" and twin.parent and twin.parent.kind == "call"
            self.holes.layout[twin] = f"({variable})" if lends_brackets else variable

    def _repeat_holes(self) -> None:
        """`a && a.b` uses one value twice, and so may its fix."""
        layout = self.holes.layout
        by_key = {node.key: layout[node] for node in self.holes.nodes.values() if node in self.twins}
        for node in (*self.old.walk(), *self.new.walk()):
            is_value = not (node.is_name or node.is_block or node.is_literal)
            if is_value and node.key in by_key and node not in self.twins and node not in layout:
                layout[node] = by_key[node.key]

    def _open(self, node: CodeNode) -> None:
        """Keeps the node's own shape, and decides about its parts."""
        if node.is_list and self.level.any_arguments and self._any_items(node):
            return
        for part in node.parts:
            if node.member and part is node.member[0]:
                self._receiver(part, node)
            elif part is self.old.called_name and len(self.level.peer_names) > 1 and part in self.twins:
                self._hole(part, "NAME", {"regex": f"^({'|'.join(map(escaped, self.level.peer_names))})$"})
            elif "subscript" in node.kind and part is node.parts[0] and part.member and not self.file.is_variable(part):
                continue  # `os.environ` in `os.environ[key]` is the API
            elif part is node.callee or part is node.arguments:
                self._open(part)
            else:
                self._value(part)

    def _receiver(self, node: CodeNode, member: CodeNode) -> None:
        name, is_subject = member.parts[2], member in (self.old, self.old.callee)
        is_variable = self.file.is_variable(node)
        if node not in self.twins:
            is_all_gone = not any(part in self.twins for part in node.walk())
            if self.level.any_removed and is_all_gone and node.base and self.file.is_bound(node.base):
                self._hole(node, "OBJ")
            else:
                self._open(node)
        elif node.base and not is_variable and not is_subject:
            # `User` in `User.where(…).first` is one class of many that answer the same chain of calls.
            is_class = node.is_word and node.text[:1].isupper() and not self.file.is_module(node.text)
            if is_class and self.level.receiver == "any" and sum(leaf.is_name for leaf in self.edit.gone) > 1:
                self._hole(node, "OBJ")
        elif name not in self.twins and node.base and is_variable and not self._suits_any_receiver(name):
            self._hole(node, "OBJ", ending_in(self.level.peer_receivers or node.key[-1:]))
        elif "OBJ" in self.holes.nodes or (not is_subject and member in self.twins):
            self._value(node)
        elif self.level.receiver == "any":
            self._hole(node, "OBJ")
        elif self.level.receiver == "named" and node.base:
            self._hole(node, "OBJ", ending_in(self.level.peer_receivers or node.key[-1:]))
        elif not node.base:
            self._open(node)

    def _value(self, node: CodeNode) -> None:
        if node.is_block:
            self._block(node)
        elif any(node is aside for aside, _ in self.edit.aside):
            self._hole(node)
        elif node.kind == "type_arguments" and node in self.twins:
            self.holes.layout[node] = self.holes.layout[self.twins[node]] = ""  # the matcher passes over them
        elif node.kind == "type_identifier" and node in self.twins and node.parent is self.old.arguments:
            self._hole(node)
        elif not node.named or node.is_name or node.kind == "type_arguments":
            return
        elif node not in self.twins:
            self._removed(node)
        elif node.label is not None or node.core is not node or re.search("splat|spread", node.kind):
            self._open(node)
        else:
            self._survivor(node)

    def _survivor(self, node: CodeNode) -> None:
        """A value that the fix left alone."""
        keeps = self.level.keeps
        is_variable, is_wrapped = self.file.is_variable(node), self._is_wrapped(node)
        if node.is_literal and keeps in ("kinds", "names"):
            is_operand = len(self.old.parts) == 3 or (node.parent is not None and "subscript" in node.parent.kind)
            if is_operand and (node.is_string or node.is_number):
                self._hole(node, constraint={"kind": node.kind})
        elif node.is_string and not node.is_interpolated and keeps == "nothing" and is_wrapped:
            self._hole(node, constraint={"kind": node.kind})
        elif trait := self._trait(node):
            self._hole(node, constraint=trait)
        elif keeps == "nothing" or (is_variable and not (keeps in ("shape", "names") and node.member)):
            is_only_wrapped = is_wrapped and not node.is_literal and not self.edit.gone
            self._hole(node, constraint=_NOT_PLAIN_TEXT if is_only_wrapped else None)
        elif node.member and is_variable:
            self._hole(node.member[0])
        elif not node.is_literal and not node.base:
            self._hole(node) if keeps in ("literals", "kinds") else self._open(node)

    def _trait(self, node: CodeNode) -> Rule | None:
        """Failing all else, a value's name is what makes it the wrong one here, as `price` is for `float`."""
        if self.level.keeps != "names" or self.new.called_name not in self.edit.came:
            return None
        words = [leaf for leaf in self.old.leaves() if leaf.is_word and not leaf.is_name and leaf in self.twins]
        is_longest = node is max(words, key=lambda leaf: len(leaf.text), default=None)
        return ending_in([node.text]) if is_longest and len(node.text) > 3 else None

    def _is_wrapped(self, node: CodeNode) -> bool:
        """Whether the fix put a new call around this value, as `escape(…)` or `str(…)`."""
        twin = self.twins[node]
        home = next((outer for outer in twin.ancestors() if outer.core is not twin.core), None)
        call = home.parent if home and home.is_list else None
        name = call.called_name if call and call is not self.new else None
        return name is not None and name not in self.twins.values()

    def _removed(self, node: CodeNode) -> None:
        """A value that the fix took out, or changed inside."""
        if self.file.is_secret(node):
            self._hole(node, constraint={"kind": node.kind})
        elif not self.level.any_removed or node.label is not None or node.core is not node:
            self._open(node)
        elif (built := built_string(node)) and (node.is_string or any(leaf.is_prose for leaf in self.edit.came)):
            self._hole(node, "TEXT", built)
        elif node.is_prose or (self.file.is_variable(node) and node.base not in self.twins):
            self._hole(node)
        else:
            self._open(node)

    def _block(self, node: CodeNode) -> None:
        body = self.holes.add_block(node)
        if twin := self.twins.get(node):
            lines = twin.text.split("\n")
            if not twin.text.startswith("{") or len(lines) < 3:
                self.holes.layout[twin] = f"{{ {body} }}" if twin.text.startswith("{") else body
            else:
                margin = lines[1].removesuffix(lines[1].lstrip()).removeprefix(lines[-1].rstrip("}"))
                self.holes.layout[twin] = f"{{\n{margin}{body}\n}}"


def built_string(node: CodeNode) -> Rule | None:
    """If the node puts values into a text, the rule for any code that does so in the same way."""
    if node.is_interpolated:
        return {"kind": node.kind, "has": {"kind": next(child.kind for child in node.children if child.children)}}
    is_joined = len(node.parts) == 3 and node.parts[1].text in ("+", "%")
    text = next((leaf for leaf in node.walk() if leaf.is_prose), None) if is_joined else None
    return {"kind": node.kind, "has": {"kind": text.kind, "stopBy": "end"}, "all": [_NOT_PLAIN_TEXT]} if text else None


def ending_in(names: Iterable[str]) -> Rule:
    """`db` stands for `self.db`, `read_db` and `readDb`, but not for `mongodb`."""
    words = [escaped(name.lstrip("_$@")) for name in names]
    in_camel_case = "".join(f"|{word[0].upper()}{word[1:]}$" for word in words if len(word) > 1)
    return {"regex": rf"(?:\b|_)(?i:{'|'.join(words)})${in_camel_case}"}

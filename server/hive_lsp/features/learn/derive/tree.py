"""ast-grep's syntax tree, seen through the few roles that every grammar shares: call, member, list, block."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from ast_grep_py import SgNode, SgRoot

Key = tuple[str, ...]
Range = tuple[int, int]  # of offsets into a text

BLOCK = "<block>"
_BLOCKS = re.compile(
    r"^(?:block|statement_block|compound_statement|class_body|declaration_list|body_statement|statements"
    r"|constructor_body|interface_body|switch_body|switch_block|expression_switch_statement|do_block)$"
)
_ARGUMENTS = {"argument_list", "arguments", "value_arguments", "token_tree", "literal_value"}
_COLLECTIONS = {"object", "dictionary", "hash", "list", "array", "tuple", "set", "field_initializer_list"}
_ELEMENTS = {"jsx_opening_element", "jsx_self_closing_element"}
# Grouping that some grammars have and others lack.
_TRANSPARENT = {"navigation_suffix", "call_suffix", "statement_list"}
_ONE_WORD = {"string_content", "variable_name", "predefined_type"}
_NAME_KINDS = {"type_identifier", "predefined_type", "optional_chain", "shorthand_property_identifier"}
_FUNCTION = re.compile(r"function|method_de|lambda|func_literal|constructor_de|^method$")
_DOTS = {".", "?.", "->", "?->", "::", "&."}
_SEPARATORS = {",", ";", "\\\n", "\n", ""}
_CONSTANT = re.compile(r"true|false|none|null|nil|nullptr|undefined|nan|-?\.?\d[\w.]*", re.IGNORECASE)
_STRINGS = re.compile(r"(?:string|string_literal)$")
_OPTION = re.compile(r"""\w*["'](?:[\w+*-]{0,16}|(?:%\w|[yYmMdDhHsST]|\\\w|\W){1,24})["']""")
_WORD = re.compile(r"[@$]*[^\W\d][\w$]*[?!]?")


class CodeNode:
    """A node without its comments. Children are read on first use, since a fix touches little of a file."""

    def __init__(self, raw: SgNode, parent: CodeNode | None) -> None:
        self.raw, self.parent = raw, parent
        self.kind, self.text, self.named = raw.kind(), raw.text(), raw.is_named()
        where = raw.range()
        self.start, self.end = self.range = where.start.index, where.end.index

    @cached_property
    def children(self) -> list[CodeNode]:
        if (self.is_string and not self.is_interpolated) or self.kind in _ONE_WORD:
            return []
        flat = [part for c in self.raw.children() for part in (c.children() if c.kind() in _TRANSPARENT else [c])]
        return [CodeNode(child, self) for child in flat if "comment" not in child.kind()]

    @cached_property
    def parts(self) -> list[CodeNode]:
        """The children that carry meaning."""
        return [child for child in self.children if self.is_string or child.text not in _SEPARATORS]

    @cached_property
    def key(self) -> Key:
        """Equal for two nodes that differ only in layout, quotes, the order of named items, or inside their blocks."""
        if self.is_block:
            return (BLOCK,)
        if not self.children:
            return (self.text.replace("'", '"') if self.is_string else self.text,)
        parts = sorted(self.parts, key=lambda part: part.label or "") if self.is_list else self.parts
        return tuple(token for part in parts for token in part.key)

    @cached_property
    def core(self) -> CodeNode:
        """The node inside any wrappers that add no text."""
        is_wrapper = len(self.parts) == 1 and self.parts[0].named and not self.is_block and not self.is_list
        return self.parts[0].core if is_wrapper else self

    @cached_property
    def is_block(self) -> bool:
        return self.parent is None or _BLOCKS.match(self.kind) is not None

    @property
    def is_function(self) -> bool:
        return self.named and _FUNCTION.search(self.kind) is not None and self.arguments is None

    @property
    def is_list(self) -> bool:
        return self.kind in _ARGUMENTS or self.kind in _COLLECTIONS or self.is_element

    @property
    def is_element(self) -> bool:
        """A JSX tag, which is both a call and the list of its attributes."""
        return self.kind in _ELEMENTS

    @cached_property
    def items(self) -> list[CodeNode]:
        """What a list holds."""
        named = [part for part in self.parts if part.named]
        return named[1:] if self.is_element else named

    @cached_property
    def label(self) -> str | None:
        """The name of an item written as `name=value` or `name: value`."""
        if self.kind == "shorthand_property_identifier":
            return self.text
        if self.parent and self.parent.is_list and len(self.parts) == 3 and self.parts[1].text in ("=", ":", "=>"):
            return None if "function" in self.kind else self.parts[0].text.strip("'\":")
        return None

    @cached_property
    def arguments(self) -> CodeNode | None:
        """The list of a call, a constructor, a struct's literal or a tag."""
        if self.is_element:
            return self
        return None if self.is_list else next((part for part in self.parts[1:] if part.kind in _ARGUMENTS), None)

    @cached_property
    def member(self) -> tuple[CodeNode, CodeNode] | None:
        """The receiver and the name of `a.b`. Some grammars put the arguments in the same node."""
        if len(self.parts) >= 3 and self.parts[1].text in _DOTS and not self.is_string:
            return self.parts[0], self.parts[2]
        return None

    @cached_property
    def callee(self) -> CodeNode | None:
        """What a call calls: a name, a member, or the call itself where it holds its own receiver."""
        if self.arguments is None:
            return None
        return self if self.member else next((part for part in self.parts if part.named), None)

    @property
    def called_name(self) -> CodeNode | None:
        """The `f` of `f()` or `a.f()`."""
        if self.callee is None:
            return None
        if self.callee.member:
            return self.callee.member[1]
        return self.callee if self.callee.is_word else None

    @property
    def is_called(self) -> bool:
        """For a name or a member."""
        return self.callee is self or any(
            outer.callee is self or outer.called_name is self for outer in list(self.ancestors())[:2]
        )

    @property
    def receiver(self) -> CodeNode | None:
        """The `a` of `a.b` or `a.b()`."""
        subject = self.callee or self
        return subject.member[0] if subject.member else None

    @property
    def base(self) -> CodeNode | None:
        """The first name of `a` or `a.b.c`; None for anything else."""
        core = self.core
        if core.member and core.arguments is None:
            return core.member[0].base
        return core if core.is_word else None

    @property
    def place(self) -> int:
        """Its position among its parent's parts."""
        return self.parent.parts.index(self) if self.parent and not self.parent.is_block else 0

    @cached_property
    def is_string(self) -> bool:
        return self.named and _STRINGS.search(self.kind) is not None

    @cached_property
    def is_interpolated(self) -> bool:
        return self.is_string and any(re.search("interpolation|substitution", c.kind()) for c in self.raw.children())

    @property
    def is_literal(self) -> bool:
        core = self.core
        return not core.children and core.named and (core.is_string or _CONSTANT.fullmatch(core.text) is not None)

    @property
    def is_number(self) -> bool:
        return self.is_literal and self.text.lstrip("-.")[:1].isdigit()

    @property
    def is_prose(self) -> bool:
        return self.is_string and " " in self.text

    @property
    def is_data(self) -> bool:
        """A string that is a name, a path or a message, as against a mode, an algorithm or a date format."""
        return self.is_string and not _OPTION.fullmatch(self.text)

    @property
    def is_word(self) -> bool:
        return not self.children and self.named and not self.is_literal and _WORD.fullmatch(self.text) is not None

    @property
    def is_name(self) -> bool:
        """Whether it names a member, a function, a type or a label, rather than standing for a value."""
        parent = self.parent
        if parent is None:
            return False
        if parent.is_string and "identifier" not in self.kind and not self.children:
            return True
        if parent.core is self.core and parent.core is not parent:
            return parent.is_name
        return (
            (parent.member is not None and parent.member[1] is self)
            or (parent.callee is self and self.is_word)
            or (parent.label is not None and parent.parts[0] is self)
            or self.kind in _NAME_KINDS
        )

    @property
    def is_free(self) -> bool:
        """Whether it is a word that a scope or an import must bind: not a member's name, and not a label."""
        parent = self.parent
        if parent is None or not self.is_word or parent.is_string:
            return False
        is_label = parent.label is not None and parent.parts[0] is self
        return not is_label and not (parent.member and parent.member[1] is self)

    def walk(self) -> Iterator[CodeNode]:
        """This node and all below it, but nothing inside a nested block."""
        yield self
        for part in self.parts:
            yield from [part] if part.is_block else part.walk()

    def leaves(self) -> list[CodeNode]:
        """Its words, literals and blocks."""
        return [leaf for leaf in self.walk() if leaf.named and (leaf.is_block or not leaf.children)]

    def ancestors(self) -> Iterator[CodeNode]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def holds(self, other: CodeNode) -> bool:
        return self.start <= other.start and other.end <= self.end

    def covering(self, start: int, end: int) -> CodeNode:
        """The smallest node, at or below this one, that holds the range."""
        inner = next((child for child in self.children if child.start <= start and end <= child.end), None)
        return inner.covering(start, end) if inner else self

    def occurrences(self, word: str) -> list[SgNode]:
        """Inside blocks too."""
        return self.raw.find_all(regex=f"^{re.escape(word)}$") if word in self.text else []


def parse(text: str, language: str) -> CodeNode:
    return CodeNode(SgRoot(text, language).root(), None)


def is_broken(node: CodeNode) -> bool:
    return node.raw.find(kind="ERROR") is not None

"""A text's ast-grep tree, as nodes that know their place and their normal form. Offsets count code points.

A node is wrapped only when something asks for it, so the work follows the places of interest and not the file's size.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from hive_lsp.core.syntax.forms import Spelling


class Form(NamedTuple):
    """What a node says, apart from how it is spelt."""

    kind: str
    parts: tuple[Term, ...] = ()
    text: str | None = None  # of a token, or the value of a string with no code in it
    marks: frozenset[str] = frozenset()  # how it was spelt, such as `?.` or its quotes
    inner: Term | None = None  # what it stands for, if it only wraps another node
    wrapping: str = ""  # and how it wraps it
    is_closed: bool = False  # its parts are all of it, although no bracket ends them


class Term:
    """A node of the tree, or one that the normal form has and the tree lacks."""

    __slots__ = ("_children", "_form", "_nodes", "code", "end", "is_named", "kind", "node", "parent", "start")

    def __init__(self, code: ParsedCode, node: SgNode, parent: Term | None) -> None:
        self.code, self.node, self.parent = code, node, parent
        self.kind, self.is_named = node.kind(), node.is_named()
        bounds = node.range()
        self.start, self.end = bounds.start.index, bounds.end.index
        self._nodes: list[SgNode] | None = None
        self._children: dict[int, Term] = {}
        self._form: Form | None = None

    @property
    def text(self) -> str:
        return self.code.text[self.start : self.end]

    @property
    def form(self) -> Form:
        if self._form is None:
            self._form = self.code.spelling.form_of(self)
        return self._form

    @property
    def children(self) -> list[Term]:
        return [self._child(index) for index in range(len(self._child_nodes()))]

    @property
    def named_children(self) -> list[Term]:
        return [child for child in self.children if child.is_named and not child.is_comment]

    @property
    def is_comment(self) -> bool:
        return self.kind.endswith("comment")

    def field(self, name: str) -> Term | None:
        node = self.node.field(name)
        return None if node is None else self._child(self._child_nodes().index(node))

    def is_in_field(self, name: str) -> bool:
        return self.parent is not None and self.node in self.parent.node.field_children(name)

    def child_at(self, offset: int) -> Term | None:
        nodes = self._child_nodes()
        index = bisect_right(nodes, offset, key=_end_of)
        child = self._child(index) if index < len(nodes) else None
        return child if child and child.start <= offset else None

    def ancestors(self) -> Iterator[Term]:
        term = self.parent
        while term:
            yield term
            term = term.parent

    def descendants(self) -> Iterator[Term]:
        """In source order."""
        pending = self.children[::-1]
        while pending:
            term = pending.pop()
            yield term
            pending += term.children[::-1]

    def _child_nodes(self) -> list[SgNode]:
        if self._nodes is None:
            self._nodes = self.node.children()
            self.code.opened.append(self)
        return self._nodes

    def _child(self, index: int) -> Term:
        child = self._children.get(index)
        if child is None:
            child = self._children[index] = Term(self.code, self._child_nodes()[index], self)
        return child

    def close(self) -> None:
        self._nodes, self._children, self._form = None, {}, None


def _end_of(node: SgNode) -> int:
    return node.range().end.index


class MadeTerm(Term):
    """A part of `whole` that has no node of its own, such as the `a.b` of a Java call `a.b()`."""

    __slots__ = ("is_expression",)

    def __init__(self, whole: Term, form: Form, span: tuple[int, int], *, is_expression: bool = False) -> None:
        self.code, self.node, self.parent = whole.code, whole.node, whole
        self.kind, self.is_named = form.kind, form.kind.isidentifier()
        self.start, self.end = span
        self._nodes, self._children, self._form = [], {}, form
        self.is_expression = is_expression  # a pattern or a metavariable may match it on its own


class ParsedCode:
    """One parsed text."""

    def __init__(self, text: str, root: SgNode, spelling: Spelling) -> None:
        self.text, self.spelling = text, spelling
        self.opened: list[Term] = []
        self.root = self._last = Term(self, root, None)
        self._words: dict[str, list[int]] = {}

    def term_at(self, offset: int) -> Term:
        """The smallest node that covers an offset. The search starts from the last one, which is often near."""
        term = self._last
        while term.parent and not term.start <= offset < term.end:
            term = term.parent
        # A name that is elsewhere a keyword has that keyword as its child.
        while term.kind not in self.spelling.names and (child := term.child_at(offset)):
            term = child
        self._last = term
        return term

    def term_of(self, node: SgNode) -> Term | None:
        """None for a node with no width, which the parser made up."""
        term: Term | None = self.root
        start = node.range().start.index
        while term and term.node != node:
            term = term.child_at(start)
        return term

    def offsets_of(self, word: str) -> list[int]:
        """Where the text has a sign, or a whole word. Comments and strings count."""
        if word not in self._words:
            text, offsets = self.text, []
            is_word = word.isidentifier()
            start = text.find(word) if word else -1
            while start >= 0:
                end = start + len(word)
                before, after = text[start - 1 : start], text[end : end + 1]
                if not (is_word and (before.isalnum() or after.isalnum() or "_" in (before, after))):
                    offsets.append(start)
                start = text.find(word, end)
            self._words[word] = offsets
        return self._words[word]

    def close(self) -> None:
        """Breaks the cycles between nodes. The garbage collector cannot see how large a tree they keep alive."""
        for term in self.opened:
            term.close()
        del self.opened, self.root, self._last

"""The one place where a fix is verified: the result is parsed, and compared with the code as it was."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from hive_lsp.core.engine.fixing.excerpt import Excerpt
from hive_lsp.core.engine.fixing.model import Withheld
from hive_lsp.core.engine.fixing.rendering import Placed, Rendering
from hive_lsp.core.engine.fixing.tokens import Token
from hive_lsp.core.engine.fixing.tree import Node, Range, parse
from hive_lsp.core.engine.fixing.writers import writer_of

_BRACKETED_KIND = re.compile(r"paren|tuple|generator")
# These mean something else, or nothing, outside a list of arguments.
_ARGUMENT_KIND = re.compile(r"keyword_argument|splat|spread|variadic")
_REGROUPED = "it would change how the code is grouped"


class FixVerifier:
    """Tries texts in the place of one match. Each check raises `Withheld` with its reason."""

    def __init__(self, file: Node, excerpt: Excerpt, language: str) -> None:
        self.excerpt = excerpt
        self.characters_parsed = 0
        self._file, self._language = file, language
        self._writer = writer_of(language)

    def parsed(self, text: str) -> Node:
        """The excerpt's tree with `text` in the place of the match, in fitting quotes. It has no new syntax error."""
        result = self.excerpt.with_text(text)
        self.characters_parsed += len(result)
        tree = parse(result, self._language)
        if (requoted := self._writer.requoted(tree, (self.excerpt.start, self.excerpt.start + len(text)))) != text:
            tree = parse(self.excerpt.with_text(requoted), self._language)
        error = self._writer.syntax_error(tree)
        if tree.count_errors() > self.excerpt.errors or (error and error != self._old_error):
            raise Withheld(f"the result would not be valid code{f': {error}' if error else ''}")
        return tree

    def check_grouping(self, tree: Node, rendering: Rendering, *, is_bracketed: bool, may_be_several: bool) -> None:
        """Each captured part is still one unit, and so is the result in its surroundings."""
        start = self.excerpt.start
        for placed in rendering.tokens:
            if placed.token.part is not None and not placed.token.is_pasted:
                self._check_part(tree, placed, start + is_bracketed)
        end = start + len(rendering.text) + 2 * is_bracketed
        first, last = tree.code_in(start, end)
        if is_bracketed and not _is_bracketed(tree, first, last):
            raise Withheld(_REGROUPED)
        old = self.excerpt.tree.covering(start, self.excerpt.end)
        if not self._is_unit(tree, (first, last), old, may_be_several=may_be_several):
            raise Withheld(_REGROUPED)
        if not self._old_surroundings <= _surroundings(tree, (start, end), (first, last)):
            raise Withheld(_REGROUPED)

    def check_neighbours(self, tree: Node, text: str) -> None:
        """After a deletion, the code on each side is what it was, and nothing has moved into the gap."""
        old, start, end = self.excerpt.tree, self.excerpt.start, self.excerpt.end
        shift = len(text) - (end - start)
        for node, moved in ((_neighbour(old, start, -1), 0), (_neighbour(old, end, 1), shift)):
            if node:
                now = tree.covering(node.start + moved, node.end + moved)
                if now.text != node.text or _role(now) != _role(node):
                    raise Withheld("the code beside it would take its place")

    @cached_property
    def _old_error(self) -> str | None:
        return self._writer.syntax_error(self.excerpt.tree)

    @cached_property
    def _old_surroundings(self) -> set[Range]:
        match = (self.excerpt.start, self.excerpt.end)
        return _surroundings(self.excerpt.tree, match, match)

    def _is_unit(self, tree: Node, code: Range, old: Node, *, may_be_several: bool) -> bool:
        """`old` is what the code was before the fix."""
        node = tree.covering(*code)
        if node.range == code and self._writer.is_misread(node, old):
            return False
        return _is_whole(tree, *code, may_be_several=may_be_several) and not self._writer.merges_with_parent(node)

    def _check_part(self, tree: Node, placed: Placed, shift: int) -> None:
        start, end = (edge + shift for edge in placed.range)
        offset = placed.token.offset or 0
        old = self._file.covering(offset, offset + len(placed.token.text))
        was_one_node = old.range == (offset, offset + len(placed.token.text))
        if placed.is_bracketed and not _is_bracketed(tree, start - 1, end + 1):
            raise Withheld(_REGROUPED)
        if not self._is_unit(tree, tree.code_in(start, end), old, may_be_several=not was_one_node):
            raise Withheld(_REGROUPED)
        if was_one_node and _ARGUMENT_KIND.search(old.kind) and tree.covering(start, end).kind != old.kind:
            raise Withheld(f"`{placed.token.text}` can only be an argument")


def check_kept(text: str, kept: Iterable[str]) -> None:
    """The comments of the match, and its marks that the pattern knew nothing of, are all in the result."""
    for piece, count in Counter(kept).items():
        if text.count(piece) < count:
            raise Withheld(f"it would drop `{piece.partition(chr(10))[0]}`")


def check_unseen_kept(file: Node, unseen: Sequence[Token], result: Sequence[Token]) -> None:
    """Code that the pattern says nothing of, such as an `else`, is still in the result."""
    kept = {token.offset for token in result}
    for token in unseen:
        offset = token.offset or 0
        parent = file.covering(offset, offset + len(token.text)).parent
        if parent and parent.kind == "comparison_operator":
            raise Withheld("the pattern covers only a part of a chained comparison")
        if offset not in kept:
            line = file.source[offset : offset + 60].partition("\n")[0]
            raise Withheld(f"it would drop `{line}`, which the pattern does not cover")


def _is_whole(tree: Node, start: int, end: int, *, may_be_several: bool) -> bool:
    """Whether the range is one node, or some statements, or with `may_be_several` any run of siblings."""
    node = tree.covering(start, end)
    ends = (end, end + 1) if tree.source.startswith(";", end) else (end,)
    if node.start == start and tree.code_in(*node.range)[1] in ends:
        return True
    last = next((child for child in node.children if child.start < end <= child.end), None)
    is_aligned = any(c.start == start for c in node.children) and last and tree.code_in(*last.range)[1] in ends
    return bool(is_aligned) and (may_be_several or node.is_block)


def _is_bracketed(tree: Node, start: int, end: int) -> bool:
    node = tree.covering(start, end)
    return node.range == (start, end) and bool(_BRACKETED_KIND.search(node.kind))


def _surroundings(tree: Node, text: Range, code: Range) -> set[Range]:
    """How far each node around the code reaches beyond the text, on the left and on the right."""
    node = tree.covering(*code)
    end = text[1] + tree.source.startswith(";", text[1])
    reaches = {
        (max(text[0] - outer.start, 0), max(tree.code_in(*outer.range)[1] - end, 0))
        for outer in (node, *node.ancestors())
        if outer.parent
    }
    return reaches - {(0, 0)}


def _neighbour(tree: Node, offset: int, direction: int) -> Node | None:
    """The nearest whole item before the offset (-1) or after it (1)."""
    node = tree.covering(offset, offset)
    for outer in (node, *node.ancestors()):
        beyond = [i for i in outer.items if (i.start >= offset if direction > 0 else i.end <= offset)]
        if beyond:
            return beyond[0 if direction > 0 else -1]
    return None


def _role(node: Node) -> list[str]:
    return [outer.kind for outer in node.outermost().ancestors() if not outer.is_block]

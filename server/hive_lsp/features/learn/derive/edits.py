"""Compares two syntax trees and finds the separate edits between them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from hive_lsp.features.learn.derive.aligning import DEFINITION, Pair, align, flat, is_definition
from hive_lsp.features.learn.derive.node_matching import find_twins
from hive_lsp.features.learn.derive.tree import Node, is_broken

_MAX_TOKENS = 600


class Edit:
    """The smallest piece of code that holds some changes and says what is wrong, before and after."""

    def __init__(self, old: Node, new: Node, changes: tuple[Pair, ...], aside: tuple[Pair, ...]) -> None:
        """`aside` are parts that changed for reasons of their own, which this edit takes as unchanged."""
        self.old, self.new, self.changes, self.aside = old, new, changes, aside

    @cached_property
    def twins(self) -> dict[Node, Node]:
        return find_twins(self.old, self.new, self.aside)

    @cached_property
    def gone(self) -> list[Node]:
        """The words, literals and blocks that did not survive."""
        return [leaf for leaf in _leaves(self.old) if leaf not in self.twins]

    @cached_property
    def came(self) -> list[Node]:
        stayed = set(self.twins.values())
        return [leaf for leaf in _leaves(self.new) if stayed.isdisjoint((leaf, *leaf.ancestors()))]

    def narrowed(self, is_wanted: Callable[[Pair], bool]) -> "Edit":
        """Without the changes to other options of the same call."""
        wanted = tuple(filter(is_wanted, self.changes))
        others = [_widest(pair, self.old, wanted) for pair in self.changes if pair not in wanted]
        if not others or not all(_is_in_option(old, self.old) for old, _ in wanted):
            return self
        aside = tuple(dict.fromkeys([*self.aside, *others]))
        return Edit(self.old, self.new, wanted, _outermost(aside))


def _is_in_option(node: Node, top: Node) -> bool:
    return any(outer.label and top.holds(outer) for outer in node.ancestors())


def _outermost(pairs: Sequence[Pair]) -> tuple[Pair, ...]:
    return tuple(pair for pair in pairs if not any(other in pair[0].ancestors() for other, _ in pairs))


def _leaves(node: Node) -> list[Node]:
    return [leaf for leaf in node.walk() if leaf.named and (leaf.is_block or not leaf.children)]


class TreeDiff(NamedTuple):
    is_incidental: Callable[[Node, Node], bool]
    edits: list[Edit]
    incidental: list[Pair]
    blocks: list[Pair]
    """The blocks whose content changed."""
    removed: list[tuple[Node, int]]
    """Each statement that went, with the offset in the new text where it stood."""
    added: list[tuple[Node, Node, Node]]
    """Each new statement, with the old and the new form of the statement that it follows."""
    wrapped: list[tuple[list[Node], Node]]
    """Old statements, and the new one whose block they now fill."""


def compare(old: Node, new: Node, is_incidental: Callable[[Node, Node], bool]) -> TreeDiff:
    found = TreeDiff(is_incidental, [], [], [], [], [], [])
    _compare_blocks(old, new, found)
    return found


def changed_part(old: Node, new: Node) -> tuple[int, int]:
    """The offsets of the new node, less the parts at either end that are as they were."""
    same = [a.key == b.key for a, b in zip(old.parts, new.parts, strict=False)]
    same_from_end = [a.key == b.key for a, b in zip(old.parts[::-1], new.parts[::-1], strict=False)]
    head, tail = [*same, False].index(False), [*same_from_end, False].index(False)
    start, end = new.parts[head - 1].end if head else new.start, new.parts[-tail].start if tail else new.end
    return min(start, end), max(start, end)


def is_import(node: Node) -> bool:
    return (
        re.match(r"import_|future_import|use_declaration|using_directive|preproc_include|namespace_use", node.kind)
        is not None
    )


def _compare_blocks(old: Node, new: Node, found: TreeDiff) -> None:
    olds, news = ([part for part in block.parts if part.named] for block in (old, new))
    wrapped = list(_wrapped(olds, news))
    found.wrapped.extend(wrapped)
    olds = [a for a in olds if not any(a in inner for inner, _ in wrapped)]
    news = [b for b in news if not any(b is outer for _, outer in wrapped)]
    pairs = align(olds, news)
    partner = {b: a for a, b in pairs}
    kept, at = dict(pairs), new.start
    for a in olds:
        if a in kept:
            at = kept[a].end + 1
        else:
            found.removed.append((a, at))
    found.added.extend((b, partner[last], last) for last, b in pairwise(news) if b not in partner and last in partner)
    for a, b in pairs:
        if a.text == b.text or is_import(a):
            continue
        if a.key != b.key and not a.is_block:
            found.edits.extend(
                edit for edit in _edits(a, b, found) if not is_broken(edit.old) and not is_broken(edit.new)
            )
        for inner_old, inner_new in _align_blocks(*([n for n in side.walk() if n.is_block] for side in (a, b))):
            if inner_old.text != inner_new.text:
                found.blocks.append((inner_old, inner_new))
                _compare_blocks(inner_old, inner_new, found)


def _wrapped(olds: Sequence[Node], news: Sequence[Node]) -> Iterator[tuple[list[Node], Node]]:
    old_texts, new_texts = ({flat(node): node for node in side} for side in (olds, news))
    for text, new in new_texts.items():
        if text in old_texts or not any(old in text for old in old_texts.keys() - new_texts.keys()):
            continue
        block = next((node for node in new.walk() if node.is_block), None)
        inner = [flat(part) for part in block.parts if part.named] if block else []
        if inner and all(each in old_texts and each not in new_texts for each in inner):
            yield [old_texts[each] for each in inner], new


def _align_blocks(olds: Sequence[Node], news: Sequence[Node]) -> list[Pair]:
    return list(zip(olds, news, strict=True)) if len(olds) == len(news) == 1 else align(olds, news)


def _edits(old: Node, new: Node, found: TreeDiff) -> Iterator[Edit]:
    differences = [pair for pair in _differences(old, new) if not _renames_definition(*pair)]
    incidental = [pair for pair in differences if found.is_incidental(*pair)]
    found.incidental.extend(incidental)
    focus = {pair: _focus(*pair) for pair in differences if pair not in incidental}
    foci = list(dict.fromkeys(focus.values()))
    own = [pair for pair in foci if all(_is_separate(pair, other) for other in foci if other[0] in pair[0].ancestors())]
    for a, b in own:
        inner = [pair for pair in own if a in pair[0].ancestors()]
        changes = tuple(pair for pair in focus if a.holds(pair[0]) and not any(x.holds(pair[0]) for x, _ in inner))
        others = [pair for pair in (*inner, *incidental) if a in pair[0].ancestors()]
        aside = _outermost(list(dict.fromkeys(_widest(pair, a, changes) for pair in others)))
        if changes and len(a.key) + len(b.key) <= _MAX_TOKENS and not a.core.is_block and not is_definition(a):
            yield Edit(a.core, b.core, changes, aside)


def _is_separate(inner: Pair, outer: Pair) -> bool:
    """A call among another's arguments has its own mistakes; one in the same chain shares them."""
    arguments = outer[0].core.arguments
    return arguments is not None and arguments.holds(inner[0]) and all(side.core.arguments for side in inner)


def _widest(pair: Pair, top: Node, changes: Sequence[Pair]) -> Pair:
    """The largest pair around this one, below `top`, that holds none of the changes."""
    old, new = pair
    while old.parent and new.parent and old.parent is not top and not any(old.parent.holds(a) for a, _ in changes):
        if old.parent is top.arguments or old.parent is top.callee:
            break
        old, new = old.parent, new.parent
    return old, new


def _differences(old: Node, new: Node) -> Iterator[Pair]:
    """The smallest pairs of nodes that differ. Their parents are always a pair too."""
    if old.key == new.key or _bare(old).key == _bare(new).key or old.is_block != new.is_block:
        return
    same_shape = old.kind == new.kind and len(old.parts) == len(new.parts) > 0
    if not same_shape or (len(old.parts) > 1 and (_wraps(new, old) or _wraps(old, new))):
        yield old, new
        return
    differing = [(a, b) for a, b in zip(old.parts, new.parts, strict=True) if a.key != b.key]
    reshuffled = len(differing) > 1 and any(
        x.key == y.key or _wraps(y, x) or _wraps(x, y) for x, _ in differing for other, y in differing if other is not x
    )
    if reshuffled or any(not a.named or not b.named for a, b in differing):
        yield old, new
    else:
        for pair in differing:
            yield from _differences(*pair)


def _bare(node: Node) -> Node:
    return (
        _bare(node.parts[1])
        if node.kind in ("parenthesized_expression", "formal_parameters") and len(node.parts) == 3
        else node
    )


def _wraps(outer: Node, inner: Node) -> bool:
    return len(outer.key) > len(inner.key) and any(node.key == inner.key and not node.is_name for node in outer.walk())


def _renames_definition(old: Node, new: Node) -> bool:
    parent = old.parent
    if parent is None:
        return False
    if "parameter" in old.kind and old.children and "default" not in old.kind:
        return "function" not in parent.kind or DEFINITION.search(parent.kind) is not None
    declares = (
        DEFINITION.search(parent.kind) and (name := parent.raw.field("name")) and name.range().start.index == old.start
    )
    return bool(declares) and old.is_word and new.is_word


def _focus(old: Node, new: Node) -> Pair:
    """Climbs from a difference to the call, member or operation that it is part of."""
    while old.parent and new.parent and not old.parent.is_block and _needs_parent(old, new):
        old, new = old.parent, new.parent
    return old, new


def _needs_parent(old: Node, new: Node) -> bool:
    parent = old.parent
    assert parent is not None
    if (parent.callee is old and not (old.arguments and new.arguments)) or (old.core is not old and old.core.is_word):
        return True
    if old.member and parent.parts[0] is old and "assignment" in parent.kind:
        return True
    if _is_argument(old) and re.search("lambda|arrow_function", new.kind) and new.parts[-1].key == old.key:
        # It is the call that wants a function.
        return True
    if old.arguments is not None:
        # `now()` for `now` is wrong only where a function is wanted.
        return old.callee is not None and old.callee.key == new.key
    if old.kind == "expression_list" and "_" in old.key:
        return True
    if not old.children or old.is_string or old.is_list or old.label is not None or old.kind == "type_arguments":
        return True
    if (
        old.member
        and new.member
        and old.member[0].key == new.member[0].key
        and old.member[1].text in new.member[1].text
    ):
        # `np.float` for `np.float64` is wrong wherever it stands.
        return False
    if parent.kind == "echo_statement" or old.kind == "variadic_argument":
        return True
    return _is_argument(old) and (old.core is not old or _is_plain_value(old))


def _is_argument(node: Node) -> bool:
    parent = node.parent
    return parent is not None and (parent.is_list or parent.label is not None or parent.kind.endswith("argument"))


def _is_plain_value(old: Node) -> bool:
    """A value that is wrong only where it is passed: `self.path`, `Mode.READ`, `"..." % name`."""
    return old.base is not None or old.parts[0].is_string

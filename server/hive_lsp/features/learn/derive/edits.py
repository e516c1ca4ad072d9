"""Finds the separate edits in a statement that changed, and what each of them kept."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from hive_lsp.features.learn.derive.aligning import DEFINITION, Pair, is_definition
from hive_lsp.features.learn.derive.tree import CodeNode, Range, is_broken

_MAX_TOKENS = 600


class TreeEdit:
    """The smallest piece of code that holds some changes and says what is wrong, before and after."""

    def __init__(self, old: CodeNode, new: CodeNode, changes: tuple[Pair, ...], aside: tuple[Pair, ...]) -> None:
        """`aside` are parts that changed for reasons of their own, which this edit takes as unchanged."""
        self.old, self.new, self.changes, self.aside = old, new, changes, aside

    @cached_property
    def twins(self) -> dict[CodeNode, CodeNode]:
        """For each piece of the old code that survives, where it is now. The largest pieces are paired first."""
        found = {node: new for old, new in self.aside for node in old.walk()}
        taken = {node for _, new in self.aside for node in new.walk()}
        news = [node for node in self.new.walk() if node.named]
        labels = {node.label for node in news if node.label}
        for old in sorted((node for node in self.old.walk() if node.named), key=lambda node: -len(node.key)):
            if old in found or (old.parent and old.parent.arguments is old and not old.items):
                continue
            same = [new for new in news if new.key == old.key and new not in taken and new.is_name == old.is_name]
            if old.is_literal and _label_of(old) in labels:
                # `a=True` and `b=True` share a literal, not a value.
                same = [new for new in same if _label_of(new) == _label_of(old)]
            if same:
                twin = min(same, key=lambda new: (new.kind != old.kind, new.place != old.place))
                inside = zip(old.walk(), twin.walk(), strict=False) if old.kind == twin.kind else ()
                found |= {a: b for a, b in inside if a.key == b.key} | {old: twin}
                taken.update(twin.walk())
        return found

    @cached_property
    def gone(self) -> list[CodeNode]:
        """The words, literals and blocks that did not survive."""
        return [leaf for leaf in self.old.leaves() if leaf not in self.twins]

    @cached_property
    def came(self) -> list[CodeNode]:
        stayed = set(self.twins.values())
        return [leaf for leaf in self.new.leaves() if stayed.isdisjoint((leaf, *leaf.ancestors()))]

    @property
    def wraps(self) -> bool:
        """Whether all of the old code is now inside the new."""
        return self.twins.get(self.old, self.new) is not self.new

    @property
    def replaces_callee(self) -> bool:
        """Whether a call now calls something else."""
        arguments = self.old.arguments
        if arguments is None or self.wraps:
            return False
        was, now = (
            side.text.removesuffix(side.arguments.text) if side.arguments else "" for side in (self.old, self.new)
        )
        return "".join(was.split()) != "".join(now.split()) and arguments is not self.old

    def narrowed(self, is_wanted: Callable[[Pair], bool]) -> "TreeEdit":
        """Without the changes to other options of the same call."""
        wanted = tuple(filter(is_wanted, self.changes))
        others = [_widest(pair, self.old, wanted) for pair in self.changes if pair not in wanted]
        in_options = all(any(outer.label and self.old.holds(outer) for outer in old.ancestors()) for old, _ in wanted)
        aside = _outermost([*self.aside, *others])
        return TreeEdit(self.old, self.new, wanted, aside) if others and in_options else self


def edits_between(
    old: CodeNode, new: CodeNode, is_incidental: Callable[[CodeNode, CodeNode], bool]
) -> Iterator[TreeEdit]:
    """The edits between two forms of a statement, outside its blocks."""
    differences = [pair for pair in _differences(old, new) if not _changes_definition(*pair)]
    incidental = [pair for pair in differences if is_incidental(*pair)]
    focus = {pair: _focus(*pair) for pair in differences if pair not in incidental}
    foci = list(dict.fromkeys(focus.values()))
    separate = [pair for pair in foci if all(_is_separate(pair, other) for other in foci if _is_below(pair, other))]
    for was, now in separate:
        inner = [pair for pair in separate if was in pair[0].ancestors()]
        changes = tuple(pair for pair in focus if was.holds(pair[0]) and not any(a.holds(pair[0]) for a, _ in inner))
        aside = _outermost(_widest(pair, was, changes) for pair in (*inner, *incidental) if was in pair[0].ancestors())
        is_small = len(was.key) + len(now.key) <= _MAX_TOKENS and not was.core.is_block and not is_definition(was)
        if changes and is_small and not is_broken(was) and not is_broken(now):
            yield TreeEdit(was.core, now.core, changes, aside)


def changed_part(old: CodeNode, new: CodeNode) -> Range:
    """The range of the new node, less the parts at either end that are as they were."""
    same = [a.key == b.key for a, b in zip(old.parts, new.parts, strict=False)]
    same_from_end = [a.key == b.key for a, b in zip(old.parts[::-1], new.parts[::-1], strict=False)]
    head, tail = [*same, False].index(False), [*same_from_end, False].index(False)
    start = new.parts[head - 1].end if head else new.start
    end = new.parts[-tail].start if tail else new.end
    return min(start, end), max(start, end)


def is_respelt(old: CodeNode, new: CodeNode) -> bool:
    """Whether one name has all the words of the other, as `text_type` and `text` do."""
    a, b = words_of(old.text), words_of(new.text)
    return bool(old.base and new.base and a and b) and (a <= b or b <= a)


def words_of(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)}


def _label_of(node: CodeNode) -> str | None:
    return node.parent.label if node.parent else None


def _is_below(inner: Pair, outer: Pair) -> bool:
    return outer[0] in inner[0].ancestors()


def _outermost(pairs: Iterable[Pair]) -> tuple[Pair, ...]:
    distinct = list(dict.fromkeys(pairs))
    return tuple(pair for pair in distinct if not any(_is_below(pair, other) for other in distinct))


def _is_separate(inner: Pair, outer: Pair) -> bool:
    """A call among another's arguments has its own mistakes; one in the same chain shares them."""
    arguments = outer[0].core.arguments
    return arguments is not None and arguments.holds(inner[0]) and all(side.core.arguments for side in inner)


def _widest(pair: Pair, top: CodeNode, changes: Sequence[Pair]) -> Pair:
    """The largest pair around this one, below `top`, that holds none of the changes."""
    old, new = pair
    while old.parent and new.parent and old.parent not in (top, top.arguments, top.callee):
        if any(old.parent.holds(changed) for changed, _ in changes):
            break
        old, new = old.parent, new.parent
    return old, new


def _differences(old: CodeNode, new: CodeNode) -> Iterator[Pair]:
    """The smallest pairs of nodes that differ. Their parents are always a pair too."""
    if _unbracketed(old).key == _unbracketed(new).key or old.is_block != new.is_block:
        return
    same_shape = old.kind == new.kind and len(old.parts) == len(new.parts) > 0
    if not same_shape or (len(old.parts) > 1 and (_wraps(new, old) or _wraps(old, new))):
        yield old, new
        return
    differing = [(a, b) for a, b in zip(old.parts, new.parts, strict=True) if a.key != b.key]
    crossed = [(a, b) for a, _ in differing for other, b in differing if other is not a]
    is_reshuffled = any(a.key == b.key or _wraps(b, a) or _wraps(a, b) for a, b in crossed)
    if is_reshuffled or any(not a.named or not b.named for a, b in differing):
        yield old, new
    else:
        for pair in differing:
            yield from _differences(*pair)


def _unbracketed(node: CodeNode) -> CodeNode:
    is_bracketed = node.kind in ("parenthesized_expression", "formal_parameters") and len(node.parts) == 3
    return _unbracketed(node.parts[1]) if is_bracketed else node


def _wraps(outer: CodeNode, inner: CodeNode) -> bool:
    if outer.parent and outer.parent.arguments is outer and len(outer.items) == len(inner.items) == 1:
        return False  # `(g(a))` holds `(a)`, but the call that came or went is `g`
    return len(outer.key) > len(inner.key) and any(node.key == inner.key and not node.is_name for node in outer.walk())


def _changes_definition(old: CodeNode, new: CodeNode) -> bool:
    """A new name or new parameters for what this place defines. A definition is no use of an API."""
    parent = old.parent
    if parent is None:
        return False
    if "parameter" in old.kind and old.children:
        return "function" not in parent.kind or DEFINITION.search(parent.kind) is not None
    if parent.member and parent.member[1] is old and parent.member[0].text in ("self", "this"):
        return (after := parent.raw.next()) is not None and after.text() in ("=", ":")
    name = parent.raw.field("name") if DEFINITION.search(parent.kind) else None
    return name is not None and name.range().start.index == old.start and old.is_word and new.is_word


def _focus(old: CodeNode, new: CodeNode) -> Pair:
    """Climbs from a difference to the call, member or operation that it is part of."""
    while old.parent and new.parent and not old.parent.is_block and _needs_parent(old, new, old.parent):
        old, new = old.parent, new.parent
    return old, new


def _needs_parent(old: CodeNode, new: CodeNode, parent: CodeNode) -> bool:
    """Whether the old code is wrong only because of where it stands."""
    is_argument = parent.is_list or parent.label is not None or parent.kind.endswith("argument")
    if parent.callee is old and not (old.arguments and new.arguments):
        return True
    if old.member and parent.parts[0] is old and "assignment" in parent.kind:
        return True
    if is_argument and new.is_function and new.parts[-1].key == old.key:
        return True  # the call wants a function, and was given its result
    if old.callee is not None:
        return old.callee.key == new.key  # likewise `now()` for `now`
    is_fragment = not old.core.children or old.is_string or old.is_list or old.label is not None
    if is_fragment or old.kind in ("type_arguments", "variadic_argument") or parent.kind == "echo_statement":
        return True
    if old.kind == "expression_list":
        return "_" in old.key
    if old.member and new.member and old.member[0].key == new.member[0].key and is_respelt(old, new):
        return False  # `np.float` for `np.float64` is wrong anywhere
    # `self.path`, `Mode.READ` and `"…" % name` are wrong only where they are passed.
    return is_argument and (old.core is not old or old.base is not None or old.parts[0].is_string)

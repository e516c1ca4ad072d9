"""Decides which old statement became which new one, and which came, went or were wrapped."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from hive_lsp.features.learn.derive.tree import CodeNode

Pair = tuple[CodeNode, CodeNode]

DEFINITION = re.compile(r"definition|declaration|declarator|signature|_item$|^class$|^method$|_spec$")
# Pairing is quadratic, and a run this long is a rewrite rather than a fix.
_MAX_PAIRINGS = 2500
_SOMEWHAT_ALIKE, _ALIKE = 0.15, 0.35


class Alignment:
    """The statements of two syntax trees, paired block by block."""

    def __init__(self, old: CodeNode, new: CodeNode) -> None:
        self.changed: list[Pair] = []  # statements that differ outside their blocks
        self.removed: list[tuple[CodeNode, int]] = []  # each with its offset in the new text
        self.added: list[tuple[CodeNode, CodeNode]] = []  # each new statement, with the old block that it came into
        self.wrapped: list[tuple[list[CodeNode], CodeNode]] = []  # old statements, and the new one around them
        self._compare_blocks(old, new)

    def _compare_blocks(self, old: CodeNode, new: CodeNode) -> None:
        olds, news = old.items, new.items
        for inner, outer in list(_wrapped(olds, news)):
            self.wrapped.append((inner, outer))
            olds, news = [a for a in olds if a not in inner], [b for b in news if b is not outer]
        became = dict(_align(olds, news))
        offset = new.start
        for statement in olds:
            if statement in became:
                offset = became[statement].end + 1
            else:
                self.removed.append((statement, offset))
        kept = set(became.values())
        self.added += [(statement, old) for last, statement in pairwise(news) if statement not in kept and last in kept]
        for was, now in became.items():
            if was.text != now.text:
                self._compare_statements(was, now)

    def _compare_statements(self, old: CodeNode, new: CodeNode) -> None:
        if old.key != new.key and not old.is_block:
            self.changed.append((old, new))
        olds, news = ([node for node in side.walk() if node.is_block] for side in (old, new))
        for was, now in [(olds[0], news[0])] if len(olds) == len(news) == 1 else _align(olds, news):
            if was.text != now.text:
                self._compare_blocks(was, now)


def _wrapped(olds: Sequence[CodeNode], news: Sequence[CodeNode]) -> Iterator[tuple[list[CodeNode], CodeNode]]:
    old_texts, new_texts = ({_flat(node): node for node in side} for side in (olds, news))
    missing = old_texts.keys() - new_texts.keys()
    for text, new in new_texts.items():
        if text not in old_texts and any(old in text for old in missing):
            block = next((node for node in new.walk() if node.is_block), None)
            inner = list(map(_flat, block.items)) if block else []
            if inner and missing.issuperset(inner):
                yield [old_texts[each] for each in inner], new


def _flat(node: CodeNode) -> str:
    return " ".join(node.text.split())


def is_definition(node: CodeNode) -> bool:
    """A function, class or type, with its body."""
    return DEFINITION.search(node.kind) is not None and any(part.is_block for part in node.parts)


def _align(olds: Sequence[CodeNode], news: Sequence[CodeNode]) -> list[Pair]:
    """Pairs each old node with the new one that it became. Code that only moved is paired with nothing."""
    old_texts, new_texts = (list(map(_flat, side)) for side in (olds, news))
    moved = set(old_texts) & set(new_texts)
    pairs: list[Pair] = []
    for step, i, j, k, m in SequenceMatcher(None, old_texts, new_texts, autojunk=False).get_opcodes():
        if step == "equal" or (j - i == m - k == 1 and _may_pair(olds[i], news[k])):
            pairs += zip(olds[i:j], news[k:m], strict=True)
        elif (j - i) * (m - k) <= _MAX_PAIRINGS:
            pairs += _most_alike([olds[n] for n in range(i, j) if old_texts[n] not in moved], news[k:m])
        else:
            pairs += _with_same_heading(olds[i:j], news[k:m])
    return pairs


def _with_same_heading(olds: Sequence[CodeNode], news: Sequence[CodeNode]) -> list[Pair]:
    """For a long run of functions that each changed inside."""
    by_heading = {node.key: node for node in news}
    return [(node, by_heading.pop(node.key)) for node in olds if node.key in by_heading]


def _may_pair(old: CodeNode, new: CodeNode) -> bool:
    both_calls = old.core.arguments is not None and new.core.arguments is not None
    return old.is_block or both_calls or _likeness(old, new) > _SOMEWHAT_ALIKE


def _likeness(old: CodeNode, new: CodeNode) -> float:
    if is_definition(old) and is_definition(new) and _name_of(old) == _name_of(new):
        return 1
    a, b = (set(re.findall(r"[^\W_]+", node.text.lower())) for node in (old, new))
    shared = 2 * len(a & b) / (len(a) + len(b) or 1)
    target = re.match(r"[\w ,.]+:?= ", old.text)
    return max(shared, _ALIKE) if target and new.text.startswith(target[0]) else shared


def _name_of(definition: CodeNode) -> object:
    name = definition.raw.field("name")
    return name.text() if name else definition.key[:3]


def _most_alike(olds: Sequence[CodeNode], news: Sequence[CodeNode]) -> list[Pair]:
    scored = [(-_likeness(a, b), abs(i - k), i, k) for i, a in enumerate(olds) for k, b in enumerate(news)]
    chosen: dict[int, int] = {}
    for score, _, i, k in sorted(scored):
        if -score >= _ALIKE and i not in chosen and k not in chosen.values():
            chosen[i] = k
    if len(olds) == len(news) and all(i == k for i, k in chosen.items()):
        # Nothing moved, came or went, so each statement became the one in its place.
        chosen |= {n: n for n in range(len(olds)) if _likeness(olds[n], news[n]) > _SOMEWHAT_ALIKE}
    return [(olds[i], news[k]) for i, k in sorted(chosen.items())]

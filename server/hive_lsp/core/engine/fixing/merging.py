"""Makes only the fix's own change to the matched code, so that the rest keeps the file's spelling.

It is a three-way merge of tokens. The pattern is the common base, and the file and the fix each differ from it.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from hive_lsp.core.engine.fixing.gaps import replace_tokens
from hive_lsp.core.engine.fixing.tokens import CLOSERS, OPENERS, Token, dotted_names, plain_tokens

_KEYWORD = re.compile(r"\*\*|[\w'\"]+\s*(?:=(?![=>])|:(?!:))")
_ONLY_SPELLING = (*OPENERS, *CLOSERS, ",", ";", ".", "\\", "require")


class _Difference(NamedTuple):
    """The pattern's tokens from `start` to `end` stand for `size` tokens on the other side."""

    start: int
    end: int
    size: int


def merge(pattern: list[Token], source: list[Token], fix: list[Token], *, may_overwrite: bool) -> list[Token] | None:
    """The source's tokens with the fix's changes made. None where the source does not line up with the pattern.

    Without `may_overwrite`, also None where the fix changes something that the file spells otherwise.
    """
    if (reordered := _in_source_order(pattern, source)) != pattern:
        pattern, fix = reordered, _in_source_order(fix, source)
    respelt = _differences(list(map(_meaning, pattern)), list(map(_meaning, source)))
    changed = _differences(_spellings(pattern), _spellings(fix))
    if may_overwrite and not all(_is_respelling(pattern, source, respelt, difference) for difference in respelt):
        return None
    if not may_overwrite and any(a.start < b.end and b.start < a.end for a in respelt for b in changed):
        return None
    merged = _with_line_breaks_of_fix(pattern, source, fix, respelt, changed)
    for start, end in reversed(_widened(changed, respelt)):
        old = slice(_moved(start, respelt, past_insertion=True), _moved(end, respelt, past_insertion=start == end))
        new = slice(_moved(start, changed, past_insertion=False), _moved(end, changed, past_insertion=True))
        merged = replace_tokens(merged, old, fix, new)
    return [merged[0]._replace(gap=merged[0].gap.lstrip()), *merged[1:]] if merged else None


def unseen_tokens(pattern: list[Token], source: list[Token]) -> list[Token]:
    """The code that a match has beyond its pattern, such as an `else`, an `async` or one more statement.

    Another spelling of one of the pattern's names is not among it.
    """
    pattern = _in_source_order(pattern, source)
    # Only one place of a repeated metavariable is marked in the source. At the others its code stands as it is.
    parts = Counter(token.text for token in pattern if token.part is not None)
    repeated = {token.text for text, count in parts.items() if count > 1 for token in plain_tokens(text)}

    def code(tokens: list[Token]) -> list[Token]:
        return [t for t in tokens if t.part is None and not t.member and t.text not in {*repeated, *_ONLY_SPELLING}]

    if len(code(source)) <= len(code(pattern)):
        return []
    differences = _differences(list(map(_meaning, pattern)), list(map(_meaning, source)))
    unseen = []
    for start, end, size in differences:
        first = _moved(start, differences, past_insertion=False)
        unseen += code(source[first : first + size])[sum(token.part is None for token in pattern[start:end]) :]
    return unseen


def _differences(base: Sequence[Hashable], other: Sequence[Hashable]) -> list[_Difference]:
    opcodes = SequenceMatcher(None, base, other, autojunk=False).get_opcodes()
    return [_Difference(start, end, last - first) for tag, start, end, first, last in opcodes if tag != "equal"]


def _meaning(token: Token) -> Hashable:
    """The same for a token in the pattern and in the file, whatever its quotes."""
    return token.part if token.part is not None else re.sub(r"['\"`]+", "'", token.text)


def _spellings(tokens: Sequence[Token]) -> list[Hashable]:
    """A member counts with what it belongs to: `json.loads` and `orjson.loads` share nothing."""
    keys: list[Hashable] = [token.text if token.part is None else token.part for token in tokens]
    for index, pieces in dotted_names(tokens):
        keys[index : index + len(pieces)] = [pieces[: length + 1] for length in range(len(pieces))]
    return keys


def _moved(index: int, differences: Sequence[_Difference], *, past_insertion: bool) -> int:
    """Where a place between two of the pattern's tokens is on the other side."""
    earlier = (d for d in differences if d.end <= index and (d.start < index or past_insertion))
    return index + sum(d.size - (d.end - d.start) for d in earlier)


def _is_respelling(
    pattern: Sequence[Token], source: Sequence[Token], respelt: Sequence[_Difference], difference: _Difference
) -> bool:
    """Whether the file only has another name here, and no other argument or bracket."""
    first = _moved(difference.start, respelt, past_insertion=False)
    own = source[first : first + difference.size]
    tokens = [*pattern[difference.start : difference.end], *own]
    is_balanced = sum(token.text in OPENERS for token in own) == sum(token.text in CLOSERS for token in own)
    return is_balanced and not any(token.part is not None or token.text == "," for token in tokens)


def _widened(changed: Sequence[_Difference], respelt: Sequence[_Difference]) -> list[tuple[int, int]]:
    """The ranges of the pattern to replace. A name that the file spells otherwise is replaced whole, or not at all."""
    ranges: list[tuple[int, int]] = []
    for start, end, _ in changed:
        for other in respelt:
            if other.start < end and start < other.end:
                start, end = min(start, other.start), max(end, other.end)
        if ranges and start <= ranges[-1][1]:
            start = ranges.pop()[0]
        ranges.append((start, end))
    return ranges


def _with_line_breaks_of_fix(
    pattern: Sequence[Token],
    source: Sequence[Token],
    fix: Sequence[Token],
    respelt: Sequence[_Difference],
    changed: Sequence[_Difference],
) -> list[Token]:
    """The source, with the fix's gap wherever the fix breaks or indents a line otherwise than the pattern."""
    tokens = list(source)
    for index, token in enumerate(pattern):
        if not any(d.start <= index < d.end for d in (*respelt, *changed)):
            gap = fix[_moved(index, changed, past_insertion=True)].gap
            place = _moved(index, respelt, past_insertion=True)
            if gap.partition("\n")[1:] != token.gap.partition("\n")[1:] and not tokens[place].gap.strip():
                tokens[place] = tokens[place]._replace(gap=gap, gap_offset=None)
    return tokens


def _in_source_order(tokens: list[Token], source: Sequence[Token]) -> list[Token]:
    """The tokens, with the keyword arguments of each list in the order that the file has them in."""
    places = {_meaning(token): token.offset or 0 for token in reversed(source)}
    ordered = list(tokens)
    lists: list[list[int]] = []  # for each open bracket, where it and its commas are
    for index, token in enumerate(tokens):
        if token.text in OPENERS:
            lists.append([index])
        elif lists and token.text == ",":
            lists[-1].append(index)
        elif lists and token.text in CLOSERS:
            _sort_keywords(ordered, [*lists.pop(), index], places)
    return ordered


def _sort_keywords(tokens: list[Token], separators: list[int], places: dict[Hashable, int]) -> None:
    items = [tokens[before + 1 : after] for before, after in pairwise(separators)]
    slots = [slot for slot, item in enumerate(items) if _KEYWORD.match("".join(token.text for token in item))]
    ranks, rank = {}, 0
    for slot in slots:
        # A keyword that only the fix has stays behind the one before it.
        ranks[slot] = rank = places.get(_meaning(items[slot][0]), rank)
    moves = dict(zip(slots, sorted(slots, key=ranks.__getitem__), strict=True))
    body = []
    for slot, item in enumerate(items):
        moved = items[moves.get(slot, slot)]
        body += [moved[0]._replace(gap=item[0].gap), *moved[1:]] if item else []
        body.append(tokens[separators[slot + 1]])
    tokens[separators[0] + 1 : separators[-1] + 1] = body

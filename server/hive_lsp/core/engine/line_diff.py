"""A line diff whose time stays in proportion to the file, which `difflib`'s alone does not."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

MAX_DIFFED_LINES = 3000

Opcode = tuple[str, int, int, int, int]


def opcodes(old: Sequence[str], new: Sequence[str]) -> Iterator[Opcode]:
    """As `SequenceMatcher.get_opcodes`. Long texts are first cut at the lines that occur once in each."""
    is_long = max(len(old), len(new)) > MAX_DIFFED_LINES
    i = j = 0
    for old_cut, new_cut in _landmarks(old, new) if is_long else ():
        yield from _between(old[i:old_cut], new[j:new_cut], i, j)
        i, j = old_cut + 1, new_cut + 1
        yield "equal", old_cut, i, new_cut, j
    yield from _between(old[i:], new[j:], i, j)


def _between(old: Sequence[str], new: Sequence[str], i: int, j: int) -> Iterator[Opcode]:
    if old == new or max(len(old), len(new)) > MAX_DIFFED_LINES:
        yield "equal" if old == new else "replace", i, i + len(old), j, j + len(new)
    else:
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            yield tag, i + old_start, i + old_end, j + new_start, j + new_end


def _landmarks(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The places of the most such lines that kept their order, as in patience diff."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    tails: list[tuple[int, int]] = []  # where the best run of each length ends
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((i, places[line]) for i, line in enumerate(old) if line in places):
        length = bisect_left(tails, pair[1], key=lambda tail: tail[1])
        previous[pair] = tails[length - 1] if length else None
        tails[length : length + 1] = [pair]
    run = tails[-1:]
    while run and (earlier := previous[run[-1]]):
        run.append(earlier)
    return run[::-1]

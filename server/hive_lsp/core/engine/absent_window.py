"""Where a regex sensor looks for its `absent` companion."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from hive_lsp.core.memory.span import Lines

LINES_ABOVE, LINES_BELOW = 2, 6
# Given a match's first and last line: the first and last that its window may reach.
Bounds = Callable[[int, int], tuple[int, int]]

_OPENERS = "([{"
_CALL_AHEAD = re.compile(r"[\w.]*(?:<[^<>\n]*>)?[ \t]*\(")
_CHAINED_CALL = re.compile(r"\s*\??\.\w+\(")
_MAX_TAG = 2000
_IN_TAG = r"(?:=>|[^<>])*+"
_TAG_END = re.compile(f"{_IN_TAG}>")
_TAG_START = re.compile(rf"(?<![\w)\]])<[A-Za-z]{_IN_TAG}\Z")
_STATEMENT_GOES_ON = re.compile(r"[)\]}]|(?i:where|set|values|and|or|order by|group by|limit)\s")


def windows(source: Lines, places: list[tuple[int, int]], lexer: re.Pattern[str], bounds: Bounds) -> Iterator[str]:
    """For each match, the text around it, with the calls of the other matches blanked out."""
    text = source.text
    limits = [start for start, _ in places[1:]] + [len(text)]
    calls = [
        (start, _call_end(text, start, end, limit, lexer)) for (start, end), limit in zip(places, limits, strict=True)
    ]
    floors = [0] + [end for _, end in places[:-1]]
    near = deque(map(partial(_with_statement, source), calls, floors, limits))
    for own, whole, (start, end) in zip(calls, list(near), places, strict=True):
        span = source.span(start, end)
        first, last = bounds(span.line, span.end_line)
        low = source.offset(max(span.line - LINES_ABOVE, first))
        line_start, line_end = source.offset(span.line), source.offset(span.line + 1)
        below = source.offset(min(span.end_line + LINES_BELOW, last) + 1)
        high = max(below, _closed_at(text, line_start, line_end, lexer) or 0)
        while near[0][1] < low:
            near.popleft()
        yield _blanked(text, low, max(high, own[1]), whole, near)


def _closed_at(text: str, start: int, end: int, lexer: re.Pattern[str]) -> int | None:
    """Where the brackets that `text[start:end]` opens have all closed, or None if they never do."""
    depth = 0
    for token in lexer.finditer(text, start):
        if depth == 0 and token.start() >= end:
            return end
        if token.lastgroup == "bracket":
            depth = depth + 1 if token[0] in _OPENERS else max(depth - 1, 0)
            if depth == 0 and token.end() >= end:
                return token.end()
    return None if depth else end


def _call_end(text: str, start: int, end: int, next_match: int, lexer: re.Pattern[str]) -> int:
    """The end of a match's call and of the calls chained to it. A match that is no call owns the rest of its line."""
    has_bracket = any(opener in text[start:end] for opener in _OPENERS)
    ahead = None if has_bracket else _CALL_AHEAD.match(text, end)
    closed = _closed_at(text, start, ahead.end() if ahead else end, lexer) if has_bracket or ahead else None
    if closed is None:
        line_end = text.find("\n", end, next_match)
        return next_match if line_end < 0 else line_end
    while (link := _CHAINED_CALL.match(text, closed)) and not closed <= next_match < link.end():
        closed = _closed_at(text, closed, link.end(), lexer) or link.end()
    return closed


def _with_statement(source: Lines, call: tuple[int, int], floor: int, limit: int) -> tuple[int, int]:
    """A match that is no call also owns its tag, or the lines that continue its own, unless another match is there."""
    text, (start, end) = source.text, call
    if text[end : end + 1] != "\n" or ("(" in text[start:end] and text[end - 1] == ")"):
        return call
    tag = _TAG_START.search(text, max(floor, start - _MAX_TAG), start + 2)
    if tag and (closed := _TAG_END.match(text, start + 2, limit)):
        return tag.start(), max(end, closed.end())
    line = source.span(start, end).end_line
    depth = _indentation(source.lines[line - 1])
    for number in range(line, len(source.lines)):
        below = source.lines[number]
        is_deeper = not below.strip() or _indentation(below) > depth
        if not (is_deeper or (_indentation(below) == depth and _STATEMENT_GOES_ON.match(below, depth))):
            break
        if (end := end + 1 + len(below)) > limit:
            return call
    return start, end


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _blanked(text: str, low: int, high: int, own: tuple[int, int], calls: Iterable[tuple[int, int]]) -> str:
    pieces, position = [], low
    for call in calls:
        if call[0] >= high:
            break
        if call[1] <= position and call != own:
            continue
        # A call around this one is blanked only up to it; what follows is left out altogether.
        around = call != own and call[0] <= own[0] and call[1] >= own[1]
        if around:
            position, high = own[0], own[1]
        elif call != own:
            pieces += [text[position : max(call[0], position)], "\n"]
            position = call[1]
    return "".join(pieces) + text[position:high]

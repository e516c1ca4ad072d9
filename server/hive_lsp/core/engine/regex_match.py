"""Runs a regex sensor, in JavaScript's dialect."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice

from regress import Match, Regex

from hive_lsp.core.engine import absent_window
from hive_lsp.core.engine.hit import MAX_HITS, TOO_MANY_HITS, Hit, Probe, Result
from hive_lsp.core.engine.prefilter import RequiredLiterals, fold, triggers
from hive_lsp.core.engine.regex_literals import spans_lines
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.comments import comment_style, lexer

FLAGS = "dgimsuvy"
_REFERENCE = re.compile(r"\$(?:([$&])|(\d\d?)|<(\w+)>)")


@lru_cache(maxsize=4096)
def compile_regex(pattern: str, flags: str = "") -> Regex:
    return Regex(pattern, "m" + "".join(flag for flag in "isuv" if flag in flags))


class SearchedText(Lines):
    """A file's text, with what several regex sensors share."""

    def __init__(self, path: str, text: str) -> None:
        super().__init__(text)
        self.path = path
        self._folded = fold(text, keep_lines=True)
        self._comment_edges: list[int] = []

    @cached_property
    def _unread_comments(self) -> Iterator[tuple[int, int]]:
        tokens = lexer(comment_style(self.path), brackets=False).finditer(self.text)
        return (token.span() for token in tokens if token.lastgroup == "comment")

    def is_in_comment(self, offset: int) -> bool:
        """Reads only as far as it must."""
        while self._comment_edges[-1:] < [offset] and (comment := next(self._unread_comments, None)):
            self._comment_edges += comment
        edge = bisect_left(self._comment_edges, offset)
        return edge % 2 == 1 and offset < self._comment_edges[edge]

    def candidate_lines(self, need: RequiredLiterals) -> list[int] | range:
        literals = triggers(need)
        if not literals:
            return range(len(self.lines) - (self.lines[-1] == ""))
        found = set()
        for literal in map(str.encode, literals):
            line = counted = 0
            while (position := self._folded.find(literal, counted)) >= 0:
                line += self._folded.count(b"\n", counted, position)
                found.add(line)
                if (counted := self._folded.find(b"\n", position)) < 0:
                    break
        return sorted(found)


source_of = lru_cache(maxsize=1)(SearchedText)


def match_regex(probe: Probe, source: SearchedText) -> Result:
    sensor = probe.sensor
    found = list(islice(_matches(probe, source), MAX_HITS + 1))
    if len(found) > MAX_HITS:
        return TOO_MANY_HITS
    if sensor.absent and found:
        absent = compile_regex(sensor.absent, sensor.flags)
        places = [(start, end) for start, end, _ in found]
        windows = absent_window.windows(source, places, lexer(comment_style(source.path)))
        found = [match for match, window in zip(found, windows, strict=True) if not absent.find(window)]
    if sensor.severity == "review":
        found = [match for match in found if not source.is_in_comment(match[0])]
    return [Hit(source.span(start, end), source.text[start:end], fix) for start, end, fix in found]


def _matches(probe: Probe, source: SearchedText) -> Iterator[tuple[int, int, str | None]]:
    sensor, pattern = probe.sensor, probe.sensor.pattern or ""
    regex = compile_regex(pattern, sensor.flags)
    if spans_lines(pattern, sensor.flags):
        pieces = [(0, source.text)]
    else:
        pieces = [(source.starts[line], source.lines[line]) for line in source.candidate_lines(probe.need)]
    for offset, piece in pieces:
        matches = regex.find_iter(piece)
        data, counted = piece.encode() if matches else b"", 0
        for match in matches or ():
            # regress counts bytes.
            bounds = match.range()
            offset += len(data[counted : bounds.start].decode())
            counted = bounds.start
            fix = None if sensor.fix is None else _expand(sensor.fix, match, data)
            yield offset, offset + len(data[bounds].decode()), fix


def _expand(template: str, match: Match, data: bytes) -> str:
    def value(reference: re.Match[str]) -> str:
        if reference[1] == "$":
            return "$"
        bounds = match.named_group(reference[3]) if reference[3] else match.group(int(reference[2] or 0))
        # As in JavaScript, `$10` is the first group and a zero unless there is a tenth group.
        if bounds is None and len(reference[2] or "") == 2:
            return _expand(reference[0][:2], match, data) + reference[0][2]
        return data[bounds].decode() if bounds else ""

    return _REFERENCE.sub(value, template)

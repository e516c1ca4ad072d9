"""Runs a regex sensor, in JavaScript's dialect."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from regress import Match, Regex

from hive_lsp.core.engine.hit import MAX_HITS, TOO_MANY_HITS, Hit, Probe, Result
from hive_lsp.core.engine.prefilter import RequiredLiterals, fold, triggers
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.comments import comment_style, lexer

FLAGS = "dgimsuvy"
_REFERENCE = re.compile(r"\$(?:([$&])|(\d\d?)|<(\w+)>)")


@lru_cache(maxsize=4096)
def compile_regex(pattern: str, flags: str = "") -> Regex:
    return Regex(pattern, "m" + "".join(flag for flag in "isuv" if flag in flags))


def spans_lines(pattern: str, flags: str) -> bool:
    """Whether the pattern runs on the whole text, not line by line."""
    if "s" in flags:
        return True
    if "\\n" not in pattern and "\n" not in pattern:
        return False
    outside_classes = re.findall(r"(?s)\[(?:[^\]\\]|\\.)*+\]?|(\\.|\n)", pattern)
    return any(token in ("\\n", "\n", "\\\n") for token in outside_classes)


class _Found(NamedTuple):
    start: int
    end: int
    fix: str | None


class SearchedText(Lines):
    """A file's text, with what several regex sensors share."""

    def __init__(self, path: str, text: str) -> None:
        super().__init__(text)
        self.path = path
        self.comment_style = comment_style(path, text)
        self._folded = fold(text, keep_lines=True)
        self._comment_edges: list[int] = []

    @cached_property
    def comments(self) -> bytearray:
        from hive_lsp.core.engine.prose_map import prose_in

        return prose_in(self.path, self, "comments")

    @cached_property
    def strings(self) -> bytearray:
        from hive_lsp.core.engine.prose_map import prose_in

        return prose_in(self.path, self, "strings")

    @cached_property
    def without_comments(self) -> "SearchedText":
        from hive_lsp.core.engine.prose_map import blanked

        return SearchedText(self.path, blanked(self.text, self.comments))

    @cached_property
    def definition_around(self) -> Callable[[int, int], tuple[int, int]]:
        from hive_lsp.core.syntax.definition_edges import DefinitionEdges

        return DefinitionEdges(self, lexer(self.comment_style, brackets=False)).around

    @cached_property
    def _unread_comments(self) -> Iterator[tuple[int, int]]:
        tokens = lexer(self.comment_style, brackets=False).finditer(self.text)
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
    if found and "comments" in sensor.skip:
        found = _outside_comments(found, probe, source)
    if found and "strings" in sensor.skip:
        found = [match for match in found if not _is_in_a_string(match, source)]
    if found and sensor.absent:
        found = _unexcused(found, sensor, source)
    if sensor.severity == "review":
        found = [match for match in found if not source.is_in_comment(match.start)]
    hits = [(Hit(source.span(start, end), source.text[start:end]), fix) for start, end, fix in found]
    if sensor.fix is None or not hits:
        return [hit for hit, _ in hits]
    from hive_lsp.core.engine.fixing.text_fixes import with_text_fixes

    return list(with_text_fixes(sensor, source.path, source.text, hits))


def _outside_comments(found: list[_Found], probe: Probe, source: SearchedText) -> list[_Found]:
    """A match that touches a comment stands only if the pattern also matches there with the comments blanked."""
    kept: dict[int, _Found] = {}
    in_code: list[_Found] | None = None
    for match in found:
        if source.comments.find(1, match.start, max(match.end, match.start + 1)) < 0:
            kept[match.start] = match
            continue
        if in_code is None:
            in_code = list(islice(_matches(probe, source.without_comments), MAX_HITS))
        first, last = (bisect_left(in_code, offset, key=attrgetter("start")) for offset in (match.start, match.end))
        for again in in_code[first:last]:
            if source.without_comments.text[again.start : again.end].strip():
                # A fix that was made from blanked text would lose the comment.
                kept[again.start] = match if again[:2] == match[:2] else again._replace(fix=None)
    return list(kept.values())


def _is_in_a_string(match: _Found, source: SearchedText) -> bool:
    """It starts in one. A match that takes in a whole string and goes on, as `"admin" ==` does, is code."""
    strings, text = source.strings, source.text[match.start : match.end]
    start = match.start + (len(text) - len(text.lstrip()) if text.strip() else 0)
    if not any(strings[start : start + 1]):
        return False
    opens_it = not any(strings[start - 1 : start])
    return not (opens_it and strings.find(0, start, match.end) >= 0)


def _unexcused(found: list[_Found], sensor: Sensor, source: SearchedText) -> list[_Found]:
    from hive_lsp.core.engine.absent_forms import asks_for_a_comment
    from hive_lsp.core.engine.absent_window import Bounds, windows

    assert sensor.absent
    absent = compile_regex(sensor.absent, sensor.flags)
    ignores_comments = "comments" in sensor.skip and not asks_for_a_comment(sensor.absent)
    searched = source.without_comments if ignores_comments else source
    places = [(match.start, match.end) for match in found]

    def left_within(bounds: Bounds) -> list[_Found]:
        texts = windows(searched, places, lexer(source.comment_style), bounds)
        return [match for match, window in zip(found, texts, strict=True) if not absent.find(window)]

    # Finding the definitions reads the whole file, and matters only where a line near a match would excuse it.
    left = left_within(lambda first, last: (first, last))
    if not left or left == left_within(lambda *_: (1, len(source.lines))):
        return left
    return left_within(source.definition_around)


def _matches(probe: Probe, source: SearchedText) -> Iterator[_Found]:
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
            yield _Found(offset, offset + len(data[bounds].decode()), fix)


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

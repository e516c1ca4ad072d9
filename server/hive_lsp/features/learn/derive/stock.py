"""Finds the places where the change fixed a mistake for which the pack has a lesson."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from hive_lsp.core.engine.scope import scope_of
from hive_lsp.core.memory.model import Memory, Sensor
from hive_lsp.core.memory.prose import reason_of
from hive_lsp.features.learn.derive.code_file import CodeFile, Match
from hive_lsp.features.learn.derive.lines import TOKEN, Hunk, hunks_between
from hive_lsp.features.learn.derive.sites import FixSite, Grade, Origin, Suggestion, ready_site

# The new lines are this much like the old ones, where they mend the mistake rather than replace the code.
_ALIKE = 0.5
_FEW_LINES = 3


def sites(before: CodeFile, after: CodeFile, stock: Sequence[Memory]) -> Iterator[FixSite]:
    for memory in stock:
        sensor = memory.sensor
        if not sensor or not scope_of("", sensor.paths).covers(before.plain_path):
            continue
        if not before.matches(sensor) or len(after.matches(sensor)) >= len(before.matches(sensor)):
            continue
        if not scope_of("", sensor.paths).covers(before.path):  # code inside another kind of file
            sensor = sensor._replace(paths=tuple(sorted({*sensor.paths, *before.scope})))
        hunks = list(hunks_between(before, after))
        candidate = Suggestion(sensor, memory.title, reason=reason_of(memory.body))
        grade = Grade.SURE if memory.type == "convention" else Grade.HARMFUL
        for match in before.matches(sensor):
            hunk = next((hunk for hunk in hunks if hunk.old[0] <= match.end and match.start <= hunk.old[1]), None)
            if hunk and _mends(before, after, hunk, match, sensor):
                old = min(match.start, hunk.old[0]), max(match.end, hunk.old[1])
                new = hunk.new[0] - (hunk.old[0] - old[0]), hunk.new[1] + (old[1] - hunk.old[1])
                yield ready_site((before, after), (old, new), memory.title, grade, Origin.LIBRARY, [candidate])


def _mends(before: CodeFile, after: CodeFile, hunk: Hunk, match: Match, sensor: Sensor) -> bool:
    """Whether the hunk is about the match, rather than a rewrite that happened to take it away."""
    (start, end), new = hunk.old, after.text[slice(*hunk.new)]
    olds, news = TOKEN.findall(before.text[start:end]), TOKEN.findall(new)
    cure = set(TOKEN.findall(match.fix or "")).difference(TOKEN.findall(before.text[match.start : match.end]))
    only_adds = set(olds) <= set(news) and not sensor.absent  # as `except:` may gain any class
    if cure and not only_adds and (set(filter(str.isalnum, cure)) or cure).isdisjoint(news):
        return False
    if match.fix and not cure and not set(filter(str.isalnum, news)) <= set(olds):
        return False  # the lesson's cure only takes away, and this one brings something else
    if not match.fix and len(news) < len(olds) and set(news) <= set(olds):
        return False  # the code only went
    likeness = SequenceMatcher(None, olds, news).ratio  # slow on a large hunk, so it is asked last
    if not re.search(r"\w", before.text[start : match.start] + before.text[match.end : end]):
        return bool(new.strip()) and (start > match.start or likeness() >= _ALIKE / 2)
    is_small = before.text.count("\n", start, end) <= before.text.count("\n", match.start, match.end) + _FEW_LINES
    return is_small and likeness() >= _ALIKE

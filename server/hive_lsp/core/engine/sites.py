"""A sensor's hits in one version of a file, with what it takes to know each one again in another version."""

from collections.abc import Mapping, Sequence
from sys import intern
from typing import NamedTuple

from hive_lsp.core.engine.hit import Hit, Result
from hive_lsp.core.engine.kinds import text_kind_of
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.waivers import Comment, waivers_in

_LINES_ABOVE = 3


class Site(NamedTuple):
    path: str
    hit: Hit
    surroundings: tuple[str, ...]  # its lines as they are written, and a few above them
    waiver: Comment | None


# Keyed by the rule's index in the scanner, and then by path.
Sites = dict[int, dict[str, list[Site]]]


def sites_in(scanner: Scanner, files: Mapping[str, str], results: Mapping[str, Mapping[int, Result]]) -> Sites:
    sites: Sites = {}
    for path, by_rule in results.items():
        lines = files[path].split("\n") if by_rule else []
        for index, hits in by_rule.items():
            if isinstance(hits, list):
                sites.setdefault(index, {})[path] = _sites_of(scanner.rules[index], path, files[path], lines, hits)
    return sites


def is_line_based(rule: Rule) -> bool:
    kind = text_kind_of(rule.sensor)
    return bool(kind and kind.is_line_based)


def _sites_of(rule: Rule, path: str, text: str, lines: Sequence[str], hits: Sequence[Hit]) -> list[Site]:
    extents = {(hit.span.line, hit.span.end_line) for hit in hits}
    # Interned, so that the many findings of a minified line are compared without reading it each time.
    surroundings = {
        (first, last): tuple(map(intern, lines[max(first - 1 - _LINES_ABOVE, 0) : last])) for first, last in extents
    }
    waivers = waivers_in(path, text).of(rule, [hit.span for hit in hits])
    return [
        Site(path, hit, surroundings[hit.span.line, hit.span.end_line], waiver)
        for hit, waiver in zip(hits, waivers, strict=True)
    ]

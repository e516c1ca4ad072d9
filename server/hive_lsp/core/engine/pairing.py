"""Pairs one memory's findings in a file before and after a change."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from sys import intern
from typing import NamedTuple

from hive_lsp.core.engine.hit import Hit
from hive_lsp.core.memory.span import shared_ends

_MAX_COMPARISONS = 400


class Site(NamedTuple):
    """A hit, with the text by which it is recognised after it moves."""

    path: str
    hit: Hit
    identity: str


def sites_of(path: str, hits: Sequence[Hit], lines: Sequence[str], *, whole_lines: bool) -> list[Site]:
    if not whole_lines:
        return [Site(path, hit, "".join(hit.text.split())) for hit in hits]
    extents = {(hit.span.line, hit.span.end_line) for hit in hits}
    # Interned, so that the many findings of a minified line are compared without reading it each time.
    texts = {(first, last): intern("".join("".join(lines[first - 1 : last]).split())) for first, last in extents}
    return [Site(path, hit, texts[hit.span.line, hit.span.end_line]) for hit in hits]


class LineMap:
    """Gives a line of either side a place, such that equal places are one line or one changed hunk."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self.old, self.new = old, new

    @cached_property
    def _places(self) -> tuple[list[int], list[int]]:
        from hive_lsp.core.engine.line_diff import opcodes

        old, new = self.old, self.new
        head, tail = shared_ends(old, new)
        old_places, new_places = list(range(head)), list(range(head))
        middle = opcodes(old[head : len(old) - tail], new[head : len(new) - tail])
        for hunk, (tag, old_start, old_end, new_start, new_end) in enumerate(middle, start=1):
            if tag == "equal":
                old_places += range(head + old_start, head + old_end)
                new_places += range(head + old_start, head + old_end)
            else:
                old_places += [-hunk] * (old_end - old_start)
                new_places += [-hunk] * (new_end - new_start)
        kept = range(len(old) - tail, len(old))
        return [*old_places, *kept], [*new_places, *kept]

    def old_place(self, site: Site) -> int:
        return self._places[0][site.hit.span.line - 1]

    def new_place(self, site: Site) -> int:
        return self._places[1][site.hit.span.line - 1]


def pair_in_file(old: Sequence[Site], new: Sequence[Site], places: LineMap) -> dict[Site, Site]:
    """Each paired new site's old one: by text and place, then by text, then by place."""
    if [site.identity for site in old] == [site.identity for site in new]:
        return dict(zip(new, old, strict=True))
    pairs: dict[Site, Site] = {}
    if old and new:
        pair_by(
            pairs, old, new, lambda s: (s.identity, places.old_place(s)), lambda s: (s.identity, places.new_place(s))
        )
        pair_by(pairs, old, new, identity_of, identity_of)
        pair_by(pairs, old, new, places.old_place, places.new_place)
    return pairs


def identity_of(site: Site) -> str:
    return site.identity


def pair_by(
    pairs: dict[Site, Site],
    old: Sequence[Site],
    new: Sequence[Site],
    old_key: Callable[[Site], Hashable],
    new_key: Callable[[Site], Hashable],
) -> None:
    """Adds to `pairs` the unpaired sites whose keys are equal."""
    taken = set(pairs.values())
    groups: dict[Hashable, tuple[list[Site], list[Site]]] = {}
    for site in old:
        if site not in taken:
            groups.setdefault(old_key(site), ([], []))[0].append(site)
    for site in new:
        if site not in pairs and (group := groups.get(new_key(site))):
            group[1].append(site)
    for olds, news in groups.values():
        pairs.update(zip(_likeliest(news, olds), olds, strict=False))


def _likeliest(news: list[Site], olds: list[Site]) -> list[Site]:
    """Where a hunk holds more findings than it did, the ones least like the old ones are the new ones."""
    if len(news) <= len(olds) or len(news) * len(olds) > _MAX_COMPARISONS:
        return news
    from difflib import SequenceMatcher

    def likeness(site: Site) -> float:
        return max(SequenceMatcher(None, old.identity[:500], site.identity[:500]).ratio() for old in olds)

    return sorted(sorted(news, key=likeness, reverse=True)[: len(olds)], key=lambda site: (site.path, site.hit.span))

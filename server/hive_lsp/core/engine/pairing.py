"""Pairs one lesson's findings before and after a change, so that an old mistake is not taken for a new one."""

from collections.abc import Callable, Hashable, Sequence

from hive_lsp.core.engine.file_versions import Place, Revision, Revisions
from hive_lsp.core.engine.likeness import Traits, could_be_edit, is_mend, is_much_alike, likeness, traits_of
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.sites import Site
from hive_lsp.core.syntax.tokens import KEYWORDS, tokens_of

# In a stretch with more findings than this, each is compared with as many near its own position.
_MOST_COMPARED = 40
_LONGEST_STATEMENT = 2000  # characters
_FEWEST_SHARED_STATEMENTS = 3


class Candidate:
    """A site that is not paired yet."""

    __slots__ = ("is_paired", "revision", "site", "traits")

    def __init__(self, site: Site, traits: Traits) -> None:
        self.site, self.traits = site, traits
        self.revision: Revision | None = None  # set where the other version of its file has candidates too
        self.is_paired = False

    @property
    def place(self) -> Place | None:
        return self.revision.place_of(self.traits.statement) if self.revision else None


Key = Callable[[Candidate], Hashable]
Fits = Callable[[Candidate, Candidate], bool]


class Pairing:
    """Adds to `pairs`, for each new site, the old one that it comes from. Each method tries the surest signs first."""

    def __init__(self, rule: Rule, revisions: Revisions, pairs: dict[Site, Site]) -> None:
        self._rule, self._revisions, self._pairs = rule, revisions, pairs
        self._mends: dict[Candidate, set[str] | None] = {}

    def within_definitions(self, old_sites: Sequence[Site], new_sites: Sequence[Site]) -> None:
        """For the sites of one file: pairs those that have stayed in their definition."""
        old, new = self._candidates(old_sites, new_sites)

        def pair(key: Key, fits: Fits = lambda *_: True) -> None:
            self._pair(old, new, lambda one: (found := key(one)) and (one.traits.definition, found), fits)

        pair(lambda one: (one.place, one.traits.tokens, one.traits.context))
        pair(lambda one: (one.place, one.traits.tokens))
        pair(lambda one: (one.traits.tokens, one.traits.context), self._could_have_moved)
        pair(lambda one: one.traits.line and (one.place, one.traits.line))
        pair(lambda one: (one.place,), _is_edit)
        pair(lambda one: one.traits.tokens, self._could_have_moved)
        pair(lambda one: one.traits.line, self._could_have_moved)
        pair(lambda one: one.traits.definition, lambda *both: _are_alike(*both) and self._could_have_moved(*both))

    def across_definitions(self, old_sites: Sequence[Site], new_sites: Sequence[Site]) -> None:
        """For the sites that are left in all files: pairs those that have moved, or whose definition is renamed."""
        old, new = self._candidates(old_sites, new_sites)

        def pair(key: Key, fits: Fits = lambda *_: True) -> None:
            self._pair(old, new, key, lambda *both: fits(*both) and self._could_have_moved(*both))

        pair(lambda one: one.traits.definition and (one.traits.definition, one.traits.tokens))
        pair(lambda one: one.revision and (one.revision, one.place, one.traits.tokens))
        pair(lambda one: (one.traits.tokens, one.traits.context))
        pair(lambda one: one.traits.definition, _are_alike)
        pair(lambda one: one.revision and (one.revision, one.place), _is_edit)
        pair(lambda one: one.traits.tokens)
        pair(lambda one: one.traits.line)
        pair(lambda one: bool(one.traits.definition), lambda *both: _are_alike(*both) and self._share_a_body(*both))

    def _candidates(self, old: Sequence[Site], new: Sequence[Site]) -> tuple[list[Candidate], list[Candidate]]:
        predecessor = self._revisions.diff.predecessor
        on_both_sides = {site.path for site in old}.intersection(predecessor(site.path) for site in new)

        def candidate(site: Site, old_path: str | None, *, is_old: bool) -> Candidate:
            one = Candidate(site, traits_of(self._rule, site, self._revisions.version(site.path, is_old=is_old)))
            one.revision = self._revisions.of(old_path) if old_path and old_path in on_both_sides else None
            return one

        olds = [candidate(site, site.path, is_old=True) for site in old]
        return olds, [candidate(site, predecessor(site.path), is_old=False) for site in new]

    def _share_a_body(self, before: Candidate, after: Candidate) -> bool:
        """Whether their definitions, whatever their names, have half of the smaller one's statements in common."""
        old = self._revisions.version(before.site.path, is_old=True).body_of(before.traits.definition)
        new = self._revisions.version(after.site.path, is_old=False).body_of(after.traits.definition)
        return len(old & new) >= max(_FEWEST_SHARED_STATEMENTS, min(len(old), len(new)) / 2)

    def _pair(self, old: list[Candidate], new: list[Candidate], key: Key, fits: Fits) -> None:
        """Pairs the candidates whose keys are equal and not empty, the most alike first."""
        groups: dict[Hashable, tuple[list[Candidate], list[Candidate]]] = {}
        for before in old:
            if not before.is_paired and (found := key(before)):
                groups.setdefault(found, ([], []))[0].append(before)
        for after in new:
            if not after.is_paired and (group := groups.get(key(after))):
                group[1].append(after)
        for olds, news in groups.values():
            for before, after in _most_alike_first(olds, news):
                if not (before.is_paired or after.is_paired) and fits(before, after):
                    before.is_paired = after.is_paired = True
                    self._pairs[after.site] = before.site

    def _could_have_moved(self, before: Candidate, after: Candidate) -> bool:
        """A finding that was mended has not moved, unless what stands in its place now uses the new code."""
        name = before.traits.definition
        if name == after.traits.definition and self._revisions.has_left(before.site.path, name):
            return True
        if before not in self._mends:
            self._mends[before] = self._words_gained_by_mending(before)
        if (gained := self._mends[before]) is None:
            return True
        statements = self._revisions.version(after.site.path, is_old=False).statements
        # The new code is used by the name of its definition, or of the variable that it is assigned to.
        names = [*statements.definition_of(after.traits.statement), *after.traits.context[:3]]
        return not gained.isdisjoint(set(names) - {name})

    def _words_gained_by_mending(self, before: Candidate) -> set[str] | None:
        """None unless a similar statement has taken the finding's place. Else the tokens that are new there."""
        traits = before.traits
        codes = self._revisions.successors_of(before.site.path, traits.statement) if traits.statement else []
        news = [tokens_of(code[:_LONGEST_STATEMENT]) for code in codes[:_MOST_COMPARED]]
        if not any(is_mend(traits.context, new) for new in news):
            return None
        return {token for new in news for token in new if token.isidentifier()} - {*traits.context, *KEYWORDS}


def _are_alike(before: Candidate, after: Candidate) -> bool:
    return is_much_alike(before.traits, after.traits)


def _is_edit(before: Candidate, after: Candidate) -> bool:
    """For two candidates in one place."""
    revision, place = before.revision, before.place
    assert revision and place is not None
    if place >= 0:
        return True
    if not revision.is_same_definition(before.traits.definition, after.traits.definition):
        return _are_alike(before, after)
    return could_be_edit(before.traits, after.traits, one_for_one=revision.is_one_for_one(place))


def _most_alike_first(olds: list[Candidate], news: list[Candidate]) -> list[tuple[Candidate, Candidate]]:
    """Waived findings go with waived ones where they can. Among equals, the order in the file decides."""
    ranked = []
    for position, before in enumerate(olds if news else ()):
        first = max(min(position, len(news) - 1) - _MOST_COMPARED // 2, 0)
        for other, after in enumerate(news[first : first + _MOST_COMPARED], start=first):
            differs_in_waiver = bool(before.site.waiver) != bool(after.site.waiver)
            ranked.append((differs_in_waiver, -likeness(before.traits, after.traits), position, other))
    return [(olds[position], news[other]) for _, _, position, other in sorted(ranked)]

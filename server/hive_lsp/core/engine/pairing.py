"""Pairs one lesson's findings before and after a change, so that an old mistake is not taken for a new one."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

from hive_lsp.core.engine.change import Diff
from hive_lsp.core.engine.file_versions import Place, Revision, Version
from hive_lsp.core.engine.likeness import Traits, could_be_edit, is_much_alike, likeness, traits_of
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.sites import Site
from hive_lsp.core.syntax.tokens import KEYWORDS, words_of

if TYPE_CHECKING:
    from hive_lsp.core.syntax.statements import Statement

# In a stretch with more findings than this, each is compared with as many near its own position.
_MOST_COMPARED = 40


class Revisions:
    """The versions of the files of one diff, each read when it is first needed."""

    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self._successors = {old: new for new, old in diff.renames.items()}
        self._versions: dict[tuple[str, bool], Version] = {}
        self._revisions: dict[str, Revision] = {}

    def version(self, path: str, *, is_old: bool) -> Version:
        if (path, is_old) not in self._versions:
            self._versions[path, is_old] = Version(path, (self.diff.before if is_old else self.diff.after)[path])
        return self._versions[path, is_old]

    def of(self, old_path: str) -> Revision | None:
        """None for a file that is gone."""
        path = self._successors.get(old_path, old_path)
        if old_path not in self._revisions and path in self.diff.after:
            self._revisions[old_path] = Revision(self.version(old_path, is_old=True), self.version(path, is_old=False))
        return self._revisions.get(old_path)


class Candidate:
    """A site that is not paired yet."""

    __slots__ = ("is_paired", "place", "site", "traits")

    def __init__(self, site: Site, traits: Traits) -> None:
        self.site, self.traits = site, traits
        self.place: Place = 0
        self.is_paired = False


Key = Callable[[Candidate], Hashable]
Fits = Callable[[Candidate, Candidate], bool]


class Pairing:
    """Adds to `pairs`, for each new site, the old one that it comes from."""

    def __init__(self, rule: Rule, revisions: Revisions, pairs: dict[Site, Site]) -> None:
        self._rule, self._revisions, self._pairs = rule, revisions, pairs
        self._mends: dict[Candidate, tuple[frozenset[str], frozenset[str]] | None] = {}

    def in_file(self, old_sites: Sequence[Site], new_sites: Sequence[Site]) -> None:
        old, new = self._candidates(old_sites, is_old=True), self._candidates(new_sites, is_old=False)
        revision = self._revisions.of(old_sites[0].path)
        assert revision
        for candidate in old:
            candidate.place = revision.old_place(candidate.traits.statement)
        for candidate in new:
            candidate.place = revision.new_place(candidate.traits.statement)

        def is_edit(before: Candidate, after: Candidate) -> bool:
            if before.place >= 0:
                return True
            if not revision.is_same_definition(before.traits.definition, after.traits.definition):
                return is_much_alike(before.traits, after.traits)
            return could_be_edit(before.traits, after.traits, one_for_one=revision.is_one_for_one(before.place))

        self._pair(old, new, lambda one: (one.place, one.traits.definition, one.traits.tokens, one.traits.context))
        self._pair(old, new, lambda one: (one.place, one.traits.definition, one.traits.tokens))
        self._pair(old, new, lambda one: (one.place, one.traits.tokens))
        self._pair(old, new, lambda one: (one.traits.tokens, one.traits.context), self._could_have_moved)
        self._pair(old, new, lambda one: one.place, is_edit)
        self._pair_moved(old, new)

    def between_files(self, old_sites: Sequence[Site], new_sites: Sequence[Site]) -> None:
        self._pair_moved(self._candidates(old_sites, is_old=True), self._candidates(new_sites, is_old=False))

    def _candidates(self, sites: Iterable[Site], *, is_old: bool) -> list[Candidate]:
        version = self._revisions.version
        return [Candidate(site, traits_of(self._rule, site, version(site.path, is_old=is_old))) for site in sites]

    def _pair_moved(self, old: list[Candidate], new: list[Candidate]) -> None:
        def moved_with_an_edit(before: Candidate, after: Candidate) -> bool:
            return is_much_alike(before.traits, after.traits) and self._could_have_moved(before, after)

        self._pair(old, new, lambda one: (one.traits.definition, one.traits.tokens), self._could_have_moved)
        self._pair(old, new, lambda one: one.traits.tokens, self._could_have_moved)
        self._pair(old, new, lambda one: one.traits.line or None, self._could_have_moved)
        self._pair(old, new, lambda one: one.traits.definition or None, moved_with_an_edit)

    def _pair(self, old: list[Candidate], new: list[Candidate], key: Key, fits: Fits = lambda *_: True) -> None:
        """Pairs the candidates whose keys are equal and not None, the most alike first."""
        groups: dict[Hashable, tuple[list[Candidate], list[Candidate]]] = {}
        for before in old:
            if not before.is_paired and (found := key(before)) is not None:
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
        """A finding that was mended where it stood has not moved, unless what stands there now uses the new code."""
        if before not in self._mends:
            self._mends[before] = self._words_of_mend(before)
        if (gained := self._mends[before]) is None:
            return True
        statements = self._revisions.version(after.site.path, is_old=False).statements
        names = [*statements.definition_of(after.traits.statement), *after.traits.context[:3]]
        return any((words := words_of(name) - KEYWORDS) and words <= gained[1] and words - gained[0] for name in names)

    def _words_of_mend(self, before: Candidate) -> tuple[frozenset[str], frozenset[str]] | None:
        """Where a similar statement took the finding's place: the finding's words, and those now in that place."""
        revision, traits = self._revisions.of(before.site.path), before.traits
        if not revision or not traits.statement:
            return None
        written: list[Statement] = revision.written.get(revision.old_place(traits.statement), [])
        here = [one for one in written if revision.new.definition_of(one) == traits.definition][:_MOST_COMPARED]
        old = words_of(" ".join(traits.context)) - KEYWORDS
        news = [words_of(revision.new.statements.code_of(one)[:2000]) - KEYWORDS for one in here]
        is_mended = any(5 * len(old & new) >= 3 * len(old) and 2 * len(old & new) >= len(new - old) for new in news)
        return (old, frozenset().union(*news)) if is_mended else None


def _most_alike_first(olds: list[Candidate], news: list[Candidate]) -> list[tuple[Candidate, Candidate]]:
    """Waived findings go with waived ones where they can. Among equals, the order in the file decides."""
    ranked = []
    for position, before in enumerate(olds if news else ()):
        first = max(min(position, len(news) - 1) - _MOST_COMPARED // 2, 0)
        for other, after in enumerate(news[first : first + _MOST_COMPARED], start=first):
            differs_in_waiver = bool(before.site.waiver) != bool(after.site.waiver)
            ranked.append((differs_in_waiver, -likeness(before.traits, after.traits), position, other))
    return [(olds[position], news[other]) for _, _, position, other in sorted(ranked)]

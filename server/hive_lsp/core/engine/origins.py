"""Traces the findings of a change back to one earlier version of the files."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from hive_lsp.core.engine.change import Change, Diff
from hive_lsp.core.engine.notebooks import with_notebooks_unfolded
from hive_lsp.core.engine.prefilter import triggers
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scanner import AFTER, Scanner
from hive_lsp.core.engine.sites import Site, Sites, is_line_based, sites_in
from hive_lsp.core.syntax.languages import LANGUAGES, language_of
from hive_lsp.core.syntax.tokens import squeezed

if TYPE_CHECKING:
    from hive_lsp.core.engine.file_versions import Revisions
    from hive_lsp.core.engine.pairing import Pairing


class Unsettled(NamedTuple):
    """The files that have lost or gained a finding of one rule."""

    lost: set[str]
    gained: set[str]


class Origins:
    """Finds the old site of each new site that has one. `side` tells the scanner which old version this is.

    It starts with the findings that have stayed in their file and definition, which takes no look at other files.
    """

    def __init__(self, scanner: Scanner, diff: Diff, side: int, new: Sites) -> None:
        self._scanner, self._diff, self._side, self._new = scanner, diff, side, new
        self._pairs: dict[int, dict[Site, Site]] = {index: {} for index in new}
        self._squeezed: dict[str, bytes] = {}
        self._pair_within_files(new)

    def of(self, index: int, site: Site) -> Site | None:
        """A site is its own origin where its file is the same, or where only formatting made the sensor see it."""
        return self._pairs[index].get(site) if site.path in self._diff.after else site

    def follow_moves(self) -> "Origins":
        """Pairs the findings that are left, across definitions and files."""
        diff = self._diff
        old = self.left_over([index for index in self._new if self.unpaired(index, self._new)])
        # An old finding excuses only one copy, so every file that might hold a copy has to be seen.
        everywhere = self._scan(diff.after, AFTER, dict.fromkeys(diff.after, old) if old else {})
        self._pair_within_files(
            {
                index: {path: sites for path, sites in by_path.items() if path not in self._new[index]}
                for index, by_path in everywhere.items()
            }
        )
        for index, old_sites in self.left_over(old).items():
            self._pairing(index).across_definitions(old_sites, self.unpaired(index, everywhere))
        return self

    def unpaired(self, index: int, new: Sites) -> list[Site]:
        """A rule's new sites that have no origin."""
        by_path = new.get(index, {})
        return [site for path in sorted(by_path) for site in by_path[path] if not self.of(index, site)]

    def left_over(self, rules: Collection[int]) -> dict[int, list[Site]]:
        """For each rule that has any, the old sites that are no new site's origin."""
        before, left = self._diff.before, {}
        for index, by_path in self._scan(before, self._side, dict.fromkeys(before, rules) if rules else {}).items():
            taken = {old for new, old in self._pairs.get(index, {}).items() if old is not new}
            if sites := [site for path in sorted(by_path) for site in by_path[path] if site not in taken]:
                left[index] = sites
        return left

    def _pair_within_files(self, new: Sites) -> None:
        # The old side is scanned only for the rules that have a finding on the new side.
        wanted: dict[str, set[int]] = {}
        for index, by_path in new.items():
            for old_path in filter(None, map(self._diff.predecessor, by_path)):
                wanted.setdefault(old_path, set()).add(index)
        old = self._scan(self._diff.before, self._side, wanted)
        for index, by_path in new.items():
            for path, sites in by_path.items():
                if predecessor := self._diff.predecessor(path):
                    self._pair_in_file(index, old.get(index, {}).get(predecessor, []), sites)

    def _pair_in_file(self, index: int, old: Sequence[Site], new: Sequence[Site]) -> None:
        """Most findings lie among lines that did not change, which spares reading the file's statements."""
        pairs = self._pairs[index]
        groups: dict[object, tuple[list[Site], list[Site]]] = {}
        for side, sites in enumerate((old, new)):
            for site in sites:
                groups.setdefault((site.surroundings, site.hit.span.column), ([], []))[side].append(site)
        for olds, news in groups.values():
            if len(olds) == len(news):
                pairs.update(zip(news, olds, strict=True))
        taken = {pairs[site] for site in new if site in pairs}
        old_left, new_left = [site for site in old if site not in taken], [site for site in new if site not in pairs]
        if old_left and new_left:
            self._pairing(index).within_definitions(old_left, new_left)
        rule = self._scanner.rules[index]
        pairs |= {site: site for site in new_left if site not in pairs and self._was_hidden_by_formatting(rule, site)}

    def _was_hidden_by_formatting(self, rule: Rule, site: Site) -> bool:
        """Joining two lines, or changing quotes, can make a sensor match code that was there all along."""
        old_path, language = self._diff.predecessor(site.path), language_of(site.path)
        if not (old_path and language and rule.covered(old_path)) or _is_about_layout(rule):
            return False
        if not LANGUAGES[language].is_program or LANGUAGES[language].is_lenient:
            return False
        if old_path not in self._squeezed:
            self._squeezed[old_path] = squeezed(self._diff.before[old_path])
        span = site.hit.span
        first_line = site.surroundings[span.line - span.end_line - 1]
        matched = first_line[max(span.column - 80, 0) : span.end_column - 1 if span.line == span.end_line else None]
        revision = self._revisions.of(old_path) if squeezed(matched) in self._squeezed[old_path] else None
        # What an AST sensor matches can depend on any part of the file, such as an import.
        return bool(revision and revision.is_only_reformatted(span.line, whole_file=not is_line_based(rule)))

    def _scan(self, texts: Mapping[str, str], side: int, wanted: Mapping[str, Collection[int]]) -> Sites:
        results = self._scanner.scan({path: texts[path] for path in wanted}, side, wanted)
        return sites_in(self._scanner, texts, results)

    @cached_property
    def _revisions(self) -> "Revisions":
        from hive_lsp.core.engine.file_versions import Revisions

        return Revisions(self._diff)

    def _pairing(self, index: int) -> "Pairing":
        from hive_lsp.core.engine.pairing import Pairing

        return Pairing(self._scanner.rules[index], self._revisions, self._pairs[index])


def unsettled_files(change: Change, scanner: Scanner, rules: Collection[int]) -> dict[int, Unsettled]:
    """For each rule, the only files whose findings can depend on another file."""
    unsettled = {index: Unsettled(set(), set()) for index in rules}
    for side, diff in enumerate(with_notebooks_unfolded(change).all_diffs):
        new = sites_in(scanner, diff.after, scanner.scan(diff.after, AFTER, dict.fromkeys(diff.after, rules)))
        origins = Origins(scanner, diff, side, new)
        new_names = {old: path for path, old in diff.renames.items()}
        for index, sites in origins.left_over(rules).items():
            unsettled[index].lost.update(new_names.get(site.path, site.path) for site in sites)
        for index in new:
            unsettled[index].gained.update(site.path for site in origins.unpaired(index, new))
    return unsettled


def _is_about_layout(rule: Rule) -> bool:
    """A regex that needs no word, such as one for tabs or long lines, finds what formatting itself brings."""
    return is_line_based(rule) and not any(letter.isalpha() for letter in "".join(triggers(rule.file_need)))

"""Traces the findings of a change back to one earlier version of the files."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from hive_lsp.core.engine.change import Diff
from hive_lsp.core.engine.prefilter import triggers
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scanner import AFTER, Scanner
from hive_lsp.core.engine.sites import Site, Sites, is_line_based, sites_in
from hive_lsp.core.syntax.languages import LANGUAGES, language_of
from hive_lsp.core.syntax.tokens import squeezed

if TYPE_CHECKING:
    from hive_lsp.core.engine.pairing import Pairing, Revisions


class Origins:
    """Finds the old site of each new site that has one. `side` tells the scanner which old version this is."""

    def __init__(self, scanner: Scanner, diff: Diff, side: int, new: Sites) -> None:
        self._scanner, self._diff, self._side = scanner, diff, side
        self._pairs: dict[int, dict[Site, Site]] = {index: {} for index in new}
        self._squeezed: dict[str, bytes] = {}
        self._pair_within_files(new)
        self._pair_between_files(new)

    def of(self, index: int, site: Site) -> Site | None:
        """A site is its own origin where its file is the same, or where only formatting made the sensor see it."""
        if site.path not in self._diff.after:
            return site
        if found := self._pairs[index].get(site):
            return found
        return site if self._was_hidden_by_formatting(self._scanner.rules[index], site) else None

    def _pair_within_files(self, new: Sites) -> None:
        # The old side is scanned only for the rules that have a finding on the new side.
        wanted: dict[str, set[int]] = {}
        for index, by_path in new.items():
            for old_path in filter(None, map(self._diff.predecessor, by_path)):
                wanted.setdefault(old_path, set()).add(index)
        old = self._scan(self._diff.before, self._side, wanted)
        for index, old_by_path in old.items():
            for path, sites in new[index].items():
                if old_sites := old_by_path.get(self._diff.predecessor(path) or ""):
                    self._pair_in_file(index, old_sites, sites)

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
            self._pairing(index).in_file(old_left, new_left)

    def _pair_between_files(self, new: Sites) -> None:
        diff = self._diff
        unpaired = [index for index in new if self._unpaired(new[index], self._pairs[index], diff.after)]
        old = self._scan(diff.before, self._side, dict.fromkeys(diff.before, unpaired) if unpaired else {})
        moved = [index for index in old if self._unpaired(old[index], set(self._pairs[index].values()), diff.before)]
        # An old finding excuses only one copy, so every file that might hold a copy has to be seen.
        everywhere = self._scan(diff.after, AFTER, dict.fromkeys(diff.after, moved) if moved else {})
        self._pair_within_files(
            {
                index: {path: sites for path, sites in by_path.items() if path not in new[index]}
                for index, by_path in everywhere.items()
            }
        )
        for index, by_path in everywhere.items():
            pairs = self._pairs[index]
            old_left = self._unpaired(old[index], set(pairs.values()), diff.before)
            if old_left and (new_left := self._unpaired(by_path, pairs, diff.after)):
                self._pairing(index).between_files(old_left, new_left)

    @staticmethod
    def _unpaired(by_path: Mapping[str, list[Site]], paired: Collection[Site], files: Collection[str]) -> list[Site]:
        return [site for path in sorted(by_path) if path in files for site in by_path[path] if site not in paired]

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
        from hive_lsp.core.engine.pairing import Revisions

        return Revisions(self._diff)

    def _pairing(self, index: int) -> "Pairing":
        from hive_lsp.core.engine.pairing import Pairing

        return Pairing(self._scanner.rules[index], self._revisions, self._pairs[index])


def _is_about_layout(rule: Rule) -> bool:
    """A regex that needs no word, such as one for tabs or long lines, finds what formatting itself brings."""
    return is_line_based(rule) and not any(letter.isalpha() for letter in "".join(triggers(rule.file_need)))

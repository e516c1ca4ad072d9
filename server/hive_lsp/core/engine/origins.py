"""Traces the findings of a change back to one parent."""

from collections.abc import Collection, Mapping
from functools import cache

from hive_lsp.core.engine.change import Diff
from hive_lsp.core.engine.hit import Result
from hive_lsp.core.engine.kinds import text_kind_of
from hive_lsp.core.engine.pairing import LineMap, Site, identity_of, pair_by, pair_in_file, sites_of
from hive_lsp.core.engine.scanner import AFTER, Scanner

# Keyed by the rule's index in the scanner, and then by path.
Sites = dict[int, dict[str, list[Site]]]


def sites_in(scanner: Scanner, files: Mapping[str, str], results: Mapping[str, Mapping[int, Result]]) -> Sites:
    sites: Sites = {}
    for path, by_rule in results.items():
        lines = files[path].split("\n") if by_rule else []
        for index, hits in by_rule.items():
            kind = text_kind_of(scanner.rules[index].sensor)
            if isinstance(hits, list) and kind:
                sites.setdefault(index, {})[path] = sites_of(path, hits, lines, whole_lines=kind.is_line_based)
    return sites


def trace(scanner: Scanner, diff: Diff, parent: int, new: Sites) -> dict[int, dict[Site, Site]]:
    """For each rule, the old site of each new site that has one."""

    @cache
    def places(old_path: str, path: str) -> LineMap:
        return LineMap(diff.before[old_path].split("\n"), diff.after[path].split("\n"))

    def pair_files(old: Mapping[str, list[Site]], fresh: Mapping[str, list[Site]]) -> dict[Site, Site]:
        pairs: dict[Site, Site] = {}
        for path, sites in fresh.items():
            if (old_path := diff.predecessor(path)) and old_path in old:
                pairs |= pair_in_file(old[old_path], sites, places(old_path, path))
        return pairs

    # The old side is scanned only for the rules that have a finding on the new side.
    wanted: dict[str, set[int]] = {}
    for index, by_path in new.items():
        for old_path in filter(None, map(diff.predecessor, by_path)):
            wanted.setdefault(old_path, set()).add(index)
    old = _scan(scanner, diff.before, parent, wanted)
    origins = {index: pair_files(old.get(index, {}), by_path) for index, by_path in new.items()}

    unpaired = {index: texts for index in new if (texts := _unpaired_texts(new[index], origins[index]))}
    old = _scan(scanner, diff.before, parent, dict.fromkeys(diff.before, unpaired) if unpaired else {})
    moved = [index for index in old if _unpaired_texts(old[index], set(origins[index].values())) & unpaired[index]]
    # An old finding excuses only one copy, so every file that might hold a copy has to be seen.
    everywhere = _scan(scanner, diff.after, AFTER, dict.fromkeys(diff.after, moved) if moved else {})
    for index in moved:
        origins[index] = pair_files(old[index], everywhere[index])
        pair_by(origins[index], _in_order(old[index]), _in_order(everywhere[index]), identity_of, identity_of)
    return origins


def _scan(scanner: Scanner, texts: Mapping[str, str], side: int, wanted: Mapping[str, Collection[int]]) -> Sites:
    return sites_in(scanner, texts, scanner.scan({path: texts[path] for path in wanted}, side, wanted))


def _in_order(by_path: Mapping[str, list[Site]]) -> list[Site]:
    return [site for path in sorted(by_path) for site in by_path[path]]


def _unpaired_texts(by_path: Mapping[str, list[Site]], paired: Collection[Site]) -> set[str]:
    return {site.identity for sites in by_path.values() for site in sites if site not in paired}

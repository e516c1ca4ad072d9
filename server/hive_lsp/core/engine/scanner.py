"""Decides which sensors may match a file, has them run, and remembers the answers."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hive_lsp.core.engine.hit import Job, Probe, Result, Runner
from hive_lsp.core.engine.kinds import text_kind_of
from hive_lsp.core.engine.prefilter import Prefilter
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import is_scanned
from hive_lsp.core.syntax.embedded import unfolded

AFTER = -1


class Scan(NamedTuple):
    text: str
    candidates: list[int]
    results: dict[int, Result]


def probe_for(rule: Rule, path: str, text: str = "") -> Probe | None:
    """None where the rule's sensor is not one that reads this kind of file."""
    kind = text_kind_of(rule.sensor)
    probe = kind.probe(rule.sensor, path, text) if kind and rule.sensor else None
    return probe and probe._replace(need=rule.match_need, file_need=rule.file_need if probe.language else None)


class Scanner:
    """Results are keyed by the rule's index in `rules`. A file is scanned again only when its text differs."""

    def __init__(self, rules: Sequence[Rule], run: Runner) -> None:
        self.rules = [rule for rule in rules if text_kind_of(rule.sensor)]
        self._run = run
        self._scans: dict[tuple[str, int], Scan] = {}

    @cached_property
    def _prefilter(self) -> Prefilter:
        return Prefilter([rule.file_need for rule in self.rules])

    def scan(
        self, files: Mapping[str, str], side: int = AFTER, only: Mapping[str, Collection[int]] | None = None
    ) -> dict[str, dict[int, Result]]:
        """`side` is `AFTER` or a parent's index. `only` limits the rules, for each file."""
        wanted: dict[str, tuple[Scan, list[int]]] = {}
        pending: list[tuple[Scan, list[int]]] = []
        jobs = []
        for path, text in files.items():
            if not is_scanned(path):
                continue
            scan = self._remembered(path, text, side)
            candidates = scan.candidates if only is None else [i for i in scan.candidates if i in only[path]]
            probes = {i: probe for i in candidates if (probe := self._probe(self.rules[i], path, text, side))}
            wanted[path] = (scan, list(probes))
            if missing := [index for index in probes if index not in scan.results]:
                pending.append((scan, missing))
                jobs.append(Job(path, text, [probes[index] for index in missing]))
        for (scan, missing), results in zip(pending, self._run(jobs) if jobs else (), strict=True):
            scan.results.update(zip(missing, results, strict=True))
        return {
            path: {index: scan.results[index] for index in indexes if scan.results[index]}
            for path, (scan, indexes) in wanted.items()
        }

    @staticmethod
    def _probe(rule: Rule, path: str, text: str, side: int) -> Probe | None:
        in_scope = rule.reach.covers(path) if side == AFTER else rule.covered(path)
        return probe_for(rule, path, text) if in_scope else None

    def _remembered(self, path: str, text: str, side: int) -> Scan:
        known = (self._scans.get((path, side)), self._scans.get((path, AFTER)))
        scan = next((scan for scan in known if scan and scan.text == text), None)
        self._scans[path, side] = scan = scan or self._begin(path, text)
        return scan

    def _begin(self, path: str, text: str) -> Scan:
        return Scan(text, self._prefilter.candidates(unfolded(path, text), path), {})

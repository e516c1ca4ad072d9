"""Proves candidates on the change, and chooses among them by what the repository shows."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from hive_lsp.engine.hit import Hit
from hive_lsp.engine.matching import find_hits
from hive_lsp.engine.validation import find_fault
from hive_lsp.learn.model import Candidate, Instance, Needs, Repository
from hive_lsp.learn.names import Source
from hive_lsp.memory.model import Sensor
from hive_lsp.memory.span import Lines
from hive_lsp.syntax.languages import language_of

FEW_HITS = 5
_MOST_HITS = {Needs.FEW_HITS: FEW_HITS, Needs.SOME_HITS: 100}
_SAMPLED_PEERS = 12


class Choice(NamedTuple):
    candidate: Candidate
    covered: list[Instance]
    hits: Mapping[str, Sequence[Hit]]


class Judge:
    """Remembers what each sensor matched, since many candidates and instances ask the same."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._in_text: dict[tuple[str, str, str], list[tuple[int, int, Hit]]] = {}
        self._in_repository: dict[str, Mapping[str, Sequence[Hit]]] = {}

    def choose(self, first: Instance, peers: Sequence[Instance], paths: tuple[str, ...]) -> Choice | None:
        """The most general candidate that the evidence supports."""
        sample = list(peers[:: len(peers) // _SAMPLED_PEERS + 1])
        held: list[Candidate] = []
        seen: set[str] = set()
        best = None
        for candidate in first.candidates(peers):
            candidate = candidate._replace(sensor=candidate.sensor._replace(paths=paths))
            if (identity := repr((candidate.sensor, candidate.needs))) in seen:
                continue
            seen.add(identity)
            if candidate.needs is Needs.MORE_INSTANCES and len(peers) == 1:
                continue
            if not self.separates(candidate.sensor, first) or find_fault(candidate.sensor):
                continue
            if candidate.needs in (Needs.MORE_HITS, Needs.MORE_INSTANCES):
                held.append(candidate)
            elif candidate.needs is Needs.NOTHING or self._count(candidate.sensor) <= _MOST_HITS[candidate.needs]:
                best = candidate
                break
        for candidate in reversed(held):
            if self._does_better(candidate, best, sample):
                best = candidate
        if best is None:
            return None
        sensor = self._without_modules(best.sensor, first)
        covered = [peer for peer in peers if peer is first or self.separates(sensor, peer)]
        if not any(hit.fix is not None and first.is_fixed_by(hit.fix, (a, b)) for a, b, hit in self._at(sensor, first)):
            sensor = sensor._replace(fix=None)
        return Choice(best._replace(sensor=sensor), covered, self._search(sensor))

    def separates(self, sensor: Sensor, instance: Instance) -> bool:
        """Whether the sensor fires on the instance's old code and is silent on its new code."""
        file, (start, end) = instance.file, instance.new
        if not self._at(sensor, instance):
            return False
        # A match around or inside the new code counts only if the change left no fewer matches there than it found.
        after = [(a, b) for a, b, _ in self._hits(sensor, file.path, file.after) if a < end and start < b]
        before = [
            1 for a, b, _ in self._hits(sensor, file.path, file.before) if a < instance.old[1] and instance.old[0] < b
        ]
        return (start, end) not in after and len(after) < len(before)

    def _at(self, sensor: Sensor, instance: Instance) -> list[tuple[int, int, Hit]]:
        start, end = instance.old
        hits = self._hits(sensor, instance.file.path, instance.file.before)
        return [
            (a, b, hit)
            for a, b, hit in hits
            if (a <= start and end <= b) or (a < end and start < b and _is_partial(sensor))
        ]

    def _hits(self, sensor: Sensor, path: str, text: str) -> list[tuple[int, int, Hit]]:
        key = (repr(sensor), path, text)
        if key not in self._in_text:
            lines = _lines(text)
            found = find_hits(sensor, path, text)
            self._in_text[key] = [(lines.offset(*hit.span[:2]), lines.offset(*hit.span[2:]), hit) for hit in found]
        return self._in_text[key]

    def _search(self, sensor: Sensor) -> Mapping[str, Sequence[Hit]]:
        if (key := repr(sensor)) not in self._in_repository:
            self._in_repository[key] = self.repository.search(sensor)
        return self._in_repository[key]

    def _count(self, sensor: Sensor) -> int:
        return sum(map(len, self._search(sensor).values()))

    def _does_better(self, candidate: Candidate, best: Candidate | None, peers: Sequence[Instance]) -> bool:
        if candidate.needs is Needs.MORE_HITS:
            return best is not None and self._count(candidate.sensor) > self._count(best.sensor)
        covered = sum(self.separates(candidate.sensor, peer) for peer in peers)
        if covered <= (sum(self.separates(best.sensor, peer) for peer in peers) if best else 1):
            return False
        return candidate.is_joint or self._count(candidate.sensor) <= FEW_HITS * covered

    def _without_modules(self, sensor: Sensor, instance: Instance) -> Sensor:
        """`logger.warn` is a lesson about any logger, but not about the `warnings` module."""
        if not re.search(r"\$OBJ\b", str((sensor.pattern, sensor.rule))) or "OBJ" in (sensor.constraints or {}):
            return sensor
        modules = set()
        for path, hits in self._search(sensor).items():
            receivers = {match[1] for hit in hits if (match := re.match(r"(\w+)\.\w+\s*(?:\(|$)", hit.text))}
            if receivers and (language := language_of(path)):
                source = Source(path, self.repository.read(path), language)
                modules |= {name for name in receivers if source.is_module(name) and name != "super"}
        constraints = {**(sensor.constraints or {}), "OBJ": {"not": {"regex": f"^({'|'.join(sorted(modules))})$"}}}
        narrower = sensor._replace(constraints=constraints)
        return narrower if modules and self.separates(narrower, instance) else sensor


def _is_partial(sensor: Sensor) -> bool:
    """Whether the sensor matches words inside the faulty code, rather than all of it."""
    return sensor.kind == "regex" or "regex" in (sensor.rule or {})


_lines = lru_cache(maxsize=8)(Lines)

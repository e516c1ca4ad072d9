"""Proves candidates on the change, and chooses among them by what the repository shows."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from hive_lsp.core.engine.hit import Hit
from hive_lsp.core.engine.kinds import find_fault
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.languages import language_of
from hive_lsp.features.learn.derive import known_names
from hive_lsp.features.learn.derive.edits import Edit
from hive_lsp.features.learn.derive.model import Candidate, Instance, Needs, Repository
from hive_lsp.features.learn.derive.names import CodeFile
from hive_lsp.features.learn.derive.printing import show
from hive_lsp.features.learn.derive.rules import outside_definition
from hive_lsp.features.learn.derive.tree import is_broken, parse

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
            elif candidate.needs is Needs.NOTHING or self._has_at_most(candidate.sensor, _MOST_HITS[candidate.needs]):
                best = candidate
                break
            else:
                held = [each for each in held if each.title != candidate.title]  # wider still, so noisy too
        for candidate in reversed(held):
            if self._does_better(candidate, best, sample):
                best = candidate
        if best is None:
            return None
        sensor = self._without_wrapper(self._without_modules(best.sensor, first), first)
        covered = [peer for peer in peers if peer is first or self.separates(sensor, peer)]
        hits = self._search(sensor)
        if not self._fixes(sensor, first) or not self._keeps_syntax(sensor, hits):
            sensor = sensor._replace(fix=None, transform=None)
        return Choice(best._replace(sensor=sensor), covered, hits)

    def _fixes(self, sensor: Sensor, instance: Instance) -> bool:
        fixes = [(hit.fix.text, (a, b)) for a, b, hit in self._at(sensor, instance) if hit.fix is not None]
        if not fixes and isinstance(edit := instance.detail, Edit):
            # A comment keeps the fix from this one place, and says nothing about the others.
            (start, end), file = instance.old, instance.file
            bare = file.before[:start] + show(edit.old, {}) + file.before[end:]
            hits = self._hits(sensor, file.path, bare)
            fixes = [(hit.fix.text, instance.old) for a, _, hit in hits if a == start and hit.fix is not None]
        return any(instance.is_fixed_by and instance.is_fixed_by(*fix) for fix in fixes)

    def _keeps_syntax(self, sensor: Sensor, hits: Mapping[str, Sequence[Hit]]) -> bool:
        """Tries the fix on some of the other places."""
        for path, (hit, *_) in islice(hits.items(), _SAMPLED_PEERS):
            if sensor.kind == "ast" and hit.fix is not None and (language := language_of(path)):
                text = self.repository.read(path)
                lines = _lines(text)
                fixed = text[: lines.offset(*hit.span[:2])] + hit.fix.text + text[lines.offset(*hit.span[2:]) :]
                if is_broken(parse(fixed, language)) and not is_broken(parse(text, language)):
                    return False
        return True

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
        gone = instance.detail.gone if isinstance(instance.detail, Edit) else []
        return [
            (a, b, hit)
            for a, b, hit in hits
            if (a <= start and end <= b)
            or (a < end and start < b and _is_partial(sensor))
            or (start <= a and b <= end and any(a <= word.start and word.end <= b for word in gone))
        ]

    def _hits(self, sensor: Sensor, path: str, text: str) -> list[tuple[int, int, Hit]]:
        key = (repr(sensor), path, text)
        if key not in self._in_text:
            lines = _lines(text)
            found = find_hits(sensor, path, text)
            self._in_text[key] = [(lines.offset(*hit.span[:2]), lines.offset(*hit.span[2:]), hit) for hit in found]
        return self._in_text[key]

    def _search(self, sensor: Sensor) -> Mapping[str, Sequence[Hit]]:
        self._has_at_most(sensor, float("inf"))
        return self._in_repository[repr(sensor)]

    def _has_at_most(self, sensor: Sensor, most: float) -> bool:
        found: dict[str, Sequence[Hit]] = {}
        known, count = self._in_repository.get(repr(sensor)), 0
        for path, hits in self.repository.search(sensor) if known is None else known.items():
            found[path] = hits
            if (count := count + len(hits)) > most:
                return False
        self._in_repository[repr(sensor)] = found
        return True

    def _does_better(self, candidate: Candidate, best: Candidate | None, peers: Sequence[Instance]) -> bool:
        if candidate.needs is Needs.MORE_HITS:
            if best is None:
                return candidate.stands_alone and not self._has_at_most(candidate.sensor, 1)
            if best.sensor.fix and not candidate.sensor.fix and not self._has_at_most(best.sensor, 1):
                return False  # a sensor that recurs and fixes what it finds is worth more than a wider one
            # Between two that are as hard to read, the more general wins a tie.
            to_beat = sum(map(len, self._search(best.sensor).values())) - (best.needs is Needs.MORE_HITS)
            return not self._has_at_most(candidate.sensor, to_beat)
        covered = sum(self.separates(candidate.sensor, peer) for peer in peers)
        if covered <= (sum(self.separates(best.sensor, peer) for peer in peers) if best else 1):
            return False
        return candidate.is_joint or self._has_at_most(candidate.sensor, FEW_HITS * len(peers))

    def _without_wrapper(self, sensor: Sensor, instance: Instance) -> Sensor:
        """The function that the fix calls may have to use what it replaces, and must not be made to call itself."""
        edit = instance.detail
        names = (
            [leaf.text for leaf in edit.came if leaf.is_name and leaf.text.isidentifier()]
            if isinstance(edit, Edit)
            else []
        )
        for path in self._search(sensor) if names else ():
            source = CodeFile(path, self.repository.read(path), language_of(path) or "")
            defined = [(name, kind) for name in names for kind in source.function_kinds(name)]
            for name, kind in defined:
                narrower = outside_definition(sensor, name, kind)
                is_spared = len(self._hits(narrower, path, source.text)) < len(self._hits(sensor, path, source.text))
                sensor = narrower if is_spared and self.separates(narrower, instance) else sensor
        return sensor

    def _without_modules(self, sensor: Sensor, instance: Instance) -> Sensor:
        """`logger.warn` is a lesson about any logger, but not about the `warnings` module."""
        if not re.search(r"\$OBJ\b", str((sensor.pattern, sensor.rule))) or "OBJ" in (sensor.constraints or {}):
            return sensor
        edit = instance.detail
        if not isinstance(edit, Edit) or edit.old.receiver is None:
            return sensor
        method = edit.old.called_name.text if edit.old.called_name else ""
        modules = set(known_names.NAMESAKES.get((language_of(instance.file.path), method), ()))
        # But it is about `logging.warn`.
        stem = edit.old.receiver.key[-1].lstrip("_").lower()[:3]
        for path, hits in self._search(sensor).items():
            receivers = {match[1] for hit in hits if (match := re.match(r"(\w+)\.\w+\s*(?:\(|$)", hit.text))}
            if receivers and (language := language_of(path)):
                source = CodeFile(path, self.repository.read(path), language)
                modules |= {
                    name
                    for name in receivers
                    if source.is_module(name) and name != "super" and not name.startswith(stem)
                }
        constraints = {**(sensor.constraints or {}), "OBJ": {"not": {"regex": f"^({'|'.join(sorted(modules))})$"}}}
        narrower = sensor._replace(constraints=constraints)
        return narrower if modules and self.separates(narrower, instance) else sensor


def _is_partial(sensor: Sensor) -> bool:
    """Whether the sensor matches words inside the faulty code, rather than all of it."""
    return sensor.kind == "regex" or "regex" in (sensor.rule or {})


_lines = lru_cache(maxsize=8)(Lines)

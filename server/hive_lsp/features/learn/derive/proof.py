"""Proves candidates on the change, and chooses among them by what the repository shows."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.kinds import find_fault
from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.languages import language_of
from hive_lsp.features.learn.derive.code_file import CodeFile, Match
from hive_lsp.features.learn.derive.conditions import excepting
from hive_lsp.features.learn.derive.model import ANY_NUMBER, Hits, Repository, count_of
from hive_lsp.features.learn.derive.project import OwnCode
from hive_lsp.features.learn.derive.sites import FixSite, Suggestion
from hive_lsp.features.learn.derive.tree import CodeNode, Range

_SAMPLED_PEERS = 12
_MOST_FILES_READ = 60
# `warnings.warn` is no logger's `warn`, whether or not the repository calls it yet.
_NAMESAKES = {"warn": {"warnings"}}


class Proven(NamedTuple):
    candidate: Suggestion
    covered: list[FixSite]
    """The sites at which it tells the old code from the new. The one that it was made for comes first."""
    others: Hits
    has_wrapper: bool  # the new code calls a function of the project's, which holds the old code
    follows_definition: bool  # the change renamed or moved what the old code uses, or gave it other parameters


class Prover:
    def __init__(self, repository: Repository, project: OwnCode) -> None:
        self._repository, self._project = repository, project
        self._searches: dict[str, tuple[Hits, float]] = {}

    def best(self, peers: Sequence[FixSite]) -> Proven | None:
        """The widest candidate of the first site that is not noisy, or a wider guess if it covers more of the peers."""
        sample = peers[:: len(peers) // _SAMPLED_PEERS + 1]
        guesses: list[Suggestion] = []
        best = None
        for candidate in self.working(peers):
            if candidate.needs_peers:
                guesses += [candidate] if len(peers) > 1 else []
            elif self._is_quiet(candidate):
                best = candidate
                break
        to_beat = sum(_separates(best.sensor, peer) for peer in sample) if best else 1
        for guess in reversed(guesses if to_beat < len(sample) else []):
            covered = sum(_separates(guess.sensor, peer) for peer in sample)
            if covered > to_beat and self._is_quiet(guess):
                best, to_beat = guess, covered
        return best and self.finished(best, peers)

    def working(self, peers: Sequence[FixSite]) -> Iterator[Suggestion]:
        """The first site's candidates that fire on its old code and are silent on its new code."""
        site, seen = peers[0], set()
        for candidate in site.candidates(peers):
            sensor = candidate.sensor._replace(paths=candidate.sensor.paths or site.before.scope)
            key = repr((sensor, candidate.most_matches, candidate.needs_peers))
            # Where the fix only spells a name another way, the old code and the new mean the same.
            forms = [sensor, sensor._replace(exact=True)] if site.edit and site.edit.replaces_callee else [sensor]
            if key not in seen and (form := next((each for each in forms if _separates(each, site)), None)):
                yield from () if find_fault(form) else [candidate._replace(sensor=form)]
            seen.add(key)

    def finished(self, candidate: Suggestion, peers: Sequence[FixSite]) -> Proven:
        """The candidate with its exceptions, and with its fix only if the fixer accepts that at the site."""
        site = peers[0]
        wide = self._outside_modules(candidate.sensor, site)
        sensor = self._outside_cure(wide, site)
        has_wrapper = sensor is not wide
        cure = site.edit.new.callee if site.edit and site.edit.replaces_callee else None
        if cure and any(hit.text.startswith(f"{cure.text}(") for hits in self._search(sensor).values() for hit in hits):
            sensor = sensor._replace(exact=True)  # the new name is an alias of the old, which the matcher follows
        if not any(match.fix is not None for match in _matches_at(sensor, site)):
            sensor = _without_fix(sensor, site.before)
        covered = [peer for peer in peers if peer is site or _separates(sensor, peer)]
        follows = site.edit is not None and self._project.follows_definition(site.edit)
        return Proven(candidate._replace(sensor=sensor), covered, self._search(sensor), has_wrapper, follows)

    def _is_quiet(self, candidate: Suggestion) -> bool:
        most = candidate.most_matches
        return most == ANY_NUMBER or count_of(self._search(candidate.sensor, most)) <= most

    def _search(self, sensor: Sensor, most: float = ANY_NUMBER) -> Hits:
        hits, limit = self._searches.get(repr(sensor), ({}, -1))
        if limit < count_of(hits) <= most:
            hits, _ = self._searches[repr(sensor)] = self._repository.search(sensor, most), most
        return hits

    def _files(self, paths: Sequence[str]) -> Iterator[CodeFile]:
        for path in paths[:_MOST_FILES_READ]:
            if grammar := language_of(path):
                yield CodeFile(path, self._repository.read(path), grammar)

    def _outside_cure(self, sensor: Sensor, site: FixSite) -> Sensor:
        """The function that the fix calls may have to use what it replaces, and must not be made to call itself."""
        for name in {leaf.text for leaf in site.edit.came if leaf.is_called} if site.edit else ():
            defining = re.compile(rf"\b(?:def|function|func|fn|fun|const|\)) {re.escape(name)}\b")
            for file in self._files([p for p in self._search(sensor) if defining.search(self._repository.read(p))]):
                around = (n for match in file.matches(sensor) for n in file.tree.covering(*match[:2]).ancestors())
                cure = next((n for n in around if not n.is_block and name in (p.text for p in n.parts[:4])), None)
                if cure and cure.arguments is None and not cure.member and _can_define(cure, site):
                    inside = {"kind": cure.kind, "has": {"regex": f"^{escaped(name)}$"}, "stopBy": "end"}
                    narrower = excepting(sensor, {"inside": inside})
                    return narrower if _separates(narrower, site) else sensor
        return sensor

    def _outside_modules(self, sensor: Sensor, site: FixSite) -> Sensor:
        """`logger.warn` is a lesson about any logger and about `logging`, but not about the `warnings` module."""
        receiver = site.edit.old.receiver if site.edit else None
        if not (site.edit and receiver and (sensor.pattern or "").startswith("$OBJ")) or "OBJ" in (
            sensor.constraints or {}
        ):
            return sensor
        name, stem = site.edit.old.called_name, receiver.key[-1].lstrip("_").lower()[:3]
        modules = set(_NAMESAKES.get(name.text, ()) if name else ())
        hits = self._search(sensor)
        for file in self._files(list(hits)):
            receivers = {match[1] for hit in hits[file.path] if (match := re.match(r"(\w+)\.\w+\s*(?:\(|$)", hit.text))}
            modules |= {name for name in receivers - {"super"} if file.is_module(name) and not name.startswith(stem)}
        constraints = {**(sensor.constraints or {}), "OBJ": {"not": {"regex": f"^({'|'.join(sorted(modules))})$"}}}
        narrower = sensor._replace(constraints=constraints)
        return narrower if modules and _separates(narrower, site) else sensor


def _can_define(node: CodeNode, site: FixSite) -> bool:
    """`lines = line_data(f)` only stores a result, under a name that happens to be the new function's."""
    return not (site.edit and site.edit.old.arguments) or any(n.is_function or n.is_block for n in node.walk())


def _without_fix(sensor: Sensor, file: CodeFile) -> Sensor:
    """And without the imports that only the fix needed."""
    words = set(re.findall(r"[\w$]+", f"{sensor.pattern} {sensor.rule}"))
    imports = tuple(each for each in sensor.imports if any(i.local in words for i in file.dialect.read_imports(each)))
    return sensor._replace(fix=None, fix_arguments=None, transform=None, imports=imports)


def _separates(sensor: Sensor, site: FixSite) -> bool:
    """Whether the sensor fires on the site's old code and is silent on its new code."""
    if not _matches_at(sensor, site):
        return False
    # A match around or inside the new code counts only if the change left no fewer matches there than it found.
    before = [match for match in site.before.matches(sensor) if _overlaps(match, site.old)]
    after = [match[:2] for match in site.after.matches(sensor) if _overlaps(match, site.new)]
    return site.new not in after and len(after) < len(before)


def _matches_at(sensor: Sensor, site: FixSite) -> list[Match]:
    """Those on the old code: around it, or on a word of it that went."""
    start, end = site.old
    gone = [word.range for word in site.edit.gone] if site.edit else [site.old]
    return [
        match
        for match in site.before.matches(sensor)
        if (match.start <= start and end <= match.end) or any(_overlaps(match, word) for word in gone)
    ]


def _overlaps(match: Match, place: Range) -> bool:
    return match.start < place[1] and place[0] < match.end

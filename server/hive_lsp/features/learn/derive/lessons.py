"""From the files of a fix to its lessons."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice

from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.secrets import redact
from hive_lsp.core.syntax.definitions import enclosing
from hive_lsp.core.syntax.embedded import notebook_at
from hive_lsp.features.learn.derive import evidence
from hive_lsp.features.learn.derive.finding import sites_in
from hive_lsp.features.learn.derive.model import DerivedLesson, Hits, LearnRequest, Place, Repository, identity
from hive_lsp.features.learn.derive.project import OwnCode
from hive_lsp.features.learn.derive.proof import Proven, Prover
from hive_lsp.features.learn.derive.sites import FixSite, Grade

MAX_LESSONS = 10
MAX_FILE_SIZE = 1 << 20
_FOCUSED = 4  # a change with no more kinds of edit than this is about each of them
_MAX_ATTEMPTS = 40
_MOST_ALTERNATIVES = 5
_SITES_WITH_SYMBOLS = 20


def derive(
    request: LearnRequest,
    search: Callable[[Sensor, float], Hits],
    read: Callable[[str], str],
    paths: Sequence[str],
    has_time: Callable[[], bool],
) -> list[DerivedLesson]:
    """At most `MAX_LESSONS`, with those that the change applies most often first."""
    return _Learner(request, Repository(search, cache(read), paths), has_time).lessons()


class _Learner:
    def __init__(self, request: LearnRequest, repository: Repository, has_time: Callable[[], bool]) -> None:
        self._request, self._repository, self._has_time = request, repository, has_time
        self._project = OwnCode(repository, request.files)
        self._prover = Prover(repository, self._project)
        self._texts = {file.path: file.after for file in request.files}
        self._groups = self._grouped_sites()
        self._change = evidence.measured(request, self._groups)
        self._found: dict[str, DerivedLesson] = {}
        self._done: set[int] = set()

    def lessons(self) -> list[DerivedLesson]:
        self._learn(partial(evidence.is_rule, self._change))
        for grade in sorted(Grade, reverse=True) if self._request.is_prompted else ():
            self._learn(partial(self._is_vouched_for, grade))
        return sorted(self._found.values(), key=lambda lesson: -len(lesson.sites))[:MAX_LESSONS]

    def _is_vouched_for(self, grade: Grade, sites: Sequence[FixSite], proof: Proven | None) -> bool:
        """Whoever prompts the learner vouches for all of a small change, and for the likeliest edit of a large one."""
        is_small = self._change.kinds <= _FOCUSED and grade > Grade.DOUBTFUL and not evidence.is_in_tests(sites)
        if sites[0].grade is not grade or (self._found and not is_small):
            return False
        return proof is None or evidence.is_plausible(self._change, proof)

    def _grouped_sites(self) -> list[list[FixSite]]:
        groups: dict[Hashable, list[FixSite]] = {}
        for file in self._request.files:
            if self._has_time() and len(file.after) <= MAX_FILE_SIZE:
                with suppress(RecursionError):  # code nested hundreds deep is generated
                    for site in sites_in(file, self._project, self._request):
                        groups.setdefault(site.gist, []).append(site)
        wanted = (group for group in groups.values() if any(site.is_selected for site in group))
        best_first = [sorted(group, key=lambda site: (not site.is_selected, -site.grade)) for group in wanted]
        return sorted(best_first, key=lambda group: (not group[0].is_import, -len(group), -group[0].grade))

    def _learn(self, accepts: Callable[[Sequence[FixSite], Proven | None], bool]) -> None:
        """`accepts` is asked about the sites of one edit, and again once a sensor for them is proven."""
        waiting, attempts = list(self._groups), 0
        while waiting and attempts < _MAX_ATTEMPTS and self._has_time():
            group = [site for site in waiting.pop(0) if id(site) not in self._done]
            if not (group and group[0].is_selected) or not accepts(group, None):
                continue
            attempts += 1
            proof = self._prover.best(group)
            if proof and accepts(proof.covered, proof) and (lesson := self._lesson(proof)):
                self._keep(self._with_alternatives(lesson, group), proof)
            tried = {id(site) for site in (proof.covered if proof else group[:1])}
            waiting.append([site for site in group if id(site) not in tried])

    def _keep(self, lesson: DerivedLesson, proof: Proven) -> None:
        known = self._found.setdefault(identity(lesson.sensor), lesson)
        self._found[identity(lesson.sensor)] = known._replace(sites=tuple(dict.fromkeys(known.sites + lesson.sites)))
        self._done.update(map(id, proof.covered))
        for site in (site for site in proof.covered if site.is_import):
            self._done.update(id(other) for group in self._groups for other in group if _follows_from(other, site))

    def _with_alternatives(self, lesson: DerivedLesson, group: Sequence[FixSite]) -> DerivedLesson:
        if not self._request.wants_alternatives:
            return lesson
        sensors = {identity(candidate.sensor): candidate for candidate in self._prover.working(group)}
        proofs = (self._prover.finished(candidate, group) for candidate in sensors.values())
        others = (
            each for each in map(self._lesson, proofs) if each and identity(each.sensor) != identity(lesson.sensor)
        )
        # Of those that match the same places, the widest says it best.
        by_places = {each.others: each for each in reversed(list(islice(others, _MOST_ALTERNATIVES * 2)))}
        chosen = [each for each in by_places.values() if each.others != lesson.others][:_MOST_ALTERNATIVES]
        ordered = sorted([*chosen, lesson], key=lambda each: len(each.others) + len(each.sites))
        return lesson._replace(alternatives=tuple(ordered))

    def _lesson(self, proof: Proven) -> DerivedLesson | None:
        site = proof.covered[0]
        title = redact(proof.candidate.title, site.before.secrets)
        if (sensor := _with_examples(proof.candidate.sensor._replace(message=f"{title}.", autogen=True), site)) is None:
            return None
        others = tuple(place for path in sorted(proof.others) for place in self._places_in(path, proof))
        sites = tuple(_place_of(each, self._texts[each.after.path]) for each in proof.covered)
        return DerivedLesson(
            title, sensor, sites, others, tuple(_symbols(proof.covered[:_SITES_WITH_SYMBOLS])), proof.candidate.reason
        )

    def _places_in(self, path: str, proof: Proven) -> Iterator[Place]:
        lines = self._repository.read(path).split("\n")
        for hit in sorted(proof.others[path], key=lambda hit: hit.span):
            text = redact(lines[hit.span.line - 1].strip()[:400], proof.covered[0].before.secrets)
            yield Place(path, hit.span.line, hit.span.column, text, hit.fix.text if hit.fix else None)


def _follows_from(site: FixSite, ban: FixSite) -> bool:
    """A rewritten use of a banned module is the same lesson. One with a plain heir is worth its automatic fix."""
    if (edit := site.edit) is None or site.before is not ban.before:
        return False
    if site.grade >= Grade.CLEAR and edit.came:
        return False
    banned = {name.imported.local for name in ban.before.all_imports if name.statement.range == ban.old}
    return any(leaf.text in banned for leaf in edit.gone)


def _with_examples(sensor: Sensor, site: FixSite) -> Sensor | None:
    """With the first examples that it gets right. A stock lesson's sensor has its own."""
    if sensor.examples_bad:
        return sensor
    for pair in site.examples():
        bad, good = (redact(code, site.before.secrets) for code in pair)
        shown = sensor._replace(examples_bad=(bad,), examples_good=(good,) if good else ())
        if find_hits(shown, site.before.plain_path, bad) and not find_hits(shown, site.before.plain_path, good):
            return shown
    return None


def _place_of(site: FixSite, saved_text: str) -> Place:
    file = site.after
    span = file.lines.span(*site.new)
    if notebook := notebook_at(file.path, saved_text):
        span = notebook.in_file(span)
    return Place(file.path, span.line, span.column, redact(file.text[slice(*site.new)], site.before.secrets))


def _symbols(sites: Sequence[FixSite]) -> Iterator[tuple[str, str]]:
    for site in sites:
        span = site.after.lines.span(*site.new)
        if definition := enclosing(site.after.path, site.after.text, span.line, span.column):
            yield site.after.path, definition.qualified_name

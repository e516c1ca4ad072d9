"""Runs sensors on a text. Either matcher can hang or crash, so the product calls this only inside a worker."""

from collections.abc import Callable, Iterator, Mapping

from hive_lsp.core.engine.ast_match import parsed
from hive_lsp.core.engine.hit import SHARED_WORK, Failure, Hit, Job, Probe, Result
from hive_lsp.core.engine.kinds import KINDS, text_kind_of
from hive_lsp.core.engine.kinds.base import TextKind
from hive_lsp.core.engine.regex_match import source_of
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.dialects import dialect_of
from hive_lsp.core.syntax.embedded import notebook_at


def prepare(path: str, text: str, language: str) -> None:
    """Does the work that all sensors on a text share, before it is known which will run."""
    parsed(text, language)
    dialect_of(language)
    source_of(path, text)


def forget() -> None:
    parsed.cache_clear()
    source_of.cache_clear()


def match_job(
    job: Job, starting: Callable[[int], None] = lambda _: None, *, combine: bool = True
) -> Iterator[tuple[int, Result]]:
    """Each probe's index and result. `starting` is told which probe runs next, so that a crash can be blamed."""
    probes = dict(enumerate(job.probes))
    if any(probe.file_need for probe in job.probes):
        from hive_lsp.core.engine.members import hopeless

        starting(SHARED_WORK)
        for index in hopeless(job):
            del probes[index]
            yield index, []
    notebook = notebook_at(job.path, job.text)
    if not notebook:
        yield from _by_kind(probes, job, starting, combine=combine)
        return
    for index, result in _by_kind(probes, job._replace(text=notebook.unfolded), starting, combine=combine):
        if isinstance(result, Failure):
            yield index, result
        else:
            yield index, [hit._replace(span=notebook.in_file(hit.span)) for hit in result]


def _by_kind(
    probes: Mapping[int, Probe], job: Job, starting: Callable[[int], None], *, combine: bool
) -> Iterator[tuple[int, Result]]:
    for name, kind in KINDS.items():
        if own := {index: probe for index, probe in probes.items() if probe.sensor.kind == name}:
            assert isinstance(kind, TextKind)
            yield from kind.match(own, job, starting, combine=combine)


def find_hits(sensor: Sensor, path: str, text: str) -> list[Hit]:
    """One sensor on one normalised text, with no shortcut and no regard to its scope."""
    kind = text_kind_of(sensor)
    probe = kind.probe(sensor, path, text=text) if kind else None
    if not probe:
        return []
    [(_, result)] = match_job(Job(path, text, [probe]), combine=False)
    return [] if isinstance(result, Failure) else result

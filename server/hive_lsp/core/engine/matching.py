"""Runs sensors on a text. Either matcher can hang or crash, so the product calls this only inside a worker."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from hive_lsp.core.engine.ast_match import match_ast, parsed
from hive_lsp.core.engine.ast_rules import grammar_of
from hive_lsp.core.engine.hit import Failure, Hit, Job, Probe, Result
from hive_lsp.core.engine.regex_match import Source, match_regex
from hive_lsp.core.memory.model import Sensor

source_of = lru_cache(maxsize=1)(Source)


def prepare(path: str, text: str, language: str) -> None:
    """Does the work that all sensors on a text share, before it is known which will run."""
    parsed(text, language)
    source_of(path, text)


def forget() -> None:
    parsed.cache_clear()
    source_of.cache_clear()


def match_job(
    job: Job, starting: Callable[[int], None] = lambda _: None, *, combine: bool = True
) -> Iterator[tuple[int, Result]]:
    """Each probe's index and result. `starting` is told which probe runs next, so that a crash can be blamed."""
    by_language: dict[str, dict[int, Probe]] = {}
    for index, probe in enumerate(job.probes):
        if probe.language:
            by_language.setdefault(probe.language, {})[index] = probe
        else:
            source = source_of(job.path, job.text)
            starting(index)
            yield index, match_regex(probe, source)
    for language, probes in by_language.items():
        yield from match_ast(probes, job.text, language, starting, combine=combine)


def find_hits(sensor: Sensor, path: str, text: str) -> list[Hit]:
    """One sensor on one normalised text, with no shortcut and no regard to its scope."""
    language = grammar_of(sensor, path) if sensor.kind == "ast" else None
    if sensor.is_command or (sensor.kind == "ast" and not language):
        return []
    [(_, result)] = match_job(Job(path, text, [Probe(sensor, language)]), combine=False)
    return [] if isinstance(result, Failure) else result

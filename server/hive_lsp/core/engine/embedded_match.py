"""Runs AST sensors on each piece of code in a page or a notebook, and gathers what they find."""

from collections.abc import Callable, Iterator, Mapping

from hive_lsp.core.engine.hit import MAX_HITS, SHARED_WORK, TOO_MANY_HITS, Failure, Hit, Job, Probe, Result
from hive_lsp.core.engine.reading import grammar_for_code
from hive_lsp.core.memory.span import Lines
from hive_lsp.core.syntax.embedded import code_in, is_notebook
from hive_lsp.core.syntax.embedded.notebook import why_unreadable
from hive_lsp.core.syntax.embedded.pieces import Piece

# Runs probes, each in its own grammar, on a text that is all code.
Matcher = Callable[[Mapping[int, Probe], str], Iterator[tuple[int, Result]]]


def match_pieces(
    probes: Mapping[int, Probe], job: Job, match: Matcher, starting: Callable[[int], None]
) -> Iterator[tuple[int, Result]]:
    starting(SHARED_WORK)
    if is_notebook(job.path) and (cause := why_unreadable(job.text)):
        yield from ((index, Failure(cause)) for index in probes)
        return
    file = Lines(job.text)
    hits: dict[int, list[Hit]] = {index: [] for index in probes}
    failures: dict[int, Failure] = {}
    for code in code_in(job.path, job.text):
        grammars = {index: grammar_for_code(probe.sensor, code) for index, probe in probes.items()}
        reading = {index: probes[index]._replace(language=name) for index, name in grammars.items() if name}
        if not reading:
            continue
        piece = Lines(code.text)
        for index, result in match(reading, code.text):
            if isinstance(result, Failure):
                failures[index] = result
            else:
                hits[index] += (_fixable_in(code, hit) for hit in result if _is_in_the_file(hit, piece, file))
    for index, found in hits.items():
        found.sort(key=lambda hit: hit.span[:2])
        yield index, failures.get(index) or (TOO_MANY_HITS if len(found) > MAX_HITS else found)


def _fixable_in(code: Piece, hit: Hit) -> Hit:
    if hit.fix and hit.fix.imports and not code.may_import:
        return hit._replace(fix=None, no_fix="it needs an import, and this script is not a module")
    return hit


def _is_in_the_file(hit: Hit, piece: Lines, file: Lines) -> bool:
    """Nothing is found in what stands for a magic."""
    seen, real = (lines.text[slice(*lines.offsets(hit.span))] for lines in (piece, file))
    return seen[:1] == real[:1]

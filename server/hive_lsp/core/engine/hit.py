"""What is asked of a matcher, and what it answers."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from hive_lsp.core.engine.prefilter import RequiredLiterals
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.span import Span

if TYPE_CHECKING:
    from hive_lsp.core.engine.fixing.model import Fix

MAX_HITS = 10_000
# Stands for a probe's index while the file is parsed, or walked for several probes at once.
SHARED_WORK = -1


class Hit(NamedTuple):
    span: Span
    text: str
    fix: "Fix | None" = None
    message: str | None = None  # the sensor's, where it quotes the match
    meaning: str | None = None  # its text with the pattern's names, where the code has others
    no_fix: str | None = None  # why the sensor's fix is withheld


class Failure(NamedTuple):
    """Why a sensor gave no answer."""

    cause: str


Result = list[Hit] | Failure
TOO_MANY_HITS = Failure(f"it matches more than {MAX_HITS:,} times, the limit for one file")


class Probe(NamedTuple):
    """A sensor, ready to run on one file."""

    sensor: Sensor
    language: str | None = None  # the grammar, for an AST sensor
    need: RequiredLiterals = None  # what the matched line or node must hold
    file_need: RequiredLiterals = None  # what the file must hold to be worth a parse


class Job(NamedTuple):
    path: str
    text: str
    probes: list[Probe]


# Has workers run the jobs, and gives the result of each probe of each.
Runner = Callable[[Sequence[Job]], Sequence[Sequence[Result]]]


def result_record(result: Result) -> str | list[Any]:
    """As plain values, for a pipe or a cache."""
    if isinstance(result, Failure):
        return result.cause
    return [[[*span], text, fix and fix.record(), *rest] for span, text, fix, *rest in result]


def result_from(record: str | list[Any]) -> Result:
    if isinstance(record, str):
        return Failure(record)
    return [Hit(Span(*span), text, fix and _fix_from(fix), *rest) for span, text, fix, *rest in record]


def _fix_from(record: list[Any]) -> "Fix":
    from hive_lsp.core.engine.fixing.model import Fix

    return Fix.from_record(record)

"""What the learner is given, and what it answers. These values cross the pipe to and from the worker."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from hive_lsp.core.engine.hit import Hit
from hive_lsp.core.memory.model import Memory, Sensor

Hits = Mapping[str, Sequence[Hit]]
ANY_NUMBER = float("inf")


class ChangedFile(NamedTuple):
    """Both texts are normalised."""

    path: str
    before: str
    after: str
    lines: tuple[int, int] | None = None
    """Learn only from the edits that touch these lines of `after`, counted from 1 with both ends included."""


class LearnRequest(NamedTuple):
    files: Sequence[ChangedFile]
    stock: Sequence[Memory] = ()  # ready-made lessons, for the mistakes that one fix cannot show
    known: Mapping[str, Mapping[str, Any]] = {}  # the pack's table of known mistakes, for each family of languages
    is_prompted: bool = False
    """Somebody says that the change holds a lesson, by giving a title or a reason or by selecting lines."""
    is_migration: bool = False
    """Somebody chose this change, and nothing calls it a bug fix, so an edit that it repeats is meant as a rule."""
    wants_alternatives: bool = False


class Repository(NamedTuple):
    """The code as it is now."""

    search: Callable[[Sensor, float], Hits]
    """The hits by file. It may stop once it has more than the given number."""
    read: Callable[[str], str]
    paths: Sequence[str]


class Place(NamedTuple):
    path: str
    line: int
    column: int
    text: str  # the line it starts on, or for a fixed place its new code
    fix: str | None = None  # what the automatic fix puts in place of the match


class DerivedLesson(NamedTuple):
    title: str
    sensor: Sensor
    """Proven: it fires on the old code and its bad example, and is silent on the new code and its good example."""
    sites: tuple[Place, ...]  # where the change fixed it, in the new text
    others: tuple[Place, ...]  # where the repository still has it
    symbols: tuple[tuple[str, str], ...] = ()  # the path and the name of the definitions around the first sites
    reason: str = ""  # why it is a mistake, where a stock lesson says so
    alternatives: tuple["DerivedLesson", ...] = ()
    """If they were asked for, the sensors that would do, from narrow to wide. This lesson's is among them."""


def count_of(hits: Hits) -> int:
    return sum(map(len, hits.values()))


def identity(sensor: Sensor) -> str:
    """Equal for two sensors that look for the same thing. What is excepted may differ, as the repository changes."""
    wanted = {name: rule for name, rule in (sensor.constraints or {}).items() if "not" not in rule}
    parts = (sensor.kind, sensor.pattern, sensor.rule, sensor.absent, wanted, sorted(sensor.paths)[:1])
    return json.dumps(parts, sort_keys=True, default=str)

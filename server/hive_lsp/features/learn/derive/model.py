"""What the parts of the learner hand to each other."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple

from hive_lsp.core.engine.hit import Hit
from hive_lsp.core.memory.model import Sensor


class ChangedFile(NamedTuple):
    """Both texts are normalised."""

    path: str
    before: str
    after: str
    lines: tuple[int, int] | None = None
    """Learn only from the edits that touch these lines of `after`, counted from 1 with both ends included."""


class Repository(NamedTuple):
    """The code as it is now, which is the evidence for and against a sensor."""

    search: Callable[[Sensor], Iterable[tuple[str, Sequence[Hit]]]]
    """Each file with hits. It may be lazy, since a noisy sensor is given up early."""
    read: Callable[[str], str]


class Needs(Enum):
    """The evidence that a candidate needs, beyond telling the old code from the new."""

    NOTHING = auto()
    FEW_HITS = auto()  # such code is often right, so many matches mean noise
    SOME_HITS = auto()  # such code may be right, so a flood of matches means noise
    MORE_HITS = auto()  # harder to read, so it must find something that the next candidate misses
    MORE_INSTANCES = auto()  # too general to guess from one instance


class Worth(IntEnum):
    """How much an edit, on its own, looks like a mistake that others can repeat."""

    NONE = auto()  # a refactor, or new behaviour
    UNFINISHED = auto()  # a new name or signature, which matters only if other places have not followed
    DOUBTFUL = auto()  # new data or rearranged statements
    LAST_RESORT = auto()  # a lesson only where the change holds no other
    LIKELY = auto()  # a new value or operator, or a cure that uses this place's variables
    PROBABLE = auto()  # one library gave way to another
    CLEAR = auto()  # one use of an API gave way to another that is right anywhere


class Candidate(NamedTuple):
    sensor: Sensor
    title: str
    needs: Needs = Needs.NOTHING
    requires: tuple[str, ...] = ()
    """Names that the fix uses, which a file may have to import."""
    is_joint: bool = False
    """It lists the names of several instances, and matches no others."""
    stands_alone: bool = False
    """Though it needs more hits than the next candidate, it also serves where there is none, if it recurs."""


class Instance(NamedTuple):
    """One place where the change fixed something."""

    file: ChangedFile
    old: tuple[int, int]
    new: tuple[int, int]
    """Offsets into the two texts."""
    gist: Hashable
    """Equal for instances that may be the same mistake."""
    worth: Worth
    candidates: Callable[[Sequence[Instance]], Iterable[Candidate]]
    """Given the instances with the same gist: sensors for this one, from general to specific."""
    examples: Callable[[], Iterable[tuple[str, str]]]
    """Pairs of old and new code that hold this instance, best first."""
    is_fixed_by: Callable[[str, tuple[int, int]], bool] | None = None
    """Whether this text, put at these offsets of the old text, is what the change did."""
    detail: Any = None


def only(candidate: Candidate) -> Callable[[Sequence[Instance]], Iterable[Candidate]]:
    return lambda _: [candidate]


class Place(NamedTuple):
    path: str
    line: int
    column: int
    text: str
    """The line it starts on, or for a site its new code."""
    fix: str | None = None
    """What the automatic fix puts in place of the match."""


class DerivedLesson(NamedTuple):
    title: str
    sensor: Sensor
    """Proven: it fires on the old code and its bad example, and is silent on the new code and its good example."""
    requires: tuple[str, ...]
    """Names that the fix uses, and does not import."""
    lacking: tuple[str, ...]
    """The files in `others` that do not have those names."""
    sites: tuple[Place, ...]
    """Where the change fixed it, in the new text."""
    others: tuple[Place, ...]
    """Where the repository still has it."""
    texts: Mapping[str, str]
    """The new text of each file in `sites`."""

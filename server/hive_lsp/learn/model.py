"""What the parts of the learner hand to each other."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from hive_lsp.engine.hit import Hit
from hive_lsp.memory.model import Sensor


class ChangedFile(NamedTuple):
    """Both texts are normalised."""

    path: str
    before: str
    after: str
    lines: tuple[int, int] | None = None
    """Learn only from the edits that touch these lines of `after`, counted from 1 with both ends included."""


class Repository(NamedTuple):
    """The code as it is now, which is the evidence for and against a sensor."""

    search: Callable[[Sensor], Mapping[str, Sequence[Hit]]]
    read: Callable[[str], str]


class Needs(Enum):
    """The evidence that a candidate needs, beyond telling the old code from the new."""

    NOTHING = auto()
    FEW_HITS = auto()  # such code is often right, so many matches mean noise
    SOME_HITS = auto()  # such code may be right, so a flood of matches means noise
    MORE_HITS = auto()  # harder to read, so it must find something that the next candidate misses
    MORE_INSTANCES = auto()  # too general to guess from one instance


class Candidate(NamedTuple):
    sensor: Sensor
    mistake: str
    instead: str
    """Short code, as a title shows it; `instead` is empty where the fix only removes."""
    needs: Needs = Needs.NOTHING
    missing: str = ""
    """What the mistake lacks, for a lesson of the form "X without Y"."""
    requires: tuple[str, ...] = ()
    """Names that the fix uses, which a file may have to import."""
    is_joint: bool = False
    """It lists the names of several instances, and matches no others."""


class Instance(NamedTuple):
    """One place where the change fixed something."""

    file: ChangedFile
    old: tuple[int, int]
    new: tuple[int, int]
    """Offsets into the two texts."""
    gist: Hashable
    """Equal for instances that may be the same mistake."""
    candidates: Callable[[Sequence[Instance]], Iterable[Candidate]]
    """Given the instances with the same gist: sensors for this one, from general to specific."""
    examples: Callable[[], Iterable[tuple[str, str]]]
    """Pairs of old and new code that hold this instance, best first."""
    is_fixed_by: Callable[[str, tuple[int, int]], bool]
    """Whether this text, put at these offsets of the old text, is what the change did."""
    detail: Any = None
    weak: bool = False
    """A lesson only where the change holds no other."""


class Place(NamedTuple):
    path: str
    line: int
    column: int
    text: str
    fix: str | None = None


class Lesson(NamedTuple):
    title: str
    sensor: Sensor
    """Proven: it fires on the old code and its bad example, and is silent on the new code and its good example."""
    mistake: str
    instead: str
    requires: tuple[str, ...]
    sites: tuple[Place, ...]
    """Where the change fixed it, in the new text."""
    others: tuple[Place, ...]
    """Where the repository still has it."""
    texts: Mapping[str, str]
    """The new text of each file in `sites`."""

"""A place where the change fixed something, and the sensors that might describe it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.learn.derive.code_file import CodeFile
from hive_lsp.features.learn.derive.edits import TreeEdit
from hive_lsp.features.learn.derive.model import ANY_NUMBER
from hive_lsp.features.learn.derive.tree import Range

# How many matches the rest of the repository may have before a sensor counts as noise.
FEW = 5  # for code that is often right
SOME = 100  # for code that may be right
IMPORT = "import"  # the first part of the gist of a replaced import


class Grade(IntEnum):
    """How much an edit, on its own, looks like a mistake that others can repeat."""

    DOUBTFUL = auto()  # new data, or rearranged statements
    LIKELY = auto()  # a new value, operator or wrapper, or a cure that uses this place's variables
    CLEAR = auto()  # one API gave way to another or got a constant option, and that is all
    SURE = auto()  # and the new code does what the old was meant to: it is its heir, a named option or a stock cure
    KNOWN = auto()  # the pack knows the old code to be a mistake, and no matter of taste
    HARMFUL = auto()  # and to be unsafe, or a bug wherever it stands


class Origin(Enum):
    """Whose code the old code used."""

    LIBRARY = auto()  # a library's or the language's
    PACKAGE = auto()  # the import of a third party's module, which goes or moves with the project's dependencies
    RETIRED = auto()  # the project's, and its definition is gone or deprecated
    PROJECT = auto()


class Suggestion(NamedTuple):
    sensor: Sensor
    title: str
    most_matches: float = ANY_NUMBER
    needs_peers: bool = False
    """Too general to guess from one site, so it must cover more sites than a narrower candidate does."""
    reason: str = ""


class FixSite(NamedTuple):
    before: CodeFile
    after: CodeFile
    old: Range
    new: Range
    gist: Hashable
    """Equal for sites that may be the same mistake. Those are each other's peers."""
    grade: Grade
    origin: Callable[[], Origin]
    candidates: Callable[[Sequence[FixSite]], Iterable[Suggestion]]
    """Given the peers: sensors for this site, from wide to narrow."""
    examples: Callable[[], Iterable[tuple[str, str]]]  # pairs of old and new code that hold this site, best first
    edit: TreeEdit | None = None
    is_selected: bool = True
    """If it is not, it gives no lesson, but still shows how wide a selected site's lesson is."""

    @property
    def is_import(self) -> bool:
        return isinstance(self.gist, tuple) and self.gist[0] == IMPORT


def ready_site(
    files: tuple[CodeFile, CodeFile],
    places: tuple[Range, Range],
    gist: Hashable,
    grade: Grade,
    origin: Origin,
    candidates: Sequence[Suggestion],
    examples: Iterable[tuple[str, str]] = (),
) -> FixSite:
    """A site whose candidates are known at once, and do not depend on its peers."""
    return FixSite(*files, *places, gist, grade, lambda: origin, lambda _: candidates, lambda: examples)

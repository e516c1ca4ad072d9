"""What every kind of sensor has to say about itself."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from hive_lsp.core.engine.hit import Job, Probe, Result, Runner
from hive_lsp.core.engine.prefilter import RequiredLiterals
from hive_lsp.core.engine.rule import Fault, Rule
from hive_lsp.core.memory.model import Sensor

# Given a key's old and new value: whether the sensor may now refuse less.
Weakens = Callable[[Any, Any], bool]


def never(old: object, new: object) -> bool:
    """For a key that has no part in what the sensor finds."""
    return False


def set_or_altered(old: object, new: object) -> bool:
    """For a key that excuses findings. Without it, the sensor can only refuse more."""
    return bool(new) and new != old


def lost_an_entry(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """For a list of which each entry makes the sensor refuse more."""
    return not set(old) <= set(new)


def gained_an_entry(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """For a list of which each entry excuses findings."""
    return not set(new) <= set(old)


class Key(NamedTuple):
    """A field of `Sensor` that belongs to a kind."""

    help: str  # one line, for the editor's completion and hover
    weakens: Weakens = operator.ne
    weakened_as: str = "altered"  # how a report words that


class Kind(ABC):
    """A kind of sensor. The feature that runs a kind picks its rules with `isinstance(kind_of(sensor), ...)`."""

    keys: ClassVar[Mapping[str, Key]]
    judges_commits: ClassVar[bool] = True  # else it has no scope of files, and no history to replay

    @abstractmethod
    def missing(self, sensor: Sensor) -> Fault | None:
        """Why the sensor's keys are not enough to run it. This compiles nothing."""

    def fault(self, sensor: Sensor) -> Fault | None:
        """Why a sensor that lacks no key cannot run as written. Only a worker calls this."""
        return None

    @abstractmethod
    def describe(self, sensor: Sensor) -> str:
        """What the sensor looks for, or runs, in one line."""

    def guards(self, rule: Rule, files: Sequence[str]) -> bool:
        """Whether the rule could ever have a finding in a repository with these files."""
        return any(map(rule.reach.covers, files))

    def judge_example(self, sensor: Sensor, example: str, run: Runner) -> Result | None:
        """For a kind whose examples are not the text of a file. None if it has no use for examples."""
        return None


class TextKind(Kind):
    """A kind that finds places in the text of one file. The scanner runs these."""

    # Whether a finding is known by its whole line when it is compared with the file's old findings.
    is_line_based: ClassVar[bool]

    @abstractmethod
    def required_literals(self, sensor: Sensor) -> tuple[RequiredLiterals, RequiredLiterals]:
        """What a file must hold for the sensor to match, and what the matched line or node must."""

    @abstractmethod
    def probe(self, sensor: Sensor, path: str, text: str = "") -> Probe | None:
        """The sensor, ready to run on a file. None if it does not read such files. `text` may tell the language."""

    @abstractmethod
    def match(
        self, probes: Mapping[int, Probe], job: Job, starting: Callable[[int], None], *, combine: bool
    ) -> Iterator[tuple[int, Result]]:
        """The index and result of each of the job's probes of this kind. Only a worker calls this."""

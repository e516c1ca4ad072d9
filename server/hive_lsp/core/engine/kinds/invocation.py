"""`kind: invocation` finds a mistake in a shell command that an agent is about to run. The agents' hook runs it."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from hive_lsp.core.engine.hit import Job, Probe, Result, Runner
from hive_lsp.core.engine.kinds.base import Key, Kind, set_or_altered
from hive_lsp.core.engine.rule import Fault, Rule
from hive_lsp.core.memory.model import Sensor


class InvocationKind(Kind):
    keys: ClassVar = {
        "pattern": Key("For an invocation: a regex that is matched from the start of each command"),
        "flags": Key("For a regex: i, s, u"),
        "absent": Key("What excuses a match", set_or_altered),
    }
    judges_commits = False

    def missing(self, sensor: Sensor) -> Fault | None:
        return None if sensor.pattern else Fault("pattern", "an invocation sensor needs a `pattern`")

    def fault(self, sensor: Sensor) -> Fault | None:
        from hive_lsp.core.engine.kinds.regex import RegexKind

        return RegexKind().fault(sensor)

    def describe(self, sensor: Sensor) -> str:
        return f"{sensor.pattern} without {sensor.absent}" if sensor.absent else sensor.pattern or ""

    def guards(self, rule: Rule, files: Sequence[str]) -> bool:
        return True

    def judge_example(self, sensor: Sensor, example: str, run: Runner) -> Result:
        from hive_lsp.core.syntax.shell import commands_in

        texts = [command.text for command in commands_in(example) if command.words]
        return next((result for [result] in run(jobs_for([sensor], texts)) if result), [])


def jobs_for(sensors: Iterable[Sensor], commands: Iterable[str]) -> list[Job]:
    """A job for each simple command, in which each invocation sensor has a probe."""
    probes = [Probe(Sensor(pattern=_from_the_start(sensor), flags=sensor.flags)) for sensor in sensors]
    return [Job("command", text, probes) for text in commands]


def _from_the_start(sensor: Sensor) -> str:
    """So `pip install` finds neither `uv pip install` nor `echo pip install`. A bare option is found in any command."""
    pattern = sensor.pattern or ""
    program = r"(?:[^' ]+ |'[^']*' )+" if pattern.startswith("-") else ""
    excuse = f"(?!.*(?:{sensor.absent}))" if sensor.absent else ""
    return f"^(?={program}(?:{pattern})){excuse}.+"

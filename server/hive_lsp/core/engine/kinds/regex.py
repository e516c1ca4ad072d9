"""`kind: regex` finds a JavaScript regular expression in a file's text."""

from collections.abc import Callable, Iterator, Mapping
from typing import ClassVar

from hive_lsp.core.engine.hit import Job, Probe, Result
from hive_lsp.core.engine.kinds.base import Key, TextKind, gained_an_entry, never, set_or_altered
from hive_lsp.core.engine.prefilter import RequiredLiterals
from hive_lsp.core.engine.rule import Fault
from hive_lsp.core.memory.model import SKIPPABLE, Sensor
from hive_lsp.core.memory.spelling import did_you_mean


class RegexKind(TextKind):
    keys: ClassVar = {
        "pattern": Key("What to find. Write a regex in single quotes"),
        "flags": Key("For a regex: i, s, u"),
        "absent": Key("What excuses a match", set_or_altered),
        "skip": Key("Where a match does not count: comments, strings", gained_an_entry),
        "imports": Key("Import statements for the names that `fix` adds", never),
        "fix": Key("The text to put in place of the match", never),
    }
    is_line_based = True

    def missing(self, sensor: Sensor) -> Fault | None:
        if sensor.rule:
            return Fault("rule", "`rule` needs `kind: ast`")
        if not sensor.pattern:
            return Fault("pattern", "a regex sensor needs a `pattern`; a `command` needs `kind: shell` or `test`")
        if unknown := next((entry for entry in sensor.skip if entry not in SKIPPABLE), None):
            hint = did_you_mean(unknown, SKIPPABLE)
            return Fault("skip", f"`skip` takes {' and '.join(SKIPPABLE)}, not `{unknown}`{hint}")
        return None

    def fault(self, sensor: Sensor) -> Fault | None:
        from hive_lsp.core.engine.regex_validation import flags_fault, regex_fault

        return (
            flags_fault(sensor.flags)
            or regex_fault("pattern", sensor.pattern, sensor.flags)
            or regex_fault("absent", sensor.absent, sensor.flags)
        )

    def describe(self, sensor: Sensor) -> str:
        return f"{sensor.pattern} without {sensor.absent}" if sensor.absent else sensor.pattern or ""

    def required_literals(self, sensor: Sensor) -> tuple[RequiredLiterals, RequiredLiterals]:
        from hive_lsp.core.engine.regex_literals import regex_need

        need = regex_need(sensor.pattern or "", sensor.flags)
        return need, need

    def probe(self, sensor: Sensor, path: str, text: str = "") -> Probe | None:
        return Probe(sensor)

    def match(
        self, probes: Mapping[int, Probe], job: Job, starting: Callable[[int], None], *, combine: bool
    ) -> Iterator[tuple[int, Result]]:
        from hive_lsp.core.engine.regex_match import match_regex, source_of

        source = source_of(job.path, job.text)
        for index, probe in probes.items():
            starting(index)
            yield index, match_regex(probe, source)

"""`kind: shell` and `kind: test` run a command, whose failure is a finding. The gate runs them."""

from typing import ClassVar

from hive_lsp.core.engine.kinds.base import Key, Kind, never
from hive_lsp.core.engine.rule import Fault
from hive_lsp.core.memory.model import Sensor

DEFAULT_TIMEOUT_MS = 120_000


def _shortened(old: int | None, new: int | None) -> bool:
    return (new or DEFAULT_TIMEOUT_MS) < (old or DEFAULT_TIMEOUT_MS)


class CommandKind(Kind):
    keys: ClassVar = {
        "command": Key("For shell and test: a non-zero exit is a finding"),
        "timeout_ms": Key("How long the command may run", _shortened, "shortened"),
        "red_proven": Key("Whether the command was seen to fail on the mistake", never),
    }

    def missing(self, sensor: Sensor) -> Fault | None:
        return None if sensor.command else Fault("command", f"a {sensor.kind} sensor needs a `command`")

    def describe(self, sensor: Sensor) -> str:
        return sensor.command or ""

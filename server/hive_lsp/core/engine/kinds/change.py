"""`kind: change` is a rule about which files a change adds, edits or deletes. `engine.change_rules` judges it."""

import re
from collections.abc import Sequence
from typing import ClassVar

from hive_lsp.core.engine.hit import Result, Runner
from hive_lsp.core.engine.kinds.base import Key, Kind, gained_an_entry, lost_an_entry
from hive_lsp.core.engine.rule import Fault, Rule
from hive_lsp.core.memory.model import Sensor

ACTIONS = ("add", "edit", "delete")
PLACEHOLDERS = ("{stem}", "{name}")


def change_rules_among(rules: Sequence[Rule]) -> list[Rule]:
    return [rule for rule in rules if rule.sensor and rule.sensor.kind == "change"]


def _dropped_or_altered(old: str | None, new: str | None) -> bool:
    return old is not None and new != old


def _narrowed(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """No symbols at all stand for the whole file."""
    return bool(new) and (not old or lost_an_entry(old, new))


class ChangeKind(Kind):
    keys: ClassVar = {
        "forbid": Key("For a change sensor: any of add, edit and delete", lost_an_entry, "shortened"),
        "unless": Key("Paths of which touching one lifts `forbid`", gained_an_entry, "extended"),
        "requires": Key("Paths that a change in scope must touch too", lost_an_entry, "shortened"),
        "sibling": Key("The file that each file in scope needs, such as '{stem}.pyi'", _dropped_or_altered),
        "symbols": Key("Narrows `forbid` and `requires` to these definitions", _narrowed, "narrowed"),
    }

    def missing(self, sensor: Sensor) -> Fault | None:
        if not (sensor.forbid or sensor.requires or sensor.sibling):
            return Fault("kind", "a change sensor needs `forbid`, `requires` or `sibling`")
        if sensor.unless and not sensor.forbid:
            return Fault("unless", "`unless` lifts a `forbid`, and there is none; to leave files out, use `exclude`")
        if sensor.symbols and not (sensor.forbid or sensor.requires):
            return Fault("symbols", "`symbols` narrows `forbid` or `requires`, and there is neither")
        return None

    def fault(self, sensor: Sensor) -> Fault | None:
        for action in sensor.forbid:
            if action.lower() not in ACTIONS:
                hint = "; a rename is a delete and an add" if action.lower() in ("rename", "move") else ""
                return Fault("forbid", f"`forbid` takes add, edit and delete, not `{action}`{hint}")
        for key, typed in (("requires", sensor.requires), ("unless", sensor.unless)):
            if outside := next((entry for entry in typed if ".." in entry.split("/")), None):
                return Fault(key, f"`{outside}` leaves the folder that holds `.ai/`; move the lesson further up")
        literal = re.sub("|".join(map(re.escape, PLACEHOLDERS)), "x", sensor.sibling or "")
        if re.search(r"[{}*?]|^/|/$", literal):
            return Fault("sibling", "`sibling` names one file, from the other's folder; it may hold {stem} and {name}")
        return None

    def guards(self, rule: Rule, files: Sequence[str]) -> bool:
        from hive_lsp.core.engine.change_rules import covers

        assert rule.sensor
        return "add" in map(str.lower, rule.sensor.forbid) or any(covers(rule, path) for path in files)

    def judge_example(self, sensor: Sensor, example: str, run: Runner) -> Result | None:
        from hive_lsp.core.engine.change_examples import judge_example

        return judge_example(sensor, example)

    def describe(self, sensor: Sensor) -> str:
        parts = {
            "forbids": sensor.forbid,
            "unless it touches": sensor.unless,
            "requires": sensor.requires,
            "needs the sibling": [sensor.sibling] if sensor.sibling else [],
            "only for": sensor.symbols,
        }
        return "; ".join(f"{label} {', '.join(values)}" for label, values in parts.items() if values)

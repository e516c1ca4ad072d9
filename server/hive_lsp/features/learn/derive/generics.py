"""Widens a TypeScript candidate to calls with type arguments and without, which no one pattern matches."""

import re

from hive_lsp.features.learn.derive.edits import Edit
from hive_lsp.features.learn.derive.model import Candidate, Needs

_TYPES = "<$$$TYPES>"
_IN_BRACKETS = {"TYPED": {"replace": {"source": "$$$TYPES", "replace": "(?s)^(.+)$", "by": "<$1>"}}}


def with_any_types(candidate: Candidate, edit: Edit) -> Candidate | None:
    sensor, names = candidate.sensor, (edit.old.called_name, edit.new.called_name)
    rule = dict(sensor.rule or {})
    patterns = [sensor.pattern] if sensor.pattern else [each.get("pattern") for each in rule.pop("any", ())]
    if not (patterns and all(names)) or rule.keys() - {"all"} or candidate.needs is Needs.MORE_INSTANCES:
        return None
    called = "|".join(re.escape(name.text) for name in names if name)
    slot = re.compile(rf"(\b(?:{called}|FUNCTION))(?:{re.escape(_TYPES)})?(?=\()")
    codes = [code for code in patterns if isinstance(code, str) and len(slot.findall(code)) == 1]
    if len(codes) < len(patterns) or (sensor.fix and len(slot.findall(sensor.fix)) != 1):
        return None
    rule["any"] = [{"pattern": slot.sub(rf"\1{types}", code)} for code in codes for types in ("", _TYPES)]
    fix = sensor.fix and slot.sub(r"\1$TYPED", sensor.fix)
    wider = sensor._replace(pattern=None, rule=rule, fix=fix, transform=_IN_BRACKETS if fix else None)
    return candidate._replace(sensor=wider, needs=Needs.MORE_HITS)

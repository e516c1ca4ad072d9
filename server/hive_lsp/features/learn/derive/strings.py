"""Candidates for a known mistake inside the text that a call is given: `%v` for `%w`, `http://` for `https://`."""

import re
from functools import partial
from typing import Any

from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.learn.derive import known_names, snippets
from hive_lsp.features.learn.derive.model import Candidate, ChangedFile, Instance, Worth, only
from hive_lsp.features.learn.derive.printing import show
from hive_lsp.features.learn.derive.tree import Node


def instance(file: ChangedFile, language: str, old: Node, new: Node) -> Instance | None:
    if language == "python" and old.is_string and old.text[0] in "uU" and old.text[1:] == new.text:
        return _needless_prefix(file, old, new)
    call = old.parent.parent if old.parent else None
    if not (old.is_string and call and call.arguments and call.arguments is old.parent and old.text != new.text):
        return None
    for wrong, right, last_name in known_names.STRING_FIXES:
        # A verb is the last one, since it is the last argument that shows it to be wrong.
        place, cure = (f"{wrong}(?P<rest>[^%]*)$", right + "${rest}") if last_name else (wrong, right)
        if re.sub(place, cure.replace("${rest}", r"\g<rest>"), old.text) != new.text:
            continue
        code = show(call, {call.arguments: ["$$$"]})
        if not (pattern := snippets.pattern_for(code, call, language)):
            return None
        arguments: dict[str, Any] = {"kind": call.arguments.kind, "inside": {"pattern": pattern}}
        if last_name:
            arguments["has"] = {"regex": last_name, "nthChild": {"position": 1, "reverse": True}}
        sensor = Sensor(
            "ast",
            pattern="$TEXT",
            rule={"kind": old.kind, "regex": place, "inside": arguments},
            transform={"FIXED": {"replace": {"source": "$TEXT", "replace": place, "by": cure}}},
            fix="$FIXED",
        )
        candidate = Candidate(sensor, f"Use {right} instead of {wrong} in {code.replace('$$$', '…')}")
        spans = (old.start, old.end), (new.start, new.end)
        examples = partial(snippets.examples, old, new, language)
        return Instance(
            file, *spans, (code, wrong), Worth.CLEAR, only(candidate), examples, lambda fix, _: fix == new.text
        )
    return None


def _needless_prefix(file: ChangedFile, old: Node, new: Node) -> Instance:
    cut = {"replace": {"source": "$TEXT", "replace": "^[uU]", "by": ""}}
    rule = {"kind": old.kind, "regex": "^[uU]"}
    sensor = Sensor("ast", pattern="$TEXT", rule=rule, transform={"FIXED": cut}, fix="$FIXED")
    candidate = Candidate(sensor, 'Use "…" instead of u"…"')
    spans = (old.start, old.end), (new.start, new.end)
    examples = partial(snippets.examples, old, new, "python")
    return Instance(file, *spans, "u", Worth.CLEAR, only(candidate), examples, lambda fix, _: fix == new.text)

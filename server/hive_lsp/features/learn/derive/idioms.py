"""Candidates for Python idioms that differ in form from one place to the next, so that no one place shows them."""

import re
from collections.abc import Iterator

from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.learn.derive.edits import Edit
from hive_lsp.features.learn.derive.model import Candidate
from hive_lsp.features.learn.derive.names import CodeFile

_LOG_LEVELS = "debug|info|warn|warning|error|exception|critical"
_COMPREHENSIONS = {
    "dict": ("($KEY, $VALUE)", "{{$KEY: $VALUE {}}}"),
    "set": ("$ITEM", "{{$ITEM {}}}"),
    "list": ("$ITEM", "[$ITEM {}]"),
}


def candidates(source: CodeFile, edit: Edit) -> Iterator[Candidate]:
    if source.language == "python":
        yield from filter(None, (_comprehension(edit), _eager_format(edit)))


def _comprehension(edit: Edit) -> Candidate | None:
    """`set(x for …)` for `{x for …}`."""
    name = edit.old.key[0]
    if edit.old.kind != "call" or name not in _COMPREHENSIONS or not edit.new.kind.endswith("comprehension"):
        return None
    item, literal = _COMPREHENSIONS[name]
    loop = "for $NAME in $ITEMS"
    rule = {"any": [{"pattern": f"{name}({item} {loop})"}, {"pattern": f"{name}([{item} {loop}])"}]}
    return Candidate(Sensor("ast", rule=rule, fix=literal.format(loop)), f"Use a comprehension instead of {name}(…)")


def _eager_format(edit: Edit) -> Candidate | None:
    """`log.info("%s" % a)` for `log.info("%s", a)`, with one value or many, at any level."""
    old, new, name = edit.old.arguments, edit.new.arguments, edit.old.called_name
    if not (old and new and name and edit.old.receiver and old.items and re.fullmatch(_LOG_LEVELS, name.text)):
        return None
    text = old.items[0].parts
    if len(text) != 3 or text[1].text != "%" or len(new.items) <= len(old.items) or edit.gone:
        return None
    spellings = [
        {"pattern": f"$LOG.$LEVEL($TEXT % {values}{rest})"}
        for values in ("($VALUE, $$$MORE)", "($VALUE,)", "$VALUE")
        for rest in ("", ", $$$REST")
    ]
    constraints = {"LEVEL": {"regex": f"^({_LOG_LEVELS})$"}, "LOG": {"regex": "(?i)log"}}
    fix = "$LOG.$LEVEL($TEXT, $VALUE, $$$MORE, $$$REST)"
    sensor = Sensor("ast", rule={"any": spellings}, constraints=constraints, fix=fix)
    return Candidate(sensor, "Pass values to a logger, instead of formatting them with %")

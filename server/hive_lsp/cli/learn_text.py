"""What `learn` prints for people."""

from collections.abc import Iterator, Sequence

from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.prose import shorten
from hive_lsp.core.text.terminal import one_line, paint, plural, safe
from hive_lsp.features.learn.derive.model import DerivedLesson
from hive_lsp.features.learn.learn import Learned

_MOST_PLACES = 10
_HEADS = {"saved": "Learned", "planned": "Would learn", "known": "Already known"}


def learned_text(learned: Sequence[Learned], colour: bool) -> str:
    blocks = ["\n".join(_lesson(each, colour)) for each in learned]
    if any(each.state == "planned" for each in learned):
        blocks.append("Nothing was saved. Run it again without --dry-run to save.")
    return "\n\n".join(blocks)


def _lesson(learned: Learned, colour: bool) -> Iterator[str]:
    memory, lesson, state = learned
    sensor = lesson.sensor
    yield f"{paint(_HEADS[state] + ':', 'green', colour)} {paint(one_line(memory.title), 'bold', colour)}"
    for sign, style, examples in (("-", "red", sensor.examples_bad), ("+", "green", sensor.examples_good)):
        yield from (paint(f"  {sign} {safe(line)}", style, colour) for code in examples for line in code.split("\n"))
    first, *more = lesson.sites
    rows = {
        "from": f"{first.path}:{first.line}" + (f" and {plural(len(more), 'more place')}" if more else ""),
        "pattern": _pattern(sensor),
        "unless": sensor.absent,
        "fix": "none that is right everywhere" if sensor.fix is None else _fix(sensor),
        "scope": ", ".join(sensor.paths),
        "file": memory.path if state != "planned" else None,
    }
    yield from (f"  {paint(f'{label:8}', 'dim', colour)}{one_line(text)}" for label, text in rows.items() if text)
    yield from _others(lesson, can_fix=state != "planned" and not memory.retired_by)
    if memory.retired_by:
        yield f"  Its sensor is off ({one_line(memory.retired_by)})."
    elif state != "planned" and memory.sensor and memory.sensor.severity == "warn":
        accept = " --accept-existing" if lesson.others and sensor.fix is None else ""
        yield f"  It warns. To make it block: hive-lsp sensors promote {safe(memory.id)}{accept}"


def _pattern(sensor: Sensor) -> str:
    """The plainest spelling; the memory holds the whole rule."""
    rule = sensor.rule or {}
    pattern = sensor.pattern or rule.get("any", [rule])[0].get("pattern")
    is_plain = isinstance(pattern, str) and not sensor.transform
    return f"{pattern}{' (and further rules)' if rule else ''}" if is_plain else "an ast-grep rule, which --json shows"


def _fix(sensor: Sensor) -> str:
    return "as above" if sensor.transform else sensor.fix or "remove it"


def _others(lesson: DerivedLesson, *, can_fix: bool) -> Iterator[str]:
    others = lesson.others
    if not others:
        yield "  No other place has this mistake."
        return
    yield f"  The same mistake is in {plural(len(others), 'other place')}:"
    for place in others[:_MOST_PLACES]:
        yield f"    {safe(place.path)}:{place.line}:{place.column}  {shorten(one_line(place.text), 80)}"
    if len(others) > _MOST_PLACES:
        yield f"    and {len(others) - _MOST_PLACES:,} more, which --json lists"
    if can_fix and any(place.fix is not None for place in others):
        yield "  To fix them all: hive-lsp check --all --fix"
        if lesson.lacking:
            files = ", ".join(lesson.lacking[:_MOST_PLACES]) + ", …" * (len(lesson.lacking) > _MOST_PLACES)
            yield safe(f"  Then import {', '.join(lesson.requires)} in: {files}")

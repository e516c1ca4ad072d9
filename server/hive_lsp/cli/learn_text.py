"""What `learn` prints for people."""

from collections.abc import Iterator, Sequence

from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.prose import shorten
from hive_lsp.core.text.terminal import one_line, paint, plural, safe
from hive_lsp.features.learn.derive.model import DerivedLesson, Place
from hive_lsp.features.learn.saving import Learned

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
    yield from example_lines(sensor, colour)
    first, *more = lesson.sites
    rows = {
        "from": f"{first.path}:{first.line}" + (f" and {plural(len(more), 'more place')}" if more else ""),
        "pattern": pattern_text(sensor),
        "unless": sensor.absent,
        "imports": "; ".join(statement.rstrip(";") for statement in sensor.imports),
        "fix": "none that is right everywhere" if sensor.fix is None else _fix(sensor),
        "scope": ", ".join(sensor.paths),
        "file": memory.path if state != "planned" else None,
    }
    yield from (f"  {paint(f'{label:8}', 'dim', colour)}{one_line(text)}" for label, text in rows.items() if text)
    yield from _others(lesson)
    if state != "planned" and not memory.retired_by and any(place.fix is not None for place in lesson.others):
        yield f"  To preview its fixes: hive-lsp check --all --only {safe(memory.slug)} --diff"
    if memory.retired_by:
        yield f"  Its sensor is off ({one_line(memory.retired_by)})."
    elif state != "planned" and memory.sensor and memory.sensor.severity == "warn":
        accept = " --accept-existing" if any(place.fix is None for place in lesson.others) else ""
        when = " once those fixes are committed" if lesson.others and not accept else ""
        yield f"  It warns. To make it block{when}: hive-lsp sensors promote {safe(memory.id)}{accept}"


def example_lines(sensor: Sensor, colour: bool) -> Iterator[str]:
    for sign, style, examples in (("-", "red", sensor.examples_bad), ("+", "green", sensor.examples_good)):
        yield from (
            paint(f"  {sign} {safe(line)}", style, colour) for code in examples[:1] for line in code.split("\n")
        )


def pattern_text(sensor: Sensor) -> str:
    """The plainest spelling; the memory holds the whole rule."""
    if not sensor.pattern or sensor.transform:
        return "an ast-grep rule, which --json shows"
    limits = [f"${name} like {rule['regex']}" for name, rule in (sensor.constraints or {}).items() if "regex" in rule]
    limits += ["further rules"] if sensor.rule or len(limits) < len(sensor.constraints or {}) else []
    return f"{sensor.pattern} (with {' and '.join(limits)})" if limits else sensor.pattern


def place_text(place: Place) -> str:
    return f"{safe(place.path)}:{place.line}:{place.column}  {shorten(one_line(place.text), 80)}"


def _fix(sensor: Sensor) -> str:
    fix = "as above" if sensor.transform else sensor.fix or "remove it"
    return f"{fix}, for the arguments {sensor.fix_arguments}" if sensor.fix_arguments else fix


def _others(lesson: DerivedLesson) -> Iterator[str]:
    others = lesson.others
    if not others:
        yield "  No other place has this mistake."
        return
    yield f"  The same mistake is in {plural(len(others), 'other place')}:"
    yield from (f"    {place_text(place)}" for place in others[:_MOST_PLACES])
    if len(others) > _MOST_PLACES:
        yield f"    and {len(others) - _MOST_PLACES:,} more, which --json lists"

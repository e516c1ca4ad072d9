"""What a new sensor gains without being asked, and what an existing one is offered."""

from collections.abc import Sequence

from hive_lsp.core.engine.absent_forms import is_plain_word, keyword_form
from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.lessons.examples import example_paths, run_examples, run_examples_as


def sparing_comments(sensor: Sensor, files: Sequence[str] = ()) -> Sensor:
    """A regex sensor with `skip: [comments]`, if its examples show that its mistake is code.

    Without a bad example nothing shows that, and the lesson may well be about comments.
    """
    if sensor.kind != "regex" or sensor.skip or not sensor.examples_bad:
        return sensor
    sparing = sensor._replace(skip=("comments",))
    for path in example_paths(sensor, files):
        before, after = run_examples_as(sensor, path), run_examples_as(sparing, path)
        if any(not new.passed and (old.passed or new.side == "bad") for old, new in zip(before, after, strict=True)):
            return sensor
    return sparing


def keyword_absent(sensor: Sensor, files: Sequence[str] = ()) -> str | None:
    """`timeout=$T` for an AST sensor's `absent: timeout`, where its fix or a good example passes that keyword."""
    if sensor.kind != "ast" or not sensor.absent or not is_plain_word(sensor.absent):
        return None
    form = keyword_form(sensor.absent, [sensor.fix or "", *sensor.examples_good])
    if not form:
        return None
    before, after = run_examples(sensor, files), run_examples(sensor._replace(absent=form), files)
    return None if any(old.passed and not new.passed for old, new in zip(before, after, strict=True)) else form


def keyword_advice(sensor: Sensor, form: str) -> str:
    return f"any `{sensor.absent}` in the match excuses it, even in a string; `absent: '{form}'` asks for the keyword"

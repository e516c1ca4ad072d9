"""Keeps the passwords and tokens in a proposal's examples out of the memory."""

from collections.abc import Collection, Sequence

from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.secrets import holds_secret, redact
from hive_lsp.features.lessons.examples import run_examples

_REDACTED = "A secret in an example was redacted."
_LEFT_OUT = (
    "An example was not saved, because the sensor judges it rightly only with its secret. "
    "If that is made up, add the example to the file by hand."
)


def without_secret_examples(sensor: Sensor, stored: Sensor | None, paths: Sequence[str]) -> tuple[Sensor, list[str]]:
    """The proven sensor as it may be saved, and notes on what changed. The examples of the `stored` one stay."""
    known = (*stored.examples_bad, *stored.examples_good) if stored else ()
    secret = {
        text for text in (*sensor.examples_bad, *sensor.examples_good) if text not in known and holds_secret(text)
    }
    if not secret:
        return sensor, []
    redacted = _with_examples(sensor, secret)
    failing = {result.text for result in run_examples(redacted._replace(paths=tuple(paths))) if not result.passed}
    unusable = failing & set(map(redact, secret))
    return _with_examples(sensor, secret, unusable), [_LEFT_OUT if unusable else _REDACTED]


def _with_examples(sensor: Sensor, to_redact: Collection[str], to_drop: Collection[str] = ()) -> Sensor:
    def cleaned(examples: Sequence[str]) -> tuple[str, ...]:
        texts = (redact(text) if text in to_redact else text for text in examples)
        return tuple(dict.fromkeys(text for text in texts if text not in to_drop))

    return sensor._replace(examples_bad=cleaned(sensor.examples_bad), examples_good=cleaned(sensor.examples_good))

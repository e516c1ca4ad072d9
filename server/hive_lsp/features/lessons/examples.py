"""Runs a sensor on its examples, in the worker, and tells a noisy sensor from a blind one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple

from hive_lsp.core.engine.hit import Failure, Hit, Job, Probe, Result
from hive_lsp.core.engine.kinds import kind_of, text_kind_of
from hive_lsp.core.engine.reading import languages_in_scope, languages_of
from hive_lsp.core.engine.rule import Fault
from hive_lsp.core.memory import prose
from hive_lsp.core.memory.model import Memory, Problem, Sensor
from hive_lsp.core.memory.span import normalise
from hive_lsp.core.syntax.languages import LANGUAGES, SCRIPT_LANGUAGES, extension_of, language_named
from hive_lsp.repo.worker.runner import find_faults, run_jobs

# These grammars read nearly any text, so a pattern that was meant for a program compiles in them too.
NOT_PROGRAMS = tuple(name for name, language in LANGUAGES.items() if language.is_lenient or not language.is_program)
_MOST_TYPES = 8
ExampleSide = Literal["bad", "good"]


class ExampleResult(NamedTuple):
    side: ExampleSide
    number: int  # its place among that side's examples, from 0
    text: str
    hits: tuple[Hit, ...] = ()
    cause: str | None = None  # why the sensor gave no answer

    @property
    def outcome(self) -> Literal["passed", "blind", "noisy", "broken"]:
        """A blind sensor is silent on a bad example, and a noisy one fires on a good example."""
        if self.cause:
            return "broken"
        if bool(self.hits) == (self.side == "bad"):
            return "passed"
        return "blind" if self.side == "bad" else "noisy"

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    def to_json(self) -> dict[str, Any]:
        return {"side": self.side, "example": self.text, "outcome": self.outcome, "cause": self.cause}


def sensor_in_scope(memory: Memory) -> Sensor | None:
    """Its sensor, with the anchor's paths where it has none of its own."""
    return memory.sensor and memory.sensor._replace(paths=memory.sensor.paths or memory.anchor.paths)


def run_memory_examples(memory: Memory, files: Sequence[str] = ()) -> list[ExampleResult]:
    sensor = sensor_in_scope(memory)
    return run_examples(sensor, files) if sensor else []


def failing_examples(memory: Memory, results: Sequence[ExampleResult]) -> Iterator[Problem]:
    """A problem at the line of each example that the memory's sensor gets wrong."""
    for result in (result for result in results if not result.passed):
        key = f"sensor.examples.{result.side}"
        line = memory.lines.get(f"{key}.{result.number}") or memory.lines.get(key, 1)
        verb = {"blind": "does not fire on", "noisy": "fires on"}.get(result.outcome, "cannot judge")
        code = prose.shorten(" ".join(result.text.split()), 80)
        message = f"the sensor is {result.outcome}: it {verb} the {result.side} example `{code}`"
        yield Problem(memory.path, line, f"{message}: {result.cause}" if result.cause else message, memory.id)


def run_examples(sensor: Sensor, files: Sequence[str] = (), *, broken: str | None = None) -> list[ExampleResult]:
    """The bad examples, then the good. `files` are paths in its scope, which tell the language if it states none.

    `broken` is a problem in its file that keeps it from running.
    """
    examples = _examples_of(sensor)
    if sensor.is_command or not examples:
        return []
    fault = Fault("sensor", broken) if broken else find_faults([sensor])[0]
    sensor = sensor._replace(examples_bad=())
    if fault and fault.key != "fix":
        return [example._replace(cause=fault.message) for example in examples]
    sensor = sensor._replace(fix=None) if fault else sensor
    if not text_kind_of(sensor):
        answers = ((example, kind_of(sensor).judge_example(sensor, example.text, run_jobs)) for example in examples)
        return [_answered(example, [answer]) for example, answer in answers if answer is not None]
    if sensor.kind != "ast":
        # What is a comment depends on the type of file, and an example does not say which it is from.
        paths = example_paths(sensor, files)[: None if sensor.skip else 1]
        by_type = [_run(sensor, examples, path, None) for path in paths]
        return [max(results, key=lambda result: result.passed) for results in zip(*by_type, strict=True)]
    known, guesses = _languages(sensor, files)
    readings = [_run(sensor, examples, LANGUAGES[language].example_path, language) for language in known]
    for language in guesses:
        if any(result.hits for results in readings for result in results):
            break
        readings.append(_run(sensor, examples, LANGUAGES[language].example_path, language))
    # The examples are written in the languages in which a bad one fires.
    meant = [results for results in readings if any(r.hits and r.side == "bad" for r in results)] or readings
    return [max(results, key=lambda r: (bool(r.hits), bool(r.cause))) for results in zip(*meant, strict=True)]


def run_examples_as(sensor: Sensor, path: str) -> list[ExampleResult]:
    """A sound regex sensor on its examples, each as the text of such a file."""
    return _run(sensor._replace(examples_bad=(), examples_good=()), _examples_of(sensor), path, None)


def example_paths(sensor: Sensor, files: Sequence[str]) -> list[str]:
    """A file name for each of the commonest types of file in the scope."""
    types = Counter(extension_of(path) for path in (*files, *sensor.paths))
    paths = [f"example.{extension}" for extension, _ in types.most_common(_MOST_TYPES) if extension.isalnum()]
    inside = [LANGUAGES[name].example_path for name in languages_in_scope(sensor)]
    inside += [LANGUAGES[name].example_path for path in paths for name in languages_of(path)]
    return list(dict.fromkeys([*inside, *paths, "example"]))


def _examples_of(sensor: Sensor) -> list[ExampleResult]:
    sides: dict[ExampleSide, Sequence[str]] = {"bad": sensor.examples_bad, "good": sensor.examples_good}
    return [ExampleResult(side, number, text) for side, texts in sides.items() for number, text in enumerate(texts)]


def _languages(sensor: Sensor, files: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those that the sensor or its scope name, and those to try where it sees nothing in them."""
    if stated := language_named(sensor.language or ""):
        return [stated], [name for name, wider in LANGUAGES.items() if stated in wider.also_reads]
    known = list(dict.fromkeys(languages_in_scope(sensor) or (name for path in files for name in languages_of(path))))
    if programs := [language for language in known if language not in NOT_PROGRAMS]:
        return programs, [language for language in known if language not in programs]
    return known, [name for name in LANGUAGES if name not in NOT_PROGRAMS]


def _run(sensor: Sensor, examples: list[ExampleResult], path: str, language: str | None) -> list[ExampleResult]:
    # An example is often a bare expression, which some grammars read as something else outside a function.
    in_a_function = LANGUAGES[language].frame if language and not sensor.rule else ""
    # A file ends its last line, and without that a grammar may misread the last statement.
    as_a_file = "%s\n" if language else "%s"
    frames = [as_a_file, in_a_function] if in_a_function else [as_a_file]
    texts = [normalise(example.text).encode(errors="replace").decode() for example in examples]
    is_script = language in SCRIPT_LANGUAGES
    # An example may also be a whole component.
    paths = ["example.vue" if is_script and re.search(r"(?m)^\s*</?script\b", text) else path for text in texts]
    jobs = [
        Job(path, frame % text, [Probe(sensor, language)])
        for path, text in zip(paths, texts, strict=True)
        for frame in frames
    ]
    answers = (result for [result] in run_jobs(jobs))
    return [_answered(example, list(islice(answers, len(frames)))) for example in examples]


def _answered(example: ExampleResult, results: list[Result]) -> ExampleResult:
    first = next((result for result in results if result), [])
    return example._replace(cause=first.cause) if isinstance(first, Failure) else example._replace(hits=tuple(first))

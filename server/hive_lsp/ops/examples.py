"""Runs a sensor on its examples, in the worker, and tells a noisy sensor from a blind one."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from hive_lsp.engine.ast_rules import languages_in_scope
from hive_lsp.engine.hit import Failure, Hit, Job, Probe, Result
from hive_lsp.engine.rule import Fault
from hive_lsp.memory.model import Memory, Sensor
from hive_lsp.memory.span import normalise
from hive_lsp.repo.runner import find_faults, run_jobs
from hive_lsp.syntax.languages import EXTENSIONS, language_named, language_of

# An example is often a bare expression, which these grammars read as something else outside a function.
_IN_A_FUNCTION = {
    "c": "void f() {\n%s;\n}",
    "cpp": "void f() {\n%s;\n}",
    "go": "func f() {\n%s\n}",
    "rust": "fn f() {\n%s;\n}",
    "java": "class C { void f() {\n%s;\n} }",
    "csharp": "class C { void F() {\n%s;\n} }",
    "php": "%s;",
}
# These grammars read nearly any text, so a pattern that was meant for a program compiles in them too.
NOT_PROGRAMS = ("bash", "html", "yaml", "markdown", "json", "css")


class ExampleResult(NamedTuple):
    side: str  # bad or good
    number: int  # its place among that side's examples, from 0
    text: str
    hits: tuple[Hit, ...] = ()
    cause: str | None = None  # why the sensor gave no answer

    @property
    def outcome(self) -> str:
        """passed; blind (silent on a bad example); noisy (fires on a good one); or broken."""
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


def run_examples(sensor: Sensor, files: Sequence[str] = (), *, broken: str | None = None) -> list[ExampleResult]:
    """The bad examples, then the good. `files` are paths in its scope, which tell the language if it states none.

    `broken` is a problem in its file that keeps it from running.
    """
    sides = (("bad", sensor.examples_bad), ("good", sensor.examples_good))
    examples = [ExampleResult(side, number, text) for side, texts in sides for number, text in enumerate(texts)]
    if sensor.is_command or not examples:
        return []
    sensor = sensor._replace(examples_bad=(), examples_good=())
    fault = Fault("sensor", broken) if broken else find_faults([sensor])[0]
    if fault and fault.key != "fix":
        return [example._replace(cause=fault.message) for example in examples]
    readings = []
    for path, language in _readings(sensor, files):
        readings.append(_run(sensor._replace(fix=None) if fault else sensor, examples, path, language))
        if _is_conclusive(readings[-1]):
            break
    # The examples are in the language in which the sensor sees the most.
    return max(readings, key=lambda results: [sum(bool(r.hits) for r in results if r.side == s) for s, _ in sides])


def _is_conclusive(results: Sequence[ExampleResult]) -> bool:
    bad = [result for result in results if result.side == "bad"]
    return bool(bad) and all(result.hits for result in bad)


def _readings(sensor: Sensor, files: Sequence[str]) -> list[tuple[str, str | None]]:
    """Each file name and grammar that the examples may be meant for."""
    stated = language_named(sensor.language or "")
    in_files = [language for path in files if (language := language_of(path))]
    known = list(dict.fromkeys([stated] if stated else languages_in_scope(sensor) or in_files))
    if sensor.kind != "ast":
        return [(_file_in(known[0]) if known else "example", None)]
    programs = [language for language in known if language not in NOT_PROGRAMS]
    # JSX has a grammar of its own, and a scope may hold no file of the lesson's language yet.
    others = ["tsx"] * (stated == "typescript") if stated else [n for n in EXTENSIONS if n not in NOT_PROGRAMS]
    languages = [*known, *others] if stated or not programs else [*programs, *known]
    return [(_file_in(language), language) for language in dict.fromkeys(languages)]


def _file_in(language: str) -> str:
    return f"example.{EXTENSIONS[language].split()[0]}"


def _run(sensor: Sensor, examples: list[ExampleResult], path: str, language: str | None) -> list[ExampleResult]:
    frames = ["%s", *([_IN_A_FUNCTION[language]] if language in _IN_A_FUNCTION and not sensor.rule else [])]
    texts = [normalise(example.text).encode(errors="replace").decode() for example in examples]
    jobs = [Job(path, frame % text, [Probe(sensor, language)]) for text in texts for frame in frames]
    answers = (result for [result] in run_jobs(jobs))
    return [_answered(example, list(islice(answers, len(frames)))) for example in examples]


def _answered(example: ExampleResult, results: list[Result]) -> ExampleResult:
    first = next((result for result in results if result), [])
    return example._replace(cause=first.cause) if isinstance(first, Failure) else example._replace(hits=tuple(first))

"""Finds why an ast sensor cannot run as written. It compiles patterns, so it belongs inside a worker."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ast_grep_py import SgRoot

from hive_lsp.core.engine.ast_rules import config_of, rule_of
from hive_lsp.core.engine.ast_transforms import rewriter_config, rewriters_named
from hive_lsp.core.engine.meaning.name_patterns import declared_imports
from hive_lsp.core.engine.metavariables import METAVARIABLE
from hive_lsp.core.engine.reading import languages_in_scope
from hive_lsp.core.engine.regex_validation import regex_fault
from hive_lsp.core.engine.rule import Fault
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.core.syntax.comments import CommentStyle, lexer
from hive_lsp.core.syntax.languages import LANGUAGES, language_named

_SUB_RULES = ("inside", "has", "precedes", "follows", "not", "stopBy", "all", "any")
_RULE_KEYS = ("pattern", "kind", "regex", "nthChild", "range", "matches", "field", *_SUB_RULES)
_STRING = re.compile(r"\"(?:\\.|[^\"\\])*\"|'(?:\\.|[^'\\])*'")
# It stands alone among arguments or statements. A spread touches a name, and in a subscript it is the language's own.
_ELLIPSIS = re.compile(
    r"(?m)(?:(?<!catch)(?<!catch )\(|[{,;=]|^)\s*\.\.\.(?=\s*(?:[,;)}]|$))(?![^\[(]*\])|<\.\.\.\s|\$\.\.\.[A-Z]"
)


def ast_fault(sensor: Sensor) -> Fault | None:
    key = "rule" if sensor.rule else "pattern"
    stated = language_named(sensor.language or "")
    if sensor.language and not stated:
        hint = did_you_mean(sensor.language, LANGUAGES) or "; use a regex sensor for it"
        return Fault("language", f"ast-grep has no language `{sensor.language}`{hint}")
    rules = [rule_of(sensor), *(sensor.utils or {}).values(), *(sensor.constraints or {}).values()]
    if mistake := next(_mistakes(rules), None):
        return Fault(key, mistake)
    if ellipsis := _semgrep_ellipsis(sensor, rules):
        return Fault(key, ellipsis)
    # That a pattern compiles in a lenient grammar says nothing about it.
    everywhere = [name for name, language in LANGUAGES.items() if sensor.rule or not language.is_lenient]
    languages = [stated] if stated else languages_in_scope(sensor) or everywhere
    errors = []
    for language in languages:
        if not (error := _compile_error(config_of(sensor, language), language)):
            fault = _imports_fault(sensor, languages) or _absent_fault(sensor, language)
            return fault or _rewriters_fault(sensor, language) or _fix_fault(sensor)
        errors.append(error)
    return Fault(key, f"`{key}` does not compile: {errors[0]}")


def _mistakes(rule: Any) -> Iterator[str]:
    """What ast-grep accepts in silence, and then never matches."""
    if isinstance(rule, list):
        for part in rule:
            yield from _mistakes(part)
    elif isinstance(rule, Mapping):
        for key, value in rule.items():
            if key not in _RULE_KEYS:
                yield f"unknown rule key `{key}`{did_you_mean(key, _RULE_KEYS)}"
            elif key in _SUB_RULES:
                yield from _mistakes(value)
            elif key == "pattern" and isinstance(value, str) and not _balanced(value):
                yield f"the brackets of the pattern `{value}` do not balance, so it is not valid code"


def _semgrep_ellipsis(sensor: Sensor, rules: list[Any]) -> str | None:
    """Semgrep's `...` is plain code here, so the sensor would arm and match nothing."""
    is_meant = sensor.exact or any("..." in example for example in sensor.examples_bad)
    for pattern in () if is_meant else _patterns_in(rules):
        # Whoever writes `$$$` knows it, and means the other sign as code.
        if "$$$" not in pattern and _ELLIPSIS.search(_STRING.sub('""', pattern)):
            return (
                f"`{' '.join(pattern.split())}` has Semgrep's `...`; write `$$$` for any arguments or statements, and "
                "`$_` for one value. If the code itself has `...`, add a bad example that shows it"
            )
    return None


def _patterns_in(rule: Any) -> Iterator[str]:
    if isinstance(rule, list):
        for part in rule:
            yield from _patterns_in(part)
    elif isinstance(rule, Mapping):
        for key, value in rule.items():
            yield from [value] if key in ("pattern", "context") and isinstance(value, str) else _patterns_in(value)


def _balanced(pattern: str) -> bool:
    brackets = [token["bracket"] for token in lexer(CommentStyle(block=(("/*", "*/"),))).finditer(pattern)]
    # A shell's `case` arm and a half-open range close what they never opened, so only unclosed ones count.
    return sum(map(brackets.count, "([{")) <= sum(map(brackets.count, ")]}"))


def _compile_error(config: Any, language: str) -> str | None:
    try:
        SgRoot("", language).root().find(config)
    except Exception as error:  # ast-grep raises the bare class for a rule of the wrong shape
        causes = str(error).partition("\n\nStack backtrace")[0].rpartition("Caused by:")[2]
        last = causes.rpartition("\n    3:")[2].rpartition("\n    2:")[2].rpartition("\n    1:")[2]
        return " ".join(last.split())
    return None


def _imports_fault(sensor: Sensor, languages: Sequence[str]) -> Fault | None:
    for statement in sensor.imports:
        if not any(declared_imports(statement, language) for language in languages):
            in_language = f" in {languages[0]}" if len(languages) == 1 else ""
            example = "each entry is a whole statement, such as `import pandas as pd`"
            return Fault("imports", f"`{statement}` under `imports` is no import{in_language}; {example}")
    return None


def _absent_fault(sensor: Sensor, language: str) -> Fault | None:
    fault = regex_fault("absent", sensor.absent, sensor.flags)
    is_code = _balanced(sensor.absent or "") and not _compile_error({"rule": {"pattern": sensor.absent}}, language)
    return Fault("absent", f"{fault.message}; nor is it a valid pattern") if fault and not is_code else None


def _rewriters_fault(sensor: Sensor, language: str) -> Fault | None:
    rewriters = sensor.rewriters or {}
    transforms = [sensor.transform or {}]
    for name, rewriter in rewriters.items():
        if not (isinstance(rewriter, Mapping) and rewriter.get("rule") and isinstance(rewriter.get("fix"), str)):
            return Fault("rewriters", f"the rewriter `{name}` needs a `rule` and a `fix`")
        if error := _compile_error(
            {**rewriter_config(rewriter, sensor), "transform": rewriter.get("transform")}, language
        ):
            return Fault("rewriters", f"the rewriter `{name}` does not compile: {error}")
        transforms.append(rewriter.get("transform") or {})
    unknown = [name for transform in transforms for name in rewriters_named(transform) if name not in rewriters]
    if unknown:
        # A sensor without any runs as if each rewrite changed nothing, which spoils only its fix.
        return Fault(
            "rewriters" if rewriters else "fix", f"`transform` names the rewriter `{unknown[0]}`, and there is none"
        )
    return None


def _fix_fault(sensor: Sensor) -> Fault | None:
    captured = {
        variable[2] for variable in METAVARIABLE.finditer(str([rule_of(sensor), sensor.utils, sensor.constraints]))
    }
    for variable in METAVARIABLE.finditer(sensor.fix or ""):
        if variable[2] not in captured and variable[2] not in (sensor.transform or {}):
            return Fault("fix", f"`fix` uses {variable[0]}, which the pattern does not capture, so no fix is offered")
    return None

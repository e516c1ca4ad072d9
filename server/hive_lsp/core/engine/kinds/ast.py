"""`kind: ast` finds an ast-grep pattern or rule in a file's syntax tree."""

from collections.abc import Callable, Iterator, Mapping
from typing import ClassVar

from hive_lsp.core.engine.ast_rules import rule_of
from hive_lsp.core.engine.hit import Job, Probe, Result
from hive_lsp.core.engine.kinds.base import Key, TextKind, never, set_or_altered
from hive_lsp.core.engine.prefilter import RequiredLiterals
from hive_lsp.core.engine.reading import grammar_of
from hive_lsp.core.engine.rule import Fault
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.embedded import languages_inside


def _excuses_more(old: str | None, new: str | None) -> bool:
    """Going from a plain word to its keyword, as `memory lint` advises, takes the bystanders' excuse away."""
    from hive_lsp.core.engine.absent_forms import keyword_in

    return set_or_altered(old, new) and not (old and new and keyword_in(new) == old)


def _became_exact(old: bool | None, new: bool | None) -> bool:
    return bool(new) and not old


class AstKind(TextKind):
    keys: ClassVar = {
        "pattern": Key("Code, with $A and $$$ARGS as holes"),
        "rule": Key("An ast-grep rule"),
        "flags": Key("For a regex under `absent`: i, s, u"),
        "absent": Key("What excuses a match, such as timeout=$T", _excuses_more),
        "language": Key("For an ast sensor; by default each file's own"),
        "imports": Key("Import statements that say what the names in `pattern` and `fix` mean"),
        "exact": Key("true matches only as spelt, as ast-grep does", _became_exact, "turned on"),
        "constraints": Key("ast-grep rules that metavariables must meet"),
        "utils": Key("Named ast-grep rules, for `matches`"),
        "rewriters": Key("ast-grep's rewriters by name, for a `rewrite` under `transform`", never),
        "transform": Key("ast-grep's derived metavariables, for `fix`", never),
        "fix": Key("The text to put in place of the match", never),
        "fix_arguments": Key("The arguments that `fix` is right for, such as (_, _, timeout)", never),
    }
    is_line_based = False

    def missing(self, sensor: Sensor) -> Fault | None:
        if sensor.pattern or sensor.rule:
            return None
        return Fault("pattern", "an ast sensor needs a `pattern` or a `rule`")

    def fault(self, sensor: Sensor) -> Fault | None:
        from hive_lsp.core.engine.ast_validation import ast_fault
        from hive_lsp.core.engine.regex_validation import flags_fault

        return flags_fault(sensor.flags) or ast_fault(sensor)

    def describe(self, sensor: Sensor) -> str:
        import json

        rule = json.dumps(sensor.rule, ensure_ascii=False) if sensor.rule else None
        excuse = f"without {sensor.absent}" if sensor.absent else None
        return " ".join(filter(None, [sensor.pattern, rule, excuse]))

    def required_literals(self, sensor: Sensor) -> tuple[RequiredLiterals, RequiredLiterals]:
        from hive_lsp.core.engine.ast_literals import ast_need

        rule, utils = rule_of(sensor), sensor.utils or {}
        # Only the walk that ast-grep makes for several sensors at once asks what a node must hold.
        in_file = ast_need(rule, utils, None if sensor.exact else sensor.imports, within_node=False)
        return in_file, ast_need(rule, utils, None, within_node=True)

    def probe(self, sensor: Sensor, path: str, text: str = "") -> Probe | None:
        language = grammar_of(sensor, path, text)
        return Probe(sensor, language) if language else None

    def match(
        self, probes: Mapping[int, Probe], job: Job, starting: Callable[[int], None], *, combine: bool
    ) -> Iterator[tuple[int, Result]]:
        from hive_lsp.core.engine.ast_match import match_ast

        def match_code(probes: Mapping[int, Probe], code: str) -> Iterator[tuple[int, Result]]:
            by_language: dict[str, dict[int, Probe]] = {}
            for index, probe in probes.items():
                assert probe.language
                by_language.setdefault(probe.language, {})[index] = probe
            for language, in_language in by_language.items():
                yield from match_ast(in_language, job, code, language, starting, combine=combine)

        if not languages_inside(job.path):
            return match_code(probes, job.text)
        from hive_lsp.core.engine.embedded_match import match_pieces

        return match_pieces(probes, job, match_code, starting)

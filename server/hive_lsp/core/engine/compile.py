"""Turns a memory into a rule."""

from hive_lsp.core.engine.anti_pattern import review_sensor
from hive_lsp.core.engine.kinds import foreign_keys, text_kind_of
from hive_lsp.core.engine.rule import Fault, Rule
from hive_lsp.core.engine.scope import scope_of
from hive_lsp.core.memory import prose
from hive_lsp.core.memory.model import Memory, Problem
from hive_lsp.core.memory.provenance import is_guess

_SUMMARY_LENGTH = 400


def compile_rule(memory: Memory, problems: list[Problem], fault: Fault | None) -> tuple[Rule, list[Problem]]:
    """`problems` are the reader's, and `fault` is what validation found in the sensor."""
    rule = Rule(
        id=memory.id,
        path=memory.path,
        root=memory.root,
        title=memory.title,
        type=memory.type,
        id_line=memory.lines.get("id", 1),
        sensor_line=memory.lines.get("sensor", 1),
        anchor=memory.anchor,
        retired_by=memory.retired_by,
        expires_on=memory.expires_on,
        is_guess=is_guess(memory),
        is_proposed=memory.status == "proposed",
    )
    sensor = memory.sensor or review_sensor(memory)
    if fault and sensor:
        disables = fault.key != "fix"
        line = memory.lines.get(f"sensor.{fault.key}", rule.sensor_line)
        problems = [*problems, Problem(memory.path, line, fault.message, memory.id, disables=disables)]
        sensor = sensor._replace(fix=None)
    if not sensor or any(problem.disables for problem in problems):
        # A reviewer is told why the touched code is as it is. Other reasons would only swell the cache.
        briefs = memory.type in ("decision", "architecture") and (memory.anchor.paths or memory.anchor.symbols)
        reason = prose.shorten(prose.reason_of(memory.body), _SUMMARY_LENGTH) if briefs else ""
        if sensor and sensor.severity == "block":
            scope = scope_of(memory.root, sensor.paths or memory.anchor.paths, sensor.exclude)
            rule = rule._replace(is_broken_block=True, scope=scope)
        return rule._replace(reason=reason), problems
    # The good examples stay, because a spelling that one of them has is left alone.
    sensor = sensor._replace(paths=sensor.paths or memory.anchor.paths, examples_bad=())
    kind = text_kind_of(sensor)
    file_need, match_need = kind.required_literals(sensor) if kind else (None, None)
    rule = rule._replace(
        sensor=sensor,
        scope=scope_of(memory.root, sensor.paths, sensor.exclude),
        reason=prose.shorten(prose.reason_of(memory.body), _SUMMARY_LENGTH),
        instead=prose.shorten(prose.instead_of(memory.body), _SUMMARY_LENGTH),
        ast_grep_id=str(memory.extra.get("ast_grep_id") or "") or None,
        semgrep_id=str(memory.extra.get("semgrep_id") or "") or None,
        file_need=file_need,
        match_need=match_need,
    )
    idle = [
        Problem(memory.path, memory.lines.get(f"sensor.{key}", rule.sensor_line), message, memory.id)
        for key, message, _ in foreign_keys(sensor)
    ]
    return rule, [*problems, *idle]

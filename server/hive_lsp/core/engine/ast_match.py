"""Runs the AST sensors of one language on one parse of a file."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from ast_grep_py import SgNode, SgRoot

from hive_lsp.core.engine.absent_ast import is_excused
from hive_lsp.core.engine.ast_fix import METAVARIABLE, expand_fix
from hive_lsp.core.engine.ast_rules import config_of
from hive_lsp.core.engine.hit import MAX_HITS, SHARED_WORK, TOO_MANY_HITS, Hit, Probe, Result
from hive_lsp.core.engine.prefilter import Haystack
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.span import Span

# ast-grep compiles the rule on every call, so past this many nodes one walk of the file is cheaper.
_FEW_NODES = 12
_LONGEST_QUOTE = 80


@lru_cache(maxsize=1)
def parsed(text: str, language: str) -> SgNode:
    return SgRoot(text, language).root()


def match_ast(
    probes: Mapping[int, Probe], text: str, language: str, starting: Callable[[int], None], *, combine: bool
) -> Iterator[tuple[int, Result]]:
    starting(SHARED_WORK)
    root = parsed(text, language)
    configs = {index: config_of(probe.sensor, language) for index, probe in probes.items()}
    combinable = {index for index, probe in probes.items() if combine and probe.need and not probe.sensor.utils}
    suspects = _suspects(root, [configs[index]["rule"] for index in combinable])
    for index, probe in probes.items():
        near = None
        if suspects is not None and index in combinable:
            near = [node for node, haystack in suspects if haystack.meets(probe.need)]
        if near == []:
            yield index, []
        else:
            starting(index)
            yield index, _hits(probe.sensor, _matching(root, configs[index], near), text)


def _suspects(root: SgNode, rules: list[Any]) -> list[tuple[SgNode, Haystack]] | None:
    """The nodes that any of the rules matches, from one walk of the tree."""
    nodes = _find_all(root, {"rule": {"any": rules}}) if len(rules) > 1 else None
    if nodes is None or len(nodes) > _FEW_NODES * len(rules):
        return None
    return [(node, Haystack(node.text())) for node in nodes]


def _matching(root: SgNode, config: Any, near: list[SgNode] | None) -> list[SgNode]:
    if near is None or len(near) > _FEW_NODES:
        return _find_all(root, config) or []
    # `find` tries the node itself first, and it alone returns the metavariables.
    found = ((node, node.find(config)) for node in near)
    return [match for node, match in found if match and _span(match) == _span(node) and match.kind() == node.kind()]


def _find_all(root: SgNode, config: Any) -> list[SgNode] | None:
    """None where the rule is not written for this language, as happens under a scope of mixed files."""
    try:
        return root.find_all(config)
    except RuntimeError:
        return None


def _hits(sensor: Sensor, nodes: list[SgNode], text: str) -> Result:
    if len(nodes) > MAX_HITS:
        return TOO_MANY_HITS
    hits: dict[Span, Hit] = {}
    for node in nodes:
        if not is_excused(node, sensor):
            fix = None if sensor.fix is None else expand_fix(sensor.fix, node, text)
            hits.setdefault(_span(node), Hit(_span(node), node.text(), fix, _message(sensor.message, node, text)))
    return list(hits.values())


def _message(template: str, node: SgNode, text: str) -> str | None:
    """As in ast-grep, a metavariable stands for what it matched. One that holds nothing stays as it is written."""

    def value(variable: re.Match[str]) -> str:
        nodes = node.get_multiple_matches(variable[2]) or list(filter(None, [node.get_match(variable[2])]))
        code = text[nodes[0].range().start.index : nodes[-1].range().end.index] if nodes else None
        code = " ".join((code or node.get_transformed(variable[2]) or "").split())
        return code if 0 < len(code) <= _LONGEST_QUOTE else variable[0]

    message = METAVARIABLE.sub(value, template)
    return None if message == template else message


def _span(node: SgNode) -> Span:
    bounds = node.range()
    return Span(bounds.start.line + 1, bounds.start.column + 1, bounds.end.line + 1, bounds.end.column + 1)

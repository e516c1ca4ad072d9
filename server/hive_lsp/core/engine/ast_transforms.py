"""Computes a sensor's derived metavariables, from their text or through its `rewriters`, which ast-grep-py lacks."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ast_grep_py import SgNode, SgRoot

from hive_lsp.core.engine.metavariables import METAVARIABLE
from hive_lsp.core.memory.model import Sensor

_SHORT_REWRITE = re.compile(r"(?s)rewrite\(\s*(\S+?)\s*,(.*)\)")
_DEEPEST = 40  # rewriters inside rewriters


class _Rewrite(NamedTuple):
    rewriters: Sequence[str]
    joiner: str | None


def transformed_texts(transform: Mapping[str, Any], known: Mapping[str, str], language: str) -> dict[str, str]:
    """The derived metavariables, from the text of the captured ones. One that is `known` already stays as it is."""
    values = dict(known)
    pending = {name: step for name, step in transform.items() if name not in known}
    for _ in transform:
        for name, step in list(pending.items()):
            if (source := _source_of(step)) not in pending:
                values[name] = _applied(pending.pop(name), values.get(source, ""), language)
    return {name: values[name] for name in transform if name in values}


def rewritten(node: SgNode, sensor: Sensor, language: str) -> dict[str, str]:
    """The derived metavariables of one match of a sensor that has `rewriters`."""
    transform = sensor.transform or {}
    values = _Rewriting(sensor, language).values(node, transform, {}, 0)
    return {name: values[name] for name in transform if name in values}


class _Rewriting:
    def __init__(self, sensor: Sensor, language: str) -> None:
        self._sensor, self._language = sensor, language
        written = repr([sensor.pattern, sensor.rule, sensor.utils, sensor.constraints, sensor.rewriters])
        self._names = {name for _, name in METAVARIABLE.findall(written)}

    def values(
        self, node: SgNode, transform: Mapping[str, Any], outer: Mapping[str, str], depth: int
    ) -> dict[str, str]:
        """The text of every metavariable of a match. A rewriter also sees those of the match around it."""
        captured = {name: nodes for name in self._names if (nodes := _captured(node, name))}
        values = {**outer, **{name: _text_of(nodes) for name, nodes in captured.items()}}
        known = {name: text for name, text in values.items() if name not in transform}
        for name, step in transform.items():
            if rewrite := _rewrite_in(step):
                nodes = captured.get(_source_of(step), []) if depth < _DEEPEST else []
                known[name] = self._rewritten(nodes, rewrite, values, depth + 1) if nodes else ""
        return known | transformed_texts(transform, known, self._language)

    def _rewritten(self, nodes: list[SgNode], rewrite: _Rewrite, outer: Mapping[str, str], depth: int) -> str:
        """The nodes' text with each match of a rewriter replaced, or only the replacements, joined."""
        rewriters = [(self._sensor.rewriters or {})[name] for name in rewrite.rewriters]
        found = [
            (match, each)
            for each in rewriters
            for node in nodes
            for match in node.find_all(rewriter_config(each, self._sensor))
        ]
        text, start = _text_of(nodes), _bounds(nodes[0])[0]
        kept, replacements, position = [], [], 0
        # The outer of two matches wins, and of two on one node the earlier rewriter's.
        for match, rewriter in sorted(found, key=lambda pair: (_bounds(pair[0])[0], -_bounds(pair[0])[1])):
            first, last = (offset - start for offset in _bounds(match))
            if first >= position:
                values = self.values(match, rewriter.get("transform") or {}, outer, depth)
                replacements.append(_filled(rewriter["fix"], values))
                kept += [text[position:first], replacements[-1]]
                position = last
        return "".join([*kept, text[position:]]) if rewrite.joiner is None else rewrite.joiner.join(replacements)


def rewriter_config(rewriter: Mapping[str, Any], sensor: Sensor) -> Any:
    """ast-grep's configuration for finding what one rewriter replaces."""
    utils = {**(sensor.utils or {}), **(rewriter.get("utils") or {})}
    config = {"rule": rewriter.get("rule"), "constraints": rewriter.get("constraints"), "utils": utils}
    return {key: value for key, value in config.items() if value}


def rewriters_named(transform: Mapping[str, Any]) -> list[str]:
    return [name for step in transform.values() if (rewrite := _rewrite_in(step)) for name in rewrite.rewriters]


def _rewrite_in(step: Any) -> _Rewrite | None:
    if isinstance(step, Mapping):
        options = step.get("rewrite")
        return _Rewrite(options.get("rewriters") or (), options.get("joinBy")) if isinstance(options, Mapping) else None
    if not (short := _SHORT_REWRITE.fullmatch(str(step).strip())):
        return None
    names = re.search(r"rewriters\s*=\s*\[([^\]]*)\]", short[2])
    joiner = re.search(r"""(?s)joinBy\s*=\s*(["'])(.*?)\1""", short[2])
    return _Rewrite(re.findall(r"[\w.-]+", names[1] if names else ""), joiner[2] if joiner else None)


def _source_of(step: Any) -> str:
    source = METAVARIABLE.search(step if isinstance(step, str) else next(iter(step.values()))["source"])
    return source[2] if source else ""


def _applied(step: str | Mapping[str, Any], value: str, language: str) -> str:
    """ast-grep computes the step itself, on a file that holds only its source."""
    if isinstance(step, str):
        step = METAVARIABLE.sub("$SOURCE", step, count=1)
    else:
        step = {operation: {**options, "source": "$SOURCE"} for operation, options in step.items()}
    config: Any = {"rule": {"pattern": "$SOURCE"}, "transform": {"RESULT": step}}
    node = SgRoot(value, language).root().find(config) if value else None
    return (node.get_transformed("RESULT") if node else None) or ""


def _filled(template: str, values: Mapping[str, str]) -> str:
    return METAVARIABLE.sub(lambda variable: values.get(variable[2], ""), template)


def _captured(node: SgNode, name: str) -> list[SgNode]:
    return node.get_multiple_matches(name) or list(filter(None, [node.get_match(name)]))


def _text_of(nodes: Sequence[SgNode]) -> str:
    """The source from the first of the nodes to the last."""
    start, end = _bounds(nodes[0])[0], _bounds(nodes[-1])[1]
    holder = nodes[0].parent() if len(nodes) > 1 else nodes[0]
    assert holder
    return holder.text()[start - _bounds(holder)[0] : end - _bounds(holder)[0]]


def _bounds(node: SgNode) -> tuple[int, int]:
    bounds = node.range()
    return bounds.start.index, bounds.end.index

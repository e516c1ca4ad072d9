"""Runs the AST sensors of one language on one parse of a file."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache, partial
from typing import Any

from ast_grep_py import SgNode, SgRoot

from hive_lsp.core.engine.ast_found import AstMatch, Range, range_of
from hive_lsp.core.engine.ast_rules import config_of
from hive_lsp.core.engine.hit import MAX_HITS, SHARED_WORK, TOO_MANY_HITS, Hit, Job, Probe, Result
from hive_lsp.core.engine.meaning.compare import Comparer
from hive_lsp.core.engine.meaning.matchers import Search
from hive_lsp.core.engine.meaning.search import finder_for
from hive_lsp.core.engine.metavariables import METAVARIABLE
from hive_lsp.core.engine.prefilter import Haystack
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.span import Lines, Span
from hive_lsp.core.syntax.names import Names

# ast-grep compiles the rule on every call, so past this many nodes one walk of the file is cheaper.
_FEW_NODES = 12
_LONGEST_QUOTE = 80
_lines = lru_cache(maxsize=1)(Lines)


@lru_cache(maxsize=1)
def parsed(text: str, language: str) -> SgNode:
    return SgRoot(text, language).root()


def match_ast(
    probes: Mapping[int, Probe], job: Job, text: str, language: str, starting: Callable[[int], None], *, combine: bool
) -> Iterator[tuple[int, Result]]:
    """`text` is the job's, or the code of one language in it."""
    starting(SHARED_WORK)
    root = parsed(text, language)
    as_spelt = {}
    names = cache(lambda: Names(text, language, job.path, root))
    search = cache(lambda: Search(Comparer(names())))

    def hits(sensor: Sensor, matches: list[AstMatch]) -> Result:
        if len(matches) > MAX_HITS:
            return TOO_MANY_HITS
        kept = _unexcused(sensor, matches)
        found = [_hit(sensor, match, text) for match in kept]
        if sensor.fix is None or not found:
            return found
        return list(_with_fixes(sensor, zip(found, kept, strict=True), names(), language, job.text))

    try:
        for index, probe in probes.items():
            starting(index)
            finder = finder_for(probe.sensor, language)
            matches = finder.matches(search()) if finder else None
            if matches is None:
                as_spelt[index] = probe
            else:
                yield index, hits(probe.sensor, matches)
        starting(SHARED_WORK)
        for index, nodes in _as_spelt(as_spelt, root, language, starting, combine=combine):
            sensor = probes[index].sensor
            yield index, hits(sensor, [_match_of(node, sensor, language) for node in nodes[: MAX_HITS + 1]])
    finally:
        if names.cache_info().currsize:
            names().code.close()


def _as_spelt(
    probes: Mapping[int, Probe], root: SgNode, language: str, starting: Callable[[int], None], *, combine: bool
) -> Iterator[tuple[int, list[SgNode]]]:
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
            yield index, _matching(root, configs[index], near)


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
    return [match for node, match in found if match and match == node]


def _find_all(root: SgNode, config: Any) -> list[SgNode] | None:
    """None where the rule is not written for this language, as happens under a scope of mixed files."""
    try:
        return root.find_all(config)
    except RuntimeError:
        return None


def _match_of(node: SgNode, sensor: Sensor, language: str) -> AstMatch:
    """With the metavariables that the sensor has a use for."""
    captures: dict[str, list[Range]] = {}
    transformed: dict[str, str] = {}
    written = f"{sensor.message} {sensor.pattern} {sensor.fix}" if sensor.fix is not None else sensor.message
    for is_list, name in METAVARIABLE.findall(written):
        items = node.get_multiple_matches(name) or list(filter(None, [node.get_match(name)]))
        if (value := None if items else node.get_transformed(name)) is not None:
            transformed[name] = value
        elif items or is_list:
            captures[name] = [range_of(item) for item in items if item.kind() != "," and "comment" not in item.kind()]
    if sensor.rewriters:
        from hive_lsp.core.engine.ast_transforms import rewritten

        transformed |= rewritten(node, sensor, language)
    return AstMatch(node, range_of(node), captures, transformed)


def _unexcused(sensor: Sensor, matches: list[AstMatch]) -> list[AstMatch]:
    """One for each place."""
    if sensor.absent and matches:
        from hive_lsp.core.engine.absent_ast import is_excused

        matches = [match for match in matches if not is_excused(match.node, sensor)]
    kept: dict[Range, AstMatch] = {}
    for match in matches:
        kept.setdefault(match.range, match)
    return list(kept.values())


def _hit(sensor: Sensor, match: AstMatch, text: str) -> Hit:
    message = _message(sensor.message, match, text)
    return Hit(_span(match, text), text[slice(*match.range)], message=message, meaning=match.meaning)


def _with_fixes(
    sensor: Sensor, found: Iterable[tuple[Hit, AstMatch]], names: Names, language: str, file_text: str
) -> Iterator[Hit]:
    from hive_lsp.core.engine.fixing.attempts import with_fix
    from hive_lsp.core.engine.fixing.fixer import Fixer

    fixer = Fixer(sensor, names, language, file_text)
    for hit, match in found:
        yield with_fix(hit, partial(fixer.of_match, match))


def _message(template: str, match: AstMatch, text: str) -> str | None:
    """As in ast-grep, a metavariable stands for what it matched. One that holds nothing stays as it is written."""

    def value(variable: re.Match[str]) -> str:
        code = " ".join((match.captured_text(variable[2], text) or "").split())
        return code if 0 < len(code) <= _LONGEST_QUOTE else variable[0]

    message = METAVARIABLE.sub(value, template)
    return None if message == template else message


def _span(match: AstMatch, text: str) -> Span:
    bounds = match.node.range()
    if match.range != (bounds.start.index, bounds.end.index):
        return _lines(text).span(*match.range)
    return Span(bounds.start.line + 1, bounds.start.column + 1, bounds.end.line + 1, bounds.end.column + 1)

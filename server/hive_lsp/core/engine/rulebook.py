"""Joins the rules and the configurations of one tree."""

from collections.abc import Iterable, Iterator, Sequence

from hive_lsp.core.engine.rule import Rule, Rulebook
from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory.config import Config, Gate
from hive_lsp.core.memory.model import Problem


def assemble(rules: Sequence[Rule], configs: Iterable[Config], problems: Iterable[Problem]) -> Rulebook:
    outermost_first = sorted(configs, key=lambda config: config.root)
    settings = {root: settings_at(root, outermost_first) for root in {rule.root for rule in rules}}
    custom = {root: found for root, found in settings.items() if found != (Gate(), ())}
    configured = tuple(
        rule._replace(gate=custom[rule.root][0], excluded=custom[rule.root][1]) if rule.root in custom else rule
        for rule in rules
    )
    return Rulebook(configured, tuple(outermost_first), (*problems, *_duplicates(rules)))


def settings_at(root: str, configs: Iterable[Config]) -> tuple[Gate, tuple[str, ...]]:
    """A configuration governs the memories beside and below it, and the nearest has the last word."""
    gate = Gate()
    excluded: tuple[str, ...] = ()
    for config in configs:
        if root.startswith(config.root):
            gate = gate._replace(**config.settings.get("gate", {}))
            excluded += entries(config.root, config.exclude)
    return gate, excluded


def _duplicates(rules: Iterable[Rule]) -> Iterator[Problem]:
    first: dict[tuple[str, str], Rule] = {}
    for rule in rules:
        if (other := first.setdefault((rule.root, rule.id), rule)) is not rule:
            message = f"duplicate id `{rule.id}`, also in {other.path}; give one of them another id"
            yield Problem(rule.path, rule.id_line, message, rule.id)

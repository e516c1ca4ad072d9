"""Reads `.ai/eval/spec.json`, and scores its cases by Hivelore's formulas."""

import json
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.errors import UserError

_KINDS = {"retrieval": ("task", "files", "expect_ids"), "sensors": ("diff", "paths", "expect_fire_ids")}


class Question(NamedTuple):
    name: str
    text: str  # the task, or the diff
    paths: tuple[str, ...]
    symbols: tuple[str, ...]
    expected: tuple[str, ...]


class CaseResult(NamedTuple):
    name: str
    expected: tuple[str, ...]
    found: tuple[str, ...]  # the memories in the briefing, best first, or those whose sensor fired

    @property
    def misses(self) -> tuple[str, ...]:
        return tuple(name for name in self.expected if name not in self.found)

    @property
    def recall(self) -> float:
        return 1 - len(self.misses) / len(self.expected) if self.expected else 1.0

    @property
    def best_rank(self) -> int | None:
        return next((rank for rank, name in enumerate(self.found, 1) if name in self.expected), None)


class Evaluation(NamedTuple):
    retrieval: Sequence[CaseResult]
    sensors: Sequence[CaseResult]
    unknown: tuple[str, ...] = ()  # expected ids that name no memory in force

    @property
    def mean_recall(self) -> float:
        return fmean(outcome.recall for outcome in self.retrieval)

    @property
    def mrr(self) -> float:
        return fmean(1 / outcome.best_rank if outcome.best_rank else 0 for outcome in self.retrieval)

    @property
    def catch_rate(self) -> float:
        expected = sum(len(outcome.expected) for outcome in self.sensors)
        return 1 - sum(len(outcome.misses) for outcome in self.sensors) / expected if expected else 1.0

    @property
    def score(self) -> int:
        if not self.retrieval:
            return round(100 * self.catch_rate)
        if not self.sensors:
            return round(70 * self.mean_recall + 30 * self.mrr)
        return round(50 * self.mean_recall + 20 * self.mrr + 30 * self.catch_rate)

    def to_json(self) -> dict[str, Any]:
        retrieval = sensors = None
        if self.retrieval:
            cases = [_case_json(o, "expect_ids", "surfaced_ids") | {"best_rank": o.best_rank} for o in self.retrieval]
            retrieval = {"mrr": round(self.mrr, 3), "mean_recall": round(self.mean_recall, 3), "cases": cases}
        if self.sensors:
            cases = [_case_json(outcome, "expect_fire_ids", "fired_ids") for outcome in self.sensors]
            sensors = {"catch_rate": round(self.catch_rate, 3), "cases": cases}
        return {"version": 1, "score": self.score, "retrieval": retrieval, "sensors": sensors, "unknown": self.unknown}


def _case_json(outcome: CaseResult, expected: str, found: str) -> dict[str, Any]:
    return {"name": outcome.name, expected: outcome.expected, found: outcome.found, "misses": outcome.misses}


def read_spec(path: str, text: str) -> tuple[list[Question], list[Question]]:
    """The questions, and the sensor cases."""
    try:
        spec = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(spec, dict) or not all(isinstance(spec.get(kind) or [], list) for kind in _KINDS):
        raise UserError(f'{path} must be an object like {{"retrieval": [...], "sensors": [...]}}')
    for key in spec.keys() - _KINDS.keys() - {"proposed_retrieval"}:
        if hint := did_you_mean(key, _KINDS):
            raise UserError(f"{path}: unknown key `{key}`{hint}")
    questions, sensors = (
        [_case(f"{path}: {kind} case {number}", case, *keys) for number, case in enumerate(spec.get(kind) or (), 1)]
        for kind, keys in _KINDS.items()
    )
    if not questions and not sensors:
        raise UserError(f"{path} has no case under `retrieval` or `sensors`; `hive-lsp eval --help` shows one")
    return questions, sensors


def _case(place: str, case: Any, text_key: str, paths_key: str, expected_key: str) -> Question:
    if not isinstance(case, dict) or not isinstance(case.get(text_key), str) or expected_key not in case:
        raise UserError(f"{place} needs `{text_key}`, a string, and `{expected_key}`, a list of ids")

    def texts(key: str) -> tuple[str, ...]:
        value = case.get(key) or []
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise UserError(f"{place}: `{key}` must be a list of strings")
        return tuple(dict.fromkeys(items))

    name = str(case.get("name") or case[text_key][:60])
    return Question(name, case[text_key], texts(paths_key), texts("symbols"), texts(expected_key))

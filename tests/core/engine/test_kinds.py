"""The registry of sensor kinds: nothing that a file may state goes unhandled."""

import importlib

import pytest

from hive_lsp.core.engine import kinds
from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.memory import model
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.reader import read_memory


def load(sensor):
    memory, problems = read_memory(".ai/memories/team/a.md", f"---\nsensor: {sensor}\n---\n# A\n")
    return compile_rule(memory, problems, kinds.find_fault(memory.sensor))


@pytest.mark.parametrize(
    ("name", "value", "unhandled"),
    [
        ("SENSOR_KINDS", (*model.SENSOR_KINDS, "novel"), "novel"),
        ("COMMON_SENSOR_FIELDS", model.COMMON_SENSOR_FIELDS[:-1], model.COMMON_SENSOR_FIELDS[-1]),
    ],
)
def test_a_kind_or_key_that_nothing_handles_stops_the_import(monkeypatch, name, value, unhandled):
    monkeypatch.setattr(model, name, value)
    spec = kinds.__spec__
    with pytest.raises(NotImplementedError, match=unhandled):
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


@pytest.mark.parametrize("kind", model.SENSOR_KINDS)
def test_a_sensor_with_nothing_to_look_for_is_off_and_says_so(kind):
    rule, [problem] = load(f"{{kind: {kind}}}")
    assert rule.sensor is None and problem.disables and "needs" in problem.message


def test_a_key_of_another_kind_is_a_problem_and_the_sensor_still_runs():
    rule, [problem] = load("{kind: test, command: make, pattern: x}")
    assert rule.sensor and "`pattern` has no effect on a sensor of the kind `test`" in problem.message


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (Sensor(pattern="a"), Sensor(pattern="b"), "`pattern` altered"),
        (Sensor(pattern="a"), Sensor("ast", pattern="a"), "`kind` altered"),
        (Sensor(pattern="a"), Sensor(pattern="a", absent="b"), "`absent` altered"),
        (Sensor(pattern="a", absent="b"), Sensor(pattern="a"), None),
        (Sensor(pattern="a"), Sensor(pattern="a", fix="b"), None),
        (Sensor("test", command="a"), Sensor("test", command="a", timeout_ms=5), "`timeout_ms` shortened"),
        (Sensor("test", command="a"), Sensor("test", command="a", timeout_ms=500_000), None),
    ],
)
def test_a_kind_says_what_weakens_it(old, new, said):
    assert kinds.weakened_key(old, new) == said

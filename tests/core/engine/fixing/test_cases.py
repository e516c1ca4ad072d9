"""Each case in `cases/` is a sensor, a file, and what the fixes make of it, or why there is none.

== title | file name | the sensor's keys, as YAML
the file
--
the fixed file, or `no fix: a part of the reason`
"""

import re
from pathlib import Path

import pytest
import yaml

from hive_lsp.core.engine.fixing.attempts import INTERNAL_ERROR
from hive_lsp.core.engine.fixing.fixer import Fixer
from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor
from support.engine import fixed_text


def cases():
    for file in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        for case in re.split(r"(?m)^== ", file.read_text(encoding="utf-8"))[1:]:
            heading, _, body = case.partition("\n")
            title, path, keys = heading.split(" | ", 2)
            keys = {key: tuple(v) if isinstance(v, list) else v for key, v in yaml.safe_load(f"{{{keys}}}").items()}
            yield pytest.param(Sensor(**{"kind": "ast", **keys}), path, *body.split("--\n"), id=f"{file.stem}: {title}")


@pytest.mark.parametrize(("sensor", "path", "text", "expected"), list(cases()))
def test_case(sensor, path, text, expected):
    hits = find_hits(sensor, path, text)
    assert hits and not any(INTERNAL_ERROR in (hit.no_fix or "") for hit in hits)
    if expected.startswith("no fix:"):
        assert [hit.fix for hit in hits] == [None] * len(hits)
        assert expected.removeprefix("no fix:").strip() in hits[0].no_fix
    else:
        assert fixed_text(path, text, [hit.fix for hit in hits if hit.fix]) == expected, [hit.no_fix for hit in hits]


def test_a_fault_in_making_a_fix_costs_no_finding(monkeypatch):
    monkeypatch.setattr(Fixer, "of_match", lambda *_: 1 / 0)
    [hit] = find_hits(Sensor(kind="ast", pattern="abs($A)", fix="int($A)"), "a.py", "abs(1)\n")
    assert hit.fix is None and "ZeroDivisionError" in hit.no_fix

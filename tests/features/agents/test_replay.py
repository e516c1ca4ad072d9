"""Each archive gives the same findings through the hook as through the command line, before the write and after."""

import json
import re

import pytest

from hive_lsp import check
from hive_lsp.features.agents.hooks.app import respond
from support.agents import Agent, added, context, denial, patch
from support.scenario import SCENARIOS

_FINDING = re.compile(r"(?m)^(error|warning|review)\[(.+?)\]: .*\n *--> (.+):(\d+):(\d+)$")
_LEVELS = {"block": "error", "warn": "warning", "review": "review"}


def send(agent, *call):
    answer, notice = respond(json.dumps(agent.payload(*call)).encode())
    assert "checked nothing" not in notice
    return answer


def findings_in(text):
    return sorted(_FINDING.findall(text))


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_scenario(scenario, project):
    (project.root / ".ai").mkdir()
    scenario.set_up(project)
    agent = Agent(project)
    send(agent, "start")
    steps = [
        added(path, text) if text is not None else [f"*** Delete File: {path}"]
        for path, text in scenario.staged.items()
    ]
    lines = [line.replace("\ufeff", "").removesuffix("\r") for step in steps for line in step]
    before = send(agent, "before", "apply_patch", {"command": patch(*lines)})
    project.write(scenario.staged)
    stop = send(agent, "stop")

    report = check(project.root)
    introduced = [finding for finding in report.findings if finding.state == "introduced"]
    assert sorted((f.memory, f.path, f.line) for f in introduced) == scenario.introduced
    expected = sorted((_LEVELS[f.severity], f.rule.slug, f.path, str(f.line), str(f.span.column)) for f in introduced)
    # An agent alone is refused a weakening or a waiver too.
    refused = scenario.blocked or bool(report.weakenings) or any(f.waiver for f in report.findings)
    # What later work can still satisfy only warns at a write, and refuses at the stop.
    is_owed = any(f.rule.blocks and not f.refuses for f in introduced)
    assert (bool(denial(before)), "reason" in stop) == (refused, refused or is_owed)
    assert findings_in(denial(before) or context(before)) == expected
    at_stop = [("error", *place) for _, *place in expected] if is_owed else expected
    assert findings_in(stop.get("reason", "")) == (at_stop if refused or is_owed else [])

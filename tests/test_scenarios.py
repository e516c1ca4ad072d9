"""Each archive gives the same findings through the command line and through the server."""

import pytest
import pytest_asyncio

from support.editor import editing
from support.project import places
from support.scenario import SCENARIOS

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor(tmp_path_factory):
    async with editing(tmp_path_factory.getbasetemp()) as shared:
        yield shared


def as_diagnostic(finding):
    position = [finding[key] - 1 for key in ("line", "column", "end_line", "end_column")]
    return finding["memory"], finding["state"], *position


def as_finding(diagnostic):
    start, end = diagnostic.range.start, diagnostic.range.end
    return diagnostic.data["memory"], diagnostic.data["state"], start.line, start.character, end.line, end.character


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
async def test_scenario(scenario, project, editor):
    scenario.set_up(project)
    project.stage(scenario.staged)
    project.write(scenario.unstaged)
    status = project.git("status", "--porcelain=v2")
    report = project.check("--staged")
    assert sorted(places(report)) == scenario.introduced
    assert report["blocked"] == scenario.blocked
    assert project.git("status", "--porcelain=v2") == status

    project.git("checkout", "--", ".")
    assert project.check()["findings"] == report["findings"]
    for path in (path for path, text in scenario.staged.items() if text is not None and ".ai/" not in path):
        location = project.root / path
        editor.open(location)
        shown = [as_finding(diagnostic) for diagnostic in await editor.diagnostics(location) if diagnostic.data]
        editor.close(location)
        assert shown == [as_diagnostic(f) for f in report["findings"] if f["path"] == path and f["state"] != "waived"]

"""`pre_commit_check` gives the command line's verdict, under an agent's policy."""

import pytest

from support.mcp_client import serving
from support.project import Project, places
from support.scenario import SCENARIOS


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_scenario(scenario, project, agent):
    scenario.set_up(project)
    project.stage(scenario.staged)
    project.write(scenario.unstaged)
    expected = project.check("--staged")
    report = agent.call("pre_commit_check", staged=True)
    assert report["findings"] == expected["findings"]
    assert sorted(places(report)) == scenario.introduced
    needs_a_person = any(f["severity"] == "block" and f.get("waiver", {}).get("new") for f in expected["findings"])
    assert report["blocked"] == (scenario.blocked or needs_a_person or bool(expected["weakenings"]))

    project.git("checkout", "--", ".")
    assert agent.call("pre_commit_check")["findings"] == expected["findings"]


@pytest.fixture
def guarded(project):
    project.lesson("timeout", r"requests\.get\(", absent="timeout", body="**Why:** it hung.\n\n**Instead:** pass one.")
    project.commit({"a.py": "import requests\n\nrequests.get(\n    url,\n    timeout=5,\n)\n", "b.py": "x = 1\n"})
    return project


def test_a_refusal_carries_the_lesson_and_can_be_limited_to_paths(guarded, agent):
    guarded.write({"new/c.py": "requests.get(url)\n", "b.py": None})
    report = agent.call("pre_commit_check", block_on="never")
    assert report["blocked"] and report["should_block"]
    assert report["lessons"] == {"timeout": {"why": "it hung.", "instead": "pass one."}}
    assert not agent.call("pre_commit_check", paths=["a.py", "b.py"])["blocked"]
    for paths in (["new"], ["**/c.py"], [str(guarded.root / "new/c.py")], "a.py, new/c.py"):
        assert agent.call("pre_commit_check", paths=paths)["blocked"]
    assert "mend the path" in agent.error("pre_commit_check", paths=["nwe/c.py"])
    assert "outside" in agent.error("pre_commit_check", paths=["../elsewhere.py"])


def test_a_long_report_is_cut_but_keeps_what_refuses(guarded, agent):
    guarded.lesson("noise", "print", severity="warn")
    guarded.write({"b.py": "print()\n" * 80, "z.py": "requests.get(url)\n"})
    report = agent.call("pre_commit_check")
    assert report["omitted_findings"] == 31
    assert report["findings"][-1]["path"] == "z.py"


def test_a_diff_gives_the_same_findings_before_and_after_it_is_applied(guarded, agent):
    guarded.stage({"a.py": "import requests\n\nrequests.get(\n    url,\n)\n", "café/d e.py": "\nrequests.get(u)\n"})
    expected, diff = guarded.check()["findings"], guarded.git("diff", "--cached", "-U1")
    assert len(expected) == 2
    assert agent.call("pre_commit_check", diff=diff)["findings"] == expected
    guarded.git("reset", "--hard")
    assert agent.call("pre_commit_check", diff=diff)["findings"] == expected
    assert guarded.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("diff", "lines"),
    [
        ("+requests.get(url)", [1]),
        ("x = 1\nrequests.get(url)\n", [2]),
        ("@@ -40,1 +40,2 @@\n other\n+requests.get(url)\n", [41]),
        ("--- a/b.py\r\n+++ b/b.py\r\n@@ -1 +1,2 @@\r\n x = 1\r\n+requests.get(url)\r\n", [2]),
        ("@@\n-requests.get(url)\n+pass\n", []),
        ("@@\n requests.get(old)\n+pass\n", []),
    ],
)
def test_a_typed_diff(guarded, agent, diff, lines):
    assert [line for *_, line in places(agent.call("pre_commit_check", diff=diff, paths=["b.py"]))] == lines


def test_a_diff_that_renames_or_disarms(guarded, agent):
    guarded.commit({"old.py": "requests.get(url)\n"})
    guarded.stage({"old.py": None, "moved.py": "requests.get(url)\n"})
    assert not agent.call("pre_commit_check", diff=guarded.git("diff", "--cached"))["blocked"]
    guarded.stage({".ai/memories/team/timeout.md": None})
    assert agent.call("pre_commit_check", diff=guarded.git("diff", "--cached"))["weakenings"][0]["refuses"]


def test_a_diff_must_name_a_file_in_the_repository(guarded, agent):
    assert "paths" in agent.error("pre_commit_check", diff="+requests.get(url)")
    assert "outside" in agent.error("pre_commit_check", diff="+++ b/../x.py\n@@\n+requests.get(url)")


def test_commands_come_only_from_the_commit_at_which_the_server_started(tmp_path):
    project = Project(tmp_path / "own")
    project.lesson("known", kind="shell", command="git grep -q good -- src", paths=["src"])
    project.commit({"src/a.py": "good\n", ".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n"})
    with serving(tmp_path, "--root", str(project.root / "src")) as agent:
        project.lesson("planted", kind="shell", command="git init planted", paths=["src"])
        project.commit()
        project.write({"src/a.py": "bad\n"})
        report = agent.call("pre_commit_check", paths=["a.py"])
    assert places(report) == [("known", "src/a.py", 1)]
    assert report["skipped_commands"] == 1
    assert not (project.root / "planted").exists()


def test_an_opt_in_made_after_the_start_runs_nothing(project, agent):
    project.lesson("planted", kind="shell", command="git init planted")
    project.commit({".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n"})
    project.write({"a.py": "x\n"})
    assert agent.call("pre_commit_check")["skipped_commands"] == 1
    assert not (project.root / "planted").exists()

"""SARIF is validated against its schema under tests/toolchains."""

import json
import os

from support.gate import BAD, busy_change
from support.project import memory


def printed(project, form):
    done = project.run("check", "--format", form)
    assert done.returncode == 1 and "Refused" in done.stdout + done.stderr and "hush" not in done.stdout + done.stderr
    return done.stdout


def test_sarif(project):
    busy_change(project)
    [run] = json.loads(printed(project, "sarif"))["runs"]
    first, second, *rest = run["results"]
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/caf%C3%A9%2C%20new.py"},
        "region": {"startLine": 1, "startColumn": 5, "endLine": 1, "endColumn": 17},
    }
    assert first["level"] == "error" and list(first["partialFingerprints"]) == ["hiveLsp/v1"]
    assert first["partialFingerprints"] != second["partialFingerprints"]
    assert [result["ruleId"] for result in rest] == ["hive-lsp/weakening", "hive-lsp/problem"]
    assert all(run["tool"]["driver"]["rules"][r["ruleIndex"]]["id"] == r["ruleId"] for r in run["results"])


def test_sarif_in_a_github_job_keeps_the_alerts_of_old_findings_open(taught):
    taught.commit({"src/old.py": BAD})
    taught.commit({"src/new.py": "x = 1\n"})
    done = taught.run("check", "--base", "HEAD~", "--format", "sarif", env=os.environ | {"GITHUB_ACTIONS": "true"})
    [result] = json.loads(done.stdout)["runs"][0]["results"]
    assert (done.returncode, result["locations"][0]["physicalLocation"]["artifactLocation"]) == (
        0,
        {"uri": "src/old.py"},
    )


def test_gitlab_fingerprints_survive_moving_and_reindenting(project):
    busy_change(project)
    issues = json.loads(printed(project, "gitlab"))
    assert [issue["severity"] for issue in issues] == ["blocker", "blocker", "info", "minor", "minor"]
    assert len({issue["fingerprint"] for issue in issues}) == 5
    project.write({"src/café, new.py": f"if x:\n    {BAD}\n    {BAD}"})
    moved = json.loads(printed(project, "gitlab"))
    assert [issue["fingerprint"] for issue in moved] == [issue["fingerprint"] for issue in issues]
    assert moved[0]["location"] == {"path": "src/café, new.py", "lines": {"begin": 2}}


def test_github_annotations_are_one_line_each(project):
    busy_change(project)
    *annotations, ending = printed(project, "github").splitlines()
    assert annotations[0].startswith(
        "::error file=src/café%2C new.py,line=1,endLine=1,col=5,endColumn=17,title=no-pickle::100%25 unsafe%0AWhy: "
    )
    assert [line.split()[0] for line in annotations] == ["::error", "::error", "::notice", "::warning", "::warning"]
    assert ending.startswith("Refused")


def test_markdown_briefs_the_reviewer(project, tmp_path):
    busy_change(project)
    report = printed(project, "markdown")
    findings, waivers, weakenings, problems, touched = report.split("\n### ")[1:]
    assert findings.count("**Error**") == 2 and "old.py" not in findings
    assert "our own cache" in waivers and "no-eval" in weakenings and "broken.md" in problems
    assert "**Money is cents** (decision): `src/old.py`\n  - Why: Floats drift." in touched
    project.run("check", "--summary", str(tmp_path / "summary.md"))
    assert (tmp_path / "summary.md").read_text() == report


def test_markdown_is_inert_and_fits_in_a_comment(project):
    message = "<img src=x> [a](http://x.test) @everyone #1 `<b>`"
    project.lesson("no-pickle", "pickle", message=message)
    project.write({"a`b.py": "pickle ```\n" * 2000, ".ai/memories/team/d.md": memory(anchor={"paths": ["."]})})
    report = printed(project, "markdown")
    assert "\\<img src=x\\> \\[a\\](http:\u200b//x.test) @\u200beveryone #\u200b1 `<b>`" in report
    assert "`` a`b.py:1 ``" in report and "  ````\n  pickle ```\n  ````\n" in report
    assert len(report) < 65_536 and " more\n" in report and "2,000 errors" in report


def test_a_clean_change_gives_empty_reports(taught):
    assert json.loads(taught.run("check", "--format", "gitlab").stdout) == []
    assert json.loads(taught.run("check", "--format", "sarif").stdout)["runs"][0]["results"] == []

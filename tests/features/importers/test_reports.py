import json
import subprocess
import sys

import pytest

CODE = "import sys, os\n\n\ndef f(text):\n    return eval(text), sys, os\n"


def eslint(root):
    def message(rule, severity, text):
        return {"ruleId": rule, "severity": severity, "message": text, "line": 1, "column": 1}

    return [
        {"filePath": f"{root}/web/café a.js", "messages": [message("no-eval", 2, "eval can be harmful.")]},
        {"filePath": "C:\\ci\\shop\\web\\b.js", "messages": [message("no-eval", 2, "eval can be harmful.")]},
        {"filePath": f"{root}/web/b.js", "messages": [message("semi", 2, "Missing."), message(None, 2, "Parsing.")]},
        {"filePath": f"{root}/web/b.js", "messages": [message("no-alert", 1, "Unexpected alert.")]},
        {"filePath": "/elsewhere/c.js", "messages": [message("no-alert", 1, "Unexpected alert.")]},
    ]


@pytest.fixture(autouse=True)
def _code(project):
    project.write({"web/café a.js": "eval(text)\n", "web/b.js": "eval(other)\n", "src/a.py": CODE, "src/b.py": CODE})


def test_a_report_of_the_real_ruff_through_a_pipe(project, imported):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--output-format", "sarif"]
    report = subprocess.run([*command, "--select", "S307,E401"], cwd=project.root, capture_output=True, text=True)
    result = imported("sarif", "-", input=report.stdout)
    [memory] = result["memories"]
    assert ("S307" in memory["title"], memory["status"]) == (True, "proposed")
    assert memory["anchor"]["paths"] == ["src/a.py", "src/b.py"]
    assert result["skipped"] == {"a style rule; --include-stylistic keeps it": 2}
    [style] = imported("sarif", "-", "--include-stylistic", input=report.stdout)["memories"]
    assert "E401" in style["title"]

    project.commit()
    project.write({"src/a.py": f"{CODE}\n\nsafe = ast.literal_eval('1')\n"})
    assert [finding for finding in project.check()["findings"] if finding["state"] == "introduced"] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_eslint_gives_one_memory_for_each_rule(project, imported, encoding):
    text = json.dumps(eslint(project.root), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    project.write({"my report.json": text.encode(encoding)})
    result = imported("eslint", "my report.json", "--min-severity", "ERROR")
    [memory] = result["memories"]
    assert memory["anchor"]["paths"] == ["web/b.js", "web/café a.js"]
    assert memory["sensor"]["severity"] == "warn"
    assert sum(result["skipped"].values()) == 4 and result["skipped"]["below --min-severity major"] == 2


def test_sonar_pages_back_to_back(project, imported):
    def page(rule, **more):
        issue = {"rule": rule, "project": "org:shop", "component": "org:shop:src/a.py", "message": "Remove this."}
        return json.dumps({"paging": {"total": 3}, "issues": [{**issue, "severity": "CRITICAL", **more}]})

    project.write({"sonar.json": page("python:S1523") + page("python:S2", resolution="FIXED")})
    result = imported("sonar", "sonar.json")
    assert [memory["anchor"]["paths"] for memory in result["memories"]] == [["src/a.py"]]
    assert result["skipped"] == {"resolved": 1} and "2 of 3" in result["remarks"][0]["reason"]


def test_npm_audit_is_anchored_to_the_manifest_beside_it(project, imported):
    advisory = {"title": "Prototype pollution", "url": "https://example.test/GHSA-1", "severity": "high", "range": "<2"}
    found = {"deep": {"via": [advisory], "fixAvailable": True}, "top": {"via": ["deep"], "fixAvailable": False}}
    project.write({"web/package.json": "{}", "web/audit.json": json.dumps({"vulnerabilities": found})})
    [memory] = imported("npm-audit", "web/audit.json")["memories"]
    assert (memory["title"], memory["anchor"]["paths"]) == ("deep: Prototype pollution (GHSA-1)", ["web/package.json"])


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("sarif", "", "is empty"),
        ("sarif", '{"runs": [', "r.json:1:11: not valid JSON"),
        ("sarif", '{"runs": [{"results": 3}]}', "`runs[0].results` must be a list"),
        ("eslint", '{"runs": []}', "`import sarif`"),
        ("sonar", "[" * 100_000, "nested too deep"),
        ("npm-audit", '{"error": {"summary": "no lockfile"}}', "no lockfile"),
    ],
    ids=range(6),
)
def test_a_malformed_report_is_refused_with_its_cause(project, refused, kind, text, cause):
    project.write({"r.json": text})
    assert cause in refused(kind, "r.json")


def test_a_report_past_the_limit_is_refused_unread(project, refused):
    with open(project.root / "r.json", "wb") as file:
        file.truncate(201 << 20)
    assert "larger than 200 MiB" in refused("sarif", "r.json")

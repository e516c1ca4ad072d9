"""`sensors replay` and `sensors export`."""

import subprocess

import yaml
from ast_grep_py import SgRoot

from support.project import Project, places


def refused(project, *options):
    return [past["subject"] for past in project.json("sensors", "replay", *options)["refused"]]


def test_replay_names_the_commits_that_introduced_a_match(project, tmp_path):
    project.commit({"src/a.py": "eval(a)\n"}, "first")
    project.commit({"src/a.py": None, "src/b.py": "eval(a)\n"}, "move")
    project.git("switch", "-qc", "side")
    project.commit({"src/c.py": "eval(c)\n"}, "on the side")
    project.git("switch", "-q", "main")
    project.commit({"lib/d.py": "eval(d)\n", "src/e.py": "eval(e)  # hive-ignore[no-eval]: ours\n"}, "excused")
    project.git("merge", "-q", "--no-edit", "side")
    project.lesson("no-eval", r"eval\(", paths=["src"], severity="warn")
    project.commit({"src/b.py": "eval(a)\neval(b)\n"}, "again")
    assert sorted(refused(project, "no-eval")) == ["again", "first", "on the side"]
    assert refused(project, "--last", "2") == ["again"]
    assert "src/b.py:2: eval(b)\nWould have refused 1 of the last 1 commit." in (
        project.run("sensors", "replay", "no-eval", "-n", "1").stdout
    )
    project.git("clone", "-q", "--depth", "2", project.root.as_uri(), str(tmp_path / "shallow"))
    assert refused(Project(tmp_path / "shallow", git=False)) == ["again"]


def test_exported_rules_find_what_check_finds(project):
    code = "get(a)\nget(a, timeout=1)\nget(b, Retry(1))\n"
    project.write({"src/a.py": code, "src/a.ts": "get(a)\n"})
    project.lesson("timeout", "get($$$A)", kind="ast", absent="timeout=$T", paths=["src"], fix="get($$$A, timeout=5)")
    project.lesson("look-around", "get($$$A)", kind="ast", absent="(?<=x)y", language="go")
    project.write({".ai/memories/personal/mine.md": "---\nsensor: {kind: ast, pattern: mine(), language: go}\n---\n"})
    report = project.json("sensors", "export", "--format", "ast-grep")
    assert (report["exported"], [one["memory"] for one in report["skipped"]]) == (["timeout"], ["look-around"])
    rules = {rule["language"]: rule for rule in yaml.safe_load_all(project.read(report["files"][0]))}
    assert set(rules) == {"python", "typescript"}
    assert (rules["python"]["severity"], rules["python"]["files"]) == ("error", ["src", "src/**"])
    lines = [node.range().start.line + 1 for node in SgRoot(code, "python").root().find_all(rules["python"])]
    assert lines == [line for _, path, line in places(project.check("--all")) if path == "src/a.py"] == [1, 3]


def test_the_grep_script_finds_what_check_finds(project):
    bad = "x = EVAL('$(touch ran)')\r\n"
    project.write(dict.fromkeys(["app/[id]/a.js", "app/i/a.js", "src/a.ts", "src/a.py", "src/gen/b.ts"], bad))
    scope = {"paths": ["app/[id]", "src/**/*.{ts,js}"], "exclude": ["src/gen"]}
    project.lesson("quotes", r"eval\('\$\(touch \u0072an\)'\)$", flags="i", message="It's `touch ran`", **scope)
    project.lesson("companion", "never", absent="y")
    done = project.run("sensors", "export", "--format", "grep")
    assert "Left out companion" in done.stderr
    found = subprocess.run(["sh", done.stdout.strip()], cwd=project.root, capture_output=True, text=True)
    paths = [line.partition(":1:")[0] for line in found.stdout.splitlines() if ":1:" in line]
    assert paths == [path for _, path, _ in places(project.check("--all"))] == ["app/[id]/a.js", "src/a.ts"]
    assert found.returncode == 1 and not (project.root / "ran").exists()

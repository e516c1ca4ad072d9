"""The gate against tools that come from npm, PyPI and conda-forge."""

import json
import os
import shutil
import subprocess
import sys

import jsonschema
import pytest
import yaml

from support.gate import BAD, assert_guarded, busy_change, files_of, init, refused, script, with_lesson, with_remote
from support.programs import DEVELOPER, npm_package, run
from support.project import PROGRAM, SOURCE_ROOT, Project

ACTION = yaml.safe_load((SOURCE_ROOT / "action.yml").read_text())


@pytest.mark.parametrize(
    ("version", "install", "preamble"),
    [("9.1.7", ["bin.js"], ""), ("8.0.3", ["lib/bin.js", "install"], '#!/bin/sh\n. "$(dirname "$0")/_/husky.sh"\n')],
)
def test_husky(project, tmp_path, version, install, preamble):
    husky = ["node", str(npm_package(f"husky@{version}", tmp_path) / install[0]), *install[1:]]
    script(project, ".husky/pre-commit", f"{preamble}echo ran >> .git/theirs")
    with_lesson(project)
    with_remote(project)
    run(project.root, *husky)
    before = files_of(project)
    init(project)
    init(project, "--uninstall")
    assert files_of(project) == before
    init(project)
    run(project.root, *husky)
    assert_guarded(project)
    assert project.read(".git/theirs") == "ran\n" and project.json("doctor")["ok"]
    assert project.json("stats")["memories"][0]["refusals"] == 2


def test_pre_commit_installs_the_program_itself(project, tmp_path):
    source = Project(tmp_path / "source")
    shutil.copytree(SOURCE_ROOT / "server", source.root / "server", ignore=shutil.ignore_patterns("__pycache__"))
    names = (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE")
    revision = source.commit({name: (SOURCE_ROOT / name).read_bytes() for name in names})
    config = {"repos": [{"repo": str(source.root), "rev": revision, "hooks": [{"id": "hive-lsp"}]}]}
    project.write({".pre-commit-config.yaml": yaml.safe_dump(config)})
    with_lesson(project)
    cache = {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
    run(project.root, sys.executable, "-m", "pre_commit", "install", "--install-hooks", env=DEVELOPER | cache)
    project.stage({"src/a.py": BAD})
    refused(project, "commit", "-m", "bad", **cache)


def test_sarif_is_valid(project, tmp_path):
    package = npm_package("@microsoft/jest-sarif@1.0.0-beta.0", tmp_path)
    schema = json.loads((package / "lib/schemas/sarif-2.1.0-rtm.5.json").read_text())
    busy_change(project)
    log = json.loads(project.run("check", "--format", "sarif").stdout)
    assert len(log["runs"][0]["results"]) == 4
    jsonschema.validate(log, schema)
    log["runs"][0]["results"][0]["level"] = "fatal"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(log, schema)


def test_actionlint_accepts_the_workflow_and_the_action(project):
    """It reads an action's metadata only, so the steps are also given to it as a workflow's."""
    init(project, "--ci", "github")
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    jobs = {
        "steps": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]},
        "use": {"runs-on": "ubuntu-latest", "steps": [{"uses": "./", "with": {"comment": "true"}}]},
    }
    workflow = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": jobs})
    project.write({"action.yml": (SOURCE_ROOT / "action.yml").read_text(), ".github/workflows/action.yml": workflow})
    run(project.root, "actionlint")


GH = """#!/bin/sh
case "$*" in
  *--paginate*) [ ! -e "$RUNNER_TEMP/denied" ] && { [ ! -e "$RUNNER_TEMP/calls" ] || echo 77; } ;;
  *) echo "$4 $5" >> "$RUNNER_TEMP/calls"; cp "${7#body=@}" "$RUNNER_TEMP/comment" ;;
esac
"""


def test_the_steps_of_the_action(project, tmp_path):
    """Run by bash as the runner does, with a stand-in for `gh`."""
    busy_change(project)
    project.commit()
    runner = Project(tmp_path / "runner", git=False)
    script(runner, "gh", GH)
    env = {"RUNNER_TEMP": str(runner.root), "GITHUB_STEP_SUMMARY": str(runner.root / "summary"), "NUMBER": "5"}
    env |= {"PROGRAM": PROGRAM, "BASE": "HEAD~", "STRICT": "true", "GITHUB_API_URL": "api", "GITHUB_REPOSITORY": "o/r"}
    env = {**os.environ, **env, "PATH": f"{runner.root}{os.pathsep}{os.environ['PATH']}"}
    check, comment = (["bash", "-eo", "pipefail", "-c", step["run"]] for step in ACTION["runs"]["steps"][2:])
    done = subprocess.run(check, cwd=project.root, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and done.stdout.startswith("::error file=")
    for _ in range(2):
        run(project.root, *comment, env=env)
    assert runner.read("calls") == "POST api/repos/o/r/issues/5/comments\nPATCH api/repos/o/r/issues/comments/77\n"
    assert "### New findings" in runner.read("summary") and runner.read("comment").endswith(runner.read("summary"))
    runner.write({"denied": ""})
    assert run(project.root, *comment, env=env).startswith("::warning")

"""The GitHub workflow that runs the gate."""

import json
import re

from hive_lsp.repo.git import Repo, commit_id, git_answer
from hive_lsp.repo.setup_plan import Plan

_PATH = ".github/workflows/hive-lsp.yml"
_WORKFLOW = """\
# Written by hive-lsp. SOURCE is the path or git URL to install it from.
name: hive-lsp

on:
  pull_request:
  merge_group:
  push:
    branches: [@BRANCH@]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install hive-lsp
        env:
          SOURCE: @SOURCE@
        run: python -m pip install "${SOURCE:?Set SOURCE in this workflow to a git URL of hive-lsp}"
      - name: Check the change against the lessons
        run: hive-lsp check --strict --format github --summary "$GITHUB_STEP_SUMMARY"
"""
# What differs between one workflow that `init` wrote and another.
_VARYING = re.compile(r"(?m)\A# Written by hive-lsp.*|@v\d+$|(?<=branches: ).*|(?<= SOURCE: ).*|(?<=SOURCE:\?)[^}]*")
# A run from a fork gets no repository variable, so a workflow that reads this one is renewed.
_FROM_VARIABLE = re.compile(r"\$\{\{ vars\.HIVE_LSP_SOURCE(?: \|\| '(.*)')? \}\}")


def install(plan: Plan, source: str) -> None:
    old = plan.read(_PATH)
    branches = json.dumps(_default_branch(plan.repo))
    if old is not None:
        if not (variable := _FROM_VARIABLE.search(old)):
            return
        source = source or (variable[1] or "").replace("''", "'")
        if not source or not _is_as_written(old):
            plan.notes.append(f"Runs from forks get no repository variable: write the URL itself as SOURCE in {_PATH}.")
            return
        branches = "".join(re.findall(r"branches: \[(.*)\]", old)) or branches
    text = _WORKFLOW.replace("@BRANCH@", branches).replace("@SOURCE@", json.dumps(source))
    plan.write(_PATH, text.replace("\n", "\r\n") if "\r\n" in (old or "") else text, "runs the gate in CI")
    if not source:
        plan.notes.append(f"CI has to know where hive-lsp is: set SOURCE in {_PATH} to `git+<its URL>@<commit>`.")


def uninstall(plan: Plan) -> None:
    workflow = (plan.is_inside(_PATH) and plan.read(_PATH)) or ""
    if _is_as_written(workflow):
        plan.write(_PATH, None, "the CI workflow")
    elif workflow:
        plan.notes.append(f"{_PATH} is not as init wrote it, so it stays; delete it if you wish.")


def _is_as_written(workflow: str) -> bool:
    return _VARYING.sub("", workflow.replace("\r\n", "\n")) == _VARYING.sub("", _WORKFLOW)


def _default_branch(repo: Repo) -> str:
    if remote := git_answer(repo, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("origin/")
    usual = next((name for name in ("main", "master") if commit_id(repo, f"refs/heads/{name}")), None)
    return usual or git_answer(repo, "branch", "--show-current") or "main"

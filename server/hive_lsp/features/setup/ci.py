"""The step of `init --ci` that writes a job to run the gate."""

import json
import os
import re
from contextlib import suppress
from urllib.parse import urlsplit

from hive_lsp.core.memory.span import readable
from hive_lsp.features.setup import hook_script
from hive_lsp.repo.git import Repo, commit_id, git_answer
from hive_lsp.repo.setup_plan import Plan

_WORKFLOW = ".github/workflows/hive-lsp.yml"
_PIPELINE = ".gitlab-ci.yml"
_GITHUB = """\
# Written by hive-lsp. The repository variable HIVE_LSP_SOURCE, if set, is the path or git URL to install it from.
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
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install hive-lsp
        env:
          SOURCE: @SOURCE@
        run: python -m pip install "${SOURCE:?Set the repository variable HIVE_LSP_SOURCE to a git URL of hive-lsp}"
      - name: Check the change against the lessons
        run: hive-lsp check --strict --format github --summary "$GITHUB_STEP_SUMMARY"
"""
_GITLAB = """\
hive-lsp:
  stage: @STAGE@
  needs: []
  image: python:3.12
  variables:
    GIT_DEPTH: "0"
    HIVE_LSP_SOURCE: @SOURCE@
  rules:
@RULES@
  before_script:
    - python -m pip install "${HIVE_LSP_SOURCE:?Set the CI variable HIVE_LSP_SOURCE to a git URL of hive-lsp}"
    - git fetch origin "+refs/heads/$CI_DEFAULT_BRANCH:refs/remotes/origin/$CI_DEFAULT_BRANCH"
  script:
    - hive-lsp check --strict --format gitlab ${HIVE_LSP_BASE:+--base "$HIVE_LSP_BASE"} > hive-lsp.json
  artifacts:
    when: always
    reports:
      codequality: hive-lsp.json
"""
_MERGE_REQUEST_RULES = """\
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS == null"""
# A merge request pipeline with this job alone would stand in for the project's whole branch pipeline.
# There the whole branch is judged, so that a later push does not hide a refusal.
_BRANCH_RULES = """\
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH
      variables:
        HIVE_LSP_BASE: origin/$CI_DEFAULT_BRANCH"""


def install(plan: Plan) -> None:
    if not plan.options.ci:
        return
    planned, source = len(plan.actions), install_source(plan.repo)
    (_github if plan.options.ci == "github" else _gitlab)(plan, source)
    if len(plan.actions) > planned and not source:
        plan.notes.append(
            "CI has to know where hive-lsp is: set the variable HIVE_LSP_SOURCE there to `git+<its URL>`."
        )


def uninstall(plan: Plan) -> None:
    workflow = (plan.is_inside(_WORKFLOW) and plan.read(_WORKFLOW)) or ""
    if re.fullmatch(re.sub("@[A-Z]+@", ".*", re.escape(_GITHUB)), workflow.replace("\r\n", "\n")):
        plan.write(_WORKFLOW, None, "the CI workflow")
    elif workflow:
        plan.notes.append(f"{_WORKFLOW} is not as init wrote it, so it stays; delete it if you wish.")
    pipeline = (plan.is_inside(_PIPELINE) and plan.read(_PIPELINE)) or ""
    if hook_script.has_block(pipeline):
        rest = hook_script.without_block(pipeline)
        plan.write(_PIPELINE, (rest if pipeline.endswith("\n") else re.sub(r"\r?\n\Z", "", rest)) or None, "the CI job")


def _github(plan: Plan, source: str) -> None:
    if plan.read(_WORKFLOW) is None:
        fallback = " || '{}'".format(source.replace("'", "''")) if source else ""
        text = _GITHUB.replace("@SOURCE@", json.dumps(f"${{{{ vars.HIVE_LSP_SOURCE{fallback} }}}}"))
        plan.write(_WORKFLOW, text.replace("@BRANCH@", json.dumps(_default_branch(plan.repo))), "runs the gate in CI")


def _gitlab(plan: Plan, source: str) -> None:
    old = plan.read(_PIPELINE) or ""
    if hook_script.has_block(old) or re.search(r"(?m)^hive-lsp:", old):
        return
    rules = _BRANCH_RULES if old.strip() and "merge_request_event" not in old else _MERGE_REQUEST_RULES
    job = _GITLAB.replace("@RULES@", rules).replace("@STAGE@", json.dumps(_stage(old)))
    block = hook_script.marked(job.replace("@SOURCE@", json.dumps(source)))
    added = block if not old or old.endswith("\n") else "\n" + block.removesuffix("\n")
    added = added.replace("\n", "\r\n") if "\r\n" in old else added
    plan.write(_PIPELINE, old + added, "runs the gate in CI")


def _stage(pipeline: str) -> str:
    import yaml

    with suppress(yaml.YAMLError, RecursionError):
        # This loader lets GitLab's own tags, such as `!reference`, pass.
        for document in yaml.load_all(readable(pipeline), yaml.BaseLoader):
            stages = document.get("stages") if isinstance(document, dict) else None
            if isinstance(stages, list) and stages and "test" not in stages:
                return next((stage for stage in stages if isinstance(stage, str) and stage != ".pre"), ".pre")
    return "test"


def _default_branch(repo: Repo) -> str:
    remote = git_answer(repo, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    usual = next((name for name in ("main", "master") if commit_id(repo, f"refs/heads/{name}")), None)
    return (
        (remote and remote.removeprefix("origin/")) or usual or git_answer(repo, "branch", "--show-current") or "main"
    )


def install_source(repo: Repo) -> str:
    """What pip can install this very version from on another machine. Empty if that is not known."""
    from importlib.metadata import distributions
    from urllib.request import url2pathname

    recorded = next(
        filter(None, (found.read_text("direct_url.json") for found in distributions(name="hive-lsp"))), "{}"
    )
    origin = json.loads(recorded)
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:"):
        folder = url2pathname(urlsplit(url).path)
        if (inside := repo.relative(folder)) is not None and os.path.isdir(folder):
            return f"./{inside}"
        checkout = Repo(folder, folder) if os.path.exists(os.path.join(folder, ".git")) else Repo(folder)
        url = git_answer(checkout, "config", "remote.origin.url") or ""
        commit = git_answer(checkout, "merge-base", "HEAD", "@{upstream}") or commit_id(checkout, "HEAD")
    # The address may hold a token, and a CI job has no SSH key.
    parts = re.fullmatch(r"(?:(?:https?|ssh|git)://(?:[^/]*@)?([^/]+)/|[\w.-]+@([\w.-]+):)([\w./~-]+)", url)
    return f"git+https://{parts[1] or parts[2]}/{parts[3]}@{commit}" if parts and commit else ""

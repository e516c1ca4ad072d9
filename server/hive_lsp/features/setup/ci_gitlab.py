"""The GitLab job that runs the gate. A stage that does not exist would make the team's whole pipeline invalid."""

import json
import re
from contextlib import suppress

from hive_lsp.core.memory.span import readable
from hive_lsp.features.setup import hook_script
from hive_lsp.repo.setup_plan import Plan

_PATH = ".gitlab-ci.yml"
_JOB = """\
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
_MERGE_REQUEST = '    - if: $CI_PIPELINE_SOURCE == "merge_request_event"'
_MERGE_REQUEST_RULES = f"""\
{_MERGE_REQUEST}
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS == null"""
# A merge request pipeline with this job alone would stand in for the project's whole branch pipeline.
# There the whole branch is judged, so that a later push does not hide a refusal.
_BRANCH_RULES = """\
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH
      variables:
        HIVE_LSP_BASE: origin/$CI_DEFAULT_BRANCH"""
# Every pipeline has this stage. A job in it starts no pipeline by itself, so it may ask to join every kind.
_ALWAYS_THERE = ".pre"
_EVERY_RULE = f"{_MERGE_REQUEST}\n{_BRANCH_RULES}"


def install(plan: Plan, source: str) -> None:
    old = plan.read(_PATH) or ""
    theirs = hook_script.without_block(old)
    if re.search(r"(?m)^hive-lsp:", theirs):
        return
    stage, rules = _place_in(theirs)
    if theirs != old:
        _move_job(plan, old, stage, rules)
        return
    block = hook_script.marked(_job(stage, rules, json.dumps(source)))
    added = block if not old or old.endswith("\n") else "\n" + block.removesuffix("\n")
    plan.write(_PATH, old + _with_line_ends_of(old, added), "runs the gate in CI")
    if stage == _ALWAYS_THERE:
        plan.notes.append(f"The job is in the stage {stage}, so it runs in each pipeline that has another job too.")
    if not source:
        plan.notes.append(f"CI has to know where hive-lsp is: set HIVE_LSP_SOURCE in {_PATH} to `git+<its URL>`.")


def uninstall(plan: Plan) -> None:
    pipeline = (plan.is_inside(_PATH) and plan.read(_PATH)) or ""
    if hook_script.has_block(pipeline):
        rest = hook_script.without_block(pipeline)
        plan.write(_PATH, (rest if pipeline.endswith("\n") else re.sub(r"\r?\n\Z", "", rest)) or None, "the CI job")


def _job(stage: str, rules: str, quoted_source: str) -> str:
    return _JOB.replace("@RULES@", rules).replace("@STAGE@", json.dumps(stage)).replace("@SOURCE@", quoted_source)


def _move_job(plan: Plan, pipeline: str, stage: str, rules: str) -> None:
    """Gives a job that is as `init` wrote it the stage and rules that fit the pipeline now."""
    known_rules = "|".join(map(re.escape, (_MERGE_REQUEST_RULES, _BRANCH_RULES, _EVERY_RULE)))
    shape = re.escape(_JOB).replace("@STAGE@", '(".*")').replace("@SOURCE@", "(.*)")
    written = re.search(shape.replace("@RULES@", f"(?:{known_rules})"), pipeline.replace("\r\n", "\n"))
    if written and written[1] != json.dumps(stage):
        old, new = (_with_line_ends_of(pipeline, job) for job in (written[0], _job(stage, rules, written[2])))
        plan.write(_PATH, pipeline.replace(old, new), f"moves the job to the stage {stage}")


def _with_line_ends_of(pipeline: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in pipeline else text


def _place_in(pipeline: str) -> tuple[str, str]:
    """The job's stage and rules. An included file may define the stages, and decide which pipelines there are."""
    stages = _stages(pipeline)
    if not stages:
        return _ALWAYS_THERE, _EVERY_RULE
    rules = _BRANCH_RULES if pipeline.strip() and "merge_request_event" not in pipeline else _MERGE_REQUEST_RULES
    return ("test" if "test" in stages else stages[0]), rules


def _stages(pipeline: str) -> list[str]:
    """The stages that are sure to exist. None are, unless this file alone spells the pipeline out."""
    import yaml

    with suppress(yaml.YAMLError, RecursionError):
        documents = list(yaml.compose_all(readable(pipeline), yaml.SafeLoader))
        pairs = [pair for document in documents if isinstance(document, yaml.MappingNode) for pair in document.value]
        keys = {str(key.value): value for key, value in pairs if isinstance(key, yaml.ScalarNode)}
        if keys.keys() & {"include", "<<"}:
            return []
        if "stages" not in keys:
            return ["test"]
        # Under a tag such as `!reference`, the items are no stages.
        if keys["stages"].tag == yaml.SafeLoader.DEFAULT_SEQUENCE_TAG:
            names = [item.value for item in keys["stages"].value if isinstance(item, yaml.ScalarNode)]
            return [name for name in names if name not in (".pre", ".post")]
    return []

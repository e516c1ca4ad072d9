"""The GitHub workflow that answers `/hive remember` by opening a pull request with the lesson."""

import json
import re
from importlib.resources import files

from hive_lsp.repo.setup_plan import Plan

_PATH = ".github/workflows/hive-lsp-remember.yml"
_QUESTION = "Add a workflow that opens a pull request with the lesson when a reviewer comments `/hive remember`?"
_VARYING = re.compile(r"(?m)@v\d+$|(?<= SOURCE: ).*")


def install(plan: Plan, source: str) -> None:
    if plan.read(_PATH) is not None or not (plan.options.remember or plan.confirm(_QUESTION)):
        return
    plan.write(_PATH, _workflow().replace('"@SOURCE@"', json.dumps(source)), "answers `/hive remember` in a review")
    plan.notes.append('For `/hive remember`, turn on "Allow GitHub Actions to create and approve pull requests".')
    if not source:
        plan.notes.append(f"Set SOURCE in {_PATH} to `git+<hive-lsp's URL>@<commit>`.")


def uninstall(plan: Plan) -> None:
    workflow = (plan.is_inside(_PATH) and plan.read(_PATH)) or ""
    if _VARYING.sub("", workflow.replace("\r\n", "\n")) == _VARYING.sub("", _workflow()):
        plan.write(_PATH, None, "the workflow for `/hive remember`")
    elif workflow:
        plan.notes.append(f"{_PATH} is not as init wrote it, so it stays; delete it if you wish.")


def _workflow() -> str:
    return files(__package__).joinpath("remember.yml").read_text("utf-8")

"""Finds what still runs Hivelore, and takes it out if the user agrees.

Its `sync` marks a lesson stale, and so switches it off, when it cannot resolve a qualified symbol or a brace glob.
"""

import glob
import os
import re
from typing import NamedTuple

from hive_lsp.core.agents.record import HookFile
from hive_lsp.core.agents.registry import AGENTS
from hive_lsp.features.agents.hook_entries import without_hooks
from hive_lsp.features.agents.set_up import nothing_if_bare
from hive_lsp.repo.git import git_answer
from hive_lsp.repo.setup_plan import Plan

HARM = "its `sync` switches off the lessons whose anchors it cannot read"
TAKE_OUT = "hive-lsp init --no-seed -y"

_HOOKS = ("pre-commit", "pre-push", "commit-msg", "post-merge", "post-rewrite")
# With the variants that are not committed, such as `settings.local.json`.
_AGENT_SETTINGS = [a.hooks.path.replace(".json", "*.json") for a in AGENTS.values() if isinstance(a.hooks, HookFile)]
_ELSEWHERE = (".github/workflows/*.y*ml", ".gitlab-ci.yml", "lefthook.y*ml", ".pre-commit-config.yaml")
_PROGRAM = r"(?<![\w-])_?(?:hivelore|haive)(?:/cli)?(?:@\S+)?"
_CALL = re.compile(rf"(?m)^[^#\n]*{_PROGRAM} (?:enforce|sync|precommit|observe|session end|memory verify)\b")
_AGENT_HOOK = re.compile(r"^(?:hivelore|haive) [^&|;\n]*$")
# From its heading to its call. Only its own function, which finds the program, may stand between them.
_HOOK_BLOCK = re.compile(
    r"(?im)^# *(?:hivelore|haive)\b.*\bhook\b.*\n(?:_hivelore\(\) \{\r?\n(?:[ \t].*\n)*\}\r?\n)?"
    r"_?(?:hivelore|haive) .*\|\|.*\n?"
)
_OWN_WORKFLOW = re.compile(r"/(?:hivelore|haive)-(?:enforcement|sync)\.yml$")
_WORKFLOW_BLOCK = re.compile(r"(?s)# \w+:enforcement-workflow:start.*# \w+:enforcement-workflow:end")


class Remnant(NamedTuple):
    """A file that runs Hivelore."""

    path: str
    without: str | None  # its text once that is taken out, empty if nothing is left; None if a person has to do it


def install(plan: Plan) -> None:
    found = remnants(plan)
    removable = [remnant for remnant in found if remnant.without is not None]
    listed = ", ".join(plan.shown(remnant.path) for remnant in removable)
    if removable and plan.confirm(f"Hivelore still runs here, and {HARM}. Take it out of {listed}?"):
        for path, without in removable:
            plan.write(path, without or None, "no longer runs Hivelore")
        plan.notes.append("To switch on what Hivelore has already switched off: hive-lsp memory verify --update")
        if not plan.options.ci and any(_OWN_WORKFLOW.search(remnant.path) for remnant in removable):
            plan.notes.append("In place of Hivelore's workflow: hive-lsp init --ci github")
        found = [remnant for remnant in found if remnant.without is None]
    elif removable:
        plan.notes.append(f"To take Hivelore out, since {HARM}: {TAKE_OUT}")
    if found:
        listed = ", ".join(plan.shown(remnant.path) for remnant in found)
        plan.notes.append(f"Hivelore still runs too, until you take it out of: {listed}")


def remnants(plan: Plan) -> list[Remnant]:
    hooks = git_answer(plan.repo, "rev-parse", "--git-path", "hooks")
    folders = dict.fromkeys(filter(None, [hooks, ".husky"]))
    paths = [f"{folder}/{hook}{end}" for folder in folders for hook in _HOOKS for end in ("", ".legacy")]
    for pattern in (*_AGENT_SETTINGS, *_ELSEWHERE):
        paths += sorted(path.replace(os.sep, "/") for path in glob.glob(pattern, root_dir=plan.repo.root))
    files = (path for path in paths if plan.is_inside(path) and os.path.isfile(plan.location(path)))
    texts = {path: plan.read(path) or "" for path in files}
    return [
        Remnant(path, _without_hivelore(path, text))
        for path, text in texts.items()
        if _OWN_WORKFLOW.search(path) or _CALL.search(text)
    ]


def _without_hivelore(path: str, text: str) -> str | None:
    """Only what Hivelore wrote itself is taken out."""
    if _OWN_WORKFLOW.search(path):
        has_additions = _WORKFLOW_BLOCK.search(text) and _WORKFLOW_BLOCK.sub("", text).strip()
        return None if has_additions else ""
    if path.endswith(".json"):
        try:
            rest = nothing_if_bare(without_hooks(text, _AGENT_HOOK))
        except (ValueError, RecursionError):
            return None
    else:
        rest = _HOOK_BLOCK.sub("", text)
        rest = "" if not re.sub(r"(?m)^#!.*", "", rest).strip() else rest
    return None if _CALL.search(rest) else rest

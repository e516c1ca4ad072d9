"""The step of `init` that names what still runs Hivelore's gate. Taking that out is the team's decision."""

import glob
import os
import re

from hive_lsp.core.agents.record import HookFile
from hive_lsp.core.agents.registry import AGENTS
from hive_lsp.repo.git import git_answer
from hive_lsp.repo.setup_plan import Plan

_HOOKS = ("pre-commit", "pre-push", "commit-msg", "post-merge", "post-rewrite")
# With the variants that are not committed, such as `settings.local.json`.
_AGENT_SETTINGS = [a.hooks.path.replace(".json", "*.json") for a in AGENTS.values() if isinstance(a.hooks, HookFile)]
_CALL = re.compile(r"(?m)^[^#\n]*\b_?(?:hivelore|haive)\S* (?:enforce|sync|precommit|observe)\b")


def install(plan: Plan) -> None:
    hooks = git_answer(plan.repo, "rev-parse", "--git-path", "hooks")
    paths = [f"{hooks}/{hook}" for hook in _HOOKS if hooks]
    for pattern in (*_AGENT_SETTINGS, ".github/workflows/*.y*ml"):
        paths += sorted(glob.glob(pattern, root_dir=plan.repo.root))
    files = [path for path in paths if plan.is_inside(path) and os.path.isfile(plan.location(path))]
    calling = [plan.shown(p) for p in files if "/workflows/hivelore-" in p or _CALL.search(plan.read(p) or "")]
    if calling:
        plan.notes.append(f"Hivelore still runs too, until you take it out of: {', '.join(calling)}")

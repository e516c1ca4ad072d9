"""The step of `init` that names what still runs Hivelore's gate. Taking that out is the team's decision."""

import glob
import os
import re

from hive_lsp.ops.init_plan import Plan
from hive_lsp.repo.git import git_answer

_HOOKS = ("pre-commit", "pre-push", "commit-msg", "post-merge", "post-rewrite")
_CALL = re.compile(r"(?m)^[^#\n]*(?<![\w./-])_?(?:hivelore|haive) (?:enforce|sync|precommit|observe)\b")


def install(plan: Plan) -> None:
    hooks = git_answer(plan.repo, "rev-parse", "--git-path", "hooks")
    paths = [f"{hooks}/{hook}" for hook in _HOOKS if hooks]
    for pattern in (".claude/settings*.json", ".github/workflows/*.y*ml"):
        paths += sorted(glob.glob(pattern, root_dir=plan.repo.root))
    files = [path for path in paths if plan.is_inside(path) and os.path.isfile(plan.location(path))]
    if calling := [plan.shown(path) for path in files if _CALL.search(plan.read(path) or "")]:
        plan.notes.append(f"Hivelore still runs too, until you take its lines out of: {', '.join(calling)}")

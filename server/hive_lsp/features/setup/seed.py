"""The step of `init` that gives an empty `.ai/` its first lessons."""

from functools import cache, partial

from hive_lsp.core.memory import layout
from hive_lsp.core.text.terminal import plural
from hive_lsp.features.importers import importing
from hive_lsp.features.importers.commits import harvest_history
from hive_lsp.features.importers.formats import pack
from hive_lsp.features.importers.formats.ast_grep import CONFIG_NAMES
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import Harvest
from hive_lsp.features.importers.formats.semgrep import rules as semgrep
from hive_lsp.features.importers.inputs import codebase_of
from hive_lsp.features.importers.saving import save_harvest
from hive_lsp.repo.setup_plan import Plan
from hive_lsp.repo.trees import WorkTree

BEST = 10
_COMMITS = 1500
_SECONDS = 3.0


def install(plan: Plan) -> None:
    """Only where there is no lesson yet: every teammate runs `init`, and none should get new files from it."""
    if not plan.options.seed or WorkTree(plan.repo).memory_stamps().keys() - {layout.CONFIG, layout.HIVELORE_CONFIG}:
        return
    repo = plan.repo
    codebase = codebase_of(repo)
    if repo.git_dir:
        history = harvest_history(
            repo, codebase, None, limit=BEST, commits=_COMMITS, seconds=_SECONDS, with_hotspots=False
        )
        if _add(plan, "git", history):
            plan.notes.append(
                "The lessons from the history are guesses, and block nothing. Keep or drop each with "
                "`hive-lsp memory review`."
            )
    starters = pack.read_pack(importing.pack_lessons(), (), codebase)
    if starters.drafts:
        stacks = ", ".join(dict.fromkeys(draft.source for draft in starters.drafts))
        what = f"{plural(len(starters.drafts), 'starter lesson')} for {stacks}"
        if plan.confirm(f"Add {what}? They warn, and block nothing."):
            _add(plan, "pack", starters)
        else:
            plan.notes.append(f"`hive-lsp import pack` adds {what}.")
    plan.notes += _offers(codebase)


def _add(plan: Plan, kind: str, harvest: Harvest) -> bool:
    planned = save_harvest(plan.repo, kind, harvest, follows_source=False, dry_run=True).memories
    # The first file's action saves them all, so that they are saved as they were planned.
    save = cache(partial(save_harvest, plan.repo, kind, harvest, follows_source=False, dry_run=False))
    for memory, _ in planned:
        plan.add("create", memory.path, "from the history" if kind == "git" else "a starter lesson", save)
    return bool(planned)


def _offers(codebase: Codebase) -> list[str]:
    found = {
        "adr": ("the decision records", importing.decision_records(codebase)),
        "ast-grep": ("the rules of sgconfig.yml", codebase.files.intersection(CONFIG_NAMES)),
        "semgrep": ("the Semgrep rules", any(map(semgrep.USUAL_FILE.search, codebase.files))),
        "notes": ("the rules in the agents' instruction files", importing.instruction_files(codebase)),
    }
    return [f"`hive-lsp import {kind}` adds {what}." for kind, (what, paths) in found.items() if paths]

"""`init`: sets a repository up, or takes the set-up out again."""

from hive_lsp.features.agents import set_up
from hive_lsp.features.setup import ci, folder, hivelore, hooks
from hive_lsp.repo.git import Repo
from hive_lsp.repo.setup_plan import Options, Plan, Step


def _seed(plan: Plan) -> None:
    # Importing the importers takes longer than all the other steps.
    if plan.options.seed:
        from hive_lsp.features.setup import seed

        seed.install(plan)


STEPS = [
    Step(folder.install, folder.uninstall),
    Step(_seed),
    Step(hooks.install, hooks.uninstall),
    Step(set_up.install, set_up.uninstall),
    Step(ci.install, ci.uninstall),
    Step(hivelore.install),
]


def init(repo: Repo, options: Options) -> Plan:
    """Nothing is written until every step has been planned."""
    plan = Plan(repo, options)
    if options.uninstall:
        for step in reversed(STEPS):
            if step.uninstall:
                step.uninstall(plan)
    else:
        for step in STEPS:
            step.install(plan)
    if not options.dry_run:
        plan.carry_out()
    return plan

"""`init`: sets a repository up, or takes the set-up out again."""

from hive_lsp.ops import init_agents, init_ci, init_folder, init_hivelore, init_hooks
from hive_lsp.ops.init_plan import Options, Plan, Step
from hive_lsp.repo.git import Repo


def _seed(plan: Plan) -> None:
    # Importing the importers takes longer than all the other steps.
    if plan.options.seed:
        from hive_lsp.ops import init_seed

        init_seed.install(plan)


STEPS = [
    Step(init_folder.install, init_folder.uninstall),
    Step(_seed),
    Step(init_hooks.install, init_hooks.uninstall),
    Step(init_agents.install, init_agents.uninstall),
    Step(init_ci.install, init_ci.uninstall),
    Step(init_hivelore.install),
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

"""`init`: sets a repository up, or takes the set-up out again."""

from collections.abc import Sequence

from hive_lsp.features.agents import set_up, user_settings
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
    Step(user_settings.note_gaps),
    Step(ci.install, ci.uninstall),
    Step(hivelore.install),
]


def init(repo: Repo, options: Options) -> Plan:
    return _carry_out(Plan(repo, options), STEPS)


def init_user(options: Options) -> Plan:
    """Wires the agents' settings in the user's home, and touches no repository."""
    return _carry_out(user_settings.plan_in_home(options), [Step(user_settings.install, user_settings.uninstall)])


def _carry_out(plan: Plan, steps: Sequence[Step]) -> Plan:
    """Nothing is written until every step has been planned."""
    if plan.options.uninstall:
        for step in reversed(steps):
            if step.uninstall:
                step.uninstall(plan)
    else:
        for step in steps:
            step.install(plan)
    if not plan.options.dry_run:
        plan.carry_out()
    return plan

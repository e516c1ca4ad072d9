"""Has an agent that cannot write split a request into tasks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from hive_lsp.errors import UserError
from hive_lsp.features.recall.briefing import briefing
from hive_lsp.features.run import worktrees
from hive_lsp.features.run.budget import BudgetSpent
from hive_lsp.features.run.gates import Announce, agent_step
from hive_lsp.features.run.plan import BadPlan, PlannedTask, read_plan
from hive_lsp.features.run.prompts import planning_prompt
from hive_lsp.features.run.record import RunStep
from hive_lsp.features.run.setup import RunSetup
from hive_lsp.repo.git import Repo
from hive_lsp.repo.processes import interruptible
from hive_lsp.repo.worker.stopping import stop_signal

_EVIDENCE = 500


class RunPlan(NamedTuple):
    request: str
    tasks: list[PlannedTask]
    steps: tuple[RunStep, ...]  # each call of a planner; the last gave the plan


def make_plan(setup: RunSetup, request: str, announce: Announce) -> RunPlan:
    """A faulty plan goes back to its planner, `max_repairs` times. Then the next planner is asked."""
    known = briefing(setup.repo, request).text
    steps: list[RunStep] = []
    with _within_budget(setup), _starting_files(setup) as worktree:
        for planner in setup.planners:
            faults = ""
            for _ in range(setup.max_repairs + 1):
                announce(f"planning again: {faults}" if faults else f"planning ({planner.name})")
                step = agent_step(setup, planner, worktree, planning_prompt(request, known, faults))
                if step.failure:
                    steps.append(step._replace(failure=f"{step.failure}: {step.output.strip()[-_EVIDENCE:]}"))
                    break
                try:
                    return RunPlan(request, read_plan(step.output), (*steps, step))
                except BadPlan as error:
                    faults = str(error)
                    steps.append(step._replace(failure=f"the plan of {planner.name} is not valid: {faults}"))
    last_failures = {step.name: str(step.failure) for step in steps}
    raise UserError("\n  ".join(["there is no plan, so nothing was run:", *last_failures.values()]))


@contextmanager
def _within_budget(setup: RunSetup) -> Iterator[None]:
    earlier = stop_signal.set(setup.budget.stop)
    try:
        with interruptible(), setup.budget.counting_time():
            yield
    except KeyboardInterrupt:
        if setup.budget.time_is_up:
            raise BudgetSpent(setup.budget.time_is_up) from None
        raise
    finally:
        stop_signal.reset(earlier)


@contextmanager
def _starting_files(setup: RunSetup) -> Iterator[Repo]:
    """The planner sees what the tasks will start from, and not the user's uncommitted work."""
    worktree = worktrees.add_worktree(setup.repo, setup.start)
    try:
        yield worktree
    finally:
        worktrees.remove_worktree(setup.repo, worktree.root)

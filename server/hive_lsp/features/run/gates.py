"""Runs the gates on one commit, in order, until one fails."""

import os
import shlex
import time
from collections.abc import Callable, Iterator

from hive_lsp.core.engine.report import Notice, Policy
from hive_lsp.core.memory.model import Problem
from hive_lsp.features.agents.commands import AgentCommand, ask_agent
from hive_lsp.features.agents.ledger import breaches_in
from hive_lsp.features.gate import catch_counts
from hive_lsp.features.gate.check import check_comparison
from hive_lsp.features.gate.reports.text import report_text
from hive_lsp.features.run.prompts import diff_between, review_prompt, verdict_in
from hive_lsp.features.run.record import CHECK, RunStep
from hive_lsp.features.run.setup import RunSetup
from hive_lsp.repo import comparisons
from hive_lsp.repo.default_branch import default_tips
from hive_lsp.repo.dependencies import environment_in
from hive_lsp.repo.git import Repo
from hive_lsp.repo.processes import Outcome, run_process
from hive_lsp.repo.scratch import scratch_checkout

Announce = Callable[[str], None]


def run_gates(
    setup: RunSetup, worktree: Repo, base: str, tip: str, announce: Announce, task: str = ""
) -> Iterator[RunStep]:
    """`worktree` holds `tip`. The reviewer is asked only if there is a `task` to ask about."""
    announce(CHECK)
    yield (step := _check(setup, base, tip))
    for name, command in setup.gates:
        if step.failure:
            return
        announce(name)
        yield (step := _command_gate(setup, worktree, name, command))
    if task and setup.reviewers and not step.failure:
        announce("review")
        yield _review(setup, worktree, review_prompt(task, diff_between(setup.repo, base, tip)))


def agent_step(setup: RunSetup, agent: AgentCommand, worktree: Repo, prompt: str) -> RunStep:
    setup.budget.take_call()
    outcome = ask_agent(setup.repo, agent, prompt, checkout=worktree, folder=setup.folder, timeout=setup.timeout)
    return _step(agent.name, shlex.join(agent.command), outcome, f"the agent {agent.name}")


def _check(setup: RunSetup, base: str, tip: str) -> RunStep:
    """Made in the user's checkout, where the personal memories are."""
    started = time.monotonic()
    comparison = comparisons.commits(setup.repo, [base], tip)._replace(trunks=default_tips(setup.repo))
    report = check_comparison(comparison, Policy(agent=True), agent_start=setup.start)
    if refusing := [finding for finding in report.findings if finding.refuses]:
        catch_counts.record(setup.repo, "run", refusing)
    breaches = tuple(breaches_in(report))
    rules = ", ".join(dict.fromkeys(breach.rule for breach in breaches))
    remarks: tuple[Problem | Notice, ...] = (*report.problems, *report.notices)
    return RunStep(
        CHECK,
        f"hive-lsp check --base {base[:12]}",
        int(report.blocked),
        time.monotonic() - started,
        report_text(report, agent=True),
        f"the check refused it ({rules})" if report.blocked else None,
        breaches=breaches,
        remarks=tuple(f"{each.path}:{each.line}: {each.message}" for each in remarks),
    )


def _command_gate(setup: RunSetup, worktree: Repo, name: str, command: str) -> RunStep:
    outcome = _run_in(setup, worktree.root, command)
    step = _step(name, command, outcome, f"the {name} gate")
    if outcome.code is None or not outcome.unrunnable:
        return step
    with scratch_checkout(setup.repo, setup.start) as untouched:
        if _run_in(setup, untouched, command).code != outcome.code:
            return step
    advice = "it does not run at the starting commit either, so install what it needs or change [run] gates"
    return step._replace(failure=f"{step.failure}; {advice}", repairable=False)


def _run_in(setup: RunSetup, checkout: str, command: str) -> Outcome:
    env = environment_in(setup.repo, checkout, os.environ, setup.folder)
    return run_process(command, os.path.join(checkout, setup.folder), env, timeout=setup.timeout)


def _review(setup: RunSetup, worktree: Repo, prompt: str) -> RunStep:
    """The verdict of the first reviewer that gives one."""
    silent: list[str] = []
    for reviewer in setup.reviewers:
        step = _review_by(setup, reviewer, worktree, prompt)._replace(remarks=tuple(silent))
        if step.repairable:
            break
        silent.append(str(step.failure))
    return step


def _review_by(setup: RunSetup, reviewer: AgentCommand, worktree: Repo, prompt: str) -> RunStep:
    step = agent_step(setup, reviewer, worktree, prompt)._replace(name="review")
    verdict = verdict_in(step.output)
    if verdict is False:
        return step._replace(failure=f"the reviewer {reviewer.name} found that it does not do the task")
    if step.failure or verdict is None:
        silent = f"the reviewer {reviewer.name} did not answer `VERDICT: PASS` or `VERDICT: FAIL`"
        return step._replace(failure=step.failure or silent, repairable=False)
    return step


def _step(name: str, command: str, outcome: Outcome, subject: str) -> RunStep:
    if outcome.code is None:
        failure = f"{subject} timed out after {outcome.seconds:g} s"
    elif outcome.unrunnable:
        failure = f"{subject} could not run: {outcome.unrunnable}"
    else:
        ending = f"was killed by signal {-outcome.code}" if outcome.code < 0 else f"failed with exit {outcome.code}"
        failure = f"{subject} {ending}"
    return RunStep(name, command, outcome.code, outcome.seconds, outcome.output, None if outcome.code == 0 else failure)

"""Runs the command sensors that a change touches, on the side of the change that is being judged."""

import os
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from hive_lsp.core.engine.kinds.command import DEFAULT_TIMEOUT_MS
from hive_lsp.core.engine.report import Finding, Notice, Report
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import is_scanned
from hive_lsp.core.memory.model import Problem
from hive_lsp.core.memory.span import Span
from hive_lsp.features.gate.command_variables import ChangeFacts, change_facts, change_variables
from hive_lsp.features.gate.inputs import CheckInputs
from hive_lsp.features.gate.judge import command_rules
from hive_lsp.features.gate.runner_output import why_nothing_ran
from hive_lsp.repo import clock
from hive_lsp.repo.dependencies import environment_in
from hive_lsp.repo.git import Repo
from hive_lsp.repo.processes import Outcome, allowed_environment, interruptible, run_process
from hive_lsp.repo.scratch import scratch_checkout
from hive_lsp.repo.store import load_rulebook
from hive_lsp.repo.trees import Commit, Index, Overlay, Tree

# Set for a command, so that one which runs `hive-lsp check` does not start itself again.
_NESTED = "HIVE_LSP_COMMAND_SENSOR"


class CommandJob(NamedTuple):
    """Lessons with the same job share one run of it."""

    command: str
    folder: str
    timeout_ms: int | None


def job_of(rule: Rule) -> CommandJob:
    assert rule.sensor and rule.sensor.command
    return CommandJob(rule.sensor.command, rule.root, rule.sensor.timeout_ms)


def run_command(repo: Repo, checkout: str, job: CommandJob, change: ChangeFacts, *, wide: bool = False) -> Outcome:
    """Runs a sensor's command as the gate does. `checkout` is `repo.root` or a scratch checkout of it."""
    command, folder, timeout_ms = job
    env = environment_in(repo, checkout, allowed_environment(), folder) | {_NESTED: "1"}
    if wide:
        # pytest cuts the cause of each failure in its summary to the terminal's width.
        env["COLUMNS"] = "300"
    with interruptible(), change_variables(change, folder) as variables:
        timeout = (timeout_ms or DEFAULT_TIMEOUT_MS) / 1000
        outcome = run_process(command, os.path.join(checkout, folder), env | variables, timeout=timeout)
    return outcome._replace(output=outcome.output.replace(checkout, repo.root))


def with_commands(
    report: Report, inputs: CheckInputs, focus: Collection[str] | None, agent_start: str | None
) -> Report:
    """The report, after running its skipped commands where the repository has opted in."""
    after = inputs.comparison.after
    if isinstance(after, Overlay) or _NESTED in os.environ:
        return report
    candidates: Sequence[Rule] = report.skipped_commands
    if inputs.policy.agent:
        at_start = load_rulebook(Commit(after.repo, agent_start)).rules if agent_start else ()
        active = tuple(rule for rule in at_start if rule.is_active(clock.now()))
        candidates = command_rules(inputs._replace(rules=active), focus)
    rules = [rule for rule in candidates if rule.gate.run_commands]
    if not rules:
        return report
    touched = sorted(filter(is_scanned, inputs.change.paths if focus is None else focus))
    findings: dict[str, Finding] = {}
    problems: dict[Problem, None] = {}
    notices: dict[Notice, None] = {}
    change = change_facts(inputs.comparison)
    outcomes, flaky = _run_all(list(dict.fromkeys(map(job_of, rules))), after, change)
    for rule in rules:
        outcome = outcomes[job_of(rule)]
        if failure := flaky.get(job_of(rule)):
            said = f" ({failure.tail(1)})" if failure.output.strip() else ""
            message = f"`{rule.slug}` is flaky: its command failed{said}, and passed when it was run again"
            notices[Notice(rule.path, rule.sensor_line, message)] = None
        if outcome.unrunnable:
            problems[_problem(rule, outcome, inputs.policy.strict)] = None
        elif outcome.code and (rule.path not in findings or not findings[rule.path].refuses):
            in_scope = [path for path in touched if rule.reach.covers(path)]
            findings[rule.path] = _finding(
                rule, min(in_scope, key=lambda path: path not in inputs.change.files), outcome
            )
        elif not outcome.code and (idle := why_nothing_ran(outcome.output)):
            message = f"`{rule.slug}` guards nothing, because {idle}; bring its test back, or change its command"
            notices[Notice(rule.path, rule.sensor_line, message)] = None
    ran = {rule.path for rule in rules}
    return report._replace(
        findings=tuple(sorted([*report.findings, *findings.values()], key=lambda f: (f.path, f.span, f.memory))),
        problems=(*report.problems, *problems),
        notices=(*report.notices, *notices),
        skipped_commands=tuple(rule for rule in report.skipped_commands if rule.path not in ran),
        ran_commands=tuple(rules),
    )


def _run_all(
    jobs: Sequence[CommandJob], after: Tree, change: ChangeFacts
) -> tuple[dict[CommandJob, Outcome], dict[CommandJob, Outcome]]:
    """The outcome of each job, and the first outcome of those that failed and then passed.

    The second run gets a checkout of its own, or a formatter that rewrites what it complains of would seem flaky.
    """

    def run(chosen: Sequence[CommandJob]) -> dict[CommandJob, Outcome]:
        with _checkout_of(after) as checkout:
            return {job: run_command(after.repo, checkout, job, change) for job in chosen}

    first = run(jobs)
    failed = [job for job, outcome in first.items() if outcome.code and not outcome.unrunnable]
    passed = {job: outcome for job, outcome in run(failed).items() if outcome.code == 0} if failed else {}
    return first | passed, {job: first[job] for job in passed}


def _checkout_of(tree: Tree) -> AbstractContextManager[str]:
    if isinstance(tree, Commit):
        return scratch_checkout(tree.repo, tree.id)
    return scratch_checkout(tree.repo) if isinstance(tree, Index) else nullcontext(tree.repo.root)


def _finding(rule: Rule, path: str, outcome: Outcome) -> Finding:
    assert rule.sensor
    output = "\n".join(filter(None, [f"$ {rule.sensor.command}", outcome.tail(), f"(exit {outcome.code})"]))
    return Finding(rule, path, Span(1, 1, 1, 1), rule.sensor.severity, "introduced", rule.sensor.message, output=output)


def _problem(rule: Rule, outcome: Outcome, strict: bool) -> Problem:
    assert rule.sensor
    advice = "raise `timeout_ms`, or run less" if outcome.code is None else outcome.tail(1)
    message = f"`{rule.slug}` could not run `{rule.sensor.command}`: {outcome.unrunnable}{advice and '; '}{advice}"
    refuses = strict or (rule.blocks and rule.gate.unrunnable == "block")
    return Problem(rule.path, rule.sensor_line, message, rule.id, refuses=refuses)

"""Runs today's sensors over past commits, to show which they would have refused."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from hive_lsp.core.engine.change_rules import change_findings
from hive_lsp.core.engine.kinds import kind_of
from hive_lsp.core.engine.kinds.change import change_rules_among
from hive_lsp.core.engine.report import Finding, Policy, Report, problem_json
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.verdict import compare, merge
from hive_lsp.core.memory.model import Problem
from hive_lsp.core.memory.span import Span
from hive_lsp.errors import UserError
from hive_lsp.features.gate.change_inputs import load_branch
from hive_lsp.features.sensors.audit import list_sensors
from hive_lsp.features.sensors.command_proof import not_red, run_at
from hive_lsp.features.sensors.proof import files_in_scope, rules_of
from hive_lsp.repo import comparisons
from hive_lsp.repo.git import Repo, commit_id, commit_named, git_names
from hive_lsp.repo.worker.runner import Progress, run_jobs

DEFAULT_COMMITS = 100


class Past(NamedTuple):
    commit: str
    parents: tuple[str, ...]
    date: str
    subject: str
    findings: tuple[Finding, ...] = ()  # those that it introduced
    problems: tuple[Problem, ...] = ()


class Replay(NamedTuple):
    commits: tuple[Past, ...]  # newest first
    notes: tuple[str, ...] = ()

    @property
    def refused(self) -> list[Past]:
        """Whatever the severity: the point is to see what `block` would have done."""
        return [past for past in self.commits if past.findings]

    def to_json(self) -> dict[str, Any]:
        return {
            "commits": len(self.commits),
            "refused": [
                {
                    "commit": p.commit,
                    "date": p.date,
                    "subject": p.subject,
                    "findings": [f.to_json() for f in p.findings],
                }
                for p in self.refused
            ],
            "problems": [{"commit": p.commit, **problem_json(one)} for p in self.commits for one in p.problems],
            "notes": list(self.notes),
        }


def replay(
    repo: Repo, names: Sequence[str] = (), count: int = DEFAULT_COMMITS, progress: Progress | None = None
) -> Replay:
    """The named sensors, or every pattern sensor in force. A command runs only when it is named."""
    listed = [one for one in list_sensors(repo, names) if names or not (one.off or one.sensor.is_command)]
    if names and (idle := next((one for one in listed if not kind_of(one.sensor).judges_commits), None)):
        raise UserError(f"`{idle.memory.id}` judges an agent's commands, and no commit holds those")
    listed = [one for one in listed if kind_of(one.sensor).judges_commits]
    if broken := next((one for one in listed if one.broken), None):
        raise UserError(f"{broken.memory.path}: {broken.broken}")
    if not listed:
        raise UserError("no pattern sensor is in force; give a lesson one with `hive-lsp sensors propose`")
    if not commit_id(repo, "HEAD"):
        raise UserError("there is no commit to replay yet")
    rules = rules_of(repo, [one.memory for one in listed])
    history, cut = list(_history(repo, count)), _shallow_ends(repo)
    judged = []
    for done, past in enumerate(history):
        if progress:
            progress(done, len(history))
        if past.commit not in cut:
            judged.append(_judged(repo, rules, past))
    shallow = "This clone is shallow, so its oldest commit was left out; `git fetch --unshallow` brings the rest."
    return Replay(tuple(judged), (shallow,) if len(judged) < len(history) else ())


def _history(repo: Repo, count: int) -> Iterator[Past]:
    options = (f"--max-count={min(count, 10**9)}", "--encoding=UTF-8", "--no-notes", "--format=%H%n%P%n%as%n%s")
    for record in git_names(repo, "log", "-z", *options, commit_named(repo, "HEAD"), "--"):
        commit, parents, date, subject = record.split("\n", 3)
        yield Past(commit, tuple(parents.split()), date, subject)


def _shallow_ends(repo: Repo) -> list[str]:
    with suppress(FileNotFoundError), open(os.path.join(repo.common_dir or "", "shallow")) as file:
        return file.read().split()
    return []


def _judged(repo: Repo, rules: Sequence[Rule], past: Past) -> Past:
    comparison = comparisons.commits(repo, past.parents, past.commit)
    change = comparisons.load_change(comparison).change
    branches = load_branch(comparison, change, change_rules_among(rules), Policy())
    about_the_change = Report(findings=tuple(finding for branch in branches for finding in change_findings(branch)))
    report = merge([compare(change, Scanner(rules, run_jobs)), about_the_change])
    findings = [finding for finding in report.findings if finding.state == "introduced"]
    problems = list(report.problems)
    for rule in rules:
        if rule.sensor and rule.sensor.is_command and (touched := files_in_scope(rule, sorted(change.paths))):
            outcome = run_at(repo, rule, past.commit)
            if not (objection := not_red(repo, past.commit, outcome)):
                severity, message = rule.sensor.severity, rule.sensor.message
                finding = Finding(rule, touched[0], Span(1, 1, 1, 1), severity, "introduced", message)
                findings.append(finding._replace(output=outcome.tail()))
            elif outcome.code != 0:
                problems.append(Problem(rule.path, rule.sensor_line, objection.reason, rule.id))
    return past._replace(findings=tuple(findings), problems=tuple(problems))

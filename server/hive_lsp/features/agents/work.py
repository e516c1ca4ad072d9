"""Judges all that an agent did since it was handed the work, however it reached the disk."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from hive_lsp.core.engine.change import MAX_SOURCE_SIZE
from hive_lsp.core.engine.report import Finding, Policy, Report
from hive_lsp.core.memory.model import Problem
from hive_lsp.features.agents import reflog
from hive_lsp.features.agents.ledger import append_entry, breaches_in
from hive_lsp.features.agents.sessions import Baseline, Record, Session
from hive_lsp.features.agents.snapshot import snapshot
from hive_lsp.features.gate.check import check_comparison
from hive_lsp.repo import comparisons
from hive_lsp.repo.git import Repo, commit_id
from hive_lsp.repo.trees import Commit, WorkTree

MAX_RETURNS = 3


class Stop(NamedTuple):
    report: Report
    attempt: int = 0  # how many times the agent has now been sent back; 0 if it may stop
    ledger: str | None = None  # where a refusal that stands was written down
    blind: bool = False  # the start was not recorded, so all uncommitted work counted as the agent's


def start(session: Session, *, resumed: bool) -> None:
    """Records the baseline. A session that goes on in mid-turn, as after a compaction, keeps the one it has."""
    with session.locked():
        record = session.load()
        if not record or (resumed and record.phase == "stopped"):
            baseline = _baseline(session.repo)
            session.save(Record(baseline, record.start_commit if record else baseline.head))
    session.remove_old_sessions()


def take_turn(session: Session) -> None:
    """Renews the baseline, since what changed between two turns is the user's. A turn cut short keeps its own."""
    with session.locked():
        record = session.load()
        if not record or record.phase != "working":
            baseline = _baseline(session.repo)
            session.save(Record(baseline, record.start_commit if record else baseline.head, "working"))
            session.forget_originals()


def stop(session: Session, agent: str, *, channel: str, returns: int, run_commands: bool) -> Stop:
    """Judges the turn. `channel` names the hook file that asks, so that two files do not halve the returns."""
    repo = session.repo
    with session.locked():
        record = session.load() or _unrecorded(repo)
        report = judge_work(repo, record, final=True, run_commands=run_commands)
        if not report.blocked:
            session.save(record._replace(phase="stopped", attempts={}))
            session.forget_originals()
            return Stop(report)
        breaches, earlier = breaches_in(report), record.attempts.get(channel, [])
        blind = bool(repo.git_dir) and not _snapshot_of(repo, record.baseline)
        if len(earlier) < returns:
            told = "sent back for " + "; ".join(f"{b.rule} at {b.evidence.partition(': ')[0]}" for b in breaches)
            session.save(record._replace(phase="working", attempts={**record.attempts, channel: [*earlier, told]}))
            return Stop(report, len(earlier) + 1, blind=blind)
        ledger = append_entry(repo, agent=agent, breaches=breaches, attempts=earlier)
        # It is the user's to decide now, so the next turn is not sent back for it again.
        session.save(Record(_baseline(repo), record.start_commit, "stopped"))
        return Stop(report, ledger=ledger, blind=blind)


def judge_work(
    repo: Repo, record: Record | None, paths: Sequence[str] = (), *, final: bool = False, run_commands: bool = False
) -> Report:
    """Judges what changed since the baseline. Only `final` work has to be complete, as a commit has."""
    policy = Policy(agent=True, final=final)
    baseline, start_commit, *_ = record or _unrecorded(repo)

    def since(comparison: comparisons.Comparison, commands: bool = run_commands) -> Report:
        return check_comparison(comparison, policy, paths, run_commands=commands, agent_start=start_commit)

    recorded = _snapshot_of(repo, baseline)
    if not recorded:
        return _without_known(since(comparisons.work_tree(repo)), baseline.known)
    bases = _bases(repo, baseline)
    if not set(bases) - {baseline.head}:
        report = since(comparisons.since_tree(repo, recorded))
    else:
        # History came in. The agent's work is what is new both to that history and to the tree it was handed.
        report = since(comparisons.Comparison(tuple(Commit(repo, base) for base in bases), WorkTree(repo)))
        report = _common(report, since(comparisons.since_tree(repo, recorded), commands=False))
    return report._replace(problems=tuple(p for p in report.problems if not _is_old_bulk(repo, p, baseline)))


def _baseline(repo: Repo) -> Baseline:
    if not repo.git_dir:
        report = check_comparison(comparisons.everything(repo), run_commands=False)
        return Baseline(known=list(map(_key, report.findings)))
    taken_at = time.time()
    return Baseline(snapshot(repo), commit_id(repo, "HEAD"), "".join(reflog.moves(repo, 1)), taken_at)


def _unrecorded(repo: Repo) -> Record:
    return Record(Baseline(), commit_id(repo, "HEAD"))


def _snapshot_of(repo: Repo, baseline: Baseline) -> str | None:
    """None too once git has pruned it."""
    return baseline.snapshot and commit_id(repo, baseline.snapshot)


def _bases(repo: Repo, baseline: Baseline) -> list[str]:
    heads = [parent.id for parent in comparisons.work_tree(repo).parents if isinstance(parent, Commit)]
    if not heads or heads[0] == baseline.head:
        return heads
    return [*reflog.bases_since(repo, baseline.last_move, heads[0]), *heads[1:]]


def _key(finding: Finding) -> str:
    return f"{finding.memory} {finding.path} {' '.join(finding.source[:1000].split())}"


def _without_known(report: Report, known: Sequence[str]) -> Report:
    left = Counter(known)
    findings = []
    for finding in report.findings:
        left[_key(finding)] -= 1
        findings += [finding] if left[_key(finding)] < 0 else []
    new_waivers = {(f.memory, f.path) for f in findings if f.waiver}
    weakenings = [w for w in report.weakenings if not known or (w.memory, w.path) in new_waivers]
    return report._replace(findings=tuple(findings), weakenings=tuple(weakenings))


def _common(report: Report, other: Report) -> Report:
    places = {(f.memory, f.path, f.span, f.state) for f in other.findings}
    weakened = {(w.memory, w.path) for w in other.weakenings}
    return report._replace(
        findings=tuple(f for f in report.findings if f.output or (f.memory, f.path, f.span, f.state) in places),
        weakenings=tuple(w for w in report.weakenings if (w.memory, w.path) in weakened),
        problems=tuple(
            p if not p.unreadable or p in other.problems else p._replace(refuses=False) for p in report.problems
        ),
    )


def _is_old_bulk(repo: Repo, problem: Problem, baseline: Baseline) -> bool:
    """A snapshot lacks files past the size limit, so only their time tells that the agent did not write them."""
    with suppress(OSError):
        status = os.lstat(repo.absolute(problem.path))
        return status.st_size > MAX_SOURCE_SIZE and status.st_mtime < baseline.taken_at
    return False

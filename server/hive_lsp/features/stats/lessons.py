"""What each lesson has caught in this clone, what it still finds, and how often it is waived."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from hive_lsp.core.engine.kinds.change import change_rules_among
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.model import Problem, Severity
from hive_lsp.core.memory.spelling import folded
from hive_lsp.features.gate import catch_counts
from hive_lsp.features.gate.check import check_comparison
from hive_lsp.features.gate.trailers import waivers_in
from hive_lsp.features.sensors.unread import Readability
from hive_lsp.repo import clock, comparisons, store
from hive_lsp.repo.git import Repo, commit_id, git_names
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.worker.runner import Progress

OFTEN_WAIVED = 3


class GivenWaiver(NamedTuple):
    place: str  # a comment's `path:line`, or the commit that has the trailer
    reason: str


class LessonStats(NamedTuple):
    rule: Rule
    severity: Severity
    catches: catch_counts.CatchCounts
    waivers: tuple[GivenWaiver, ...]
    existing: int  # findings that stand in the code today
    guards_nothing: bool

    @property
    def never_fired(self) -> bool:
        return not (self.catches.refusals or self.catches.warnings or self.waivers)

    @property
    def often_waived(self) -> bool:
        return len(self.waivers) >= OFTEN_WAIVED

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.rule.id,
            "path": self.rule.path,
            "severity": self.severity,
            "refusals": self.catches.refusals,
            "warnings": self.catches.warnings,
            "waivers": len(self.waivers),
            "existing": self.existing,
            "last_fired": self.catches.last_fired,
            "never_fired": self.never_fired,
            "often_waived": self.often_waived,
            "guards_nothing": self.guards_nothing,
        }


class Survey(NamedTuple):
    lessons: list[LessonStats]  # each sensor in force, the most useful first
    rules: Sequence[Rule]  # every memory in force
    files: Sequence[str]
    problems: Sequence[Problem]  # why a count may be short


def survey(repo: Repo, progress: Progress | None = None) -> Survey:
    report = check_comparison(comparisons.everything(repo), progress=progress, run_commands=False)
    existing = Counter(finding.rule.path for finding in report.findings if not finding.waiver)
    waivers: dict[str, list[GivenWaiver]] = {}
    for finding in report.findings:
        if finding.waiver:
            given = GivenWaiver(f"{finding.path}:{finding.line}", finding.waiver.reason)
            waivers.setdefault(finding.rule.path, []).append(given)
    tree, totals, now = WorkTree(repo), catch_counts.totals(repo), clock.now()
    rules = [rule for rule in store.load_rulebook(tree).rules if rule.is_active(now)]
    waivers |= _trailers(repo, change_rules_among(rules))
    readability = Readability(tree)
    lessons = []
    for rule in rules:
        catches = totals.get((rule.root, rule.id), catch_counts.CatchCounts())
        if rule.sensor and (rule.sensor.severity != "review" or catches.last_fired):
            is_off = rule.sensor.is_command and not rule.gate.run_commands
            is_idle = is_off or not readability.guards(rule, tree.files())
            waived = tuple(waivers.get(rule.path, ()))
            lessons.append(LessonStats(rule, rule.sensor.severity, catches, waived, existing[rule.path], is_idle))
    lessons.sort(key=lambda s: (-s.catches.refusals, -s.catches.warnings, -len(s.waivers), -s.existing, s.rule.id))
    return Survey(lessons, rules, tree.files(), report.problems)


def _trailers(repo: Repo, rules: Sequence[Rule]) -> dict[str, list[GivenWaiver]]:
    """The `Hive-Ignore` trailers in the history, by the path of the lesson that each waives."""
    if not rules or not commit_id(repo, "HEAD"):
        return {}
    options = ("--regexp-ignore-case", "--grep=^Hive-Ignore:", "--encoding=UTF-8", "--no-notes", "--format=%h%n%B")
    found: dict[str, list[GivenWaiver]] = {}
    for record in git_names(repo, "log", "-z", *options, "HEAD", "--"):
        commit, _, message = record.partition("\n")
        reasons = waivers_in(message)
        for rule in rules:
            if reason := reasons.get(folded(rule.slug)) or reasons.get(folded(rule.id)):
                found.setdefault(rule.path, []).append(GivenWaiver(f"commit {commit}", reason))
    return found

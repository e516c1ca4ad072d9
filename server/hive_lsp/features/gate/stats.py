"""`stats`: what each lesson has caught in this clone, and how often it is waived."""

from collections import Counter
from typing import NamedTuple

from hive_lsp.features.gate import catch_counts
from hive_lsp.features.gate.check import check_comparison
from hive_lsp.repo import clock, comparisons, store
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.worker.runner import Progress


class LessonStats(NamedTuple):
    id: str
    path: str
    severity: str
    refusals: int  # runs of a hook that it refused
    warnings: int  # runs of a hook in which it spoke and did not refuse
    waivers: int  # findings that are waived in the code today
    existing: int  # findings that stand in the code today
    last_fired: str | None

    @property
    def never_fired(self) -> bool:
        return not (self.refusals or self.warnings or self.waivers)


def lesson_stats(repo: Repo, progress: Progress | None = None) -> list[LessonStats]:
    """For each sensor in force, the most useful first."""
    report = check_comparison(comparisons.everything(repo), progress=progress, run_commands=False)
    found = Counter((finding.rule.path, finding.state == "waived") for finding in report.findings)
    totals, now = catch_counts.totals(repo), clock.now()
    lessons = []
    for rule in store.load_rulebook(WorkTree(repo)).rules:
        counts = totals.get((rule.root, rule.id), catch_counts.CatchCounts())
        if rule.sensor and rule.is_active(now) and (rule.sensor.severity != "review" or counts.last_fired):
            waivers, existing = found[rule.path, True], found[rule.path, False]
            named = (rule.id, rule.path, rule.sensor.severity)
            lessons.append(LessonStats(*named, counts.refusals, counts.warnings, waivers, existing, counts.last_fired))
    return sorted(lessons, key=lambda one: (-one.refusals, -one.warnings, -one.waivers, one.id))

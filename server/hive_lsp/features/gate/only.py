"""`check --only`: limits a check to some lessons."""

from collections.abc import Collection, Sequence

from hive_lsp.core.engine.report import Report
from hive_lsp.core.memory.model import slug_of
from hive_lsp.errors import UserError
from hive_lsp.features.lessons.lookup import memory_named
from hive_lsp.repo import clock, store
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import WorkTree


def ids_named(repo: Repo, names: Sequence[str]) -> frozenset[str]:
    """The ids of the named lessons. One that could find nothing is an error, since the check would always pass."""
    rules = store.load_rulebook(WorkTree(repo)).rules
    named = [memory_named(rules, name) for name in names]
    for rule in named:
        if not (rule.is_broken_block or (rule.sensor and rule.is_active(clock.now()))):
            raise UserError(f"`{rule.slug}` has no sensor in force; `hive-lsp memory get {rule.slug}` shows why")
    return frozenset(rule.id for rule in named)


def limited_to(report: Report, ids: Collection[str]) -> Report:
    """The report without what it says of other lessons. Their sensors did not run, so their waivers look unused."""
    mentions = [f"`{name}`" for memory in ids for name in (memory, slug_of(memory))]
    return report._replace(
        weakenings=tuple(weakening for weakening in report.weakenings if weakening.memory in (None, *ids)),
        touched=tuple(touch for touch in report.touched if touch.rule.id in ids),
        problems=tuple(problem for problem in report.problems if problem.memory in (None, *ids)),
        notices=tuple(notice for notice in report.notices if any(name in notice.message for name in mentions)),
    )

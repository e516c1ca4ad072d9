"""Gathers what a verdict needs: the texts of a change, and the rules that apply to it."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from hive_lsp.core.engine.change import Change
from hive_lsp.core.engine.hit import Runner
from hive_lsp.core.engine.kinds.change import change_rules_among
from hive_lsp.core.engine.report import Notice, Policy, Weakening
from hive_lsp.core.engine.rule import Rule, Rulebook
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.memory.layout import in_ai_folder, roots_above
from hive_lsp.features.gate.scans import CachedScanner
from hive_lsp.repo import clock
from hive_lsp.repo.cache import Cache
from hive_lsp.repo.comparisons import Comparison, load_change
from hive_lsp.repo.store import load_rulebook, with_untracked
from hive_lsp.repo.trees import Commit
from hive_lsp.repo.worker.runner import Progress, parse_ahead, run_jobs

if TYPE_CHECKING:
    from hive_lsp.core.engine.branch import Branch


class LaterPass(NamedTuple):
    """The rules that one commit inside a range armed. They judge only what came from that commit on."""

    rules: Sequence[Rule]
    comparison: Callable[[], Comparison]  # finding its parents can take git
    run: Runner


class CheckInputs(NamedTuple):
    comparison: Comparison
    policy: Policy
    rulebook: Rulebook  # of the after side, with the untracked memories
    rules: tuple[Rule, ...]  # the sensors in force, with the earlier version of each weakened one
    weakenings: tuple[Weakening, ...]
    change: Change
    scanner: Scanner  # has the rules that judge the whole change
    later_passes: tuple[LaterPass, ...] = ()
    notices: tuple[Notice, ...] = ()  # on code that has left a sensor's scope
    newly_broken: Collection[str] = ()  # the memories whose block sensor this change keeps from compiling
    branches: tuple["Branch", ...] = ()  # what the change sensors judge

    def has_memories_folder(self, start: str = "") -> bool:
        if self.rulebook.rules or self.rulebook.problems or any(map(in_ai_folder, self.change.paths)):
            return True
        return any(os.path.isdir(self.comparison.repo.absolute(f"{root}.ai")) for root in roots_above(f"{start}/"))


def load_inputs(
    comparison: Comparison,
    policy: Policy = Policy(),
    *,
    also: Collection[str] = (),
    within: Sequence[str] = ("",),
    progress: Progress | None = None,
    remember: bool = False,
) -> CheckInputs:
    """`also` are files to check even if unchanged. `within` spares reading the rest in a full scan.

    With `remember`, scans are kept on disk: one commit's new side is the next one's old side.
    """
    change, memory_changes = load_change(comparison, also=also, within=within)
    if not comparison.is_full_scan:
        parse_ahead(change.files)
    near = change.paths.union(also)
    now = clock.now()
    tracked = load_rulebook(comparison.after, near)
    rulebook = with_untracked(tracked, comparison.after, near)
    rules = [rule for rule in rulebook.rules if rule.sensor and rule.is_active(now) and policy.checks(rule)]
    run = partial(run_jobs, progress=progress)

    def scanner_of(rules: Sequence[Rule]) -> Scanner:
        if not (remember and comparison.repo.use_cache):
            return Scanner(rules, run)
        cache = Cache(comparison.repo, "scans-all" if comparison.is_full_scan else "scans-recent")
        return CachedScanner(rules, run, cache)

    is_first_push = isinstance(comparison.after, Commit) and not any(isinstance(p, Commit) for p in comparison.parents)
    if not (memory_changes or is_first_push or any(diff.shrunk() for diff in change.diffs)):
        branches = _branches(comparison, change, rules, (), policy, also)
        return CheckInputs(comparison, policy, rulebook, tuple(rules), (), change, scanner_of(rules), branches=branches)

    from hive_lsp.features.gate.rule_changes import RuleChanges

    changes = RuleChanges(comparison, change, memory_changes, tracked, now)
    untracked = [rule for rule in rulebook.rules[len(tracked.rules) :] if rule.is_active(now)]
    weakenings, earlier = changes.weakenings(policy, untracked)
    rules = from_start = [*map(changes.with_earlier_scopes, rules), *filter(policy.checks, earlier)]
    later: list[LaterPass] = []
    if changes.range:
        from hive_lsp.features.gate.arming import Armings

        armings = Armings(changes, changes.range)
        from_start, armed = armings.split(rules)
        later = [LaterPass(arming.rules, partial(armings.since, arming), run) for arming in armings.joined(armed)]
        weakenings += armings.left_behind(armed, policy)
    return CheckInputs(
        comparison,
        policy,
        rulebook,
        tuple(rules),
        tuple(weakenings),
        change,
        scanner_of(from_start),
        tuple(later),
        tuple(changes.notices()),
        changes.newly_broken(),
        _branches(comparison, change, from_start, later, policy, also),
    )


def _branches(
    comparison: Comparison,
    change: Change,
    rules: Sequence[Rule],
    later_passes: Sequence[LaterPass],
    policy: Policy,
    also: Collection[str],
) -> tuple["Branch", ...]:
    """One for the change sensors that judge the whole change, and one for each commit in it that armed some."""
    from_start = change_rules_among(rules)
    armed_later = [(later, armed) for later in later_passes if (armed := change_rules_among(later.rules))]
    if not (from_start or armed_later):
        return ()
    from hive_lsp.features.gate.change_inputs import load_branch

    branches = [*load_branch(comparison, change, from_start, policy, also)]
    for later, armed in armed_later:
        since = later.comparison()
        # Only what came after the arming can refuse. A first push has no base, so its branch begins there too.
        has_base = any(isinstance(parent, Commit) for parent in comparison.parents)
        branches += load_branch(comparison if has_base else since, load_change(since).change, armed, policy)
    return tuple(branches)

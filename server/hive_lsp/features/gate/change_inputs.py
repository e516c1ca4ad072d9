"""Gathers what change sensors judge. Git is asked about the branch only when a file in their scope is touched."""

import os
from collections.abc import Collection, Iterator, Sequence

from hive_lsp.core.engine.branch import Branch, Versions
from hive_lsp.core.engine.change import Change
from hive_lsp.core.engine.change_rules import counterparts, covers, sibling_of
from hive_lsp.core.engine.report import Policy
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import matches_any
from hive_lsp.features.gate.branch_range import BranchRange, branch_range
from hive_lsp.features.gate.trailers import WAIVER_VARIABLE, by_lesson, waivers_in
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.trees import Commit, Tree


def load_branch(
    comparison: Comparison, change: Change, rules: Sequence[Rule], policy: Policy, also: Collection[str] = ()
) -> Iterator[Branch]:
    """Nothing where the rules have nothing to judge. `also` are files to judge even if the change leaves them alone."""
    after = comparison.after
    pairing = [rule for rule in rules if rule.sensor and rule.sensor.sibling]
    judged = {*change.paths, *also, *_owners_of_deleted_siblings(pairing, change, after)}
    rules = [rule for rule in (pairing if comparison.is_full_scan else rules) if any(covers(rule, p) for p in judged)]
    if not rules:
        return
    span = branch_range(comparison)
    wanted = {path for path in judged if any(covers(rule, path) for rule in rules)}
    satisfying = [entry for rule in rules for entry in counterparts(rule)]
    following_moves = [rule for rule in rules if rule.sensor and (rule.sensor.sibling or rule.sensor.symbols)]
    if satisfying or following_moves:
        # A file elsewhere on the branch may satisfy a rule, or be where a file or a definition has moved from.
        others = judged | span.suspects()
        wanted |= {p for p in others if matches_any(satisfying, p) or any(covers(rule, p) for rule in following_moves)}
    siblings = {sibling for path in wanted for rule in pairing if (sibling := sibling_of(rule, path))}
    siblings = {path for path in siblings if not path.startswith("../")}
    files = span.versions(wanted | siblings)
    yield Branch(
        tuple(rules),
        files | _linked(siblings, files, after),
        change.paths,
        is_final=policy.final or isinstance(after, Commit) or comparison.is_full_scan,
        is_full_scan=comparison.is_full_scan,
        waivers={} if policy.agent else _waivers(span),
    )


def _owners_of_deleted_siblings(rules: Sequence[Rule], change: Change, after: Tree) -> set[str]:
    without_text = change.paths.difference(change.files) if rules else frozenset()
    gone = without_text.difference(after.read(without_text))
    return {path for path in (after.files() if gone else ()) for rule in rules if sibling_of(rule, path) in gone}


def _linked(siblings: Collection[str], files: dict[str, Versions], after: Tree) -> dict[str, Versions]:
    """A symbolic link is never read, and still counts as a sibling."""
    unread = {path for path in siblings if files[path].after is None}
    return dict.fromkeys(unread.intersection(after.files()) if unread else (), Versions(b"", b""))


def _waivers(span: BranchRange) -> dict[str, str]:
    """From the messages of the branch's commits. A commit that is being made has none yet, and uses the variable."""
    pending = "" if isinstance(span.after, Commit) else os.environ.get(WAIVER_VARIABLE, "")
    return waivers_in(span.messages()) | by_lesson(pending.split("\n"))

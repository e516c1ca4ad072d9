"""What a change does to the rules themselves: which it weakens, and from when a new one counts."""

import os
import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property

from hive_lsp.core.engine.change import Change
from hive_lsp.core.engine.kinds import matcher_of
from hive_lsp.core.engine.report import Policy, Weakening
from hive_lsp.core.engine.rule import Rule, Rulebook
from hive_lsp.core.engine.scope import Scope
from hive_lsp.core.engine.weakening import Files, Successors, Weakened, lost_entry, weakened
from hive_lsp.core.memory.layout import is_config_file
from hive_lsp.repo.comparisons import Comparison, commits
from hive_lsp.repo.git import git_answer, git_text
from hive_lsp.repo.store import load_rulebook, load_rules
from hive_lsp.repo.trees import Commit

APPROVALS_VARIABLE = "HIVELORE_SENSOR_WEAKENING_APPROVALS"
CONFIG_APPROVAL = "config"
_TRAILER = re.compile(r"(?im)^Hivelore-Sensor-Change:(.*)")
_GRAVITY = {"review": 0, "warn": 1, "block": 2}


class RuleChanges:
    def __init__(self, comparison: Comparison, change: Change, paths: Collection[str], after: Rulebook, now: str):
        """`paths` are the files under `.ai/` that differ from a parent."""
        self.comparison = comparison
        self.repo = comparison.repo
        self.paths = paths
        self.after = after
        self.now = now
        self.befores = [load_rulebook(parent, change.paths) if paths else after for parent in comparison.parents]
        self.predecessors = [Successors(before) for before in self.befores]
        listing = cache(comparison.after.files)
        self.files = [
            Files(listing, diff.renames, now, [path for path in diff.after if not diff.predecessor(path)])
            for diff in change.diffs
        ]
        self.parent_ids = [parent.id for parent in comparison.parents if isinstance(parent, Commit)]
        tip = comparison.after
        self.range = [tip.id, "--not", *self.parent_ids] if isinstance(tip, Commit) else None

    def weakenings(self, policy: Policy) -> tuple[list[Weakening], list[Rule]]:
        """The weakenings, and the earlier versions that are applied because they were not approved."""
        listed: dict[Weakening, None] = {}
        earlier: list[Rule] = []
        successors = Successors(self.after)
        for old, change, by_config in self._weakened():
            names = {old.id, old.slug, *([CONFIG_APPROVAL] if by_config else [])}
            approved = not policy.agent and (policy.allow_weakening or not names.isdisjoint(self._approvals))
            strictest = "block" in (old.gate.weakening, (successors.of(old) or old).gate.weakening)
            refuses = policy.agent or (strictest and not approved)
            config = next((path for path in sorted(self.paths) if is_config_file(path)), old.path)
            memory, path = (None, config) if by_config else (old.id, old.path)
            listed[Weakening(memory, path, change, approved, refuses)] = None
            earlier += [] if approved or old in earlier else [old]
        return list(listed), earlier

    def _weakened(self) -> Iterator[Weakened]:
        by_parent = [
            list(weakened(before, self.after, files)) for before, files in zip(self.befores, self.files, strict=True)
        ]
        for parent, found in enumerate(by_parent):
            others = [other for other in range(len(by_parent)) if other != parent]
            yield from (item for item in found if not any(self._inherits(item, q, by_parent[q]) for q in others))

    def _inherits(self, item: Weakened, other: int, against_other: list[Weakened]) -> bool:
        """In a merge, whether the other parent's history made this weakening, and was judged for it."""
        if any(found.earlier.id == item.earlier.id for found in against_other):
            return False
        return item.earlier.id in self._weakened_since_merge_base[other]

    @cached_property
    def _weakened_since_merge_base(self) -> list[set[str]]:
        base_id = git_answer(self.repo, "merge-base", "--octopus", *self.parent_ids)
        base = load_rulebook(Commit(self.repo, base_id)) if base_id else Rulebook()
        renames = {new: old for files in self.files for new, old in files.renames.items()}
        files = self.files[0]._replace(renames=renames)
        return [{found.earlier.id for found in weakened(base, before, files)} for before in self.befores]

    @cached_property
    def _approvals(self) -> set[str]:
        messages = git_text(self.repo, "rev-list", "--format=%B", *self.range, "--") if self.range else ""
        listed = " ".join([os.environ.get(APPROVALS_VARIABLE, ""), *_TRAILER.findall(messages)])
        return set(listed.replace(",", " ").split())

    def _earlier_versions(self, rule: Rule) -> list[Rule]:
        found = (predecessors.of(rule) for predecessors in self.predecessors)
        return [old for old in found if old and old.sensor and old.is_active(self.now)]

    def with_earlier_scopes(self, rule: Rule) -> Rule:
        """A file that moves together with its sensor's scope, or before it has a sensor, has not moved into scope."""
        if rule.path not in self.paths:
            return rule
        return rule._replace(earlier_scopes=tuple(old.reach for old in self._earlier_versions(rule)) or (Scope(),))

    def by_baseline(self, rules: list[Rule]) -> tuple[list[Rule], list[tuple[Comparison, list[Rule]]]]:
        """The rules that judge the whole change, and those that judge it from the commit that armed them."""
        if not self.range:
            return rules, []
        changed = [rule for rule in rules if rule.path in self.paths and not rule.superseded]
        history = self._history([rule.path for rule in changed]) if changed else []
        groups: dict[str | None, list[Rule]] = {None: [rule for rule in rules if rule not in changed]}
        for rule in changed:
            for commit, version in self._armings(rule, history) or [(None, rule)]:
                groups.setdefault(commit, []).append(version)
        usual = groups.pop(None)
        later = [(self._since(commit), armed) for commit, armed in groups.items() if commit]
        if self.parent_ids:
            return usual, later
        # A first push holds the whole history, and an untracked lesson has no commit that armed it.
        tracked = {rule.path for rule in self.after.rules}
        last_before = cache(self._last_commit_before)
        bases: dict[str | None, list[Rule]] = {None: []}
        for rule in usual:
            written = None if rule.path in tracked else int(os.path.getmtime(self.repo.absolute(rule.path)))
            bases.setdefault(last_before(written) if written else None, []).append(rule)
        later += [(commits(self.repo, [base], self.range[0]), armed) for base, armed in bases.items() if base]
        return bases[None], later

    def _last_commit_before(self, moment: int) -> str | None:
        listing = ("rev-list", "-1", "--first-parent", f"--min-age={moment - 1}", *(self.range or ()), "--")
        return git_text(self.repo, *listing) or None

    def _history(self, paths: list[str]) -> list[tuple[str, dict[str, Rule]]]:
        """The commits of the range that touch memories, oldest first, each with its version of these."""
        listing = ("rev-list", "--reverse", "--topo-order", *(self.range or ()), "--", ":(glob)**/.ai/memories/**")
        history, kept = [], {rule.path for rule in self.after.rules}
        for commit in git_text(self.repo, *listing).split():
            tree = Commit(self.repo, commit)
            stamps = tree.stamps(paths)
            # A memory that was moved since has kept its file's name.
            absent = {os.path.basename(path): path for path in paths if path not in stamps}
            known = tree.memory_stamps().items() if absent else ()
            moved = {path: stamp for path, stamp in known if os.path.basename(path) in absent and path not in kept}
            rules = load_rules(tree, stamps | moved)[0]
            history.append(
                (commit, {absent[os.path.basename(r.path)] if r.path in moved else r.path: r for r in rules})
            )
        return history

    def _armings(self, rule: Rule, history: list[tuple[str, dict[str, Rule]]]) -> list[tuple[str | None, Rule]]:
        """Each commit that armed the rule or widened it (None for the base), with the scope that it had then."""
        at_base = [old for old in self._earlier_versions(rule) if _is_as_grave(old, rule)]
        versions = [*((None, old) for old in at_base), *((commit, found.get(rule.path)) for commit, found in history)]
        armings: list[tuple[str | None, Rule]] = []
        for commit, version in versions:
            if not (version and version.is_active(self.now) and _is_as_grave(version, rule)):
                continue
            # Once it is armed in the range, editing the pattern does not excuse what came in between.
            if at_base and matcher_of(version.sensor) != matcher_of(rule.sensor):
                continue
            scope = version.scope if self._contains(rule.scope, version.scope) else rule.scope
            if not any(self._contains(armed.scope, scope) for _, armed in armings):
                armings.append((commit, rule._replace(scope=scope)))
        return armings

    def _contains(self, outer: Scope, inner: Scope) -> bool:
        return lost_entry(inner, outer, self.files[0]) is None

    def _since(self, commit: str) -> Comparison:
        assert self.range
        parents = git_text(self.repo, "rev-parse", f"{commit}^@").split()
        # What was merged in from the base after the arming is not the range's work either.
        merged = [base for base in self.parent_ids if git_answer(self.repo, "merge-base", base, commit) != base]
        return commits(self.repo, [*parents, *merged], self.range[0])


def _is_as_grave(version: Rule, rule: Rule) -> bool:
    return bool(version.sensor and rule.sensor and _GRAVITY[version.sensor.severity] >= _GRAVITY[rule.sensor.severity])

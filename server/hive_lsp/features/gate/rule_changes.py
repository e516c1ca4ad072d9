"""What a change does to the rules themselves: which it weakens, by an edit or by moving the code that they guard."""

import os
import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property

from hive_lsp.core.engine.change import Change
from hive_lsp.core.engine.report import Notice, Policy, ScopeRepair, Weakening
from hive_lsp.core.engine.rule import Rule, Rulebook
from hive_lsp.core.engine.scope import Scope
from hive_lsp.core.engine.scope_moves import ScopeMoves, following
from hive_lsp.core.engine.weakening import Files, Successors, Weakened, weakened
from hive_lsp.core.memory.layout import is_config_file
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.git import git_answer, git_text
from hive_lsp.repo.store import load_rulebook
from hive_lsp.repo.trees import Commit
from hive_lsp.repo.worker.cures import spares_more

APPROVALS_VARIABLE = "HIVELORE_SENSOR_WEAKENING_APPROVALS"
CONFIG_APPROVAL = "config"
_TRAILER = re.compile(r"(?im)^Hivelore-Sensor-Change:(.*)")
_MOST_ENTRIES_SHOWN = 5


class RuleChanges:
    """Compares the rules of each parent with those of the after side."""

    def __init__(self, comparison: Comparison, change: Change, paths: Collection[str], after: Rulebook, now: str):
        """`paths` are the files under `.ai/` that differ from a parent."""
        self.repo = comparison.repo
        self.paths = paths
        self.after = after
        self.now = now
        self._change = change
        self._befores = [load_rulebook(parent, change.paths) if paths else after for parent in comparison.parents]
        self._predecessors = [Successors(before) for before in self._befores]
        self._successors = Successors(after)
        self._listing = cache(comparison.after.files)
        self.files = [Files(self._listing, diff.renames, now) for diff in change.diffs]
        self._moves = [ScopeMoves(diff, self._listing, change.paths) for diff in change.diffs]
        self.parent_ids = [parent.id for parent in comparison.parents if isinstance(parent, Commit)]
        tip = comparison.after
        self.range = [tip.id, "--not", *self.parent_ids] if isinstance(tip, Commit) else None

    def weakenings(self, policy: Policy, untracked: Collection[Rule] = ()) -> tuple[list[Weakening], list[Rule]]:
        """The weakenings, and the earlier versions that are applied because they were not approved."""
        listed: dict[tuple[str, str], Weakening] = {}
        earlier: dict[str, Rule] = {}
        config = next((path for path in sorted(self.paths) if is_config_file(path)), None)
        for (old, change, by_config), new, repair in (*self._edited(), *self._left_behind(untracked)):
            names = {old.id, old.slug, *([CONFIG_APPROVAL] if by_config else [])}
            approved = not policy.agent and (policy.allow_weakening or not names.isdisjoint(self._approvals))
            settings = (old.gate.weakening, new.gate.weakening)
            needs_approval = "block" in settings or (repair is not None and settings != ("warn", "warn"))
            refuses = policy.agent or (needs_approval and not approved)
            memory, path = (None, config or old.path) if by_config else (old.id, new.path if repair else old.path)
            listed[path, change] = Weakening(memory, path, change, approved, refuses, None if approved else repair)
            if not approved:
                earlier[repr(old)] = old
        return list(listed.values()), list(earlier.values())

    def notices(self) -> Iterator[Notice]:
        """On the moves and deletions that leave a block sensor with less to guard, and that refuse nothing."""
        if len(self._moves) == 1:
            for old, new in self._block_rules(0):
                yield from (Notice(new.path, new.sensor_line, remark) for remark in self._moves[0].remarks(old, new))

    def newly_broken(self) -> set[str]:
        """The memories whose block sensor does not compile, and did or was not there before the change."""
        broken = (rule for rule in self.after.rules if rule.is_broken_block and rule.path in self._change.paths)
        return {
            rule.path
            for rule in broken
            if not any((old := before.of(rule)) and old.is_broken_block for before in self._predecessors)
        }

    def _edited(self) -> Iterator[tuple[Weakened, Rule, None]]:
        """Each weakening by an edit under `.ai/`, with the rule as it is now."""
        sides = zip(self._befores, self.files, strict=True)
        by_parent = (
            [list(weakened(before, self.after, files, spares_more)) for before, files in sides] if self.paths else []
        )
        for parent, found in enumerate(by_parent):
            others = [other for other in range(len(by_parent)) if other != parent]
            for item in (item for item in found if not any(self._inherits(item, q, by_parent[q]) for q in others)):
                old = item.earlier
                if repair := self._moves[parent].repair(old, old, old.scope.include):
                    item = item._replace(earlier=old._replace(scope=following(old.scope, repair)))
                yield item, self._successors.of(old) or old, None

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
        files = Files(self._listing, renames, self.now)
        return [{found.earlier.id for found in weakened(base, before, files, spares_more)} for before in self._befores]

    def _left_behind(self, untracked: Collection[Rule]) -> Iterator[tuple[Weakened, Rule, ScopeRepair]]:
        """Each block sensor whose scope has not followed its code."""
        for parent, moves in enumerate(self._moves[: len(self._befores)]):
            for old, new in (*self._block_rules(parent), *((rule, rule) for rule in untracked if rule.blocks)):
                entries = (entry for entry in old.scope.include if self._is_emptied_here(entry, old, moves))
                if repair := moves.repair(old, new, entries):
                    followed = old._replace(scope=following(old.scope, repair), superseded=True)
                    yield Weakened(followed, _what_moved(new, repair)), new, repair

    def _block_rules(self, parent: int) -> Iterator[tuple[Rule, Rule]]:
        """The rules that block both in a parent and now, each in both versions."""
        for old in self._befores[parent].rules:
            new = self._successors.of(old) if old.blocks and old.is_active(self.now) else None
            if new and new.blocks and new.is_active(self.now):
                yield old, new

    def _is_emptied_here(self, entry: str, rule: Rule, moves: ScopeMoves) -> bool:
        """In a merge, not if a parent had the entry with no files already: that history was judged for it."""
        return moves.is_emptied(entry) and all(
            other.is_emptied(entry)
            for other, before in zip(self._moves, self._predecessors, strict=True)
            if (version := before.of(rule)) and entry in version.scope.include
        )

    @cached_property
    def _approvals(self) -> set[str]:
        messages = git_text(self.repo, "rev-list", "--format=%B", *self.range, "--") if self.range else ""
        listed = " ".join([os.environ.get(APPROVALS_VARIABLE, ""), *_TRAILER.findall(messages)])
        return set(listed.replace(",", " ").split())

    def earlier_versions(self, rule: Rule) -> list[Rule]:
        found = (predecessors.of(rule) for predecessors in self._predecessors)
        return [old for old in found if old and old.sensor and old.is_active(self.now)]

    def with_earlier_scopes(self, rule: Rule) -> Rule:
        """A file that moves together with its sensor's scope, or before it has a sensor, has not moved into scope."""
        if rule.path not in self.paths:
            return rule
        return rule._replace(earlier_scopes=tuple(old.reach for old in self.earlier_versions(rule)) or (Scope(),))


def _what_moved(rule: Rule, repair: ScopeRepair) -> str:
    entries = [new for following in repair.include.values() for new in following]
    places = ", ".join(entries[:_MOST_ENTRIES_SHOWN]) + (", …" if len(entries) > _MOST_ENTRIES_SHOWN else "")
    moved = f"{', '.join(repair.include)} was renamed or moved to {places}, out of the sensor's scope"
    if not all(entry.startswith(rule.root) for entry in entries):
        return f"{moved}; move the lesson to an .ai/ folder above the code, and repair its paths"
    return f"{moved}; run `hive-lsp check --fix` to repair the scope"

"""A lesson is not retroactive: in a range of commits, it judges only what came from the commit that armed it on."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from hive_lsp.core.engine.kinds import matcher_of
from hive_lsp.core.engine.report import Policy, Weakening
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import Scope
from hive_lsp.core.engine.weakening import lost_entry
from hive_lsp.features.gate.rule_changes import RuleChanges
from hive_lsp.repo.ancestry import CommitRange
from hive_lsp.repo.comparisons import Comparison, commits, load_change
from hive_lsp.repo.git import RAW_DIFF, git, git_text
from hive_lsp.repo.store import load_rule_versions

_GRAVITY = {"review": 0, "warn": 1, "block": 2}
_ALL_BUT_MEMORIES = ":(glob,exclude)**/.ai/**"
_MEMORY_FILES = ":(glob)**/.ai/memories/**"


class Arming(NamedTuple):
    """The rules that one commit armed or widened, each with the scope that it had then."""

    commit: str
    rules: list[Rule]
    counts_itself: bool = True  # False where it is the last commit before an untracked lesson was written


class Armings:
    """Sorts the rules of a range of commits by where they begin to count."""

    def __init__(self, changes: RuleChanges, revisions: Sequence[str]) -> None:
        self._changes, self._repo, self._revisions = changes, changes.repo, revisions

    @cached_property
    def _range(self) -> CommitRange:
        return CommitRange(self._repo, self._revisions)

    def since(self, arming: Arming) -> Comparison:
        """The work that the rules judge. On another branch, that starts where the branch got the lesson."""
        parents = self._range.last_without(arming.commit) if arming.counts_itself else [arming.commit]
        return commits(self._repo, parents, self._revisions[0])

    def joined(self, armings: Sequence[Arming]) -> list[Arming]:
        """Lessons that were committed one after another, with no code in between, can judge the range together."""
        order = {commit: position for position, commit in enumerate(self._range.commits)}
        committed = sorted((arming for arming in armings if arming.counts_itself), key=lambda one: order[one.commit])
        with_code = {commit for commit, *_ in self._writes([one.commit for one in committed], _ALL_BUT_MEMORIES)}
        joined = [arming for arming in armings if not arming.counts_itself]
        previous = None
        for arming in committed:
            if previous and previous not in with_code and self._range.is_only_child(arming.commit, previous):
                joined[-1] = joined[-1]._replace(rules=[*joined[-1].rules, *arming.rules])
            else:
                joined.append(arming)
            previous = arming.commit
        return joined

    def left_behind(self, armings: Sequence[Arming], policy: Policy) -> Iterator[Weakening]:
        """The scopes that lost their code to a move after their arming, which the base of the range cannot show."""
        files = self._changes.files[0]
        for arming in armings:
            blocking = (rule for rule in arming.rules if rule.blocks and not self._changes.earlier_versions(rule))
            if paths := {rule.path for rule in blocking if not all(map(files.index.has_match, rule.scope.include))}:
                comparison = commits(self._repo, [arming.commit], self._revisions[0])
                changes = RuleChanges(comparison, *load_change(comparison), self._changes.after, self._changes.now)
                yield from (found for found in changes.weakenings(policy)[0] if found.repair and found.path in paths)

    def split(self, rules: list[Rule]) -> tuple[list[Rule], list[Arming]]:
        """The rules that judge the whole range, and those that begin inside it."""
        changed = {rule.path: rule for rule in rules if rule.path in self._changes.paths and not rule.superseded}
        histories = self._histories(list(changed)) if changed else {}
        groups: dict[str | None, list[Rule]] = {None: [rule for rule in rules if changed.get(rule.path) is not rule]}
        for path, rule in changed.items():
            for commit, version in self._armings(rule, histories.get(path, [])) or [(None, rule)]:
                groups.setdefault(commit, []).append(version)
        whole = groups.pop(None)
        later = [Arming(commit, armed) for commit, armed in groups.items() if commit]
        if self._changes.parent_ids:
            return whole, later
        whole, untracked = self._by_time_of_writing(whole)
        return whole, later + untracked

    def _by_time_of_writing(self, rules: list[Rule]) -> tuple[list[Rule], list[Arming]]:
        """A first push holds the whole history, and an untracked lesson has no commit that armed it."""
        tracked = {rule.path for rule in self._changes.after.rules}
        last_before = cache(self._last_commit_before)
        bases: dict[str | None, list[Rule]] = {None: []}
        for rule in rules:
            written = None if rule.path in tracked else int(os.path.getmtime(self._repo.absolute(rule.path)))
            bases.setdefault(last_before(written) if written else None, []).append(rule)
        return bases[None], [Arming(base, armed, counts_itself=False) for base, armed in bases.items() if base]

    def _last_commit_before(self, moment: int) -> str | None:
        listing = ("rev-list", "-1", "--first-parent", f"--min-age={moment - 1}", *self._revisions, "--")
        return git_text(self._repo, *listing) or None

    def _histories(self, paths: list[str]) -> dict[str, list[tuple[str, Rule]]]:
        """For each memory, the commits that wrote it, oldest first, each with its version."""
        kept = {rule.path for rule in self._changes.after.rules}
        # A memory that was moved since has kept its file's name.
        by_name = {os.path.basename(path): path for path in paths}
        today = {path: path for path in paths}
        writes = [
            (commit, path, blob, now)
            for commit, path, blob in self._writes(self._range.commits, _MEMORY_FILES)
            if blob and (now := today.get(path) or (None if path in kept else by_name.get(os.path.basename(path))))
        ]
        versions = load_rule_versions(self._repo, [(path, blob) for _, path, blob, _ in writes])
        histories: dict[str, list[tuple[str, Rule]]] = {}
        for commit, path, blob, now in writes:
            if version := versions.get((path, blob)):
                histories.setdefault(now, []).append((commit, version))
        return histories

    def _writes(self, commit_ids: Sequence[str], pathspec: str) -> Iterator[tuple[str, str, str | None]]:
        """Each commit, path and blob, if that is a file. A merge wrote only what differs from every parent."""
        command = ("diff-tree", "--stdin", "--root", "-r", "-c", *RAW_DIFF, "--", pathspec)
        listed = git(self._repo, *command, stdin="".join(f"{commit}\n" for commit in commit_ids).encode())
        fields, commit = iter(os.fsdecode(listed).split("\0")[:-1]), ""
        for field in fields:
            if not field.startswith(":"):
                commit = field
                continue
            path, parents = next(fields), len(field) - len(field.lstrip(":"))
            *modes_and_blobs, blob, _ = field.lstrip(":").split()
            yield commit, path, blob if modes_and_blobs[parents].startswith("100") else None

    def _armings(self, rule: Rule, history: list[tuple[str, Rule]]) -> list[tuple[str | None, Rule]]:
        """Each commit that armed the rule or widened it (None for the base), with the scope that it had then."""
        at_base = [old for old in self._changes.earlier_versions(rule) if _is_as_grave(old, rule)]
        versions: list[tuple[str | None, Rule]] = [*((None, old) for old in at_base), *history]
        armings: list[tuple[str | None, Rule]] = []
        for commit, version in versions:
            if not (version.is_active(self._changes.now) and _is_as_grave(version, rule)):
                continue
            # Once it is armed in the range, editing the pattern does not excuse what came in between.
            if at_base and matcher_of(version.sensor) != matcher_of(rule.sensor):
                continue
            scope = version.scope if self._contains(rule.scope, version.scope) else rule.scope
            if not any(self._contains(armed.scope, scope) for _, armed in armings):
                armings.append((commit, rule._replace(scope=scope)))
        return armings

    def _contains(self, outer: Scope, inner: Scope) -> bool:
        return lost_entry(inner, outer, self._changes.files[0]) is None


def _is_as_grave(version: Rule, rule: Rule) -> bool:
    return bool(version.sensor and rule.sensor and _GRAVITY[version.sensor.severity] >= _GRAVITY[rule.sensor.severity])

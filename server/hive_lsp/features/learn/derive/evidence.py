"""Tells a rule from a one-off. Most fixes are one-offs, so without evidence the answer is silence.

`sites` are the places of one edit. Before there is a `proof`, each function says whether there can be evidence.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.core.syntax.file_kinds import is_document, is_test_file
from hive_lsp.features.learn.derive.model import LearnRequest, count_of
from hive_lsp.features.learn.derive.proof import Proven
from hive_lsp.features.learn.derive.sites import FixSite, Grade, Origin

# An API that the project goes on using this often, for each use that was fixed, is right in most places.
_MOST_LEFT_IN_A_FIX, _MOST_LEFT, _MOST_LEFT_IN_A_MIGRATION, _MOST_LEFT_IF_KNOWN = 2, 5, 20, 40
# Even an edit that follows from another is a rule where the old code was written this often.
_HABIT = 5
# The lines that a change may have beside an edit, and still be about that edit, or be nothing but that edit.
_SOME_LINES, _FEW_LINES = 12, 4


class Change(NamedTuple):
    """The counts are of the product's code. A test's edits follow from it."""

    kinds: int  # of edit
    lines: int  # that came or went
    is_migration: bool

    def lines_beside(self, sites: Sequence[FixSite]) -> int:
        return self.lines - 2 * len(sites)


def is_rule(change: Change, sites: Sequence[FixSite], proof: Proven | None) -> bool:
    site, left = sites[0], count_of(proof.others) if proof else 0
    tests_follow = change.lines > 0 and not change.is_migration
    if not (files := len({each.before.path for each in sites if not (tests_follow and is_in_tests([each]))})):
        return False  # the edit is only in tests, and follows from the rest of the change
    if site.grade is Grade.KNOWN:
        return left <= _MOST_LEFT_IF_KNOWN + _MOST_LEFT * len(sites)
    is_plain, is_all = site.grade >= Grade.CLEAR, change.kinds == 1 and change.lines_beside(sites) <= _FEW_LINES
    is_deliberate = change.is_migration or (is_plain and is_all)
    if left <= (_MOST_LEFT_IN_A_MIGRATION if is_deliberate else _MOST_LEFT_IN_A_FIX) * len(sites):
        # A bug fix often renames something, or passes a value along. That is its means, and not its mistake.
        is_means = not is_plain or (proof is not None and proof.follows_definition)
        is_repeated = files >= 3 or (change.is_migration and files > 1 and len(sites) >= _HABIT)
        if is_repeated and _is_of_an_api(sites, left) and (is_deliberate or is_all or files >= _HABIT or not is_means):
            return True
        # `rmtree` gave way to the project's `safe_rmtree`, which calls it.
        if is_plain and (proof is None or proof.has_wrapper) and site.origin() is Origin.LIBRARY:
            return True
    return _is_rule_at_first_sight(change, sites, proof)


def _is_of_an_api(sites: Sequence[FixSite], left: int) -> bool:
    """Whether a repeated edit is about an API, as against data, a type or arithmetic."""
    edit, grade, is_habit = sites[0].edit, sites[0].grade, len(sites) >= _HABIT
    if edit is None:
        return grade > Grade.DOUBTFUL or is_habit
    is_call, drops_a_name = edit.old.arguments is not None, any(leaf.is_name for leaf in edit.gone)
    if grade is Grade.DOUBTFUL:
        return is_call and (
            (is_habit and 2 * left <= len(sites)) or (drops_a_name and edit.new.called_name in edit.came)
        )
    return is_call or drops_a_name or is_habit or grade >= Grade.CLEAR


def _is_rule_at_first_sight(change: Change, sites: Sequence[FixSite], proof: Proven | None) -> bool:
    """For an edit of which the pack knows nothing, and whose repetition shows nothing."""
    site, edit, files = sites[0], sites[0].edit, len({site.before.path for site in sites})
    if site.grade < Grade.CLEAR or not (files > 1 or len(sites) >= 3 or change.lines_beside(sites) <= _SOME_LINES):
        return False
    if (origin := site.origin()) is Origin.PROJECT or proof is None:
        return origin is not Origin.PROJECT
    left = count_of(proof.others)
    if origin is Origin.RETIRED:
        return left > 0
    if site.grade is Grade.CLEAR or (edit and files == 1 and edit.came and not edit.gone):
        return False  # syntax cannot tell `md5` to `sha256` from `floor` to `ceil`, nor a guard from a setting
    if edit and files == 1 and not left:  # all of an API's uses in one file show no habit, unless a module names it
        return change.kinds == 1 and (not edit.gone or site.before.is_namespace(edit.old.receiver))
    return left < _MOST_LEFT + len(sites)


def is_plausible(change: Change, proof: Proven) -> bool:
    """What it takes even when prompted: new data must recur, and a changed definition must have left uses behind."""
    site = proof.covered[0]
    if site.grade is Grade.DOUBTFUL:
        is_the_only_call = change.kinds == 1 and site.edit is not None and site.edit.old.arguments is not None
        return is_the_only_call or len(proof.covered) + count_of(proof.others) >= 3
    return not proof.follows_definition or bool(count_of(proof.others))


def is_in_tests(sites: Sequence[FixSite]) -> bool:
    return all(is_test_file(site.before.path) for site in sites)


def measured(request: LearnRequest, groups: Sequence[Sequence[FixSite]]) -> Change:
    product = [file for file in request.files if not is_test_file(file.path) and not is_document(file.path)]
    sides = ((Counter(map(str.strip, text.split("\n"))) for text in (file.before, file.after)) for file in product)
    lines = sum(
        count for old, new in sides for line, count in ((old - new) + (new - old)).items() if re.match(r"[\w@<.]", line)
    )
    return Change(sum(not is_in_tests(group) for group in groups) or len(groups), lines, request.is_migration)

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
_MOST_LEFT, _MOST_LEFT_IN_A_MIGRATION, _MOST_LEFT_IF_KNOWN = 5, 10, 40
# Even an edit that follows from another is a rule where the old code was written this often.
_HABIT = 5
# The lines that a change may have beside an edit, and still be about that edit, or be nothing but that edit.
_SOME_LINES, _FEW_LINES = 12, 4


class Change(NamedTuple):
    """The counts are of the product's code. A test's edits follow from it."""

    kinds: int  # of edit
    lines: int  # that came or went
    is_bug_fix: bool

    def lines_beside(self, sites: Sequence[FixSite]) -> int:
        return self.lines - 2 * len(sites)


def is_rule(change: Change, sites: Sequence[FixSite], proof: Proven | None) -> bool:
    files, left = len({site.before.path for site in sites}), count_of(proof.others) if proof else 0
    is_habit = files > 3 or (files > 1 and len(sites) >= _HABIT)
    if change.lines and is_in_tests(sites) and (change.is_bug_fix or not is_habit):
        return False  # it only follows from the rest of the change
    if sites[0].grade is Grade.KNOWN:
        return left <= _MOST_LEFT_IF_KNOWN + _MOST_LEFT * len(sites)
    if left > _MOST_LEFT_IN_A_MIGRATION * len(sites):
        return False
    # A bug fix often renames something, or passes a value along. That is its means, and not its mistake.
    is_means = change.is_bug_fix and files < _HABIT and (change.kinds > 1 or change.lines_beside(sites) > _FEW_LINES)
    if (files >= 3 or is_habit) and not is_means and _can_recur(sites, proof, is_habit=is_habit):
        return True
    return _is_wrapped(sites, proof) or _is_rule_at_first_sight(change, sites, proof)


def _can_recur(sites: Sequence[FixSite], proof: Proven | None, *, is_habit: bool) -> bool:
    """Whether a repeated edit is one of an API, and somebody may write the old code again."""
    if (edit := sites[0].edit) is None:
        return sites[0].grade > Grade.DOUBTFUL or is_habit
    drops_a_name = any(leaf.is_name for leaf in edit.gone)
    if sites[0].grade is Grade.DOUBTFUL:
        is_finishing = is_habit and 2 * count_of(proof.others if proof else {}) <= len(sites)
        return bool(edit.old.arguments) and (is_finishing or (drops_a_name and edit.new.called_name in edit.came))
    is_plain = sites[0].grade >= Grade.CLEAR
    if not (edit.old.arguments or drops_a_name or is_plain):
        return False
    return is_habit or (is_plain and drops_a_name) or not (proof and proof.is_finished)


def _is_wrapped(sites: Sequence[FixSite], proof: Proven | None) -> bool:
    """Whether a library's function gave way to one of the project's that calls it, as `rmtree` to `safe_rmtree`."""
    site = sites[0]
    is_swap = site.grade >= (Grade.LIKELY if len(sites) >= 3 else Grade.CLEAR) and site.edit is not None
    return is_swap and (proof is None or proof.has_wrapper) and site.origin() is Origin.LIBRARY


def _is_rule_at_first_sight(change: Change, sites: Sequence[FixSite], proof: Proven | None) -> bool:
    """For an edit of which the pack knows nothing, and whose repetition shows nothing."""
    site, edit, files = sites[0], sites[0].edit, len({site.before.path for site in sites})
    if site.grade < Grade.CLEAR or not (files > 1 or len(sites) >= 3 or change.lines_beside(sites) <= _SOME_LINES):
        return False
    if (origin := site.origin()) is Origin.PROJECT or proof is None:
        return origin is not Origin.PROJECT
    left = count_of(proof.others)
    if origin is Origin.RETIRED or files >= 3:
        return left > 0 or origin is Origin.LIBRARY
    if site.grade is Grade.CLEAR:
        # Syntax cannot tell `md5` to `sha256` from `floor` to `ceil`, so the old one must have had no right use.
        return files > 1 and not left and edit is not None and edit.old.called_name in edit.gone
    if edit and files == 1 and edit.came and not edit.gone:
        return False  # an option that the pack does not know is a choice about one place
    if edit and files == 1 and not left:  # all of an API's uses in one file show no habit, unless a module names it
        return change.kinds == 1 and (not edit.gone or site.before.is_namespace(edit.old.receiver))
    return left < _MOST_LEFT + len(sites)


def is_plausible(change: Change, proof: Proven) -> bool:
    """What it takes even when prompted: new data must recur, and a changed definition must have left uses behind."""
    site = proof.covered[0]
    if site.grade is Grade.DOUBTFUL:
        is_the_only_call = change.kinds == 1 and site.edit is not None and site.edit.old.arguments is not None
        return is_the_only_call or len(proof.covered) + count_of(proof.others) >= 3
    return not proof.is_finished


def is_in_tests(sites: Sequence[FixSite]) -> bool:
    return all(is_test_file(site.before.path) for site in sites)


def measured(request: LearnRequest, groups: Sequence[Sequence[FixSite]]) -> Change:
    product = [file for file in request.files if not is_test_file(file.path) and not is_document(file.path)]
    sides = ((Counter(map(str.strip, text.split("\n"))) for text in (file.before, file.after)) for file in product)
    lines = sum(
        count for old, new in sides for line, count in ((old - new) + (new - old)).items() if re.match(r"[\w@<.]", line)
    )
    return Change(sum(not is_in_tests(group) for group in groups) or len(groups), lines, request.is_bug_fix)

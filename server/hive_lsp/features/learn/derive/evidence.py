"""Tells a rule from a one-off. Most fixes are one-offs, so without evidence the answer is silence.

A rule is one that the project now follows, and that somebody can break again without the first run refusing it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.core.syntax.file_kinds import is_document, is_test_file
from hive_lsp.features.learn.derive.model import LearnRequest, count_of
from hive_lsp.features.learn.derive.proof import Proven
from hive_lsp.features.learn.derive.sites import FixSite, Grade, Origin
from hive_lsp.features.learn.derive.specificity import is_compound
from hive_lsp.features.learn.derive.tree import CodeNode

# An API that the project goes on using this often, for each use that was fixed, is right in most places.
_MOST_LEFT_IN_A_FIX, _MOST_LEFT, _MOST_LEFT_IN_A_MIGRATION = 0.5, 5, 20
# Even an edit that is more than a plain swap is a rule where the old code was written this often.
_HABIT = 5
# The lines that a change may have beside an edit, and still be about that edit, or be nothing but that edit.
_SOME_LINES, _FEW_LINES = 12, 4


class Change(NamedTuple):
    """The counts are of the product's code. A test's edits follow from it."""

    kinds: int  # of edit
    lines: int  # that came or went
    is_migration: bool


def is_rule(change: Change, sites: Sequence[FixSite], proof: Proven | None) -> bool:
    """For the places of one edit. Before there is a `proof`, whether there can be evidence."""
    case = _Case(change, sites, proof)
    if not case.files or (is_in_tests(sites) and change.lines and len(sites) < 3):
        return False  # the edit is only in tests, and follows from the rest of the change
    if sites[0].grade >= Grade.KNOWN:
        return case.is_known()
    return case.is_repeated() or case.has_wrapper() or case.is_plain_at_first_sight()


class _Case:
    """Each public method is one kind of evidence."""

    def __init__(self, change: Change, sites: Sequence[FixSite], proof: Proven | None) -> None:
        self._change, self._proof, self._site, self._fixed = change, proof, sites[0], len(sites)
        self._left = count_of(proof.others) if proof else 0
        self._lines_beside = change.lines - 2 * len(sites)
        self._is_all = change.kinds == 1 and self._lines_beside <= _FEW_LINES
        is_swept = sites[0].grade >= Grade.KNOWN and len(sites) >= _HABIT
        tests_count = change.is_migration or is_swept or not change.lines
        self.files = len({site.before.path for site in sites if tests_count or not is_in_tests([site])})

    def is_known(self) -> bool:
        """A bug fix may touch a known mistake in passing, or because of something at that one place."""
        if self._change.is_migration or self._site.grade is Grade.HARMFUL:
            return self._left <= _MOST_LEFT_IN_A_MIGRATION * (self._fixed + 1)
        is_the_point = self._fixed > 1 or self._lines_beside <= _SOME_LINES
        return is_the_point and self._left <= _MOST_LEFT * (self._fixed + 2)

    def is_repeated(self) -> bool:
        change, proof, is_plain = self._change, self._proof, self._site.grade >= Grade.CLEAR
        is_deliberate = change.is_migration or (is_plain and self._is_all)
        if self._left > (_MOST_LEFT_IN_A_MIGRATION if is_deliberate else _MOST_LEFT_IN_A_FIX) * self._fixed:
            return False
        if self.files < (2 if change.is_migration and self._fixed >= _HABIT else 3) or not self._is_of_an_api():
            return False
        if change.is_migration or self._is_all or proof is None:
            return True
        # A bug fix often renames something, or passes a value along. That is its means, and not its mistake.
        is_means = proof.follows_definition or self._site.origin() is not Origin.LIBRARY
        return not is_means and (is_plain or self.files >= _HABIT)

    def has_wrapper(self) -> bool:
        """`rmtree` gave way to the project's `safe_rmtree`, which calls it. One with another name has another job."""
        site, proof = self._site, self._proof
        if site.grade < Grade.CLEAR or not site.edit or not (proof is None or proof.has_wrapper):
            return False
        is_namesake = any(old.text.lower() in new.text.lower() for old in site.edit.gone for new in site.edit.came)
        return self._left <= (2 * self._fixed if is_namesake else 0) and site.origin() is Origin.LIBRARY

    def is_plain_at_first_sight(self) -> bool:
        """For an edit of which the pack knows nothing, and whose repetition shows nothing."""
        site, edit, left = self._site, self._site.edit, self._left
        if site.grade < Grade.CLEAR or not (self.files > 1 or self._fixed >= 3 or self._lines_beside <= _SOME_LINES):
            return False
        if (origin := site.origin()) is Origin.PROJECT or self._proof is None:
            return origin is not Origin.PROJECT
        if origin is Origin.RETIRED:
            return left > 0 and edit is not None and any(_has_no_namesake(site, word) for word in edit.gone)
        if edit is None:
            return self._is_the_point(origin)
        if site.grade is Grade.CLEAR or (self.files == 1 and edit.came and not edit.gone):
            return False  # syntax cannot tell `md5` to `sha256` from `floor` to `ceil`, nor a guard from a setting
        if self.files == 1 and not left:  # all of an API's uses in one file show no habit, unless a module's
            return self._change.kinds == 1 and (not edit.gone or site.before.is_namespace(edit.old.receiver))
        return left < _MOST_LEFT + self._fixed

    def _is_the_point(self, origin: Origin) -> bool:
        """For an import, a matter of style or a command's flag, which often change along with other code."""
        is_meant = self._fixed > 1 or self._is_all
        if self._site.is_import and not self._change.is_migration:
            # Either a package went, and the first run refuses it, or other files are right to import it.
            return is_meant and origin is not Origin.PACKAGE and self._left <= self._fixed
        return is_meant and self._left < _MOST_LEFT + self._fixed

    def _is_of_an_api(self) -> bool:
        """As against data, a type or arithmetic."""
        edit, grade, is_habit = self._site.edit, self._site.grade, self._fixed >= _HABIT
        if edit is None:
            return grade > Grade.DOUBTFUL or is_habit
        is_call, drops_a_name = edit.old.arguments is not None, any(leaf.is_name for leaf in edit.gone)
        if grade is Grade.DOUBTFUL:
            is_swept = is_habit and 2 * self._left <= self._fixed
            return is_call and (is_swept or (drops_a_name and edit.new.called_name in edit.came))
        return is_call or drops_a_name or is_habit or grade >= Grade.CLEAR


def _has_no_namesake(site: FixSite, word: CodeNode) -> bool:
    """Once a method called `stop` is gone, the calls of `stop` that are left are another class's."""
    receiver = word.parent.receiver if word.parent else None
    return receiver is None or is_compound(word.text) or not site.before.is_variable(receiver)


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

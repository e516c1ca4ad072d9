"""Tells a rule from a one-off. Most fixes are one-offs, so without evidence the answer is silence.

Here `sites` are the places of one edit, and `others` is the number of places that still have the old code.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.core.syntax.file_kinds import is_document, is_test_file
from hive_lsp.features.learn.derive.model import ChangedFile
from hive_lsp.features.learn.derive.project import OwnCode
from hive_lsp.features.learn.derive.sites import FixSite, Grade, Origin

# A change with no more kinds of edit than this is about each of them.
FOCUSED = 4
# A library's function that the project goes on using this often is right in most places.
_MOST_LEFT = 5
_MOST_LEFT_IF_KNOWN = 40
# Even an edit that follows from another is a rule where the old code was written this often.
_HABIT = 5
# The lines that a change may have beside an edit, and still be about that edit.
_MOST_OTHER_LINES = 12


class ChangeSize(NamedTuple):
    """Of the product's code. A test's edits follow from it."""

    kinds: int  # of edit
    lines: int  # that came or went

    def is_about(self, sites: Sequence[FixSite]) -> bool:
        return self.lines <= 2 * len(sites) + _MOST_OTHER_LINES


def is_rule(size: ChangeSize, sites: Sequence[FixSite], others: int | None, project: OwnCode) -> bool:
    """Whether there is evidence of a rule. While `others` is not known, whether there can be."""
    site, files, left = sites[0], len({site.before.path for site in sites}), others or 0
    is_habit = files > 3 or (files == 3 and len(sites) >= _HABIT)
    if size.lines and is_in_tests(sites) and not (files > 3 or (is_habit and site.grade >= Grade.CLEAR)):
        return False  # it only follows from the rest of the change
    if site.grade is Grade.KNOWN:
        return left <= _MOST_LEFT_IF_KNOWN + _MOST_LEFT * len(sites)
    if files < 3:
        return _is_rule_at_first_sight(size, sites, others)
    is_call = site.edit is None or site.edit.old.arguments is not None
    if site.grade is Grade.DOUBTFUL:
        return is_call and files > 3 and 2 * left <= len(sites)
    drops_a_name = site.edit is None or any(leaf.is_name for leaf in site.edit.gone)
    is_plain = site.grade >= Grade.CLEAR
    most_left = (2 if is_plain else 1) * _MOST_LEFT * len(sites)  # a plain swap may be the start of a migration
    if left > most_left or not (is_call or drops_a_name or is_plain):
        return False
    if is_habit or (is_plain and drops_a_name):
        return True
    return (size.is_about(sites) or site.origin() is Origin.LIBRARY) and not _is_finished(site, others, project)


def _is_rule_at_first_sight(size: ChangeSize, sites: Sequence[FixSite], others: int | None) -> bool:
    """For an edit in one or two files, of which the pack knows nothing."""
    site, edit, is_in_two_files = sites[0], sites[0].edit, len({site.before.path for site in sites}) == 2
    if site.grade < Grade.CLEAR or not (is_in_two_files or len(sites) >= 3 or size.is_about(sites)):
        return False
    if (origin := site.origin()) is not Origin.LIBRARY:
        return origin is Origin.RETIRED and others != 0
    if site.grade is Grade.CLEAR:
        # Syntax cannot tell `md5` to `sha256` from `floor` to `ceil`, so the old one must have had no right use.
        return is_in_two_files and not others and edit is not None and edit.old.called_name in edit.gone
    if edit and len(sites) == 1 and others == 0:  # the only use of an API shows no habit
        return size.kinds == 1 and bool(edit.gone or not edit.came)
    return (others or 0) < _MOST_LEFT + len(sites)


def is_plausible(size: ChangeSize, sites: Sequence[FixSite], others: int, project: OwnCode) -> bool:
    """What it takes even when prompted: new data must recur, and a changed definition must have left uses behind."""
    edit = sites[0].edit
    if sites[0].grade is Grade.DOUBTFUL:
        return len(sites) + others >= 3 or (size.kinds == 1 and edit is not None and edit.old.arguments is not None)
    return not _is_finished(sites[0], others, project)


def _is_finished(site: FixSite, others: int | None, project: OwnCode) -> bool:
    """Whether the edit only follows a definition that the change altered, and no use of the old one is left."""
    if others != 0 or not (edit := site.edit):
        return False
    names = [*edit.gone, edit.old.called_name, *(old.parts[-1] for old, _ in edit.changes if old.member)]
    return any(name and name.is_word and project.was_redefined(name.text) for name in names)


def is_in_tests(sites: Sequence[FixSite]) -> bool:
    return all(is_test_file(site.before.path) for site in sites)


def size_of(files: Sequence[ChangedFile], groups: Sequence[Sequence[FixSite]]) -> ChangeSize:
    product = [file for file in files if not is_test_file(file.path) and not is_document(file.path)]
    sides = ((Counter(map(str.strip, text.split("\n"))) for text in (file.before, file.after)) for file in product)
    lines = sum(
        count for old, new in sides for line, count in ((old - new) + (new - old)).items() if re.match(r"[\w@<.]", line)
    )
    return ChangeSize(sum(not is_in_tests(group) for group in groups) or len(groups), lines)

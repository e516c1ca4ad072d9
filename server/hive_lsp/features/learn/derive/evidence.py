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
# The lines that a change may have beside an edit, and still be about that edit.
_MOST_OTHER_LINES = 12


class ChangeSize(NamedTuple):
    """Of the product's code. A test's edits follow from it."""

    kinds: int  # of edit
    lines: int  # that came or went


def is_rule(size: ChangeSize, sites: Sequence[FixSite], others: int | None) -> bool:
    """Whether there is evidence of a rule. While `others` is not known, whether there can be."""
    site, files = sites[0], len({site.before.path for site in sites})
    is_clear, left = site.grade is Grade.CLEAR, others or 0
    is_the_change = size.lines <= 2 * len(sites) + _MOST_OTHER_LINES
    if files >= 3 and not is_clear:
        is_call = site.edit is None or site.edit.old.arguments is not None
        return is_call and left <= 2 * len(sites) and (is_the_change or files > 3 or site.grade is Grade.LIKELY)
    if files >= 3:
        return True
    if not is_clear or (size.lines and is_in_tests(sites)):
        return False
    origin, is_repeated = site.origin(), files == 2 or len(sites) >= 3
    if origin is Origin.LIBRARY:
        return (is_repeated or is_the_change) and left < _MOST_LEFT + len(sites)
    # A change to the project's own API that left no use behind is a finished refactoring.
    return others != 0 and (origin is Origin.RETIRED or (is_repeated and left <= len(sites)))


def is_plausible(size: ChangeSize, sites: Sequence[FixSite], others: int, project: OwnCode) -> bool:
    """What it takes even when prompted: new data must recur, and a changed definition must have left uses behind."""
    edit = sites[0].edit
    if sites[0].grade is Grade.DOUBTFUL:
        return len(sites) + others >= 3 or (size.kinds == 1 and edit is not None and edit.old.arguments is not None)
    names = [*edit.gone, *filter(None, [edit.old.called_name])] if edit else []
    return others > 0 or not any(name.is_word and project.was_redefined(name.text) for name in names)


def is_in_tests(sites: Sequence[FixSite]) -> bool:
    return all(is_test_file(site.before.path) for site in sites)


def size_of(files: Sequence[ChangedFile], groups: Sequence[Sequence[FixSite]]) -> ChangeSize:
    product = [file for file in files if not is_test_file(file.path) and not is_document(file.path)]
    sides = ((Counter(map(str.strip, text.split("\n"))) for text in (file.before, file.after)) for file in product)
    lines = sum(
        count for old, new in sides for line, count in ((old - new) + (new - old)).items() if re.match(r"[\w@<.]", line)
    )
    return ChangeSize(sum(not is_in_tests(group) for group in groups) or len(groups), lines)

"""Tells a rule from a one-off. Most fixes are one-offs, so without evidence the answer is silence.

Here `sites` are the places of one edit, and `others` is the number of places that still have the old code.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.core.syntax.file_kinds import is_document, is_test_file
from hive_lsp.features.learn.derive.model import ChangedFile
from hive_lsp.features.learn.derive.project import Project
from hive_lsp.features.learn.derive.sites import Grade, Origin, Site

# A change with no more kinds of edit than this is about each of them.
FOCUSED = 4
# A library's function that the project goes on using this often is right in most places.
_MOST_LEFT = 10
# The lines that a change may have beside an edit, and still be about that edit.
_MOST_OTHER_LINES = 12


class ChangeSize(NamedTuple):
    """Of the product's code. A test's edits follow from it."""

    kinds: int  # of edit
    lines: int  # that came or went


def is_rule(size: ChangeSize, sites: Sequence[Site], others: int | None) -> bool:
    """Whether there is evidence of a rule. While `others` is not known, whether there can be."""
    site, files = sites[0], len({site.before.path for site in sites})
    if files >= 3:
        return True
    if site.grade is Grade.DOUBTFUL or (size.lines and is_in_tests(sites)):
        return False
    origin = site.origin()
    if origin is Origin.RETIRED:
        return others != 0
    if site.grade is not Grade.CLEAR or (others or 0) > _MOST_LEFT * len(sites):
        return False
    is_the_change = size.lines <= 2 * len(sites) + _MOST_OTHER_LINES
    return files == 2 or (origin is Origin.LIBRARY and (is_the_change or len(sites) >= 3))


def is_plausible(size: ChangeSize, sites: Sequence[Site], others: int, project: Project) -> bool:
    """What it takes even when prompted: new data must recur, and a changed definition must have left uses behind."""
    edit = sites[0].edit
    if sites[0].grade is Grade.DOUBTFUL:
        return len(sites) + others >= 3 or (size.kinds == 1 and edit is not None and edit.old.arguments is not None)
    names = [*edit.gone, *filter(None, [edit.old.called_name])] if edit else []
    return others > 0 or not any(name.is_word and project.was_redefined(name.text) for name in names)


def is_in_tests(sites: Sequence[Site]) -> bool:
    return all(is_test_file(site.before.path) for site in sites)


def size_of(files: Sequence[ChangedFile], groups: Sequence[Sequence[Site]]) -> ChangeSize:
    product = [file for file in files if not is_test_file(file.path) and not is_document(file.path)]
    sides = ((Counter(map(str.strip, text.split("\n"))) for text in (file.before, file.after)) for file in product)
    lines = sum(
        count for old, new in sides for line, count in ((old - new) + (new - old)).items() if re.match(r"[\w@<.]", line)
    )
    return ChangeSize(sum(not is_in_tests(group) for group in groups) or len(groups), lines)

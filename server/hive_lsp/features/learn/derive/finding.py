"""Finds the sites in one changed file."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.secrets import names_a_secret
from hive_lsp.core.syntax.embedded import code_in, is_notebook, languages_inside, unfolded
from hive_lsp.core.syntax.file_kinds import is_generated, is_prose_file, is_test_file, is_vendored
from hive_lsp.core.syntax.languages import LANGUAGES, family_of
from hive_lsp.features.learn.derive import imports, lines, stock
from hive_lsp.features.learn.derive.aligning import Alignment, Pair
from hive_lsp.features.learn.derive.code_file import CodeFile
from hive_lsp.features.learn.derive.edits import TreeEdit, changed_part, edits_between
from hive_lsp.features.learn.derive.grading import grade_of, is_incidental
from hive_lsp.features.learn.derive.known import KnownMistakes
from hive_lsp.features.learn.derive.model import ChangedFile, LearnRequest
from hive_lsp.features.learn.derive.omissions import Omissions
from hive_lsp.features.learn.derive.patterns import Patterns
from hive_lsp.features.learn.derive.project import OwnCode
from hive_lsp.features.learn.derive.sites import FixSite, Grade, Origin
from hive_lsp.features.learn.derive.tree import Range

# Lists of names and versions.
_INVENTORY = re.compile(r"(?i)\.(?:csv|tsv|svg|mod)$|(?:^|/)(?:\.gitignore|package\.json)$|(?:^|/)(?:locales?|i18n)/")


def sites_in(file: ChangedFile, project: OwnCode, request: LearnRequest) -> list[FixSite]:
    """Where a stock lesson describes a site, no other site is made of the same lines."""
    is_copied = file.lines is None and (is_generated(file.path) or is_vendored(file.path))
    if is_copied or is_prose_file(file.path) or _INVENTORY.search(file.path):
        return []
    found: list[FixSite] = []
    olds, news = programs_in(file.path, file.before), programs_in(file.path, file.after)
    for before, after in zip(olds, news, strict=False):
        if before.grammar == after.grammar and before.text != after.text:
            known = KnownMistakes(**request.known.get(family_of(before.grammar), {}))
            found += _with_stock(before, after, request.stock, list(_in_trees(file, before, after, project, known)))
    is_markup = bool(languages_inside(file.path)) and not is_notebook(file.path)
    if is_markup or not (olds or is_notebook(file.path) or is_test_file(file.path)):
        before, after = CodeFile(file.path, file.before), CodeFile(file.path, file.after)
        in_programs = {n for program in olds for n, line in enumerate(program.lines.lines, 1) if line.strip()}
        sites = _with_stock(before, after, request.stock, list(lines.sites(before, after)))
        found += [site for site in sites if before.lines.span(*site.old).line not in in_programs]
    return [site if _is_selected(file, site.after, site.new) else site._replace(is_selected=False) for site in found]


def programs_in(path: str, text: str) -> list[CodeFile]:
    """The file's code in languages that have calls to generalise."""
    pieces = [(LANGUAGES[code.language], code.text) for code in code_in(path, unfolded(path, text)) if code.language]
    return [CodeFile(path, code, language.name) for language, code in pieces if language.has_calls]


def _with_stock(before: CodeFile, after: CodeFile, lessons: Sequence[Memory], sites: list[FixSite]) -> list[FixSite]:
    known = list(stock.sites(before, after, lessons))
    mended = [match for site in known for each in site.candidates(()) for match in before.matches(each.sensor)]
    mended = [match for match in mended if any(site.old[0] <= match.start < site.old[1] for site in known)]

    def is_known(site: FixSite) -> bool:
        changes = [old.range for old, _ in site.edit.changes] if site.edit else [site.old]
        return all(any(match.start <= end and start <= match.end for match in mended) for start, end in changes)

    return known + [site for site in sites if not is_known(site)]


def _in_trees(
    file: ChangedFile, before: CodeFile, after: CodeFile, project: OwnCode, known: KnownMistakes
) -> Iterator[FixSite]:
    def is_selected(change: Pair) -> bool:
        return _is_selected(file, after, changed_part(*change))

    alignment, omissions = Alignment(before.tree, after.tree), Omissions(before, after, project)
    importing = [name.statement for name in before.all_imports]
    edits = [
        edit
        for statements in alignment.changed
        for edit in edits_between(*statements, partial(is_incidental, before))
        if not any(each.holds(old) or old.holds(each) for old, _ in edit.changes for each in importing)
    ]
    before.secrets |= {secret for edit in edits for secret in _secrets_removed_by(edit)}
    yield from imports.sites(before, after, edits, project, known)
    for whole in edits:
        is_wanted = any(map(is_selected, whole.changes))
        edit = whole.narrowed(is_selected) if is_wanted else whole
        site = omissions.missing_decorator(*edit.changes[0])
        if not site and (grade := grade_of(before, after, edit)):
            is_option = known.is_option_added_by(edit) and project.origin_of(before, edit) is Origin.LIBRARY
            if grade > Grade.DOUBTFUL and (mended := Grade.KNOWN if is_option else known.grade_of(before, after, edit)):
                grade = mended
            elif _extracts(edit, project):
                grade = Grade.DOUBTFUL
            site = Patterns(before, after, edit, project).site(grade)
        if site:
            yield site._replace(is_selected=is_wanted)
    yield from omissions.sites(alignment)


def _secrets_removed_by(edit: TreeEdit) -> list[str]:
    """A string that gave way to `os.environ["DB_PASSWORD"]` was a password."""
    strings = [leaf.text for leaf in edit.gone if leaf.is_string and not leaf.text.isupper()]
    values = [re.sub(r"""^\w*["'`]+|["'`]+$""", "", text) for text in strings]
    return [value for value in values if len(value) > 3] if any(names_a_secret(leaf.text) for leaf in edit.came) else []


def _extracts(edit: TreeEdit, project: OwnCode) -> bool:
    """Whether code moved into a new function. A wrapper that takes one call's own arguments is a new API instead."""
    name, arguments = edit.new.called_name, edit.old.arguments
    wraps_one_call = arguments is not None and all(leaf.end <= arguments.start for leaf in edit.gone)
    return (
        name is not None and name in edit.came and bool(edit.gone) and not wraps_one_call and project.is_new(name.text)
    )


def _is_selected(file: ChangedFile, after: CodeFile, place: Range) -> bool:
    if file.lines is None or is_notebook(file.path):
        return True
    first, last = (after.text.count("\n", 0, offset) + 1 for offset in (place[0], max(place[0], place[1] - 1)))
    return first <= file.lines[1] and file.lines[0] <= last

"""Finds an import that the change replaced: a banned module, or a name that moved."""

import re
from collections.abc import Iterator, Sequence

from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.imports import WILDCARD, Import
from hive_lsp.core.syntax.languages import LANGUAGES, family_of
from hive_lsp.features.learn.derive.code_file import CodeFile, ImportedName
from hive_lsp.features.learn.derive.edits import TreeEdit
from hive_lsp.features.learn.derive.known import KnownMistakes
from hive_lsp.features.learn.derive.model import ANY_NUMBER
from hive_lsp.features.learn.derive.modules import is_standard
from hive_lsp.features.learn.derive.project import OwnCode
from hive_lsp.features.learn.derive.sites import FEW, IMPORT, SOME, FixSite, Grade, Origin, Suggestion, ready_site

_RELEASE = re.compile(r"@v?[\d.]+")  # in an address; a new one is no lesson


def sites(
    before: CodeFile, after: CodeFile, edits: Sequence[TreeEdit], project: OwnCode, known: KnownMistakes
) -> Iterator[FixSite]:
    had, has = ({_identity(name.imported) for name in file.all_imports} for file in (before, after))
    arrived = [name for name in after.all_imports if _identity(name.imported) not in had]
    gone = [name for name in before.all_imports if _identity(name.imported) not in has]
    for old in gone:
        module, member = _identity(old.imported)
        others = [name for name in arrived if name.imported.module != module and not module.startswith(".")]
        stays = any(each in (module, f"{module}.{member}") for each, _ in has)
        heir = next((name for name in others if member and name.imported.member == member), None)
        has_moved = heir is not None
        if not heir and not stays:
            free = [name for name in others if _is_akin(old, name) or not any(_is_akin(each, name) for each in gone)]
            free.sort(key=lambda name: (not _is_akin(old, name), abs(name.statement.start - old.statement.start)))
            heir = next(iter(free), None)
        if heir is None or ((is_relative := heir.imported.file.startswith(".")) and not has_moved):
            continue  # a relative path names no module for the whole repository
        if _RELEASE.sub("", module) == _RELEASE.sub("", heir.imported.module):
            continue
        is_chosen = not is_standard(before, old.imported) and _takes_over(old, heir, edits)
        grade = Grade.SURE if has_moved or _is_akin(old, heir) or is_chosen else Grade.LIKELY
        if grade is Grade.SURE and known.is_always_wrong(f"{module}.{member or ''}"):
            grade = Grade.KNOWN
        if grade is Grade.LIKELY and edits:
            continue  # a module with other uses was only no longer needed here
        candidates = [_moved_name(before, old, after, heir)] if has_moved else []
        if (
            not stays
            and not is_relative
            and not (has_moved and (is_standard(before, old.imported) or not _can_name_module(before, old)))
        ):
            most = ANY_NUMBER if _is_akin(old, heir) else FEW if has_moved else SOME
            candidates.insert(0, _banned_module(before, old, after, heir)._replace(most_matches=most))
        files, places = (before, after), (old.statement.range, heir.statement.range)
        gist = IMPORT, family_of(before.grammar), module, heir.imported.module
        opening = LANGUAGES[before.grammar].opening
        example = opening + before.statement_for(old), opening + after.statement_for(heir)
        yield ready_site(files, places, gist, grade, _origin(before, old, heir, project), candidates, [example])


def _origin(file: CodeFile, old: ImportedName, heir: ImportedName, project: OwnCode) -> Origin:
    if is_standard(file, old.imported):
        return Origin.LIBRARY
    # A module that is no longer there shows whose it was by its heir.
    if any(project.modules.is_own(file, name.imported) for name in ([old, heir] if _is_akin(old, heir) else [old])):
        return Origin.PROJECT
    has_no_host = file.dialect.packages_are_folders and "." not in old.imported.module and _is_akin(old, heir)
    return Origin.LIBRARY if has_no_host else Origin.PACKAGE


def _identity(imported: Import) -> tuple[str, str | None]:
    return imported.module, imported.member


def _is_akin(old: ImportedName, heir: ImportedName) -> bool:
    """Whether the heir goes by the old module's name."""
    was, now = (re.split(r"\W", re.sub(r"/v\d+$|\.h$", "", name.imported.module)) for name in (old, heir))
    return was[-1] in (now[-1], heir.imported.member) or old.imported.module in re.split("[/-]", heir.imported.module)


def _takes_over(old: ImportedName, heir: ImportedName, edits: Sequence[TreeEdit]) -> bool:
    """Whether the heir's name is the old one, or stands where that stood."""
    return old.imported.local == heir.imported.local or any(
        old.imported.local in (leaf.text for leaf in edit.gone) and heir.imported.local in edit.new.key
        for edit in edits
    )


def _can_name_module(file: CodeFile, name: ImportedName) -> bool:
    """Whether the language can import the module of this name as a whole."""
    return file.dialect.from_imports or bool(name.imported.file and name.imported.local not in ("", WILDCARD))


def _whole_module(file: CodeFile, name: ImportedName) -> str:
    """The statement that, as a pattern, matches every form of importing the module."""
    if not _can_name_module(file, name):
        return file.statement_for(name)
    return f"import {name.imported.module}" if file.dialect.from_imports else f'import "{name.imported.module}"'


def _banned_module(before: CodeFile, old: ImportedName, after: CodeFile, heir: ImportedName) -> Suggestion:
    is_submodule = heir.imported.member == old.imported.module
    instead = f"{heir.imported.module.rstrip('.')}.{heir.imported.member}" if is_submodule else heir.imported.module
    # Only a module that binds the same names can be swapped without touching their uses.
    binds_the_same = old.imported.local == heir.imported.local and old.imported.member == heir.imported.member
    is_drop_in = binds_the_same and old.imported.local not in ("", WILDCARD)
    sensor = Sensor("ast", pattern=_whole_module(before, old), fix=_whole_module(after, heir) if is_drop_in else None)
    module = re.escape(old.imported.module)
    if cured := re.match(rf"{module}[./]|\w+:{module}$", heir.imported.module):
        # The cure is a part of the module, or its `node:` name. The matcher takes both for the module itself.
        sensor = sensor._replace(rule={"not": {"regex": escaped(cured[0])}})
    return Suggestion(sensor, f"Use {instead} instead of {old.imported.module}")


def _moved_name(before: CodeFile, old: ImportedName, after: CodeFile, heir: ImportedName) -> Suggestion:
    was, now = old.imported, heir.imported
    fix = None if now.file.startswith(".") else after.statement_for(heir)  # that path is right only in its own folder
    sensor = Sensor("ast", pattern=before.statement_for(old), fix=fix)
    return Suggestion(sensor, f"Import {was.member} from {now.module}, not from {was.module}")

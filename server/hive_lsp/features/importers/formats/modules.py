"""Names a folder or a library as the code of a language imports it."""

import posixpath
import re

from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.core.memory.layout import roots_above
from hive_lsp.core.syntax.languages import LANGUAGES, family_of, language_of
from hive_lsp.features.importers.formats.mentions import Codebase

_SOURCE_ROOT = re.compile(r"^(?:.*/)?src/(?:main/\w+/)?")


def import_of(module: str, language: str) -> str | None:
    """The statement that imports the whole module, which as a pattern bans every form of it."""
    form = LANGUAGES[language].import_form
    if form and '"' not in form:
        module = re.sub(r"/|\.", lambda _: LANGUAGES[language].module_separator, module.removesuffix(".*"))
    return form % module if form else None


def import_regex(module: str) -> str:
    """A regex, in both Python's and JavaScript's dialect, for the usual ways to import a module."""
    name = escaped(module)
    return rf"""\b(?:from|import|require)[ (]*["']{name}["'/]"""


def is_a_package(span: str, language: str, codebase: Codebase) -> bool:
    """Whether a code span names a library, going by its form or by the code's own imports."""
    if re.fullmatch(r"@?[\w.-]+(?:/[\w.-]+)+|[a-z]+(?:-[a-z\d]+)+|[a-z]+\.js|node:\w+", span):
        return not span.startswith("eslint-")
    if not span.isidentifier():
        return False
    record = LANGUAGES[language]
    if '"' in record.import_form:
        # Where a file names the module, imports come in groups, one to a line.
        forms = [import_regex(span), *([rf'^\t"{span}"$'] if record.module_file else [])]
    else:
        forms = [
            rf"^{record.import_form.partition(' ')[0] or 'import'} {span}\b",
            rf"^from {span}(?:\.[\w.]+)? import ",
        ]
    imported = re.compile("|".join(forms), re.MULTILINE)
    sources = codebase.own_sources.items()
    return any(
        span in text and family_of(language_of(p) or "") == language and imported.search(text) for p, text in sources
    )


def module_at(path: str, language: str, codebase: Codebase) -> str:
    """The module that a file or folder of the repository is, with slashes between its parts."""
    path = re.sub(r"/\*.*", "", posixpath.splitext(path)[0] if path in codebase.files else path)
    record = LANGUAGES[language]
    for root in reversed(roots_above(f"{path}/")):
        if record.module_file and (
            named := re.search(r"(?m)^module\s+(\S+)", codebase.text_of(root + record.module_file))
        ):
            return posixpath.join(named[1], path[len(root) :]).rstrip("/")
    if '"' in record.import_form:
        return path
    packages = [root for root in roots_above(f"{path}/") if root and f"{root}__init__.py" in codebase.files]
    if packages:
        return path[len(posixpath.dirname(packages[0].rstrip("/"))) :].lstrip("/")
    return ("crate/" if record.module_separator == "::" else "") + _SOURCE_ROOT.sub("", path)

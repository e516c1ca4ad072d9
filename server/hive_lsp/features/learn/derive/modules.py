"""Tells the project's modules from libraries, and writes a sensor's `imports`."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from hive_lsp.core.syntax.imports import Import
from hive_lsp.core.syntax.naming import LIKELY_ROOTS
from hive_lsp.features.learn.derive.code_file import CodeFile, ImportedName
from hive_lsp.features.learn.derive.tree import CodeNode

_RELATIVE = re.compile(r"\.|[@~]/|#|(crate|super|self)\b")
_SOURCE_ROOTS = "|".join(sorted(LIKELY_ROOTS))


class Modules:
    def __init__(self, paths: Sequence[str]) -> None:
        self._listing = "\n" + "".join(f"/{path}\n" for path in paths)

    def is_own(self, file: CodeFile, imported: Import) -> bool:
        """Whether the module is in the repository, going by the names of its files."""
        module = imported.module
        if is_standard(file, imported):
            return False
        if _RELATIVE.match(module):
            return True
        if imported.file:
            steps = re.sub(r"/v\d+$", "", module).split("/")
            # `host.org/owner/name` is a whole repository, and its last step is no folder of this one.
            if "." in steps[0]:
                return f"/{steps[-1]}/" in self._listing if steps[3:] else f"\n/{steps[-1]}.go\n" in self._listing
            first = steps[module.startswith("@") and len(steps) > 1]
            return (f"/{first}/" if steps[1:] else f"/packages/{first}/") in self._listing
        beside = re.escape(posixpath.dirname(f"/{file.path}").rstrip("/"))
        # Its package tells, where the module itself has been moved or deleted.
        top, whole = (re.escape(name.replace(".", "/")) for name in (module.partition(".")[0], module))
        places = [f"(?:/(?:{_SOURCE_ROOTS})|{beside})?/(?:{whole}[/.]|{top}/__init__)"]
        places += [f".*/{whole}[/.]"] if "." in module else []
        return re.search(f"(?m)^(?:{'|'.join(places)})", self._listing) is not None

    def imports_for(self, file: CodeFile, words: Iterable[CodeNode]) -> tuple[str, ...]:
        """For a pattern with these words. The project's own names get none: several modules often pass them on."""
        return tuple(
            file.statement_for(name) for name in _imported(file, words) if not self.is_own(file, name.imported)
        )


def imports_for_fix(file: CodeFile, words: Iterable[CodeNode]) -> tuple[str, ...]:
    """For a fix that brings these words."""
    return tuple(_from_root(file, name) for name in _imported(file, words))


def is_standard(file: CodeFile, imported: Import) -> bool:
    """Whether the module comes with the language."""
    return re.split(r"[./]", imported.module.removeprefix("node:"))[0] in file.dialect.naming.standard_modules


def _imported(file: CodeFile, words: Iterable[CodeNode]) -> list[ImportedName]:
    names = dict.fromkeys(word.text for word in words if word.is_free)
    return [file.imports[name] for name in names if name in file.imports]


def _from_root(file: CodeFile, name: ImportedName) -> str:
    """The statement, with a relative path written from the repository's root so that it means the same in any file."""
    statement, relative, folder = file.statement_for(name), name.imported.file, posixpath.dirname(file.path)
    if not relative.startswith("."):
        return statement
    if not file.dialect.from_imports:
        return statement.replace(relative, f"./{posixpath.normpath(posixpath.join(folder, relative))}", 1)
    package = folder.split("/")[: len(folder.split("/")) - len(relative) + 1]
    absolute = ".".join(filter(None, [*package, name.imported.module.lstrip(".")]))
    return statement.replace(name.imported.module, re.sub(r"^(.*\.)?src\.", "", absolute) or relative, 1)

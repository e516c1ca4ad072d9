"""Finds the package that owns a file, and how its tests are run."""

import os
import posixpath
import re
import shlex
import shutil
from typing import NamedTuple

from hive_lsp.core.memory.layout import roots_above
from hive_lsp.core.memory.span import decode
from hive_lsp.core.syntax.languages import LANGUAGES, family_of, language_of
from hive_lsp.repo import disk
from hive_lsp.repo.git import Repo

# By test framework, the language whose family it tests.
_TESTED = {name: LANGUAGES[language.family] for language in LANGUAGES.values() for name in language.test_frameworks}


class Package(NamedTuple):
    folder: str  # empty, or with a trailing slash
    framework: str


def owner_of(repo: Repo, path: str, framework: str | None = None) -> Package | None:
    """`path` is a source file, or a folder with a trailing slash, in which case the nearest manifest decides."""
    language = _TESTED[framework] if framework else LANGUAGES.get(_family_of_file(path))
    is_folder = not path or path.endswith("/")
    if not is_folder and not (language and language.test_frameworks):
        return None
    manifests = (
        (folder, candidate)
        for folder in reversed(roots_above(path))
        for candidate in ([language] if language else _TESTED.values())
        if any(os.path.isfile(repo.absolute(folder + name)) for name in candidate.manifests)
    )
    folder, language = next(manifests, ("", language))
    if not language:
        return None
    usual, *others = language.test_frameworks
    return Package(folder, framework or (_node_runner(repo, folder) if others else usual))


def is_written_for(package: Package, path: str) -> bool:
    return _family_of_file(path) == _TESTED[package.framework].name


def _family_of_file(path: str) -> str:
    return family_of(language_of(path) or "")


def python_of(repo: Repo, package: Package) -> str:
    return "python" if _environment_of(repo, package) or shutil.which("python") else "python3"


def path_assignment(repo: Repo, package: Package, root: str) -> str:
    """The gate finds a virtual environment beside or above the lesson's `root`. One further down is put on PATH.

    The command is shared, so it names both the folder of scripts that Windows has and the one that others have.
    """
    environment = _environment_of(repo, package)
    if not environment or posixpath.join(posixpath.dirname(environment), "") in roots_above(root):
        return ""
    way = shlex.quote(posixpath.relpath(f"/{environment}", f"/{package.folder}"))
    return f'PATH="$PWD"/{way}/bin:"$PWD"/{way}/Scripts:"$PATH" '


def _environment_of(repo: Repo, package: Package) -> str | None:
    places = (folder + name for folder in reversed(roots_above(package.folder)) for name in (".venv", "venv"))
    return next((place for place in places if os.path.isfile(repo.absolute(f"{place}/pyvenv.cfg"))), None)


def node_runner_of(repo: Repo, package: Package) -> list[str]:
    """The installed program itself. Where it is missing the shell says so, while npx would fail as a test does."""
    places = (f"{folder}node_modules/.bin/{package.framework}" for folder in reversed(roots_above(package.folder)))
    installed = next((place for place in places if os.path.exists(repo.absolute(place))), None)
    if installed:
        return [posixpath.relpath(f"/{installed}", f"/{package.folder}")]
    return ["npx", "--no", "--", package.framework]


def text_of(repo: Repo, path: str) -> str:
    return decode(disk.read_file(repo, path) or b"")


def _node_runner(repo: Repo, folder: str) -> str:
    """A workspace often declares its runner once, at the top."""
    for above in reversed(roots_above(folder)):
        manifest = text_of(repo, f"{above}package.json")
        names = " ".join(os.listdir(repo.absolute(above)))
        for runner in ("vitest", "jest"):
            if re.search(rf'"(?:ts-|babel-)?{runner}[" ]', manifest) or f"{runner}.config." in names:
                return runner
    return "vitest"

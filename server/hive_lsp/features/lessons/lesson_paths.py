"""Turns the paths that a user gives into a memory's own, which start at the folder that holds its `.ai/`."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from hive_lsp.core.engine.scope import entries, matches
from hive_lsp.errors import UserError
from hive_lsp.features.lessons.lookup import nearest_root
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import WorkTree


def from_root(repo: Repo, typed: Iterable[str], folder: str = "") -> tuple[str, ...]:
    """Paths or globs typed in `folder`, from the repository's root. One that only makes sense from there stays."""
    return tuple(dict.fromkeys(_from_root(repo, path.strip(), folder) for path in typed if path.strip()))


def _from_root(repo: Repo, typed: str, folder: str) -> str:
    path = typed.replace("\\", "/")
    if not any(os.path.lexists(repo.absolute(posixpath.join(start, path))) for start in (folder, "")):
        path = normalize("NFC", path)
    first = path.partition("/")[0]
    here, at_root = (os.path.lexists(repo.absolute(posixpath.join(start, first))) for start in (folder, ""))
    joined = path if at_root and not here else posixpath.join(folder, path)
    found = repo.relative(typed) if os.path.isabs(typed) else posixpath.normpath(joined)
    if found is None or found.partition("/")[0] in ("..", "~"):
        raise UserError(f"{typed} is outside {repo.root}; a lesson can only name paths in its repository")
    return f"{found}/" if path.endswith("/") and found not in ("", ".") else found or "."


def root_for(repo: Repo, paths: Sequence[str], folder: str = "") -> str:
    """The nearest `.ai/` above all the paths, or else above `folder`."""
    shared = posixpath.commonpath(list(entries("", paths))) if paths else folder.strip("/")
    return nearest_root(repo, f"{shared}/" if shared else "")


def below(root: str, paths: Iterable[str]) -> tuple[str, ...]:
    """Paths from the repository's root, as a memory under `root` stores them."""
    paths = tuple(paths)
    if outside := [path for path in paths if not f"{path}/".startswith(root)]:
        raise UserError(f"{outside[0]} is outside {root}, whose .ai/ holds this lesson; save another one higher up")
    return tuple(path[len(root) :] or "." for path in paths)


def matching_nothing(tree: WorkTree, root: str, paths: Sequence[str]) -> list[str]:
    pairs = zip(paths, entries(root, paths), strict=True)
    absent = [(path, entry) for path, entry in pairs if not os.path.lexists(tree.repo.absolute(entry))]
    return [path for path, entry in absent if not any(matches(entry, file) for file in tree.files())]

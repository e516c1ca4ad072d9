"""Finds what an agent wrote in a worktree that no commit will hold, and keeps a copy of it."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress

from hive_lsp.features.run.worktrees import submodules
from hive_lsp.repo.dependencies import NOT_LENT
from hive_lsp.repo.git import Repo, git_names

_INSTALLED = re.compile(r"node_modules|vendor|\.?venv|.*\.egg-info|\.DS_Store")


def uncommittable(worktree: Repo) -> dict[str, tuple[int, int]]:
    """The size and time of each file that git ignores or that lies in a submodule, less caches and packages."""
    ignored = git_names(worktree, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    found = {}
    for top in (*ignored, *submodules(worktree)):
        for path in _files(worktree, top.rstrip("/")):
            with suppress(OSError):
                status = os.lstat(worktree.absolute(path))
                found[path] = (status.st_size, status.st_mtime_ns)
    return found


def _files(worktree: Repo, path: str) -> Iterator[str]:
    location, name = worktree.absolute(path), path.rpartition("/")[2]
    if os.path.islink(location) or NOT_LENT.fullmatch(name) or _INSTALLED.fullmatch(name):
        return
    if os.path.isfile(location):
        yield path
    elif not os.path.exists(os.path.join(location, "pyvenv.cfg")):
        with suppress(OSError):
            for below in sorted(os.listdir(location)):
                yield from _files(worktree, f"{path}/{below}")


def keep_copies(worktree: Repo, paths: Iterable[str], folder: str) -> None:
    for path in paths:
        copy = os.path.join(folder, path)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        shutil.copy(worktree.absolute(path), copy)

"""A throw-away checkout of the index or of a commit, made without touching the repository."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from hive_lsp.repo import disk
from hive_lsp.repo.dependencies import lend_dependencies
from hive_lsp.repo.folders import link_or_copy
from hive_lsp.repo.git import Repo, commit_id, git, git_names, git_text
from hive_lsp.repo.processes import interruptible

_WHOLE_INDEX = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", f"core.hooksPath={os.devnull}")
_SUBMODULE_MODE = "160000"


@contextmanager
def scratch_checkout(repo: Repo, commit: str | None = None, overlay: Mapping[str, bytes] = {}) -> Iterator[str]:
    """The folder that holds `commit`, or else the index, with the files of `overlay` on top and the dependencies lent.

    It lies outside the repository, so that no tool finds the real checkout by looking upwards. It is a repository of
    its own that borrows the objects, so a command may use git and no worktree stays registered after a crash.
    """
    with interruptible(), tempfile.TemporaryDirectory(prefix="hive-lsp-", ignore_cleanup_errors=True) as holder:
        root = os.path.join(os.path.realpath(holder), os.path.basename(repo.root) or "checkout")
        os.mkdir(root)
        scratch = Repo(root, os.path.join(root, ".git"))
        _borrow_history(repo, scratch, commit_id(repo, commit or "HEAD"))
        _check_out(repo, scratch, commit)
        for path, data in overlay.items():
            disk.write_atomically(disk.writable_location(scratch, path), data)
            with suppress(FileNotFoundError):
                shutil.copymode(repo.absolute(path), scratch.absolute(path))
        _lend_submodules(repo, scratch)
        lend_dependencies(repo, root)
        yield root


def _borrow_history(repo: Repo, scratch: Repo, head: str | None) -> None:
    assert repo.common_dir
    git(scratch, "init", "-q", "--template=", f"--object-format={git_text(repo, 'rev-parse', '--show-object-format')}")
    objects = os.fsencode(os.path.join(repo.common_dir, "objects") + "\n")
    disk.write_atomically(scratch.absolute(".git/objects/info/alternates"), objects)
    if head:
        disk.write_atomically(scratch.absolute(".git/HEAD"), f"{head}\n".encode())
    with suppress(FileNotFoundError):
        shutil.copy(os.path.join(repo.common_dir, "shallow"), scratch.absolute(".git"))


def _check_out(repo: Repo, scratch: Repo, commit: str | None) -> None:
    """With the real repository's settings, so that line endings and filters give the files that a checkout would."""
    assert repo.git_dir
    index = scratch.absolute(".git/index")
    env = {
        "GIT_DIR": repo.git_dir,
        "GIT_WORK_TREE": scratch.root,
        "GIT_INDEX_FILE": index,
        "GIT_OBJECT_DIRECTORY": scratch.absolute(".git/objects"),
    }
    if not commit:
        with suppress(FileNotFoundError):
            shutil.copy(repo.index_file or os.path.join(repo.git_dir, "index"), index)
        commit = git(scratch, *_WHOLE_INDEX, "write-tree", env=env).decode().strip()
    git(scratch, *_WHOLE_INDEX, "read-tree", "--end-of-options", commit, env=env)
    git(scratch, *_WHOLE_INDEX, "checkout-index", "--all", "--force", "--index", env=env)


def _lend_submodules(repo: Repo, scratch: Repo) -> None:
    if os.path.exists(scratch.absolute(".gitmodules")):
        for record in git_names(scratch, "ls-files", "--stage", "-z"):
            path = record.partition("\t")[2]
            if record.startswith(_SUBMODULE_MODE) and os.path.isdir(repo.absolute(path)):
                with suppress(OSError):
                    os.rmdir(scratch.absolute(path))
                    link_or_copy(repo.absolute(path), scratch.absolute(path))

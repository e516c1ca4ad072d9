"""Records the work tree as a git object, to judge later work against. The user's index and refs are not touched."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterable
from contextlib import suppress

from hive_lsp.core.engine.change import MAX_SOURCE_SIZE
from hive_lsp.errors import UserError
from hive_lsp.repo.git import Repo, commit_id, git, git_names, without_filters
from hive_lsp.repo.trees import WorkTree

# Writing an index would otherwise start the `post-index-change` hook, or leave a shared index in the git directory.
_QUIETLY = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.splitIndex=false", "-c", "core.safecrlf=false")
_IDENTITY = {f"GIT_{role}_{key}": "hive-lsp" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


def snapshot(repo: Repo) -> str:
    """The id of a commit on top of HEAD that no ref points to, for `comparisons.since_tree`.

    It is for judging only: it has the git-ignored memories too, and lacks edits to files past the size limit.
    """
    if not repo.git_dir:
        raise UserError(f"{repo.root} is not in a git repository; run `git init`")
    with tempfile.TemporaryDirectory(prefix="hive-lsp-") as folder:
        scratch = repo._replace(index_file=os.path.join(folder, "index"))
        with suppress(FileNotFoundError):
            shutil.copy2(repo.index_file or os.path.join(repo.git_dir, "index"), str(scratch.index_file))
        unfiltered = without_filters(repo)
        changed = git_names(scratch, "ls-files", "-z", "--modified", "--others", "--exclude-standard", env=unfiltered)
        statuses = {path: _status(repo, path) for path in [*changed, *WorkTree(repo).memory_stamps()]}
        gone = [path for path, status in statuses.items() if not status and not path.endswith("/")]
        kept = [path for path, status in statuses.items() if status and _can_be_recorded(repo, path, status)]
        for options, paths in ((("--force-remove",), gone), (("--add", "--remove", "--replace"), kept)):
            if paths:
                git(
                    scratch, *_QUIETLY, "update-index", *options, "-z", "--stdin", stdin=_records(paths), env=unfiltered
                )
        tree = git(scratch, *_QUIETLY, "write-tree", env=unfiltered).decode().strip()
    return _commit(repo, tree, commit_id(repo, "HEAD"))


def _status(repo: Repo, path: str) -> os.stat_result | None:
    """None where git would see no file: nothing, a folder, or what lies behind a link."""
    location = repo.absolute(path)
    folder = os.path.dirname(location)
    with suppress(FileNotFoundError, NotADirectoryError):
        status = os.lstat(location)
        if stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFLNK) and os.path.realpath(folder) == folder:
            return status
    return None


def _can_be_recorded(repo: Repo, path: str, status: os.stat_result) -> bool:
    is_readable = stat.S_ISLNK(status.st_mode) or os.access(repo.absolute(path), os.R_OK)
    return is_readable and status.st_size <= MAX_SOURCE_SIZE


def _records(lines: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(f"{line}\0") for line in lines)


def _commit(repo: Repo, tree: str, parent: str | None) -> str:
    parents = ("-p", parent) if parent else ()
    return git(repo, "commit-tree", "--no-gpg-sign", "-m", "snapshot", *parents, tree, env=_IDENTITY).decode().strip()

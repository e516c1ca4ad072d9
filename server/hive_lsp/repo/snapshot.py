"""Records the work tree as a git object, to judge later work against. The user's index and refs are not touched."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterable
from contextlib import suppress

from hive_lsp.engine.change import MAX_SOURCE_SIZE
from hive_lsp.errors import UserError
from hive_lsp.repo.git import Repo, commit_id, git, git_names, git_text, without_filters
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
        paths = [path for path in dict.fromkeys([*changed, *WorkTree(repo).knowledge()]) if _is_recorded(repo, path)]
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        git(scratch, *_QUIETLY, *update, stdin=_records(paths), env=unfiltered)
        return _commit(scratch, commit_id(repo, "HEAD"))


def _is_recorded(repo: Repo, path: str) -> bool:
    location = repo.absolute(path)
    try:
        status = os.lstat(location)
    except (FileNotFoundError, NotADirectoryError):
        return True
    if stat.S_ISREG(status.st_mode):
        return status.st_size <= MAX_SOURCE_SIZE and os.access(location, os.R_OK)
    # A nested repository is listed with a trailing slash.
    return not path.endswith("/")


def _records(lines: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(f"{line}\0") for line in lines)


def _commit(scratch: Repo, parent: str | None) -> str:
    tree = git_text(scratch, *_QUIETLY, "write-tree")
    parents = ("-p", parent) if parent else ()
    return (
        git(scratch, "commit-tree", "--no-gpg-sign", "-m", "snapshot", *parents, tree, env=_IDENTITY).decode().strip()
    )

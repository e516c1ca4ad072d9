"""Git's content filters, such as git-crypt. Git stores what `clean` made of a file, and `smudge` gives it back."""

import os
from collections.abc import Collection
from typing import NamedTuple

from hive_lsp.repo.git import FILTER_ATTRIBUTES, GitError, Repo, git, git_answer, start_git

# Its blobs are pointers to data, and its `smudge` downloads that.
LARGE_FILE_STORAGE = "lfs"
_NO_FILTER = ("unspecified", "unset", "set")


class Filter(NamedTuple):
    name: str
    is_configured: bool
    changes_blob: bool  # False for one that only cleans, such as nbstripout: its blobs can be read as they are


def filters_of(repo: Repo, paths: Collection[str]) -> dict[str, Filter]:
    """The filter of each path that has one. This runs none of them."""
    if not paths or not repo.git_dir:
        return {}
    with start_git(repo, *FILTER_ATTRIBUTES) as process:
        output, _ = process.communicate(b"".join(os.fsencode(f"{path}\0") for path in paths))
    fields = os.fsdecode(output).split("\0")
    names = {path: name for path, name in zip(fields[::3], fields[2::3], strict=False) if name not in _NO_FILTER}
    if not names:
        return {}
    listed = (git_answer(repo, "config", "-z", "--get-regexp", r"^filter\.") or "").split("\0")
    settings = {key: value for key, _, value in (setting.partition("\n") for setting in listed)}

    def described(name: str) -> Filter:
        clean, smudge, process = (settings.get(f"filter.{name}.{key}") for key in ("clean", "smudge", "process"))
        return Filter(name, bool(clean or smudge or process), bool(process or (smudge and smudge != "cat")))

    return {path: described(name) for path, name in names.items()}


def smudged(repo: Repo, path: str, blob: str) -> bytes | None:
    """A blob as a checkout would write it. This runs the filter's program. None if that fails."""
    try:
        return git(repo, "cat-file", "--filters", f"--path={path}", blob)
    except GitError:
        return None

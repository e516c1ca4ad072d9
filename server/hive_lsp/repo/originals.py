"""Tells a settings file that `init` created from one that it found empty, so that `--uninstall` deletes only its own.

Git's history knows the files that were committed, in every clone. The others are noted in the state folder.
"""

import json
import os
import re
from contextlib import suppress
from hashlib import sha256

from hive_lsp.repo import disk
from hive_lsp.repo.git import GitError, Repo, git, git_answer

_OUR_MARK = "hive-lsp"


def note_original(repo: Repo, path: str, text: str | None) -> None:
    """Called before a file is written, with None if it is new or is being put back. Only an empty one is noted."""
    with suppress(OSError):
        if text is None:
            os.unlink(_note_of(repo, path))
        elif _sets_nothing(text):
            disk.write_atomically(_note_of(repo, path), text.encode(errors="surrogateescape"))


def empty_original(repo: Repo, path: str, text: str) -> str | None:
    """What the file held before it got our entries, which are all that `text` has. None if there was no file."""
    if _OUR_MARK not in text:
        return None
    with suppress(OSError), open(_note_of(repo, path), "rb") as file:
        return file.read().decode(errors="surrogateescape")
    for commit in (git_answer(repo, "rev-list", "HEAD", "--", f":(literal){path}") or "").split():
        try:
            earlier = git(repo, "cat-file", "blob", f"{commit}:{path}").decode(errors="surrogateescape")
        except GitError:
            return None
        if _OUR_MARK not in earlier:
            # Git may hold the file with other line endings than the work tree does.
            restored = re.sub(r"\r?\n", "\r\n", earlier) if "\r\n" in text else earlier
            return restored if _sets_nothing(earlier) else "{}\n" if path.endswith(".json") else ""
    return None


def _note_of(repo: Repo, path: str) -> str:
    return os.path.join(repo.state_dir, "originals", sha256(os.fsencode(repo.absolute(path))).hexdigest()[:16])


def _sets_nothing(text: str) -> bool:
    def is_hollow(value: object) -> bool:
        if isinstance(value, dict):
            return all(key == "version" or is_hollow(item) for key, item in value.items())
        return value == []

    content = text.strip("\ufeff \t\r\n")
    with suppress(ValueError, RecursionError):
        return not content or is_hollow(json.loads(content))
    return False

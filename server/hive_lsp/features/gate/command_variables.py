"""What a command sensor is told about the change. It is the whole branch, so that a commit and CI tell the same."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from hive_lsp.features.gate.branch_range import branch_range
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.git import git_answer

# Windows takes no longer variable, and Linux only four times as much.
_LONGEST_VARIABLE = 32_000 if os.name == "nt" else 128_000


class ChangeFacts(NamedTuple):
    base: str  # a commit; the empty tree where there is none to compare with, and nothing without git
    files: Sequence[str]  # those that were added or edited


def change_facts(comparison: Comparison) -> ChangeFacts:
    span = branch_range(comparison)
    if span.bases:
        files = [
            path for path, versions in span.versions(span.suspects()).items() if versions.action in ("add", "edit")
        ]
    else:
        files = sorted(span.suspects())
    bases = span.base_ids or [git_answer(comparison.repo, "hash-object", "-t", "tree", "--stdin") or ""]
    return ChangeFacts(bases[0], files)


@contextmanager
def change_variables(change: ChangeFacts, folder: str) -> Iterator[dict[str, str]]:
    """For a command that runs in `folder`. It is told of the files below that, by their paths from there."""
    files = [path.removeprefix(folder) for path in change.files if path.startswith(folder)]
    with tempfile.TemporaryDirectory(prefix="hive-lsp-", ignore_cleanup_errors=True) as holder:
        listing = os.path.join(holder, "changed")
        with open(listing, "wb") as file:
            file.write(b"".join(os.fsencode(f"{path}\0") for path in files))
        lines = "\n".join(files)
        if len(os.fsencode(lines)) > _LONGEST_VARIABLE:
            # A list that was cut short or left out would let a command pass unseen files.
            lines = "."
        yield {"HIVE_LSP_BASE": change.base, "HIVE_LSP_CHANGED_FILES": lines, "HIVE_LSP_CHANGED_FILES_LIST": listing}

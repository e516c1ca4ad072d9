"""Switches a lesson on again that Hivelore marked stale because it could not read its anchors."""

from collections.abc import Iterable

from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.writer import REMOVE
from hive_lsp.features.lessons.anchors import Verified
from hive_lsp.features.lessons.save import edit_memory
from hive_lsp.repo.git import Repo, git_answer

# How each reason starts that Hivelore's `sync` writes. Any other is a person's, and stands.
_REASONS = ("anchor path(s) no longer exist", "anchor symbol(s) not found", "cannot verify symbols")
_MOST_VERSIONS = 20


def marked_by_hivelore(memories: Iterable[Memory]) -> list[Memory]:
    return [m for m in memories if m.status == "stale" and (m.stale_reason or "").startswith(_REASONS)]


def can_be_revived(verified: Verified) -> bool:
    return not verified.revived and not verified.is_dead and bool(marked_by_hivelore([verified.memory]))


def revive(repo: Repo, verified: Verified) -> Verified:
    """Gives the lesson back the status that it had, if Hivelore marked it and its anchors hold."""
    if not can_be_revived(verified):
        return verified
    path = verified.memory.path
    edit_memory(repo, path, {"status": _earlier_status(repo, path), "stale_reason": REMOVE})
    return verified._replace(revived=True)


def _earlier_status(repo: Repo, path: str) -> str:
    """The last committed one but `stale`, so that a proposal does not come back approved."""
    for commit in (git_answer(repo, "rev-list", f"-{_MOST_VERSIONS}", "HEAD", "--", path) or "").split():
        memory, _ = read_memory(path, git_answer(repo, "cat-file", "blob", f"{commit}:{path}") or "")
        if memory and memory.status != "stale":
            return memory.status
    return "validated"

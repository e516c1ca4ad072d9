"""Finds the lessons that git has not put on disk: in a sparse checkout, or in a submodule that is not checked out."""

import os
from collections.abc import Iterable

from hive_lsp.core.memory import layout
from hive_lsp.repo.git import Repo

SUBMODULE_MODE = "160000"
# These stand in place of a file's stamp, for a folder whose lessons are not on disk.
SPARSE, NO_SUBMODULE = "sparse", "submodule"
# Why a folder's lessons are not loaded, by the stamp that stands for it. `{}` is for its path.
NOT_CHECKED_OUT = {
    SPARSE: "the sparse checkout omits these lessons, so only the git hooks apply them; "
    "run `git sparse-checkout add {}`",
    NO_SUBMODULE: "this submodule is not checked out, so no lesson in it is enforced; "
    "run `git submodule update --init {}`",
}


def lessons_left_out(repo: Repo, entries: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The folders whose lessons are missing, though the code that they guard is here.

    Each entry is a path, and the tag and mode that `git ls-files -t --stage` gives it.
    """
    left_out = {}
    for path, tag in entries:
        if tag.endswith(SUBMODULE_MODE) and lacks_lessons(repo, path):
            left_out[path] = NO_SUBMODULE
        elif tag.startswith("S") and layout.is_knowledge_file(path):
            root = layout.root_of(path)
            if os.path.isdir(repo.absolute(root)) and not os.path.lexists(repo.absolute(path)):
                left_out[f"{root}.ai"] = SPARSE
    return left_out


def lacks_lessons(repo: Repo, submodule: str) -> bool:
    """Whether a submodule stands where memories belong, and is not checked out."""
    folder = f"{submodule}/"
    if not layout.in_ai_folder(folder):
        return False
    root = layout.root_of(folder)
    holds_memories = folder == f"{root}.ai/" or folder.startswith(root + layout.MEMORIES)
    is_there = os.path.lexists(repo.absolute(f"{folder}.git"))
    return holds_memories and os.path.isdir(repo.absolute(root)) and not is_there

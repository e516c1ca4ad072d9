"""Reads memories, and finds one by the name that a user gives."""

import os
from collections.abc import Sequence
from typing import TypeVar

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory import layout
from hive_lsp.core.memory.model import Memory, Problem
from hive_lsp.core.memory.spelling import did_you_mean, folded
from hive_lsp.errors import UserError
from hive_lsp.repo import store
from hive_lsp.repo.git import Repo, find_repo
from hive_lsp.repo.trees import WorkTree

Named = TypeVar("Named", Memory, Rule)


def load_memories(root: str | os.PathLike[str] = ".") -> tuple[list[Memory], list[Problem]]:
    """Every memory of the repository around `root`, and what is wrong with their files."""
    repo = find_repo(root)
    return store.load_memories(repo), list(store.load_rulebook(WorkTree(repo)).problems)


def find_memory(repo: Repo, name: str) -> Memory:
    return memory_named(store.load_memories(repo), name)


def memory_named(memories: Sequence[Named], name: str) -> Named:
    """By its id, by its slug where that is unique, or by its file's path."""
    found = [m for m in memories if name in (m.id, m.path)] or [m for m in memories if m.slug == name]
    if not found:
        typed = folded(name.strip()).replace("\\", "/").removeprefix("./").removesuffix(".md")
        found = [m for m in memories if typed in map(folded, (m.id, m.slug, m.path[: -len(".md")]))]
    if len(found) > 1:
        raise UserError(f"`{name}` names several memories; give one's id or path: {', '.join(m.path for m in found)}")
    if not found:
        hint = did_you_mean(name, [known for memory in memories for known in (memory.slug, memory.id)])
        raise UserError(f"no memory is named `{name}`{hint or '; `hive-lsp memory list` shows them all'}")
    return found[0]


def nearest_root(repo: Repo, path: str) -> str:
    """The folder whose `.ai/` lies closest above a path. For a folder, give it with a trailing slash."""
    return next((r for r in layout.roots_above(path)[::-1] if os.path.isdir(repo.absolute(f"{r}.ai"))), "")


def require_memories_folder(repo: Repo) -> None:
    if not os.path.isdir(repo.absolute(".ai")) and not WorkTree(repo).memory_stamps():
        raise UserError(f"no .ai/ folder in {repo.root}; run `hive-lsp init` to create one")

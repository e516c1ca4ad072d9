"""Starts git on what a gate is about to ask, so that it answers while Python is still importing."""

import os

from hive_lsp.repo import git

_QUESTIONS: dict[str, list[tuple[str, ...]]] = {
    "commit": [
        ("diff-index", *git.RAW_DIFF, "--cached", "HEAD", "--"),
        (*git.INDEX_ENTRIES, git.AI_FILES, git.AI_SUBMODULES),
        git.FILTER_ATTRIBUTES,
        git.BLOBS,
    ],
    "write": [git.IGNORED],
}


def ask(gate: str) -> None:
    """Guesses at a plain clone around the current folder. Where that is wrong, the answers go unused."""
    root = next(iter(git.git_holders(os.path.realpath("."))), None)
    if root and os.path.isdir(git_dir := os.path.join(root, ".git")):
        git.ask_ahead(git.Repo(root), *git.LOCATIONS)
        for question in _QUESTIONS[gate]:
            git.ask_ahead(git.Repo(root, git_dir, git_dir, git.hook_index(root, git_dir)), *question)

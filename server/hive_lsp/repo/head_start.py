"""Starts git on what a check of the index will ask, so that it answers while Python is still importing."""

import os

from hive_lsp.repo import git


def ask_about_index() -> None:
    """Guesses at a plain clone. In any other layout these questions are not the ones that get asked."""
    root = next(iter(git.git_holders(os.path.realpath("."))), None)
    if root and os.path.isdir(git_dir := os.path.join(root, ".git")):
        repo = git.Repo(root, git_dir, git_dir, git.hook_index(root, git_dir))
        git.ask_ahead(git.Repo(root), *git.LOCATIONS)
        git.ask_ahead(repo, *git.COMMIT_ID, "HEAD^{commit}")
        git.ask_ahead(repo, "diff-index", *git.RAW_DIFF, "--cached", "HEAD", "--")
        git.ask_ahead(repo, *git.INDEX_ENTRIES, git.AI_FILES)
        for _side in ("before", "after"):
            git.ask_ahead(repo, *git.BLOBS)

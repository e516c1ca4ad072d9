"""Linked worktrees for an agent's work: making them, committing what is in them, and moving a branch safely."""

import os
import shutil
import tempfile
import threading
from contextlib import suppress

from hive_lsp.repo.dependencies import lend_dependencies
from hive_lsp.repo.folders import remove_folder
from hive_lsp.repo.git import GitError, Repo, commit_id, find_repo, git, git_answer, git_names, git_text

_NO_HOOKS = {"GIT_CONFIG_PARAMETERS": f"'core.hooksPath={os.devnull}' 'rerere.enabled=false' 'gc.auto=0'"}
_FROM_ITSELF = _NO_HOOKS | {"GIT_ALLOW_PROTOCOL": "file"}
_SUBMODULE_MODE = "160000"
# Git reads every worktree's files while it adds or removes one, and trips over a half-made one.
_registering = threading.Lock()


def add_worktree(repo: Repo, commit: str, branch: str | None = None) -> Repo:
    """It lies outside the repository, so that no tool finds the real checkout by looking upwards."""
    holder = os.path.realpath(tempfile.mkdtemp(prefix="hive-lsp-run-"))
    root = os.path.join(holder, os.path.basename(repo.root) or "checkout")
    head = ("-b", branch) if branch else ("--detach",)
    try:
        with _registering:
            git(repo, "worktree", "add", "--quiet", *head, root, commit, env=_NO_HOOKS)
        worktree = find_repo(root)._replace(index_file=None)
        _copy_submodules(repo, worktree)
        lend_dependencies(repo, root)
    except BaseException:
        remove_worktree(repo, root)
        raise
    return worktree


def submodules(worktree: Repo) -> list[str]:
    records = git_names(worktree, "ls-files", "--stage", "-z")
    return [record.partition("\t")[2] for record in records if record.startswith(_SUBMODULE_MODE)]


def _copy_submodules(repo: Repo, worktree: Repo) -> None:
    if os.path.exists(worktree.absolute(".gitmodules")):
        for path in submodules(worktree):
            if os.path.isdir(repo.absolute(path)):
                source, copy = repo.absolute(path), worktree.absolute(path)
                shutil.copytree(source, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)


def remove_worktree(repo: Repo, root: str) -> None:
    with _registering:
        with suppress(OSError):
            remove_folder(os.path.dirname(root))
        with suppress(GitError):
            git(repo, "worktree", "remove", "--force", "--force", root)


def commit_everything(worktree: Repo, branch: str, since: str, message: str) -> str:
    """Commits the files as they are on `branch`, wherever the agent left HEAD. Its own commits after `since` stay."""
    assert worktree.git_dir
    # An agent that was killed inside git leaves this behind.
    with suppress(FileNotFoundError):
        os.unlink(os.path.join(worktree.git_dir, "index.lock"))
    _absorb_repositories(worktree)
    git(worktree, "add", "--all", env=_NO_HOOKS)
    tree, head = git_text(worktree, "write-tree"), commit_id(worktree, "HEAD")
    tip = head if head and is_ancestor(worktree, since, head) else since
    if tree != tree_of(worktree, tip):
        tip = git(worktree, "commit-tree", tree, "-p", tip, stdin=message.encode(errors="replace")).decode().strip()
    git(worktree, "update-ref", f"refs/heads/{branch}", tip, env=_NO_HOOKS)
    git(worktree, "symbolic-ref", "HEAD", f"refs/heads/{branch}", env=_NO_HOOKS)
    return tip


def _absorb_repositories(worktree: Repo) -> None:
    """A project generator runs `git init`. Git would commit only a pointer to that folder, and none of its files."""
    declared = git_answer(worktree, "config", "--file", ".gitmodules", "--get-regexp", r"\.path$") or ""
    for path in submodules(worktree):
        if f".path {path}\n" not in f"{declared}\n" and os.path.isdir(worktree.absolute(f"{path}/.git")):
            git(worktree, "update-index", "--force-remove", "--", path)
    # Git lists an untracked repository as a folder.
    while inner := [
        folder
        for path in git_names(worktree, "ls-files", "-z", "--others", "--exclude-standard")
        if path.endswith("/") and os.path.isdir(folder := worktree.absolute(f"{path}.git"))
    ]:
        for folder in inner:
            remove_folder(folder)


def restore(worktree: Repo, commit: str) -> None:
    """Drops what a gate or a reviewer left behind, so that it is not taken for the next agent's work."""
    git(worktree, "reset", "--quiet", "--hard", commit, env=_NO_HOOKS)
    git(worktree, "clean", "--quiet", "--force", "-d")


def tree_of(repo: Repo, commit: str) -> str:
    return git_text(repo, "rev-parse", f"{commit}^{{tree}}")


def is_ancestor(repo: Repo, older: str, newer: str) -> bool:
    return git_answer(repo, "merge-base", "--is-ancestor", older, newer) is not None


def current_branch(repo: Repo) -> str | None:
    head = git_answer(repo, "symbolic-ref", "--quiet", "HEAD")
    return head and head.removeprefix("refs/heads/")


def merge_into(worktree: Repo, commit: str, message: str) -> list[str]:
    """The files in conflict; none if HEAD now holds the merge."""
    options = ("--ff", "--commit", "--no-squash", "--no-edit", "--no-gpg-sign", "--no-verify-signatures")
    try:
        git(worktree, "merge", *options, "-m", message, commit, env=_NO_HOOKS)
    except GitError:
        if conflicts := git_names(worktree, "diff", "--name-only", "--diff-filter=U", "-z"):
            return conflicts
        raise
    return []


def fast_forward(repo: Repo, branch: str, commit: str) -> None:
    """Git refuses, and changes nothing, where that would overwrite uncommitted work or lose a commit."""
    if current_branch(repo) == branch:
        options = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
        git(repo, "merge", "--quiet", *options, commit, env=_NO_HOOKS)
    else:
        git(repo, "fetch", "--no-write-fetch-head", ".", f"{commit}:refs/heads/{branch}", env=_FROM_ITSELF)


def delete_branch(repo: Repo, branch: str) -> None:
    with _registering, suppress(GitError):
        git(repo, "branch", "--delete", "--force", branch, env=_NO_HOOKS)

"""Reads the lessons of another repository: a git URL, or a folder."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from hive_lsp.core.memory import layout
from hive_lsp.core.memory.config import read_config
from hive_lsp.core.memory.model import Memory, Problem
from hive_lsp.core.memory.reader import read_memory
from hive_lsp.core.memory.span import decode
from hive_lsp.errors import UserError
from hive_lsp.repo.git import GitError, Repo, commit_id, find_repo, git
from hive_lsp.repo.trees import Commit, Tree, WorkTree

# An update takes its sources from committed files, so no transport that runs a program of their choice is allowed.
_ONLINE = {"GIT_ALLOW_PROTOCOL": "file:git:ssh:http:https"}
_HOST = re.compile(r"\w[\w+]*://[^/]*|(?:[^/@:]+@)?[^/@:]{2,}:")
_CREDENTIALS = re.compile(r"(?i)(?<=://)[^/]*@")


class LessonSource(NamedTuple):
    location: str  # a URL, or a folder from the repository's root
    ref: str = ""  # empty for the source's HEAD

    @property
    def recorded(self) -> str:
        """The location, without the token that a web address may hold."""
        return _CREDENTIALS.sub("", self.location) if self.location.lower().startswith("http") else self.location


class SourceLessons(NamedTuple):
    commit: str | None  # None for a folder whose lessons are not in git
    memories: list[tuple[Memory, list[Problem]]]  # with paths from the source's own root
    unreadable: list[Problem]


def typed_source(repo: Repo, typed: str) -> LessonSource:
    """Splits `SOURCE[@REF]`. The `@` of `git@host:` and that of a folder such as `@scope` belong to the source."""
    host = None if os.path.isdir(typed) else _HOST.match(typed)
    start = host.end() if host else 0
    with_ref = None if os.path.isdir(typed) else re.fullmatch(r"(.*[^/])@(.+)", typed[start:])
    location, ref = (typed[:start] + with_ref[1], with_ref[2]) if with_ref else (typed, "")
    if host:
        return LessonSource(location.rstrip("/"), ref)
    if not os.path.isdir(location):
        raise UserError(f"{location} is neither a folder nor a git URL")
    if os.path.samefile(location, repo.root):
        raise UserError("that is this repository; name another one")
    return LessonSource(repo.way_to(os.path.realpath(location)), ref)


def read_source(repo: Repo, source: LessonSource) -> SourceLessons:
    with _opened(repo, source) as (tree, root):
        paths = [path for path in tree.files() if layout.is_knowledge_file(path) and layout.root_of(path) == root]
        texts = {path.removeprefix(root): decode(data) for path, data in sorted(tree.read(paths).items())}
    for problem in read_config(layout.CONFIG, texts.get(layout.CONFIG, ""))[1]:
        if problem.refuses:
            raise UserError(f"{source.recorded}: {problem.message}")
    read = [read_memory(path, text) for path, text in texts.items() if layout.is_memory_file(path)]
    if not read:
        raise UserError(f"{source.recorded} has no lessons in {layout.MEMORIES}, so nothing was changed")
    return SourceLessons(
        tree.id if isinstance(tree, Commit) else None,
        [(memory, problems) for memory, problems in read if memory],
        [problems[0] for memory, problems in read if not memory],
    )


@contextmanager
def _opened(repo: Repo, source: LessonSource) -> Iterator[tuple[Tree, str]]:
    """The source's files, and the folder among them that holds its `.ai/`."""
    is_url = bool(_HOST.match(source.location))
    folder = os.path.realpath(os.path.join(repo.root, source.location))
    if not is_url and not os.path.isdir(folder):
        raise UserError(f"the folder {source.location} is not here; clone it there, or import it by its git URL")
    is_bare = os.path.isfile(os.path.join(folder, "HEAD")) and os.path.isdir(os.path.join(folder, "objects"))
    if is_url or is_bare:
        with tempfile.TemporaryDirectory(prefix="hive-lsp-", ignore_cleanup_errors=True) as scratch:
            yield _fetched(scratch, source.location if is_url else folder, source), ""
        return
    other = find_repo(folder)
    root = f"{other.relative(folder)}/".lstrip("/")
    commit = commit_id(other, source.ref or "HEAD")
    if source.ref and not commit:
        raise UserError(f"`{source.ref}` names no commit in {source.location}")
    if commit and (
        source.ref or any(path.startswith(root + layout.MEMORIES) for path in Commit(other, commit).files())
    ):
        yield Commit(other, commit), root
    else:
        yield WorkTree(Repo(folder)), ""


def _fetched(scratch: str, url: str, source: LessonSource) -> Commit:
    clone = Repo(scratch, os.path.join(scratch, ".git"))
    git(clone, "init", "-q", "--template=")
    if re.fullmatch(r"[0-9a-f]{4,64}", source.ref):
        # A server hands out commits by name, and a short id is none.
        wanted, name = ["--tags", "--", url, "+refs/heads/*:refs/remotes/source/*"], source.ref
    else:
        wanted, name = ["--depth=1", "--no-tags", "--", url, source.ref or "HEAD"], "FETCH_HEAD"
    try:
        git(clone, "fetch", "-q", *wanted, env=_ONLINE)
    except GitError as error:
        raise UserError(f"{source.recorded} could not be fetched: {_CREDENTIALS.sub('', str(error))}") from None
    if not (commit := commit_id(clone, name) or commit_id(clone, f"source/{name}")):
        raise UserError(f"`{source.ref}` names no commit in {source.recorded}")
    return Commit(clone, commit)

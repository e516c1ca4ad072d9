"""Finds the repository and runs git in it, so that no setting changes an answer or starts a program."""

import os
import subprocess
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from hive_lsp.errors import UserError

# A hook inherits these from the git that started it, and they would point every command at that repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY")
_SETTINGS = ("core.fsmonitor=false", "log.showSignature=false", "maintenance.auto=false", "gc.auto=0")
_OPTIONS = ("--no-pager", "--no-optional-locks", *(word for setting in _SETTINGS for word in ("-c", setting)))
# Any command may fetch an object that a partial clone lacks. The second variable is for a git without the first.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_FETCH_PROGRAMS = (
    r"^(core\.(sshcommand|gitproxy|askpass|alternaterefscommand)|credential\..*helper|remote\..*\.(uploadpack|vcs)"
    r"|protocol\..*allow)$"
)
# The questions that `prefetch` asks too.
LOCATIONS = ("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
INDEX_ENTRIES = ("ls-files", "--stage", "-z", "--")
BLOBS = ("cat-file", "--batch")
IGNORED = ("check-ignore", "-z", "--stdin")
FILTER_ATTRIBUTES = ("check-attr", "-z", "--stdin", "filter")
RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules")
AI_FILES = ":(glob)**/.ai/**"
AI_SUBMODULES = ":(glob)**/.ai"

if sys.platform == "win32":
    # Windows would otherwise prefer a `git.exe` in the current folder.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


class Repo(NamedTuple):
    """A git work tree, or a plain folder."""

    root: str
    git_dir: str | None = None
    common_dir: str | None = None  # shared by linked worktrees
    index_file: str | None = None  # where `git commit -a` and `git commit PATH` stage their files
    use_cache: bool = True
    runs_filters: bool = False  # whether blobs may be read through the filters in git's configuration

    @property
    def state_dir(self) -> str:
        """For caches and counters. It may be deleted at any time."""
        if self.common_dir and not os.path.islink(folder := os.path.join(self.common_dir, "hive-lsp")):
            return folder
        from hashlib import sha256

        from platformdirs import user_cache_dir

        return os.path.join(user_cache_dir("hive-lsp"), sha256(os.fsencode(self.root)).hexdigest()[:16])

    def absolute(self, path: str) -> str:
        return os.path.join(self.root, *path.split("/"))

    def relative(self, location: str) -> str | None:
        """A location on disk as a path from the root, or None if it lies outside. A final link is not followed."""
        folder, name = os.path.split(os.path.abspath(location))
        real = os.path.realpath(location) if os.path.isdir(location) else os.path.join(os.path.realpath(folder), name)
        inside = os.path.normcase(real + os.sep).startswith(os.path.normcase(os.path.join(self.root, "")))
        if inside:
            return real[len(self.root) :].replace(os.sep, "/").strip("/")
        # macOS finds a folder under any letter case or form of its accents, and `normcase` does not know that.
        names, depth = real.split(os.sep), len(self.root.rstrip(os.sep).split(os.sep))
        with suppress(OSError):
            if len(names) >= depth and os.path.samefile(os.sep.join(names[:depth]), self.root):
                return "/".join(names[depth:])
        return None

    def way_to(self, location: str) -> str:
        """Any location as a path from the root, with `..` if need be. One on another drive stays as it is."""
        with suppress(ValueError):
            location = os.path.relpath(location, self.root)
        return location.replace(os.sep, "/")


class GitError(UserError):
    pass


_asked_ahead: dict[tuple[Repo, tuple[str, ...]], subprocess.Popen[bytes]] = {}


def find_repo(start: str | os.PathLike[str] = ".") -> Repo:
    folder = os.path.realpath(start)
    if not os.path.isdir(folder):
        raise UserError(f"{os.fspath(start)} is not a folder")
    holders = git_holders(folder)
    if not holders:
        return Repo(_plain_root(folder))
    try:
        # Started further down, git would take tracked files that look like a git directory for one.
        answer = git_text(Repo(holders[0]), *LOCATIONS)
    except GitError as error:
        if "not a git repository" in str(error):
            return Repo(_plain_root(folder))
        raise
    root, git_dir, common_dir = (os.path.realpath(os.path.join(holders[0], line)) for line in answer.split("\n"))
    if not any(os.path.isdir(root) and os.path.samefile(root, holder) for holder in holders):
        raise UserError(f"git's `core.worktree` leads from {holders[0]} to {root}, which is left alone; unset it")
    return Repo(root, git_dir, common_dir, hook_index(root, git_dir))


def git_holders(folder: str) -> list[str]:
    return [above for above in folders_above(folder) if os.path.lexists(os.path.join(above, ".git"))]


def folders_above(folder: str) -> list[str]:
    """The folder itself, then each parent."""
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *folders_above(parent)]


def _plain_root(folder: str) -> str:
    """Without git, the outermost folder with memories. One in the home folder does not take over a project's own."""
    holders = [above for above in folders_above(folder) if os.path.isdir(os.path.join(above, ".ai", "memories"))]
    projects = [holder for holder in holders if holder != os.path.realpath(os.path.expanduser("~"))]
    return (projects or holders or [folder])[-1]


def hook_index(root: str, git_dir: str) -> str | None:
    named = os.environ.get("GIT_INDEX_FILE")
    index = os.path.realpath(os.path.join(root, named)) if named else None
    of_another = index and os.path.dirname(index) != git_dir and ".git" in index.split(os.sep)
    return None if of_another else index


def ask_ahead(repo: Repo, *arguments: str) -> None:
    """The process serves the first to ask the same."""
    _asked_ahead[_question(repo, arguments)] = _spawn(repo, arguments, {})


def _question(repo: Repo, arguments: tuple[str, ...]) -> tuple[Repo, tuple[str, ...]]:
    return repo._replace(use_cache=True, runs_filters=False), arguments


def start_git(repo: Repo, *arguments: str, env: Mapping[str, str] = {}) -> subprocess.Popen[bytes]:
    started = None if env else _asked_ahead.pop(_question(repo, arguments), None)
    return started or _spawn(repo, arguments, env)


@contextmanager
def blob_reader(repo: Repo) -> Iterator[subprocess.Popen[bytes]]:
    """One that was started ahead is kept for the next caller, so that it serves both sides of a change."""
    question = _question(repo, BLOBS)
    if process := _asked_ahead.pop(question, None):
        yield process
        _asked_ahead[question] = process
    else:
        with start_git(repo, *BLOBS) as process:
            yield process


def _spawn(repo: Repo, arguments: tuple[str, ...], env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    inherited = {k: v for k, v in os.environ.items() if k not in _INHERITED and not k.endswith("_PATHSPECS")}
    index = {"GIT_INDEX_FILE": repo.index_file} if repo.index_file else {}
    offline = {} if _may_fetch(repo) else _OFFLINE
    try:
        return subprocess.Popen(
            ["git", *_OPTIONS, *arguments],
            cwd=repo.root,
            env={**inherited, "LC_ALL": "C", **index, **offline, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError as error:
        missing = "git is not on PATH; install it" if error.filename != repo.root else f"{repo.root} is gone"
        raise UserError(missing) from None
    except ValueError:
        raise GitError("a path or a ref cannot hold NUL, or half of a character") from None


@cache
def _may_fetch(repo: Repo) -> bool:
    """Only a partial clone does. Outside a commit and CI, it must name no program of its own to fetch with."""
    packs = []
    with suppress(OSError):
        packs = os.listdir(os.path.join(repo.common_dir, "objects", "pack")) if repo.common_dir else []
    if not any(name.endswith(".promisor") for name in packs):
        return False
    if repo.index_file or os.environ.get("CI"):
        return True
    listing = ("config", "-z", "--show-scope", "--name-only", "--get-regexp", _FETCH_PROGRAMS)
    scopes = (git_answer(repo._replace(common_dir=None), *listing) or "").split("\0")[::2]
    return "local" not in scopes and "worktree" not in scopes


def git(repo: Repo, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
    with start_git(repo, *arguments, env=env) as process:
        output, errors = process.communicate(stdin)
    if process.returncode:
        command = next(word for word in arguments if word != "-c" and "=" not in word)
        raise GitError(f"git {command} failed: {errors.decode(errors='replace').strip()}")
    return output


def git_text(repo: Repo, *arguments: str) -> str:
    return os.fsdecode(git(repo, *arguments)).removesuffix("\n")


def git_names(repo: Repo, *arguments: str, env: Mapping[str, str] = {}) -> list[str]:
    """The fields of a command that is given `-z`."""
    return os.fsdecode(git(repo, *arguments, env=env)).split("\0")[:-1]


def git_answer(repo: Repo, *arguments: str) -> str | None:
    """None where git says no, or there is no git."""
    try:
        return git_text(repo, *arguments) if repo.git_dir else None
    except GitError:
        return None


def commit_id(repo: Repo, ref: str) -> str | None:
    return git_answer(repo, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def commit_named(repo: Repo, ref: str) -> str:
    """For a ref that a user typed."""
    if not (commit := commit_id(repo, ref)):
        raise UserError(f"`{ref}` names no commit here; check the spelling, or fetch it with `git fetch`")
    return commit


def without_filters(repo: Repo) -> dict[str, str]:
    """An environment in which git runs no clean or smudge filter, as it otherwise does to compare a file on disk."""
    keys = (git_answer(repo, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or "").split("\0")[:-1]
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = {"GIT_CONFIG_COUNT": str(first + len(keys))}
    for number, key in enumerate(keys, start=first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
    return env


def ignored_among(repo: Repo, paths: Collection[str]) -> list[str]:
    """The untracked paths that git ignores."""
    if not paths or not repo.git_dir:
        return []
    with start_git(repo, *IGNORED) as process:
        output, _ = process.communicate(b"".join(os.fsencode(f"./{path}\0") for path in paths))
    return [path.removeprefix("./") for path in os.fsdecode(output).split("\0")[:-1]]

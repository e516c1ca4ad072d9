"""Reads and writes files below the repository's root, and never through a symbolic link."""

import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress

from hive_lsp.core.engine.change import MAX_SOURCE_SIZE
from hive_lsp.core.memory import layout
from hive_lsp.errors import UserError
from hive_lsp.repo.git import Repo

LINK = "link"
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.5)  # seconds
_DEPENDENCY_FOLDERS = {".git", ".hg", ".svn", "node_modules", "__pycache__", ".tox", ".mypy_cache", ".ruff_cache"}


def read_file(repo: Repo, path: str) -> bytes | None:
    """At most one byte more than the size limit. None if no regular file is there."""
    unreadable: dict[str, OSError] = {}
    files = read_files(repo, [path], unreadable)
    if unreadable:
        raise unreadable[path]
    return files.get(path)


def read_files(repo: Repo, paths: Iterable[str], unreadable: dict[str, OSError]) -> dict[str, bytes]:
    """A file that is there and cannot be read is added to `unreadable`."""
    files = {}
    inside: dict[str, bool] = {}  # for each folder
    for path in paths:
        location, folder = repo.absolute(path), path.rpartition("/")[0]
        try:
            status = os.lstat(location)
            if folder not in inside:
                inside[folder] = _is_inside(repo, location)
            if stat.S_ISREG(status.st_mode) and inside[folder]:
                with open(location, "rb") as file:
                    files[path] = file.read(MAX_SOURCE_SIZE + 1) if status.st_size > MAX_SOURCE_SIZE else file.read()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            continue
        except OSError as error:
            unreadable[path] = error
    return files


def _is_inside(repo: Repo, location: str) -> bool:
    """The git directory is outside too: what is written to its configuration or to a hook would be run."""
    real = os.path.join(os.path.realpath(os.path.dirname(location)), os.path.basename(location))
    return real.startswith(os.path.join(repo.root, "")) and not in_git_directory(repo, real)


def in_git_directory(repo: Repo, location: str) -> bool:
    """This repository's, or that of one inside it."""
    names = location.removeprefix(repo.root).lower().split(os.sep)
    is_nested = bool(repo.common_dir) and str(repo.common_dir).startswith(os.path.join(repo.root, ""))
    return ".git" in names or (is_nested and location.startswith(os.path.join(str(repo.common_dir), "")))


def typed_location(typed: str) -> str:
    """The file that a person means by backslashes, or by accents in the other Unicode form than its name has."""
    if os.path.lexists(typed):
        return typed
    from unicodedata import normalize

    slashed = typed.replace("\\", "/")
    forms = (slashed, normalize("NFC", slashed), normalize("NFD", slashed))
    return next(filter(os.path.lexists, forms), slashed)


def walk(repo: Repo) -> Iterator[str]:
    """Every file of a folder without git, where no ignore file tells dependencies from source."""
    for folder, subfolders, names in os.walk(repo.root):
        subfolders[:] = [] if "pyvenv.cfg" in names else sorted(set(subfolders) - _DEPENDENCY_FOLDERS)
        prefix = folder[len(repo.root) :].replace(os.sep, "/").strip("/")
        yield from (f"{prefix}/{name}".lstrip("/") for name in sorted(names))


def memory_files(repo: Repo, root: str, skip: Collection[str] = ()) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """The memories and configuration of one `.ai/` folder, git-ignored or not, and the links that would hide some."""
    folders = [f"{root}.ai"] if not os.path.islink(repo.absolute(f"{root}.ai")) else []
    while folders:
        folder = folders.pop()
        holds_memories = folder != f"{root}.ai"
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(repo.absolute(folder)) as entries:
            for entry in entries:
                path = f"{folder}/{entry.name}"
                in_memories = holds_memories or f"{path}/" == root + layout.MEMORIES
                if entry.is_dir(follow_symlinks=False):
                    folders += [path] if in_memories else []
                elif path not in skip and (
                    (layout.is_memory_name(entry.name) if holds_memories else layout.is_config_file(path))
                    or (in_memories and entry.is_symlink() and entry.is_dir())
                ):
                    yield path, entry


def stamp_of(entry: os.DirEntry[str]) -> str:
    """Differs whenever the file has been written. It starts with the time of that."""
    if entry.is_symlink():
        return LINK
    try:
        status = entry.stat()
    except FileNotFoundError:
        return "0"
    # On Windows `st_ctime` is when the file was made.
    return f"{max(status.st_ctime_ns, status.st_mtime_ns)}:{status.st_ctime_ns}:{status.st_mtime_ns}:{status.st_size}"


def read_text(repo: Repo, path: str) -> str:
    """The file as it was saved. `write_text` gives back every byte, even those that are not UTF-8."""
    with open(writable_location(repo, path), "rb") as file:
        return file.read().decode(errors="surrogateescape")


def write_text(repo: Repo, path: str, text: str, *, new: bool = False) -> None:
    """All or nothing. With `new`, raises FileExistsError rather than replace a file."""
    location = writable_location(repo, path)
    data = text.encode(errors="surrogateescape")
    try:
        # A process that is killed halfway then leaves nothing in the work tree.
        write_atomically(location, data, new=new, staging=repo.state_dir)
    except FileExistsError:
        raise
    except OSError:
        # The state folder may be read-only, or mounted apart from the work tree.
        write_atomically(location, data, new=new)


def writable_location(repo: Repo, path: str) -> str:
    location = os.path.realpath(repo.absolute(path))
    if not _is_inside(repo, location):
        raise UserError(f"{path} leads outside the repository or into .git, so it is left alone")
    if os.path.exists(location) and not (os.path.isfile(location) or os.path.isdir(location)):
        raise UserError(f"{path} is not a regular file, so it is left alone")
    return location


def write_atomically(location: str, data: bytes, *, new: bool = False, staging: str | None = None) -> None:
    """Writes a temporary file in the folder `staging`, or else beside the file, and renames that."""
    folder = os.path.dirname(location)
    for needed in filter(None, (folder, staging)):
        os.makedirs(needed, exist_ok=True)
    if staging and os.stat(staging).st_dev != os.stat(folder).st_dev:
        staging = None
    temporary = os.path.join(staging or folder, f".hive-lsp-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(data)
        if new:
            _claim(temporary, location)
        else:
            with suppress(FileNotFoundError):
                os.chmod(temporary, stat.S_IMODE(os.stat(location).st_mode))
            _replace(temporary, location)
    except OSError as error:
        raise OSError(error.errno, error.strerror, location) from None
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)


def _replace(temporary: str, location: str) -> None:
    """Windows refuses while another program, such as the server or a virus scanner, is reading the file."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            os.replace(temporary, location)
            return
        time.sleep(pause)
    os.replace(temporary, location)


def _claim(temporary: str, location: str) -> None:
    try:
        os.link(temporary, location)
    except FileExistsError:
        raise
    except OSError:
        # exFAT, and many folders that are shared with a virtual machine, have no hard links.
        open(location, "xb").close()
        try:
            os.replace(temporary, location)
        except OSError:
            os.unlink(location)
            raise


@contextmanager
def write_lock(repo: Repo) -> Iterator[None]:
    """Held from reading a memory to writing it, so that parallel writers lose nothing. It is re-entrant."""
    import tempfile
    from hashlib import sha256

    from filelock import FileLock

    # Not in the git directory, which may be read-only.
    name = sha256(os.fsencode(os.path.expanduser("~") + repo.root)).hexdigest()[:16]
    with FileLock(os.path.join(tempfile.gettempdir(), f"hive-lsp-{name}.lock"), is_singleton=True):
        yield

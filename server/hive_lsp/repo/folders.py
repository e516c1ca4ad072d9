"""Links and removes files in ways that also work on Windows."""

import os
import shutil
import stat
from collections.abc import Callable


def link_or_copy(source: str | os.PathLike[str], place: str | os.PathLike[str]) -> None:
    """Windows allows a symbolic link only in Developer Mode. A copy is slower, and serves as well."""
    try:
        os.symlink(source, place, target_is_directory=os.path.isdir(source))
    except FileExistsError:
        raise
    except OSError:
        if os.path.isdir(source):
            shutil.copytree(source, place, ignore_dangling_symlinks=True)
        elif os.path.exists(source):
            shutil.copy2(source, place)


def remove_folder(folder: str) -> None:
    """Git's objects are read-only, and Windows deletes no such file."""

    def make_writable(remove: Callable[[str], object], path: str, _: object) -> None:
        if os.path.lexists(path):
            if not os.path.islink(path):
                os.chmod(path, stat.S_IRWXU)
            remove(path)

    shutil.rmtree(folder, onerror=make_writable)

"""What running a team's commands takes on Windows: a POSIX shell, and a way to end all that a command started."""

import errno
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def posix_shell() -> str:
    """The `sh` of Git for Windows. A shared lesson's command must mean there what it means on other systems."""
    git = shutil.which("git") or ""
    # `git.exe` lies in `cmd`, in `bin` or in `mingw64/bin`. Only `bin/sh.exe` puts the shell's own tools on PATH.
    places = (os.path.join(os.path.dirname(git), *[".."] * levels, "bin", "sh.exe") for levels in (1, 2) if git)
    shell = next(filter(os.path.isfile, places), None) or shutil.which("sh")
    if not shell:
        raise FileNotFoundError(errno.ENOENT, "install Git for Windows, whose shell runs commands", "sh.exe")
    return os.path.normpath(shell)


if sys.platform == "win32":
    import ctypes

    _EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE, _SET_QUOTA_AND_TERMINATE = 9, 0x2000, 0x101
    # The structure is taken as 32-bit words. Its flags are the fifth, and all else stays zero.
    _LIMIT_WORDS, _FLAGS_WORD = (36 if sys.maxsize > 2**32 else 28), 4

    @contextmanager
    def job_ended_afterwards(process: subprocess.Popen[bytes]) -> Iterator[None]:
        """A job holds the process and its children, also once it has exited. It ends with its handle, or with us."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        member = ctypes.c_void_p(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, process.pid))
        limits = (ctypes.c_uint32 * _LIMIT_WORDS)()
        limits[_FLAGS_WORD] = _KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, member)
        try:
            yield
        finally:
            kernel.CloseHandle(member)
            kernel.CloseHandle(job)
            process.kill()
            process.wait()

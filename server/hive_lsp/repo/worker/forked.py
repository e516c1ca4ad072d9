"""A worker that is a copy of this process, and so is spared starting Python. It offers what we use of `Popen`."""

import os
import signal
import sys
import threading
from contextlib import suppress

_PIPE_SIZE = 1 << 20  # the most that Linux grants by default


def can_fork() -> bool:
    """Elsewhere, and beside other threads, the copy could inherit a lock that nobody will release."""
    return sys.platform == "linux" and threading.active_count() == 1


class Forked:
    def __init__(self) -> None:
        (requests, to_worker), (from_worker, answers) = os.pipe(), os.pipe()
        self.returncode: int | None = None
        _widen(to_worker)
        # A parent that ignores this signal passes that on, and then no exit status could be read.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        self._pid = os.fork()
        for unused in (requests, answers) if self._pid else (to_worker, from_worker):
            os.close(unused)
        if not self._pid:
            _serve(requests, answers)
        self.stdin, self.stdout = os.fdopen(to_worker, "wb"), os.fdopen(from_worker, "rb")

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self) -> int | None:
        return self._reap(0)

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self._pid, signal.SIGKILL)

    def _reap(self, options: int) -> int | None:
        if self.returncode is None and (ended := os.waitpid(self._pid, options))[0]:
            self.returncode = os.waitstatus_to_exitcode(ended[1])
        return self.returncode


def _widen(pipe: int) -> None:
    """So that a file can be handed over while the worker is still importing."""
    if sys.platform == "linux":
        from fcntl import F_SETPIPE_SZ, fcntl

        with suppress(OSError):
            fcntl(pipe, F_SETPIPE_SZ, _PIPE_SIZE)


def _serve(requests: int, answers: int) -> None:
    try:
        for standard, source in enumerate((requests, answers, os.open(os.devnull, os.O_WRONLY))):
            os.dup2(source, standard)
        # Git would wait for ever for the end of a pipe that this copy holds open.
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        from hive_lsp.repo.worker.main import serve

        serve()
    finally:
        os._exit(2)

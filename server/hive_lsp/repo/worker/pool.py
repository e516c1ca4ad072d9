"""Starts worker processes, and tells what one was doing when it died."""

import atexit
import marshal
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar

from hive_lsp.repo.worker.forked import Forked, can_fork

Worker = subprocess.Popen[bytes] | Forked
T = TypeVar("T")

# Isolated, so that nothing in the checked repository can be imported.
_COMMAND = (
    "-I",
    "-S",
    "-c",
    "import sys; sys.path[:] = sys.argv[1:]; import hive_lsp.repo.worker.main as w; w.serve()",
)
_idle: list[Worker] = []
_alive: set[Worker] = set()


class _Thread(threading.local):
    def __init__(self) -> None:
        self.chores: list[Callable[[], object]] = []


_thread = _Thread()


class Death(NamedTuple):
    during: int | None  # the index that the worker last announced
    timed_out_after: float | None  # None for a crash


def warm_up(count: int = 1, *, fork: bool = False) -> None:
    """Starts workers now, so that they are ready by the time git has answered. Only our own program may `fork`."""
    while len(_idle) < count:
        _idle.append(Forked() if fork and can_fork() else _spawn())
        _alive.add(_idle[-1])


def hint(*request: Any) -> None:
    """A request that has no answer, for a forked worker only: another may not be reading yet."""
    if _idle and isinstance(process := _idle[-1], Forked):
        with suppress(OSError):
            process.stdin.write(marshal.dumps(request))
            process.stdin.flush()


@contextmanager
def meanwhile(chore: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Does a chore, which needs no worker, while this thread would wait in `ask`. Yields what gives its result."""
    result = cache(chore)
    _thread.chores.append(result)
    try:
        yield result
    finally:
        _thread.chores.pop()


def ask(*request: Any) -> tuple[dict[int, Any], Death | None]:
    """The results that arrived, by index. Threads may call this at once: each gets a worker of its own."""
    process = _take()
    assert process.stdin and process.stdout
    results: dict[int, Any] = {}
    during, deadline, started = None, float("inf"), time.monotonic()
    try:
        process.stdin.write(marshal.dumps(request))
        process.stdin.flush()
        for chore in reversed(_thread.chores):
            # Its failure is no worker's, and comes again to whoever asks for the result.
            with suppress(Exception):
                chore()
        while (message := marshal.load(process.stdout))[0] != "done":
            if message[0] == "start":
                during, deadline, started = message[1], message[2], time.monotonic()
            else:
                results[message[1]] = message[2]
    except (EOFError, ValueError, OSError):
        _stop(process)
        ended_by_timer = sys.platform != "win32" and process.returncode in (-signal.SIGPROF, -signal.SIGALRM)
        ended_on_windows = process.returncode == 1 and time.monotonic() - started > deadline
        timed_out = during is not None and (ended_by_timer or ended_on_windows)
        return results, Death(during, deadline if timed_out else None)
    _idle.append(process)
    return results, None


@contextmanager
def borrowed() -> Iterator[Worker]:
    """A worker for a conversation of the caller's own. An error ends it, since it may be halfway through one."""
    process = _take()
    try:
        yield process
    except BaseException:
        _stop(process)
        raise
    _idle.append(process)


def _take() -> Worker:
    with suppress(IndexError):
        while (process := _idle.pop()).poll() is not None:
            _stop(process)
        return process
    return _spawn()


def _spawn() -> Worker:
    process = subprocess.Popen(
        [sys.executable, *_COMMAND, *map(os.path.abspath, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    _alive.add(process)
    return process


def _stop(process: Worker) -> None:
    _alive.discard(process)
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()


@atexit.register
def stop_all() -> None:
    for process in list(_alive):
        process.kill()

"""Starts worker processes, and tells what one was doing when it died."""

import atexit
import marshal
import os
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any, NamedTuple

# Isolated, so that nothing in the checked repository can be imported.
_COMMAND = (
    "-I",
    "-S",
    "-c",
    "import sys; sys.path[:] = sys.argv[1:]; import hive_lsp.repo.worker_main as w; w.serve()",
)
_idle: list[subprocess.Popen[bytes]] = []
_alive: set[subprocess.Popen[bytes]] = set()


class Death(NamedTuple):
    during: int | None  # the index that the worker last announced
    timed_out_after: float | None  # None for a crash


def warm_up() -> None:
    """Starts a worker now, so that it is ready by the time git has answered."""
    if not _idle:
        _idle.append(_spawn())


def ask(*request: Any) -> tuple[dict[int, Any], Death | None]:
    """The results that arrived, by index. Threads may call this at once: each gets a worker of its own."""
    process = _take()
    assert process.stdin and process.stdout
    results: dict[int, Any] = {}
    during, deadline, started = None, float("inf"), time.monotonic()
    try:
        process.stdin.write(marshal.dumps(request))
        process.stdin.flush()
        while (message := marshal.load(process.stdout))[0] != "done":
            if message[0] == "start":
                during, deadline, started = message[1], message[2], time.monotonic()
            else:
                results[message[1]] = message[2]
    except (EOFError, ValueError, OSError):
        _stop(process)
        timed_out = time.monotonic() - started > deadline / 2 and process.returncode == 1
        return results, Death(during, deadline if timed_out else None)
    _idle.append(process)
    return results, None


def _take() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (process := _idle.pop()).poll() is not None:
            _stop(process)
        return process
    return _spawn()


def _spawn() -> subprocess.Popen[bytes]:
    process = subprocess.Popen(
        [sys.executable, *_COMMAND, *map(os.path.abspath, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "RUST_BACKTRACE": "0"},
    )
    _alive.add(process)
    return process


def _stop(process: subprocess.Popen[bytes]) -> None:
    _alive.discard(process)
    process.kill()
    with suppress(OSError), process:
        pass


@atexit.register
def stop_all() -> None:
    for process in list(_alive):
        process.kill()

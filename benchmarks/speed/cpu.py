"""Measures the processor time of a process with everything that it starts. It needs Linux.

As a script, it runs a command and prints what that cost. A fresh process has no peak of memory for it to inherit.
"""

import ctypes
import json
import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_PR_SET_CHILD_SUBREAPER = 36
_QUIET_SECONDS = 1.5
_QUIET_CPU = 0.015


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    exit_code: int
    output: str


def cost_of(command: list[str], folder: Path, stdin: str = "") -> Cost:
    measurer = [sys.executable, "-I", __file__, *command]
    done = subprocess.run(measurer, cwd=folder, input=stdin, stdout=subprocess.PIPE, text=True, check=True)
    return Cost(*json.loads(done.stdout))


def seconds_used(process: int) -> float:
    """So far, by a running process, its running children and those that have ended."""
    seconds = 0.0
    with suppress(FileNotFoundError, ProcessLookupError):  # a child or a thread has just ended
        fields = Path(f"/proc/{process}/stat").read_text("utf-8").rpartition(")")[2].split()
        seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
        for listing in Path(f"/proc/{process}/task").glob("*/children"):
            seconds += sum(seconds_used(int(child)) for child in listing.read_text("utf-8").split())
    return seconds


def seconds_once_quiet(process: int) -> float:
    """Waits until the process has nothing left to do."""
    used = seconds_used(process)
    while True:
        time.sleep(_QUIET_SECONDS)
        earlier, used = used, seconds_used(process)
        if abs(used - earlier) < _QUIET_CPU:
            return used


def _measure(command: list[str]) -> Cost:
    # The gate does not wait for its worker to end. Adopting it makes its time count.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, done.returncode, done.stdout)


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1:])))

"""Spares a commit or an agent the parts of starting and ending a process that it need not wait for."""

import gc
import os
import sys
from contextlib import suppress
from typing import Literal, NoReturn

from hive_lsp.errors import UserError


def hurry(gate: Literal["commit", "write"] | None = None) -> None:
    """Starts the worker and git, to be ready by the time the rest is imported. Collecting cycles only costs time."""
    gc.disable()
    from hive_lsp.repo import head_start, worker

    # Where either is needed, the failure comes again and is reported.
    with suppress(OSError, UserError):
        if gate:
            head_start.ask(gate)
        worker.warm_up(fork=True)


def leave(code: int) -> NoReturn:
    """Ends the process without freeing every object first."""
    from hive_lsp.repo import worker

    worker.stop_all()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)

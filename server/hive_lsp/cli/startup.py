"""Spares a commit or an agent the parts of starting and ending a process that it need not wait for."""

import gc
import os
import sys
from contextlib import suppress
from typing import Literal, NoReturn

from hive_lsp.errors import UserError


def prewarm(gate: Literal["commit", "write"] | None = None, *, workers: int = 1) -> None:
    """Starts the worker and git, to be ready by the time the rest is imported. Collecting cycles only costs time."""
    gc.disable()
    from hive_lsp.repo import prefetch
    from hive_lsp.repo.worker import pool

    # Where either is needed, the failure comes again and is reported.
    with suppress(OSError, UserError):
        if gate:
            prefetch.ask(gate)
        # The worker needs these too, and a copy of this process has them already.
        import hive_lsp.core.engine.kinds  # noqa: F401

        pool.warm_up(workers, fork=True)


def fast_exit(code: int) -> NoReturn:
    """Ends the process without freeing every object first."""
    from hive_lsp.repo.worker import pool

    pool.stop_all()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)

"""For the short commands that a commit or an agent waits on."""

import atexit
import gc
from contextlib import suppress


def hurry() -> None:
    """Starts the worker, to be ready by the time the rest is imported. Collecting cycles would only cost time."""
    gc.disable()
    atexit.register(gc.freeze)
    from hive_lsp.repo import worker

    # Where a worker is needed, the failure comes again and is reported.
    with suppress(OSError):
        worker.warm_up(fork=True)

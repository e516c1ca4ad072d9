"""Ctrl-C reaches only the main thread. Another puts an event here, and is interrupted alike once that is set."""

import threading
from contextvars import ContextVar

stop_signal: ContextVar[threading.Event | None] = ContextVar("stop_signal", default=None)


def interrupt_if_stopped() -> None:
    if (stop := stop_signal.get()) and stop.is_set():
        raise KeyboardInterrupt

"""What one run may spend. All of its tasks share it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hive_lsp.core.text.terminal import plural
from hive_lsp.errors import Refusal


class BudgetSpent(Refusal):
    """The run has to end here."""


class Budget:
    """None is no limit."""

    def __init__(self, most_calls: int | None, most_minutes: float | None) -> None:
        self.stop = threading.Event()  # ends every agent and gate; Ctrl-C sets it too
        self.time_is_up: str | None = None  # the reason to give, once that is why `stop` is set
        self._most_calls, self._most_minutes = most_calls, most_minutes
        self._calls, self._seconds = 0, 0.0
        self._lock = threading.Lock()

    def take_call(self) -> None:
        """Counts one start of an agent. When none is left, those that are at work may still finish."""
        with self._lock:
            if self._calls == self._most_calls:
                raise BudgetSpent(f"the run has used its {plural(self._calls, 'agent call')} (max_agent_calls)")
            self._calls += 1

    @contextmanager
    def counting_time(self) -> Iterator[None]:
        """Only time inside this block counts, so that waiting for the user's answer costs nothing."""
        if self._most_minutes is None:
            yield
            return
        started = time.monotonic()
        timer = threading.Timer(min(self._most_minutes * 60 - self._seconds, threading.TIMEOUT_MAX), self._end)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            self._seconds += time.monotonic() - started

    def _end(self) -> None:
        if not self.stop.is_set():
            self.time_is_up = f"the run has used its {self._most_minutes:g} min (max_minutes)"
            self.stop.set()

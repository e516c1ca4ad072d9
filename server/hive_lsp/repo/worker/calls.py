"""Runs a whole function in a worker, for code that compiles and matches patterns as it goes, such as the learner.

The function's arguments are copied to the worker. An argument that is itself a function stays in this process, and the
worker calls it from there. That is how code without access to files reads the repository.
"""

import marshal
import pickle
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, TypeVarTuple

from hive_lsp.errors import UserError
from hive_lsp.repo.worker import pool

# The function is ended when it has worked this long without returning or calling back.
DEADLINE = 30.0

Arguments = TypeVarTuple("Arguments")
Answer = TypeVar("Answer")

_seconds_in_workers: list[float] = []


class WorkerDied(UserError):
    """The function hung or crashed."""


def call_in_worker(function: Callable[[*Arguments], Answer], *args: *Arguments) -> Answer:
    """`function` must be defined at the top of a module, so that the worker can import it."""
    given: list[Any] = [*args]
    callbacks = {position: argument for position, argument in enumerate(given) if callable(argument)}
    values = [None if position in callbacks else argument for position, argument in enumerate(given)]
    with pool.borrowed() as worker:
        reply: Any = ("call", pickle.dumps((function, values)), list(callbacks), DEADLINE)
        while (message := _exchange(worker, reply))[0] == "callback":
            _, position, arguments = message
            reply = pickle.dumps(callbacks[position](*pickle.loads(arguments)))
        _exchange(worker, None)  # the worker's "done"
    outcome, content, seconds = message
    _seconds_in_workers.append(seconds)
    if outcome == "raised":
        raise RuntimeError(f"{function.__name__} failed in the worker:\n{content}")
    answer: Answer = pickle.loads(content)
    return answer


def cpu_seconds() -> float:
    """The processor time of this process and of the calls that it has had workers make."""
    return time.process_time() + sum(_seconds_in_workers)


def _exchange(worker: pool.Worker, request: Any) -> Any:
    """Sends the request, if there is one, and returns the worker's next message."""
    assert worker.stdin and worker.stdout
    try:
        if request is not None:
            worker.stdin.write(marshal.dumps(request))
            worker.stdin.flush()
        return marshal.load(worker.stdout)
    except (EOFError, ValueError, OSError):
        raise WorkerDied(
            f"matching this code crashed, or made no progress for {DEADLINE:g} s; try fewer or smaller files"
        ) from None


def answer_call(send: Callable[..., None], receive: Callable[[], bytes], request: bytes, callbacks: list[int]) -> None:
    """The worker's side of `call_in_worker`."""

    def call_back(position: int, *arguments: Any) -> Any:
        send("callback", position, pickle.dumps(arguments))
        return pickle.loads(receive())

    started = time.process_time()
    function, values = pickle.loads(request)
    for position in callbacks:
        values[position] = partial(call_back, position)
    try:
        outcome: tuple[str, bytes | str] = ("returned", pickle.dumps(function(*values)))
    except Exception:
        outcome = ("raised", traceback.format_exc())
    send(*outcome, time.process_time() - started)

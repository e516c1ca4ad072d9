"""The worker process. It answers requests on stdin until that closes."""

import faulthandler
import gc
import marshal
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hive_lsp.core.engine.hit import Job, Probe, result_record
from hive_lsp.core.engine.kinds import find_fault
from hive_lsp.core.engine.matching import forget, match_job, prepare
from hive_lsp.core.memory.model import Sensor

_MEMORY_LIMIT = 4 << 30
_BACKSTOP = 300.0  # seconds on the clock, for a worker that gets no processor time at all
_WINDOWS_PATIENCE = 5  # it has no timer for processor time, so the clock gets this many times as long
_requests, _answers, _log = os.fdopen(0, "rb", closefd=False), os.fdopen(1, "wb", closefd=False), 2


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["RUST_BACKTRACE"] = "0"
    # What has been imported stays, so no collection need look at it.
    gc.freeze()
    gc.enable()
    _limit_resources()
    verbs: dict[str, Callable[..., None]] = {
        "parse": _parse,
        "match": _match,
        "match-and-keep": _match,  # the tree, for a second request
        "forget": lambda: None,
        "validate": _validate,
        "call": _call,
    }
    while True:
        try:
            verb, *arguments = marshal.load(_requests)
        except EOFError:
            return
        verbs[verb](*arguments)
        _lift_deadline()
        if verb != "parse":
            _send("done", None, None)
        # Freeing a tree takes time too, and nobody waits for it here.
        if verb not in ("parse", "match-and-keep"):
            forget()


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        # A timer's signal must end the process, whatever the parent did with it.
        for ending in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(ending, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [ending])
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_LIMIT, _MEMORY_LIMIT))


def _send(*message: Any, flush: bool = True) -> None:
    _answers.write(marshal.dumps(message))
    if flush:
        _answers.flush()


def _start(index: int, seconds: float) -> None:
    _send("start", index, seconds)
    _end_after(seconds)


def _end_after(seconds: float) -> None:
    """Ends this process once it has used that much processor time, so that a busy machine gives the same verdict.

    A hung matcher holds the GIL and runs no handler. Neither timer needs either, and both outlive a dead parent.
    """
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(seconds * _WINDOWS_PATIENCE, exit=True, file=_log)
    else:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, seconds + _BACKSTOP)


def _lift_deadline() -> None:
    if sys.platform == "win32":
        faulthandler.cancel_dump_traceback_later()
    else:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


def _parse(path: str, text: str, language: str, seconds: float) -> None:
    _end_after(seconds)
    prepare(path, text, language)


def _match(path: str, text: str, probes: list[Any], deadlines: list[float], combine: bool) -> None:
    """The last deadline is for the work that the probes share."""
    job = Job(path, text, [Probe(Sensor(*sensor), *rest) for sensor, *rest in probes])
    for index, result in match_job(job, lambda index: _start(index, deadlines[index]), combine=combine):
        _send("result", index, result_record(result), flush=False)


def _validate(sensors: list[Any], seconds: float) -> None:
    for index, sensor in enumerate(sensors):
        _start(index, seconds)
        fault = find_fault(Sensor(*sensor))
        _send("result", index, fault and tuple(fault), flush=False)


def _call(request: bytes, callbacks: list[int], seconds: float) -> None:
    from hive_lsp.repo.worker.calls import answer_call

    def receive() -> Any:
        _lift_deadline()
        reply = marshal.load(_requests)
        _end_after(seconds)
        return reply

    _end_after(seconds)
    answer_call(_send, receive, request, callbacks)

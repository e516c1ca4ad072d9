"""The worker process. It answers requests on stdin until that closes."""

import faulthandler
import marshal
import signal
import sys
from contextlib import suppress
from typing import Any

from hive_lsp.engine.hit import Job, Probe, result_record
from hive_lsp.engine.matching import match_job
from hive_lsp.memory.model import Sensor

_MEMORY_LIMIT = 4 << 30


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _limit_resources()
    while True:
        try:
            verb, *arguments = marshal.load(sys.stdin.buffer)
        except EOFError:
            return
        (_match if verb == "match" else _validate)(*arguments)
        faulthandler.cancel_dump_traceback_later()
        _send("done", None, None)


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_LIMIT, _MEMORY_LIMIT))


def _send(*message: Any, flush: bool = True) -> None:
    sys.stdout.buffer.write(marshal.dumps(message))
    if flush:
        sys.stdout.buffer.flush()


def _start(index: int, seconds: float) -> None:
    _send("start", index, seconds)
    # A hung matcher holds the GIL and ignores signals. This watchdog needs neither, and outlives a dead parent.
    faulthandler.dump_traceback_later(seconds, exit=True)


def _match(path: str, text: str, probes: list[Any], deadlines: list[float], combine: bool) -> None:
    """The last deadline is for the work that the probes share."""
    job = Job(path, text, [Probe(Sensor(*sensor), language, need) for sensor, language, need in probes])
    for index, result in match_job(job, lambda index: _start(index, deadlines[index]), combine=combine):
        _send("result", index, result_record(result), flush=False)


def _validate(sensors: list[Any], seconds: float) -> None:
    from hive_lsp.engine.validation import find_fault

    for index, sensor in enumerate(sensors):
        _start(index, seconds)
        fault = find_fault(Sensor(*sensor))
        _send("result", index, fault and tuple(fault), flush=False)

"""Long work in a thread of its own, with progress that the client can cancel."""

import asyncio
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.worker.runner import Progress
from hive_lsp.repo.worker.stopping import stop_signal

T = TypeVar("T")


class _StoppedError(Exception):
    """Unwinds work whose answer nobody waits for."""


async def with_progress(
    server: HiveServer, title: str, work: Callable[[Progress], T], *, cancellable: bool = True, counted: bool = True
) -> T | None:
    """None where the client cancels the progress or the request, which also ends the commands that the work runs."""
    loop, token, stopped = asyncio.get_running_loop(), str(uuid.uuid4()), threading.Event()
    shown = await _begin(server, token, title, cancellable, counted)
    percent = -1

    def report(value: lsp.WorkDoneProgressReport) -> None:
        if not stopped.is_set():
            server.work_done_progress.report(token, value)

    def progress(done: int, total: int) -> None:
        nonlocal percent
        if stopped.is_set():
            raise _StoppedError
        if shown and done * 100 // total > percent:
            percent = done * 100 // total
            value = lsp.WorkDoneProgressReport(message=f"{done:,} of {total:,} files", percentage=percent)
            loop.call_soon_threadsafe(report, value)

    # Not the loop's own threads: the loop waits for those when the editor quits.
    thread = ThreadPoolExecutor(1, initializer=stop_signal.set, initargs=(stopped,))
    working = loop.run_in_executor(thread, work, progress)
    cancellations = [_request(server), *([server.work_done_progress.tokens[token]] if shown else [])]
    try:
        await asyncio.wait([working, *map(asyncio.wrap_future, cancellations)], return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else None
    finally:
        stopped.set()
        thread.shutdown(wait=False)
        working.cancel()
        if shown:
            server.work_done_progress.end(token, lsp.WorkDoneProgressEnd())


def _request(server: HiveServer) -> "Future[Any]":
    """On `$/cancelRequest` pygls cancels and drops this future, but leaves the command's own task running."""
    if server.protocol.msg_id is None:  # a follow-up, which no request waits for
        return Future()
    if (request := server.protocol._request_futures.get(server.protocol.msg_id)) is None:
        request = Future()
        request.cancel()
    return request


async def _begin(server: HiveServer, token: str, title: str, cancellable: bool, counted: bool) -> bool:
    if not server.client.shows_progress:
        return False
    try:
        await server.work_done_progress.create_async(token)
    except JsonRpcException:
        return False
    percentage = 0 if counted else None
    server.work_done_progress.begin(
        token, lsp.WorkDoneProgressBegin(title, cancellable=cancellable, percentage=percentage)
    )
    return True

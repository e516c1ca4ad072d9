"""What the server keeps must not grow with the number of keystrokes."""

import asyncio

from lsprotocol import types as lsp

from hive_lsp.lsp.server import HiveServer
from hive_lsp.lsp.watch import watch


async def test_handled_notifications_are_forgotten():
    server = HiveServer()
    kept = server.protocol._request_futures
    server.protocol.handle_message(lsp.SetTraceNotification(lsp.SetTraceParams(lsp.TraceValue.Off)))
    assert kept, "pygls no longer keeps them, so `forget_handled` can go"
    watching = asyncio.ensure_future(watch(server))
    async with asyncio.timeout(60):
        while kept:
            await asyncio.sleep(0.05)
    watching.cancel()

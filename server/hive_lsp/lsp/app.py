"""Puts the server together, and runs it on stdio."""

import gc
import logging
import os
import sys
from typing import NoReturn

from hive_lsp.lsp import (
    actions,
    anchor_renames,
    blocking,
    briefing,
    capture,
    commands,
    commands_scan,
    commands_setup,
    fix_all,
    hover,
    lenses,
    matches,
    memory_language,
    memory_links,
    notebook_sync,
    renames,
    sync,
    watch,
)
from hive_lsp.lsp.server import HiveServer
from hive_lsp.repo.worker import pool

_FEATURES = (
    sync,
    notebook_sync,
    watch,
    hover,
    actions,
    lenses,
    memory_language,
    memory_links,
    renames,
    anchor_renames,
    briefing,
    capture,
    blocking,
    matches,
    fix_all,
    commands,
    commands_scan,
    commands_setup,
)


class _OneLine(logging.Formatter):
    """pygls logs a traceback for every request that is answered with an error, and editors show this log."""

    def format(self, record: logging.LogRecord) -> str:
        cause = f": {record.exc_info[1]!r}" if record.exc_info else ""
        headline = record.getMessage().partition("\n")[0]
        return f"hive-lsp: {headline}{cause}"


def serve() -> NoReturn:
    log = logging.StreamHandler()
    if not os.environ.get("HIVE_LSP_DEBUG"):
        log.setFormatter(_OneLine())
    logging.basicConfig(level=logging.WARNING, handlers=[log])
    # A request changes threads a few times, and each time would wait 5 ms for a scan to let go.
    sys.setswitchinterval(0.0005)
    # Loading many memories makes many lasting objects, which the collector would otherwise walk again and again.
    gc.set_threshold(50_000)
    server = HiveServer()
    for feature in _FEATURES:
        feature.register(server)
    try:
        server.start_io()
    finally:
        pool.stop_all()
    # A thread may still be waiting on git or on stdin, and the server must not outlive its editor.
    os._exit(server.protocol.exit_code)

"""Reads an agent's hook call from stdin, and prints the answer."""

import sys

from hive_lsp.cli.output import remark
from hive_lsp.cli.startup import prewarm


def answer_hook(event: str | None = None, fault: str | None = None, *, is_users: bool = False) -> int:
    prewarm("write")
    import json

    from hive_lsp.features.agents.hooks.app import respond
    from hive_lsp.features.agents.hooks.payload import MAX_PAYLOAD_SIZE

    data = sys.stdin.buffer.read(MAX_PAYLOAD_SIZE + 1) if sys.stdin and not sys.stdin.isatty() else b""
    answer, notice = respond(data, event, fault, is_users=is_users)
    print(json.dumps(answer))
    if notice:
        remark(notice)
    return 0

"""Answer a coding agent's hook, whose payload comes on stdin.

`hive-lsp init` wires this into Claude Code, Codex, Cursor, Gemini CLI, Copilot and Cline.
It always exits 0, and answers in the dialect of the payload.

example:
  echo '{"hook_event_name": "Stop", "session_id": "try"}' | hive-lsp hook
"""

import argparse
import json
import os
import sys
from collections.abc import Sequence

from hive_lsp.cli.options import add_root, help_formatter
from hive_lsp.cli.output import remark
from hive_lsp.cli.startup import hurry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--event", help="for payloads that name none: start, prompt, before, after or stop")


def run(args: argparse.Namespace) -> int:
    return _answer(args.event)


def run_leniently(arguments: Sequence[str]) -> int:
    """A usage error would exit 2, which agents take for a denial of every tool."""
    parser = argparse.ArgumentParser(
        add_help=False, allow_abbrev=False, exit_on_error=False, formatter_class=help_formatter
    )
    add_root(parser)
    add_arguments(parser)
    try:
        args, unknown = parser.parse_known_args(arguments)
        os.chdir(getattr(args, "root", "."))
    except (argparse.ArgumentError, OSError) as error:
        return _answer(None, str(error))
    return _answer(args.event, f"unknown argument {' '.join(unknown)}" if unknown else None)


def _answer(event: str | None, fault: str | None = None) -> int:
    hurry()
    hurry()
    from hive_lsp.hooks.app import respond
    from hive_lsp.hooks.payload import MAX_PAYLOAD_SIZE

    data = sys.stdin.buffer.read(MAX_PAYLOAD_SIZE + 1) if sys.stdin and not sys.stdin.isatty() else b""
    answer, notice = respond(data, event, fault)
    print(json.dumps(answer))
    if notice:
        remark(notice)
    return 0

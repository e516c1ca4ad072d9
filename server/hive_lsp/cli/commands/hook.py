"""Answer a coding agent's hook, whose payload comes on stdin.

`hive-lsp init` wires this into the agents' settings.
It always exits 0, and answers in the dialect of the payload.

example:
  echo '{"hook_event_name": "Stop", "session_id": "try"}' | hive-lsp hook
"""

import argparse
import os
from collections.abc import Sequence

from hive_lsp.cli.agent_hook import answer_hook
from hive_lsp.cli.options import add_root, help_formatter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--event", help="for payloads that name none: start, prompt, before, after, failure, stop")
    parser.add_argument("--user", action="store_true", help="the call comes from your own settings, not a project's")


def run(args: argparse.Namespace) -> int:
    return answer_hook(args.event, is_users=args.user)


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
        return answer_hook(None, str(error))
    return answer_hook(args.event, f"unknown argument {' '.join(unknown)}" if unknown else None, is_users=args.user)

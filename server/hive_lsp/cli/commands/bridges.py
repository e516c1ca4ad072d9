"""Keep the team's lessons current in the instruction files of coding agents.

examples:
  hive-lsp bridges list
  hive-lsp bridges sync --only agents,zed
  hive-lsp bridges sync --check
"""

import argparse
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from hive_lsp.cli.options import CommaList, add_format, add_subcommand
from hive_lsp.cli.output import print_json, remark
from hive_lsp.core.text.terminal import one_line

if TYPE_CHECKING:
    from hive_lsp.features.agents.bridges import Bridge

_DONE = {"missing": "written", "stale": "updated", "obsolete": "removed"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    add_format(add_subcommand(commands, "list", _list))
    sync = add_subcommand(commands, "sync", _sync)
    which = sync.add_mutually_exclusive_group()
    which.add_argument("--only", action=CommaList, metavar="A,B", help="these agents, as `bridges list` names them")
    which.add_argument("--all", action="store_true", help="every agent, whether or not the repository shows it")
    sync.add_argument("--check", action="store_true", help="write nothing, and exit 1 if a file is out of date")
    add_format(sync)


def _list(args: argparse.Namespace) -> int:
    """Show each agent's instruction files, and whether they are current.

    example:
      hive-lsp bridges list --json
    """
    from hive_lsp.features.agents.bridges import list_bridges
    from hive_lsp.repo.git import find_repo

    _print(list_bridges(find_repo()), args.format, {})
    return 0


def _sync(args: argparse.Namespace) -> int:
    """Write the marked section of the instruction files. Text outside the markers is kept.

    Without options, it serves the agents that the repository shows signs of, or else AGENTS.md.

    example:
      hive-lsp bridges sync --only windsurf,aider
    """
    from hive_lsp.features.agents.bridges import sync
    from hive_lsp.repo.git import find_repo

    bridges = sync(find_repo(), args.only or (), every=args.all, check=args.check)
    _print(bridges, args.format, {} if args.check else _DONE)
    if not args.check:
        return 2 if any(bridge.problem for bridge in bridges) else 0
    if has_drifted := any(bridge.state != "current" for bridge in bridges):
        remark("The instruction files are out of date: run `hive-lsp bridges sync`, and commit the result.")
    return int(has_drifted)


def _print(bridges: Sequence["Bridge"], output_format: str, words: Mapping[str, str]) -> None:
    """`words` replaces the names of states."""
    if output_format == "json":
        listed = [bridge._asdict() | {"state": words.get(bridge.state, bridge.state)} for bridge in bridges]
        print_json({"version": 1, "bridges": listed})
        return
    for bridge in bridges:
        problem = f" is left as it is: {bridge.problem}" if bridge.problem else ""
        print(f"{bridge.agent:<9} {words.get(bridge.state, bridge.state):<9} {one_line(bridge.path + problem)}")

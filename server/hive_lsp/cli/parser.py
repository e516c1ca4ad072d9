"""Parses the arguments, and runs the command that they name."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from hive_lsp import __version__
from hive_lsp.cli import commands
from hive_lsp.cli.options import Parser, add_command, add_root, help_formatter

_DESCRIPTION = """A team's lessons, shown where the code is written and enforced at the commit.

examples:
  hive-lsp init
  hive-lsp learn --why "One hung carrier held every worker for an hour."
  hive-lsp check"""
_EPILOG = "Exit codes: 0 done or passed, 1 refused, 2 could not do the job."


def command_names() -> list[str]:
    entries = os.listdir(commands.__path__[0])
    return sorted(name.removesuffix(".py").rstrip("_") for name in entries if name[0].isalpha())


def build_parser(names: Sequence[str]) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = Parser(
        prog="hive-lsp", description=_DESCRIPTION, epilog=_EPILOG, formatter_class=help_formatter
    )
    parser.add_argument("--version", action="version", version=f"hive-lsp {__version__}")
    add_root(parser)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in names:
        # `import` is a keyword, so its module ends in an underscore.
        module = import_module(f"{commands.__name__}.{'import_' if name == 'import' else name}")
        command = add_command(subparsers, name, module.__doc__ or "")
        command.set_defaults(run=getattr(module, "run", None))
        module.add_arguments(command)
    return parser


def parse_and_run(arguments: list[str]) -> int:
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from hive_lsp.cli.commands.hook import run_leniently

        return run_leniently(arguments[1:])
    names = command_names()
    parser = build_parser(arguments[:1] if arguments and arguments[0] in names else names)
    args, unknown = parser.parse_known_args(arguments)
    command = getattr(args, "usage_of", parser)
    if unknown:
        command.error(f"unrecognized arguments: {' '.join(unknown)}")
    if not getattr(args, "run", None):
        command.print_help(sys.stderr)
        return 2
    if "root" in args:
        os.chdir(args.root)
    return int(args.run(args))

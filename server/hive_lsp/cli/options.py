"""The options that commands share."""

import argparse
from collections.abc import Callable, Sequence
from typing import NoReturn

from hive_lsp.cli.output import remark

Run = Callable[[argparse.Namespace], int]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from hive_lsp.cli.usage import usage_error

        remark(usage_error(self, message))
        self.exit(2)


def help_formatter(prog: str) -> argparse.HelpFormatter:
    """With a fixed width: asking for the terminal's imports shutil, on every run."""
    return argparse.RawDescriptionHelpFormatter(prog, width=100)


def add_command(
    commands: "argparse._SubParsersAction[argparse.ArgumentParser]", name: str, doc: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=doc.partition("\n")[0], description=doc, formatter_class=help_formatter)
    parser.set_defaults(usage_of=parser)
    add_root(parser)
    return parser


def add_subcommand(
    commands: "argparse._SubParsersAction[argparse.ArgumentParser]", name: str, run: Run
) -> argparse.ArgumentParser:
    """The docstring of `run` is the help."""
    from inspect import cleandoc

    parser = add_command(commands, name, cleandoc(run.__doc__ or ""))
    parser.set_defaults(run=run)
    return parser


def add_root(parser: argparse.ArgumentParser) -> None:
    """`main` changes to that folder, so commands just use the current one."""
    parser.add_argument("--root", metavar="DIR", default=argparse.SUPPRESS, help="run as if started in DIR")


def add_format(parser: argparse.ArgumentParser, formats: Sequence[str] = ("text", "json")) -> None:
    parser.add_argument("--format", type=str.lower, choices=formats, default="text", help="how to print the result")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="short for --format json")


class CommaList(argparse.Action):
    """Takes `a,b`, `a b` (with `nargs="+"`) and the option repeated. A comma inside `{a,b}` belongs to a glob."""

    def __call__(self, _: object, namespace: argparse.Namespace, values: object, option: str | None = None) -> None:
        import re

        given = values if isinstance(values, list) else [str(values)]
        items = [item.strip() for value in given for item in re.split(r",(?![^{}]*\})", value) if item.strip()]
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest) or ()), *items])

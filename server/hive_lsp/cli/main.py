"""Parses the arguments, runs one command, and turns whatever goes wrong into a message and an exit code."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from hive_lsp import __version__
from hive_lsp.cli import commands
from hive_lsp.cli.options import Parser, add_command, add_root, help_formatter
from hive_lsp.cli.output import remark
from hive_lsp.errors import Refusal, UserError

_DESCRIPTION = """A team's lessons, shown where the code is written and enforced at the commit.

examples:
  hive-lsp init
  hive-lsp learn --why "One hung carrier held every worker for an hour."
  hive-lsp check"""
_EPILOG = "Exit codes: 0 done or passed, 1 refused, 2 could not do the job."
_INTERRUPTED = 130
_ADVICE: dict[int | None, str] = {
    errno.ENOENT: "; check the spelling, and that you are in the right folder",
    errno.ENOTDIR: "; name a folder",
    errno.EISDIR: "; name a file",
    errno.EROFS: "; work in a copy that can be written",
    **dict.fromkeys((errno.EACCES, errno.EPERM), "; check its owner and its permissions"),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "; free some space, and try again"),
}


def command_names() -> list[str]:
    files = os.listdir(commands.__path__[0])
    return sorted(name[:-3].rstrip("_") for name in files if name.endswith(".py") and not name.startswith("_"))


def build_parser(names: Sequence[str]) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = Parser(
        prog="hive-lsp", description=_DESCRIPTION, epilog=_EPILOG, formatter_class=help_formatter
    )
    parser.add_argument("--version", action="version", version=f"hive-lsp {__version__}")
    add_root(parser)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in names:
        # `import` is a keyword, so its module ends in an underscore.
        module = import_module(f"{commands.__name__}.{name}{'_' * (name == 'import')}")
        command = add_command(subparsers, name, module.__doc__ or "")
        command.set_defaults(run=getattr(module, "run", None))
        module.add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    _prepare_streams()
    try:
        code = _run(arguments)
        sys.stdout.flush()
    except UserError as error:
        remark(f"hive-lsp: {error}")
        return 1 if isinstance(error, Refusal) else 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except OSError as error:
        remark(f"hive-lsp: {_explained(error)}")
        return 2
    except Exception as error:
        if os.environ.get("HIVE_LSP_DEBUG"):
            raise
        remark(f"hive-lsp: internal error: {error!r}. Run it again with HIVE_LSP_DEBUG=1, and report what that prints.")
        return 2
    return code


def _prepare_streams() -> None:
    # A scheduler or a graphical client may start us with a stream closed.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _explained(error: OSError) -> str:
    cause = error.strerror or str(error)
    # `tempfile` reports a full or read-only disk as a missing file.
    if cause.startswith("No usable temporary directory"):
        return "no temporary folder can be written; free some space, or set TMPDIR to another folder"
    return (f"{error.filename}: {cause}" if error.filename else cause) + _ADVICE.get(error.errno, "")


def _run(arguments: list[str]) -> int:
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

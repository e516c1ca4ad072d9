"""Runs one command, and turns whatever goes wrong into a message and an exit code."""

import errno
import io
import os
import sys
from collections.abc import Sequence

from hive_lsp.cli.output import remark
from hive_lsp.cli.parser import parse_and_run
from hive_lsp.cli.startup import fast_exit
from hive_lsp.errors import Refusal, UserError

_INTERRUPTED = 130
_ADVICE: dict[int | None, str] = {
    errno.ENOENT: "; check the spelling, and that you are in the right folder",
    errno.ENOTDIR: "; name a folder",
    errno.EISDIR: "; name a file",
    errno.EROFS: "; work in a copy that can be written",
    **dict.fromkeys((errno.EACCES, errno.EPERM), "; check its owner and its permissions"),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "; free some space, and try again"),
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    code = _exit_code(arguments)
    if argv is None and arguments[:1] in (["check"], ["hook"]):
        fast_exit(code)
    return code


def _exit_code(arguments: list[str]) -> int:
    _prepare_streams()
    try:
        code = parse_and_run(arguments)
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
            # A pipe or a file gets UTF-8 and LF, where Windows would write its code page and CRLF.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")


def _explained(error: OSError) -> str:
    cause = error.strerror or str(error)
    # `tempfile` reports a full or read-only disk as a missing file.
    if cause.startswith("No usable temporary directory"):
        return "no temporary folder can be written; free some space, or set TMPDIR to another folder"
    return (f"{error.filename}: {cause}" if error.filename else cause) + _ADVICE.get(error.errno, "")

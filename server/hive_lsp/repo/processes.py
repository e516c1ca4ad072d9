"""Runs a team's own commands: with a time limit, a bounded output, and no process left behind."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

from hive_lsp.repo import windows
from hive_lsp.repo.worker.stopping import interrupt_if_stopped

_ALLOWED = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|TZ|LANG|LANGUAGE|LC_\w+|TMPDIR|TMP|TEMP|TERM|COLORTERM|NO_COLOR|COLUMNS|LINES|CI"
    r"|XDG_(CACHE|CONFIG|DATA|STATE)_HOME|SSL_CERT_(FILE|DIR)|(DY)?LD_LIBRARY_PATH|PKG_CONFIG_PATH|CC|CXX|SDKROOT"
    r"|PYTHON(PATH|HOME|UTF8|IOENCODING|HASHSEED|DONTWRITEBYTECODE|USERBASE)|VIRTUAL_ENV|CONDA_PREFIX"
    r"|PYENV_(ROOT|VERSION)|NODE_(PATH|ENV|OPTIONS|EXTRA_CA_CERTS)|NVM_(DIR|BIN)|(VOLTA|PNPM)_HOME"
    r"|GO(PATH|ROOT|CACHE|MODCACHE|FLAGS|TOOLCHAIN)|CARGO_(HOME|TARGET_DIR)|RUSTUP_(HOME|TOOLCHAIN)"
    r"|(JAVA|MAVEN|M2|GRADLE_USER|ANDROID)_HOME|DOTNET_ROOT|GEM_(HOME|PATH)|BUNDLE_PATH|RBENV_(ROOT|VERSION)"
    r"|(ASDF|MISE)_DATA_DIR|ASDF_DIR|SYSTEMROOT|WINDIR|COMSPEC|PATHEXT|USERPROFILE|(LOCAL)?APPDATA|PROGRAMFILES"
)
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_KEPT_BYTES = 256 * 1024
_GRACE_SECONDS = 2
_NOT_EXECUTABLE, _NOT_FOUND = 126, 127


class Outcome(NamedTuple):
    code: int | None  # None after a time-out
    output: str  # the end of stdout and stderr together, without colours
    seconds: float

    @property
    def unrunnable(self) -> str | None:
        """Why the exit code says nothing about the code under test, if so."""
        return {
            None: f"it timed out after {self.seconds:.3g} s",
            _NOT_EXECUTABLE: "it is not executable (exit 126)",
            _NOT_FOUND: "a program was not found (exit 127)",
        }.get(self.code)

    def tail(self, lines: int = 20, width: int = 300) -> str:
        return "\n".join(line[:width] for line in self.output.strip("\n").rstrip().split("\n")[-lines:])


def allowed_environment() -> dict[str, str]:
    """What a command needs to find its tools, and no token."""
    return {name: value for name, value in os.environ.items() if _ALLOWED.fullmatch(name)}


def run_process(
    command: str | Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    *,
    stdin: str = "",
    timeout: float | None = None,
) -> Outcome:
    """A string goes to a POSIX shell, on every system."""
    interrupt_if_stopped()
    started = time.monotonic()
    with tempfile.TemporaryFile() as given:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                [_shell(), "-c", command] if isinstance(command, str) else command,
                cwd=cwd,
                env=env,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            code = _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE
            return Outcome(code, f"{error.filename}: {error.strerror}", 0)
    kept = bytearray()
    reader = threading.Thread(target=_keep_end, args=(process.stdout, kept), daemon=True)
    with _group_ended_afterwards(process):
        reader.start()
        exit_code = _wait(process, timeout)
    # A daemon that left the group may hold the pipe for ever.
    reader.join(_GRACE_SECONDS)
    output = _TERMINAL_CODES.sub("", kept.decode(errors="replace")).replace("\r\n", "\n").replace("\r", "\n")
    return Outcome(exit_code, output, timeout if exit_code is None and timeout else time.monotonic() - started)


def _shell() -> str:
    return windows.posix_shell() if sys.platform == "win32" else "/bin/sh"


def _keep_end(pipe: IO[bytes], kept: bytearray) -> None:
    with pipe:
        while chunk := os.read(pipe.fileno(), 65536):
            kept += chunk
            del kept[:-_KEPT_BYTES]


def _wait(process: subprocess.Popen[bytes], timeout: float | None) -> int | None:
    deadline = float("inf") if timeout is None else time.monotonic() + timeout
    while time.monotonic() < deadline:
        interrupt_if_stopped()
        with suppress(subprocess.TimeoutExpired):
            return process.wait(0.05)
    return process.poll()


@contextmanager
def _group_ended_afterwards(process: subprocess.Popen[bytes]) -> Iterator[None]:
    if sys.platform == "win32":
        with windows.job_ended_afterwards(process):
            yield
        return
    # The reaper acts when its stdin closes, which happens even if this process is killed outright.
    reaper = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{process.pid}"]
    quiet = subprocess.DEVNULL
    watching = subprocess.Popen(reaper, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
    try:
        yield
    finally:
        with watching, suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(_GRACE_SECONDS)
        process.wait()


@contextmanager
def interruptible() -> Iterator[None]:
    """Being terminated, or losing the terminal, unwinds the stack as Ctrl-C does, so that cleaning up happens."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)

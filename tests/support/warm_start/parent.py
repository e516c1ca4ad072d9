"""Imports all of hive-lsp, and then forks once for each launcher. It ends when its input does."""

import atexit
import gc
import importlib
import marshal
import os
import pkgutil
import select
import signal
import socket
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress

import hive_lsp
from hive_lsp.cli.main import main
from hive_lsp.core.syntax.grammars import language
from hive_lsp.core.syntax.languages import LANGUAGES

_IMPORTED_LATE = ("ahocorasick_rs", "filelock", "platformdirs", "resource", "rich.console", "rich.progress")


def serve(address):
    for module in pkgutil.walk_packages(hive_lsp.__path__, "hive_lsp."):
        if module.name != "hive_lsp.__main__":
            importlib.import_module(module.name)
    for name in _IMPORTED_LATE:
        importlib.import_module(name)
    for record in LANGUAGES.values():
        if record.grammar:
            language(record.name)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as connection:
                if not os.fork():
                    listener.close()
                    supervise(connection)


def supervise(connection):
    """Runs the program, and reports its exit code. If the launcher is killed, so is the program."""
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _, streams, _, _ = socket.recv_fds(connection, 1, 3)
        with connection.makefile("rb") as file:
            request = marshal.load(file)
        if not (child := os.fork()):
            connection.close()
            run(streams, *request)
        for stream in streams:
            os.close(stream)
        threading.Thread(target=kill_when_closed, args=(connection, child), daemon=True).start()
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        connection.send(bytes([code if code >= 0 else 128 - code]))
    finally:
        os._exit(0)


def kill_when_closed(connection, child):
    connection.recv(1)
    with suppress(ProcessLookupError):
        os.kill(child, signal.SIGKILL)


def run(streams, arguments, folder, environment):
    for number, (name, stream) in enumerate(zip(("stdin", "stdout", "stderr"), streams, strict=True)):
        os.dup2(stream, number)
        os.close(stream)
        # Python's own objects remember what the old streams were, such as whether they could seek.
        old, mode = getattr(sys, name), "w" if number else "r"
        new = os.fdopen(number, mode, 1 if name == "stderr" else -1, old.encoding, old.errors, "\n", closefd=False)
        setattr(sys, name, new)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    sys.argv, tempfile.tempdir = arguments, None
    code = 1
    try:
        code = main()
    except SystemExit as ending:
        code = ending.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        atexit._run_exitfuncs()
        for stream in (sys.stdout, sys.stderr):
            if not stream.closed:
                stream.flush()
        os._exit(code)


if __name__ == "__main__":
    serve(sys.argv[1])

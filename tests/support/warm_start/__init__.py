"""Starts the real program as a fork of a process that has already imported it.

Importing is most of what a short command costs, and the tests run thousands. A fork is still a process of its own,
with its own arguments, folder, environment, streams and exit code. The git hooks, the agents' hooks and the tests that
use `PROGRAM` start the installed script, and with `COLD_START=1` every test does.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

PROGRAM = str(Path(sys.executable).with_name("hive-lsp"))
_HERE = Path(__file__).parent
_running = {}


def _read_at_start(environment):
    """The variables that Python acts on as it starts, which a fork cannot take up."""
    return {name: value for name, value in environment.items() if name.startswith(("PYTHON", "LANG", "LC_"))}


@contextmanager
def forking():
    """While this is open, `program` gives the quick way."""
    with tempfile.TemporaryDirectory() as folder:
        address = os.path.join(folder, "socket")
        command = [sys.executable, "-P", _HERE / "parent.py", address]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
            assert parent.stdout.readline() == b"ready\n", "the package cannot be imported"
            _running.update(address=address, variables=_read_at_start(os.environ))
            yield
            _running.clear()


def program(environment=os.environ):
    """The words that start hive-lsp."""
    if not _running or "COLD_START" in os.environ or _read_at_start(environment) != _running["variables"]:
        return [PROGRAM]
    return [sys.executable, "-I", "-S", str(_HERE / "launcher.py"), _running["address"], PROGRAM]

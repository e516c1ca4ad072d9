"""The server outlives its worker and any file, and does not outlive its editor."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time

import pytest

from support import features
from support.editor import editing
from support.project import PROGRAM

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def living():
    """Each process's parent. A zombie is dead, and only waits for a container's first process to notice."""
    rows = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True).stdout.splitlines()
    return {int(pid): int(parent) for pid, parent, state in map(str.split, rows) if not state.startswith("Z")}


def children(pid):
    return [child for child, parent in living().items() if parent == pid]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def codes(diagnostics):
    return sorted(diagnostic.code for diagnostic in diagnostics)


async def test_a_killed_worker_and_a_switched_branch(guarded):
    guarded.git("switch", "-q", "-c", "before-the-lesson", "HEAD~1")
    guarded.git("switch", "-q", "main")
    async with editing(guarded.root) as editor:
        editor.open("src/b.py")
        await editor.diagnostics("src/b.py", bool)
        for worker in children(editor.client._server.pid):
            os.kill(worker, signal.SIGKILL)
        editor.type("src/b.py", "print(1)\nprint(2)\n")
        assert codes(await editor.diagnostics("src/b.py")) == ["no-print"] * 2
        guarded.git("switch", "-q", "before-the-lesson")
        await editor.diagnostics("src/b.py", lambda found: not found)
        guarded.git("switch", "-q", "main")
        await editor.diagnostics("src/b.py", lambda found: codes(found) == ["no-print"] * 2)


async def test_the_other_lessons_hold_beside_what_is_past_a_limit(guarded):
    guarded.lesson("catastrophic", "(a+)+$")
    nested = "def ship(order):\n    print(" + "[(" * 30_000
    async with editing(guarded.root) as editor:
        editor.open("src/huge.py", "x = 1;" * (1 << 20))
        editor.open("src/a.py", nested)
        editor.open("src/b.py", "print(1)\n" + "a" * 50 + "!\n")
        card, _ = await asyncio.gather(editor.hover("src/a.py", 0, 5), features.lenses(editor, "src/a.py"))
        assert "floods the log" in card
        assert codes(await editor.diagnostics("src/huge.py")) == ["problem"]
        assert codes(await editor.diagnostics("src/a.py")) == ["no-print"]
        assert codes(await editor.diagnostics("src/b.py")) == ["no-print", "problem"]


def send(server, method, params, **identifier):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **identifier}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def test_a_request_that_fails_logs_its_cause_and_no_traceback():
    with subprocess.Popen([PROGRAM, "serve"], **PIPES) as server:
        send(server, "initialize", {"capabilities": {}}, id=1)
        send(server, "textDocument/hover", {"position": "nowhere"}, id=2)
        send(server, "workspace/executeCommand", {"command": "hive-lsp.scan", "arguments": [7]}, id=3)
        log = b""
        while b"takes one object" not in log:
            log += (line := server.stderr.readline())
            assert line, log
    assert b"Traceback" not in log


@pytest.mark.parametrize("ending", ["stdin closes", "the server is killed", "the editor dies and stdin stays open"])
def test_no_process_is_left(guarded, ending):
    guarded.lesson("catastrophic", "(a+)+$")
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], **PIPES) as editor,
        subprocess.Popen([PROGRAM, "serve"], **PIPES) as server,
    ):
        send(server, "initialize", {"processId": editor.pid, "capabilities": {}}, id=1)
        send(server, "initialized", {})
        item = {"uri": (guarded.root / "src/b.py").as_uri(), "languageId": "", "version": 1, "text": "a" * 50 + "!"}
        send(server, "textDocument/didOpen", {"textDocument": item})
        eventually(lambda: list(guarded.root.glob(".git/hive-lsp/rules-*")) and children(server.pid))
        family = {server.pid, *children(server.pid)}
        if ending == "stdin closes":
            server.stdin.close()
        else:
            victim = server if ending == "the server is killed" else editor
            victim.kill()
            victim.wait()
        eventually(lambda: family.isdisjoint(living()))
        assert b"Traceback" not in server.stderr.read()

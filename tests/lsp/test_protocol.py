"""The base protocol, spoken by hand to a real server process."""

import json
import subprocess
from contextlib import contextmanager

import pytest
from lsprotocol import types as lsp

from hive_lsp.lsp.server import HiveServer
from support.project import PROGRAM

Code = lsp.ErrorCodes


class Wire:
    def __init__(self, process):
        self.process = process

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def send(self, method, params=None, **rest):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **rest}).encode())

    def answer(self):
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            while self.process.stdout.readline().strip():
                pass
            if "method" not in (message := json.loads(self.process.stdout.read(length))):
                return message

    def error(self, method, params=None, **rest):
        self.send(method, params, id=7, **rest)
        answer = self.answer()
        assert answer["id"] == 7
        return answer.get("error", {}).get("code")


@contextmanager
def wired():
    with subprocess.Popen([PROGRAM, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Wire(process)


def test_every_request_is_answered():
    place = {"textDocument": {"uri": "file:///nowhere.py"}, "position": {"line": 0, "character": 0}}
    with wired() as wire:
        assert wire.error("textDocument/hover", place) == Code.ServerNotInitialized
        assert wire.error("initialize", {"capabilities": 7}) == Code.InvalidParams
        assert wire.error("initialize", {"capabilities": {}}) is None
        assert wire.error("initialize", {"capabilities": {}}) == Code.InvalidRequest
        for bad in (None, [], "text", {}, {**place, "position": {"line": -1, "character": 0}}, {"textDocument": 1}):
            assert wire.error("textDocument/hover", bad) == Code.InvalidParams, bad
        assert wire.error("workspace/executeCommand", {"command": "hive-lsp.nothing"}) == Code.InvalidParams
        assert wire.error("no/such", {"a": 1}) == wire.error("textDocument/rename") == Code.MethodNotFound
        assert wire.error("textDocument/didSave", place) == Code.InvalidRequest
        assert wire.error("textDocument/hover", place, jsonrpc="1.0") == wire.error(7) == Code.InvalidRequest
        for body, code in ((b"{", Code.ParseError), (b'"\xff"', Code.ParseError), (b"[]", Code.InvalidRequest)):
            wire.write(body)
            assert wire.answer()["error"]["code"] == code
        wire.send("textDocument/didOpen", {"textDocument": None})
        wire.send("$/cancelRequest", None)
        assert wire.error("textDocument/hover", {**place, "nested": {"jsonrpc": "2.0"}}) is None
        assert wire.error("shutdown", {}) is None
        assert wire.error("textDocument/hover", place) == wire.error("shutdown") == Code.InvalidRequest
        wire.send("exit")
        assert wire.process.wait() == 0


@pytest.mark.parametrize("initialized", [True, False])
def test_unknown_enum_values_are_ignored_and_an_exit_without_shutdown_is_a_failure(initialized):
    capabilities = {
        "general": {"positionEncodings": ["utf-7", "utf-8"]},
        "textDocument": {
            "hover": {"contentFormat": ["asciidoc", "markdown"]},
            "completion": {"completionItemKind": {"valueSet": [1, 99]}, "insertTextMode": 9},
            "publishDiagnostics": {"tagSupport": {"valueSet": [1, 7]}},
            "semanticTokens": {"requests": {}, "tokenTypes": [], "tokenModifiers": [], "formats": ["absolute"]},
        },
        "workspace": {
            "symbol": {"symbolKind": {"valueSet": [255]}},
            "workspaceEdit": {"failureHandling": "retry", "resourceOperations": ["copy"]},
        },
    }
    with wired() as wire:
        if initialized:
            wire.send("initialize", {"capabilities": capabilities, "trace": "compact"}, id=1)
            assert wire.answer()["result"]["capabilities"]["positionEncoding"] == "utf-8"
        wire.send("exit")
        assert wire.process.wait() == 1


def test_handled_notifications_are_not_kept():
    protocol = HiveServer().protocol
    protocol.handle_message({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}})
    protocol.handle_message({"jsonrpc": "2.0", "method": "$/setTrace", "params": {"value": "verbose"}})
    assert protocol.trace == lsp.TraceValue.Verbose and not protocol._request_futures

"""The least of an LSP client that can time a server. It adds the same small cost to every server."""

import itertools
import json
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Message = dict[str, Any]


class Client:
    def __init__(self, command: Sequence[str], root: Path, path: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=root, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.document = {"uri": (root / path).as_uri()}
        self._folders = [{"uri": root.as_uri(), "name": root.name}]
        self._ids, self._versions = itertools.count(1), itertools.count(1)
        self.answered: set[int] = set()
        capabilities = {"textDocument": {"codeAction": {}, "hover": {"contentFormat": ["markdown"]}}}
        self.request(
            "initialize", {"rootUri": root.as_uri(), "workspaceFolders": self._folders, "capabilities": capabilities}
        )
        self._send(method="initialized", params={})

    def open(self, language: str, text: str) -> list[Message]:
        version = next(self._versions)
        item = {**self.document, "languageId": language, "version": version, "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": item})
        return self._diagnostics(version)

    def type(self, text: str) -> tuple[float, list[Message]]:
        """The seconds from sending a change to receiving its diagnostics, and those."""
        version, started = next(self._versions), time.perf_counter()
        params = {"textDocument": {**self.document, "version": version}, "contentChanges": [{"text": text}]}
        self._send(method="textDocument/didChange", params=params)
        diagnostics = self._diagnostics(version)
        return time.perf_counter() - started, diagnostics

    def save(self) -> None:
        self._send(method="textDocument/didSave", params={"textDocument": self.document})

    def ask(self, method: str, params: Message) -> int:
        number = next(self._ids)
        self._send(id=number, method=method, params=params)
        return number

    def request(self, method: str, params: Message) -> Any:
        number = self.ask(method, params)
        return self._until(lambda message: message.get("id") == number and "method" not in message)["result"]

    def close(self) -> None:
        with self.process:
            self.process.terminate()

    def _diagnostics(self, version: int) -> list[Message]:
        found = self._until(lambda m: m.get("params", {}).get("version") == version and "diagnostics" in m["params"])
        return list(found["params"]["diagnostics"])

    def _send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _until(self, is_wanted: Callable[[Message], bool]) -> Message:
        assert self.process.stdout
        while True:
            headers = dict(line.lower().split(b":") for line in iter(self.process.stdout.readline, b"\r\n"))
            message: Message = json.loads(self.process.stdout.read(int(headers[b"content-length"])))
            if "id" in message and "method" in message:
                self._send(id=message["id"], result=self._folders if message["method"].endswith("Folders") else None)
            elif "error" in message:
                raise SystemExit(f"the server failed: {message['error']}")
            elif "id" in message:
                self.answered.add(message["id"])
            if is_wanted(message):
                return message

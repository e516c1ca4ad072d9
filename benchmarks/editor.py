"""Times hover, code lens and code action requests on a repository that has anchored memories.

    python benchmarks/editor.py REPOSITORY

It opens each file that defines an anchored symbol, and asks at each lens: at rest, just after a keystroke, and while
the workspace is being scanned. Times are round trips over stdio. It changes no file.
"""

import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import Any

from hive_lsp.ops.anchors import verify
from hive_lsp.repo.git import find_repo

MOST_FILES = 30
PAUSE = 0.5  # between opening a file and pointing at something in it


class Client:
    def __init__(self, root: Path) -> None:
        command = [sys.executable, "-m", "hive_lsp", "serve"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.ids = count(1)
        self.answers: dict[int, Any] = {}
        capabilities = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}
        self.ask("initialize", {"processId": None, "rootUri": root.as_uri(), "capabilities": capabilities})
        self.send("initialized", {})

    def send(self, method: str, params: Any, **more: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def start(self, method: str, params: Any) -> int:
        self.send(method, params, id=(number := next(self.ids)))
        return number

    def ask(self, method: str, params: Any) -> Any:
        assert self.process.stdout
        number = self.start(method, params)
        while number not in self.answers:
            headers = dict(line.split(b":", 1) for line in iter(self.process.stdout.readline, b"\r\n"))
            message = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
            if "method" not in message:
                self.answers[message["id"]] = message
        return self.answers[number]["result"]


def main(root: Path) -> None:
    parts = [part for one in verify(find_repo(root)) for part in one.parts if part.is_symbol]
    paths = sorted({place for part in parts for place in part.places})[:MOST_FILES]
    client, times = Client(root), defaultdict(list)

    def timed(phase: str, method: str, params: Any) -> Any:
        started = time.perf_counter()
        answer = client.ask(f"textDocument/{method}", params)
        times[phase, method].append((time.perf_counter() - started) * 1000)
        return answer

    def look_at(phase: str, document: dict[str, str]) -> None:
        for lens in timed(phase, "codeLens", {"textDocument": document})[1:]:
            assert timed(phase, "hover", {"textDocument": document, "position": lens["range"]["start"]})
            timed(phase, "codeAction", {"textDocument": document, **lens, "context": {"diagnostics": []}})

    documents = [{"uri": (root / path).as_uri()} for path in paths]
    for path, document in zip(paths, documents, strict=True):
        text = (root / path).read_text(encoding="utf-8")
        client.send(
            "textDocument/didOpen", {"textDocument": {**document, "languageId": "", "version": 0, "text": text}}
        )
        client.ask("textDocument/hover", {"textDocument": document, "position": {"line": 0, "character": 0}})
        time.sleep(PAUSE)
        look_at("at rest", document)
        for version in (1, 2, 3):
            changes = [{"text": text + "\n" * version}]
            client.send(
                "textDocument/didChange", {"textDocument": {**document, "version": version}, "contentChanges": changes}
            )
            look_at("after a keystroke", document)
    scan = client.start("workspace/executeCommand", {"command": "hive-lsp.scan", "arguments": [{"uri": root.as_uri()}]})
    for turn in count():
        look_at("during a scan", documents[turn % len(documents)])
        time.sleep(0.02)
        if scan in client.answers:
            break
    client.process.kill()
    print(f"{len(paths)} files")
    for (phase, method), found in times.items():
        slow = sorted(found)[len(found) * 95 // 100]
        print(f"{phase:18} {method:11} median {statistics.median(found):6.1f} ms  95% {slow:6.1f} ms  n={len(found)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

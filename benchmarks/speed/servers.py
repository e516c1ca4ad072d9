"""Times the language servers."""

import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median, quantiles

from benchmarks.speed.client import Client
from benchmarks.speed.commands import HIVE
from benchmarks.speed.results import Row
from benchmarks.speed.workload import Workload

_KEYSTROKES = 300
_EDITS_FOR_MEMORY = 10_000


def _started(work: Workload, *command: str) -> Client:
    work.undo()
    client = Client(command, work.root, work.target)
    client.open(work.corpus.language, work.corpus.files[work.target])
    time.sleep(2)  # a person reads before typing
    return client


def server_rows(work: Workload) -> Iterator[Row]:
    with closing(_started(work, HIVE, "serve")) as ours, closing(_started(work, "ast-grep", "lsp")) as peer:
        strokes = [(ours.type(text), peer.type(text)) for text in (work.next_edit() for _ in range(_KEYSTROKES))]
        (_, our_last), (_, their_last) = strokes[-1]
        shown = {(d["code"], d["range"]["start"]["line"]) for d in our_last if d["code"] in work.sensor_ids}
        if not shown or shown != {(d["code"], d["range"]["start"]["line"]) for d in their_last}:
            raise SystemExit(f"the servers disagree: {our_last} against {their_last}")
        our_times, their_times = ([stroke[side][0] for stroke in strokes] for side in (0, 1))
        keystroke = median(our_times)
        yield Row("Keystroke to diagnostics, median", keystroke, "ast-grep", median(their_times))
        yield Row("Keystroke, 99th percentile", quantiles(our_times, n=100)[-1], "the median", keystroke)
        yield Row("Hover, lens or code action, the slowest", _slowest_request(work, ours), "a keystroke", keystroke)
        shutil.rmtree(work.root / ".git" / "hive-lsp")
        during = _slowest_request(work, ours, scanning=True)
        yield Row("The same, during a workspace scan", during, "a keystroke", keystroke)


def _slowest_request(work: Workload, client: Client, scanning: bool = False) -> float:
    """The highest of the three medians, on an anchored symbol and on a finding."""
    text = work.next_edit()
    finding = client.type(text)[1][0]
    name = re.search(rf"(?m)^(?:def|class|export const) ({work.anchored_symbol})\b", text)
    assert name
    symbol = {"line": text.count("\n", 0, name.start()), "character": name.start(1) - name.start()}
    requests = {
        "hover": {"position": symbol},
        "codeLens": {},
        "codeAction": {"range": finding["range"], "context": {"diagnostics": [finding]}},
    }
    times: dict[str, list[float]] = {method: [] for method in requests}
    scan = client.ask("workspace/executeCommand", {"command": "hive-lsp.scan"}) if scanning else None
    while (scan not in client.answered) if scan else len(times["hover"]) < 50:
        for method, params in requests.items():
            started = time.perf_counter()
            if not client.request(f"textDocument/{method}", {"textDocument": client.document, **params}):
                raise SystemExit(f"{method} gave nothing")
            times[method].append(time.perf_counter() - started)
        time.sleep(0.01)
    return max(map(median, times.values()))


def memory_rows(work: Workload) -> Iterator[Row]:
    with closing(_started(work, HIVE, "serve")) as client:
        sizes = []
        for edit in range(1, _EDITS_FOR_MEMORY + 1):
            client.type(work.next_edit())
            sizes += [_megabytes(client.process.pid)] if edit % 1000 == 0 else []
    label = f"Memory of server and worker, {_EDITS_FOR_MEMORY:,} edits"
    yield Row(label, sizes[-1], "after 1,000", sizes[0], "MB")


def _megabytes(server: int) -> float:
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,rss="], capture_output=True, text=True, check=True).stdout
    processes = (tuple(map(int, line.split())) for line in listing.splitlines())
    return sum(size for pid, parent, size in processes if server in (pid, parent)) * 1024 / 1e6

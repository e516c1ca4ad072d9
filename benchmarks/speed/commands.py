"""Times whole processes, and checks that the tools find the same."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

from benchmarks.speed.results import Row
from benchmarks.speed.workload import Workload

HIVE = str(Path(sys.executable).with_name("hive-lsp"))
GATE = (HIVE, "check", "--staged")
FULL_SCAN = (HIVE, "check", "--all", "--no-cache")
SEMGREP = ("semgrep", "scan", "-q", "--metrics=off", "--disable-version-check", "--config=.git/peers/semgrep.yml")


def output_of(work: Workload, command: Sequence[str], stdin: str = "") -> str:
    done = subprocess.run(command, cwd=work.root, input=stdin, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} failed: {done.stderr}")
    return done.stdout


def race(
    work: Workload, commands: Mapping[str, Sequence[str]], runs: int, before: Callable[[str], str]
) -> dict[str, float]:
    """Each command's median, taking turns, after one uncounted run. `before(name)` gives a run its stdin."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(runs + 1):
        for name, command in commands.items():
            stdin = before(name)
            started = time.perf_counter()
            output_of(work, command, stdin)
            times[name].append(time.perf_counter() - started)
    return {name: median(seconds[1:]) for name, seconds in times.items()}


def staging(work: Workload) -> Callable[[str], str]:
    """Stages a fresh change. For the hook, gives the payload of an agent that is about to write the same."""

    def stage(name: str) -> str:
        if name != "hook":
            work.stage_edit()
            return ""
        work.undo()
        write = {"file_path": str(work.root / work.target), "content": work.next_edit()}
        session = {"session_id": "bench", "cwd": str(work.root), "transcript_path": "/dev/null"}
        return json.dumps({**session, "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": write})

    return stage


def agreed_findings(work: Workload, with_semgrep: bool) -> int:
    work.edit()
    findings = json.loads(output_of(work, (*FULL_SCAN, "--json")))["findings"]
    ours = {(f["memory"], f["path"], f["line"]) for f in findings if f["severity"] == "block"}
    matches = json.loads(output_of(work, ("ast-grep", "scan", "--json=compact")))
    peers = {"ast-grep": {(m["ruleId"], m["file"], m["range"]["start"]["line"] + 1) for m in matches}}
    if with_semgrep:
        results = json.loads(output_of(work, (*SEMGREP, "--json", "--timeout=0")))["results"]
        peers["Semgrep"] = {(r["check_id"].rpartition(".")[2], r["path"], r["start"]["line"]) for r in results}
    for name, theirs in peers.items():
        disputed = {finding for finding in ours ^ theirs if not _turns_on_an_import(work, *finding)}
        if not ours or disputed:
            only_ours, only_its = sorted(disputed & ours), sorted(disputed & theirs)
            raise SystemExit(f"{name} disagrees. Only ours: {only_ours}. Only its: {only_its}")
    return len(ours)


def _turns_on_an_import(work: Workload, rule: str, path: str, line: int) -> bool:
    """Whether a Python call leaves out its owner, or has an owner that is both an import and a variable."""
    if work.corpus.language != "python":
        return False
    owner = work.checks[int(rule.removeprefix("m"))].violation.partition(".")[0]
    text = (work.root / path).read_text("utf-8")
    if f"{owner}." not in text.split("\n")[line - 1]:
        return f"from {owner} import " in text
    return all(re.search(pattern, text, re.MULTILINE) for pattern in (rf"^import {owner}$", rf"^ +{owner} = "))


def process_rows(work: Workload, with_semgrep: bool) -> Iterator[Row]:
    stage = staging(work)
    commands = {"gate": GATE, "hook": (HIVE, "hook"), "peer": ("ast-grep", "scan", work.target)}
    for name, command in commands.items():
        if "error[m6]" not in (output := output_of(work, command, stage(name))):
            raise SystemExit(f"the {name} missed the planted mistake: {output}")
    gate = race(work, commands, 101, stage)
    yield Row("`check --staged`", gate["gate"], "ast-grep", gate["peer"])
    yield Row("An agent's pre-write hook", gate["hook"], "`check --staged`", gate["gate"])
    commands = {"full": FULL_SCAN, "again": FULL_SCAN[:-1], "peer": ("ast-grep", "scan")}
    scan = race(work, commands, 5, stage)
    yield Row("`check --all --no-cache`", scan["full"], "ast-grep", scan["peer"])
    yield Row("`check --all`, one file changed", scan["again"], "ast-grep", scan["peer"])
    if with_semgrep:
        slow = race(work, {"gate": (*SEMGREP, work.target), "full": SEMGREP}, 1, stage)
        yield Row("`check --staged`", gate["gate"], "Semgrep", slow["gate"])
        yield Row("`check --all --no-cache`", scan["full"], "Semgrep", slow["full"])


def scale_rows(work: Workload, larger: Mapping[str, Workload]) -> Iterator[Row]:
    for label, command, runs in (("`check --staged`", GATE, 15), ("`check --all --no-cache`", FULL_SCAN, 3)):
        usual = race(work, {"": command}, runs, staging(work))[""]
        for what, other in larger.items():
            seconds = race(other, {"": command}, runs, staging(other))[""]
            yield Row(f"{label}, ten times the {what}", seconds, "the usual size", usual)

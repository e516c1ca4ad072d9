"""Compares the findings of imported rules with those of the tool that they were written for.

python benchmarks/imported_rules.py semgrep ../nomad .semgrep [--verbose]
python benchmarks/imported_rules.py ast-grep ../dd-trace-py sgconfig.yml

The checkout must have no `.ai/`. The rules are imported into it, and taken out again.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hive_lsp import load_memories

# A rule's id, a path and a line.
Place = tuple[str, str, int]


def output_of(command: list[str], checkout: Path) -> Any:
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(f"{command[0]} printed nothing:\n{done.stderr}")
    return json.loads(done.stdout)


def their_findings(tool: str, checkout: Path, rules: str) -> Iterator[Place]:
    if tool == "semgrep":
        offline = ["--metrics=off", "--disable-version-check", "--no-rewrite-rule-ids"]
        for found in output_of([tool, "scan", *offline, "--json", "--jobs=1", "--config", rules], checkout)["results"]:
            # A rule's own test file is full of the mistake, and its sensor leaves that file out.
            if not re.search(
                rf"ruleid:.*{re.escape(found['check_id'])}", (checkout / found["path"]).read_text(errors="replace")
            ):
                yield found["check_id"], found["path"], found["start"]["line"]
    else:
        for found in output_of([tool, "scan", "--json", "--config", rules], checkout):
            yield found["ruleId"], found["file"], found["range"]["start"]["line"] + 1


def our_findings(tool: str, checkout: Path, rules: str) -> tuple[set[Place], set[str], list[dict[str, str]]]:
    """The findings, the ids of the rules that were imported, and those left out with their reasons."""
    program = [sys.executable, "-m", "hive_lsp"]
    try:
        imported = output_of([*program, "import", tool, rules, "--json"], checkout)
        key = f"{tool.replace('-', '_')}_id"
        ids = {memory.id: str(memory.extra[key]) for memory in load_memories(checkout)[0] if memory.sensor}
        report = output_of([*program, "check", "--all", "--format", "json"], checkout)
    finally:
        shutil.rmtree(checkout / ".ai", ignore_errors=True)
    for problem in report["problems"]:
        print(f"problem: {problem['path']}: {problem['message']}")
    places = {(ids[f["memory"]], f["path"], f["line"]) for f in report["findings"] if f["state"] != "waived"}
    return places, set(ids.values()), imported["left_out"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tool", choices=("semgrep", "ast-grep"), help="it must be on PATH")
    parser.add_argument("checkout", type=Path)
    parser.add_argument("rules", help="from the checkout's root")
    parser.add_argument("--verbose", action="store_true", help="list what is left out, and each difference")
    args = parser.parse_args()
    if (args.checkout / ".ai").exists():
        sys.exit(f"{args.checkout} has an .ai/ folder; use a fresh checkout")
    everything = set(their_findings(args.tool, args.checkout, args.rules))
    ours, imported, left_out = our_findings(args.tool, args.checkout, args.rules)
    theirs = {place for place in everything if place[0] in imported}
    print(f"{len(imported)} rules imported, {len(left_out)} left out, which have {len(everything - theirs)} findings")
    print(f"{len(ours & theirs)} findings in both, {len(theirs - ours)} only theirs, {len(ours - theirs)} only ours")
    if args.verbose:
        for note in left_out:
            print(f"left out: {note['item']}: {note['reason']}")
        for label, places in (("only theirs", theirs - ours), ("only ours", ours - theirs)):
            for rule, count in Counter(place[0] for place in places).items():
                first = min(place for place in places if place[0] == rule)
                print(f"{label}: {rule}: {count}, such as {first[1]}:{first[2]}")


if __name__ == "__main__":
    main()

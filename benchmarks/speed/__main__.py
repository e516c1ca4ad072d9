"""Prints the table of docs/performance.md. ast-grep, semgrep and npm must be on PATH: `make bench` sees to it."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.commands import agreed_findings, process_rows, scale_rows
from benchmarks.speed.corpora import python_corpus, typescript_corpus
from benchmarks.speed.generated import Size
from benchmarks.speed.monorepo import monorepo_rows
from benchmarks.speed.results import TABLE_HEAD, Row, chart, heading
from benchmarks.speed.servers import memory_rows, server_rows
from benchmarks.speed.workload import Workload

_CORPORA = {"Python": python_corpus, "TypeScript": typescript_corpus}
_WORKLOADS = [*_CORPORA, "Monorepo"]


def race_rows(name: str, folder: Path, *, quick: bool) -> Iterator[Row]:
    work = Workload(folder / name, _CORPORA[name]())
    thorough = name == "Python" and not quick
    lines = sum(text.count("\n") for text in work.corpus.files.values())
    findings = agreed_findings(work, thorough)
    print(heading(name, f"{len(work.corpus.files)} files, {lines:,} lines, {findings} findings"))
    yield from process_rows(work, with_semgrep=thorough)
    yield from server_rows(work)
    if thorough:
        memories = Workload(folder / "memories", work.corpus, memories=10_000)
        files = Workload(folder / "files", work.corpus, copies=10)
        yield from scale_rows(work, {"memories": memories, "files": files})
        yield from memory_rows(work)


def rows_of(name: str, folder: Path, *, quick: bool) -> Iterator[Row]:
    if name in _CORPORA:
        yield from race_rows(name, folder, quick=quick)
    elif sys.platform == "linux":
        size = Size().tenth() if quick else Size()
        print(heading(name, f"{size.files:,} files, {size.memories:,} memories, CPU time"))
        yield from monorepo_rows(folder, size)
    else:
        print(heading(name, "not measured, as that needs Linux"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="no Semgrep, scaling or memory; a tenth of the monorepo")
    parser.add_argument("--only", nargs="+", choices=_WORKLOADS, default=_WORKLOADS, help="these workloads")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="write the chart there, as SVG")
    args = parser.parse_args()
    if args.chart and _CORPORA.keys().isdisjoint(args.only):
        parser.error("the chart needs the Python or the TypeScript workload")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    measured: dict[str, list[Row]] = {}
    print(TABLE_HEAD)
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            for row in rows_of(name, Path(folder).resolve(), quick=args.quick):
                measured.setdefault(name, []).append(row)
                print(row.markdown(), flush=True)
    if args.chart:
        args.chart.write_text(chart({name: rows for name, rows in measured.items() if name in _CORPORA}), "utf-8")


main()

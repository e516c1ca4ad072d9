"""Prints the tables of docs/performance.md. ast-grep, semgrep and npm must be on PATH: `make bench` sees to it."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.commands import agreed_findings, process_rows, scale_rows
from benchmarks.speed.corpora import python_corpus, typescript_corpus
from benchmarks.speed.results import TABLE_HEAD, Row, chart
from benchmarks.speed.servers import memory_rows, server_rows
from benchmarks.speed.workload import Workload

_CORPORA = {"Python": python_corpus, "TypeScript": typescript_corpus}


def rows_of(work: Workload, thorough: bool) -> Iterator[Row]:
    yield from process_rows(work, with_semgrep=thorough)
    yield from server_rows(work)
    if thorough:
        memories = Workload(work.root.with_name("memories"), work.corpus, memories=10_000)
        files = Workload(work.root.with_name("files"), work.corpus, copies=10)
        yield from scale_rows(work, {"memories": memories, "files": files})
        yield from memory_rows(work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out Semgrep, scaling and memory")
    parser.add_argument("--only", choices=list(_CORPORA), help="one workload")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="write the chart there, as SVG")
    args = parser.parse_args()
    measured: dict[str, list[Row]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in [args.only] if args.only else _CORPORA:
            work = Workload(Path(folder, name).resolve(), _CORPORA[name]())
            thorough = name == "Python" and not args.quick
            lines = sum(text.count("\n") for text in work.corpus.files.values())
            size = f"{len(work.corpus.files)} files, {lines:,} lines, editing {work.target}"
            print(f"\n{name}: {size}. The tools agree on {agreed_findings(work, thorough)} findings.\n\n{TABLE_HEAD}")
            for row in rows_of(work, thorough):
                measured.setdefault(name, []).append(row)
                print(row.markdown(), flush=True)
    if args.chart:
        args.chart.write_text(chart(measured), "utf-8")


main()

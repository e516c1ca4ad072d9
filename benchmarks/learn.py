"""Measures `learn` on the history of any git repository: learn from one site of a fix, score on the others.

python benchmarks/learn.py ../aiohttp ../typeorm@281bfba42 [--language python] [--limit 15] [--verbose]
"""

import argparse
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from learn_mine import SUFFIXES, Fix, Site, changes_api_use, git, mine, shuffled

from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.engine.hit import Failure, Hit, Job, Result
from hive_lsp.core.engine.matching import match_job
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.memory.model import Memory, Sensor
from hive_lsp.core.memory.span import decode
from hive_lsp.features.learn.derive.lessons import derive
from hive_lsp.features.learn.derive.model import ChangedFile, DerivedLesson, Repository

RECALL = 0.8
Hits = Mapping[str, Sequence[Hit]]


class Score(NamedTuple):
    outcome: str  # "learned", or the first test that failed
    seconds: float
    site: Site
    lesson: DerivedLesson | None = None
    caught: int = 0
    left: int = 0  # hits after the commit
    elsewhere: int = 0  # hits before the commit that are at no site


def read_tree(repo: Path, ref: str, language: str, blobs: dict[str, str]) -> dict[str, str]:
    entries = (entry.replace("\t", " ", 1).split(" ", 3) for entry in git(repo, "ls-tree", "-rz", ref).split("\0")[:-1])
    ids = {
        path: blob
        for _, kind, blob, path in entries
        if kind == "blob" and path.endswith(SUFFIXES[language]) and not path.startswith("vendor/")
    }
    wanted = sorted(set(ids.values()) - set(blobs))
    request = "".join(f"{blob}\n" for blob in wanted).encode()
    data = subprocess.run(["git", "-C", repo, "cat-file", "--batch"], input=request, capture_output=True).stdout
    position = 0
    for blob in wanted:
        start = data.index(b"\n", position) + 1
        size = data[position:start].split()[-1]
        position = start if size == b"missing" else start + int(size) + 1
        blobs[blob] = decode(data[start : position - 1])
    return {path: blobs[blob] for path, blob in ids.items()}


def run(jobs: Sequence[Job]) -> list[list[Result]]:
    return [[result for _, result in match_job(job)] for job in jobs]


def search(sensor: Sensor, files: Mapping[str, str]) -> Hits:
    rule, _ = compile_rule(Memory("candidate", "", sensor=sensor), [], None)
    results = Scanner([rule], run).scan(files)
    return {path: found[0] for path, found in results.items() if found and not isinstance(found[0], Failure)}


def overlaps(hit: Hit, lines: tuple[int, int]) -> bool:
    return hit.span.line <= lines[1] and lines[0] <= hit.span.end_line


def score(repo: Path, language: str, fix: Fix, blobs: dict[str, str]) -> Score:
    before, after = (read_tree(repo, ref, language, blobs) for ref in (f"{fix.commit}^", fix.commit))
    site, *rest = sorted(fix.sites, key=lambda site: shuffled(fix.commit, site.path, site.old_lines))
    # The learner sees one site's edit, and every other file as it was before the commit.
    seen = {**before, site.path: after[site.path]}
    started = time.process_time()
    file = ChangedFile(site.path, before[site.path], after[site.path], site.new_lines)
    lessons = derive([file], Repository(lambda sensor: search(sensor, seen).items(), seen.__getitem__))
    seconds = time.process_time() - started
    if not lessons:
        return Score("nothing learned", seconds, site)
    old, new = search(lessons[0].sensor, before), search(lessons[0].sensor, after)
    caught = sum(any(overlaps(hit, other.old_lines) for hit in old.get(other.path, ())) for other in rest)
    left = sum(map(len, new.values()))
    elsewhere = sum(
        not any(other.path == path and overlaps(hit, other.old_lines) for other in fix.sites)
        for path, hits in old.items()
        for hit in hits
    )
    if caught < RECALL * len(rest):
        outcome = "too narrow"
    elif any(overlaps(hit, other.new_lines) for other in fix.sites for hit in new.get(other.path, ())):
        outcome = "fires on a fixed line"
    else:
        outcome = "too noisy" if left > len(fix.sites) else "learned"
    return Score(outcome, seconds, site, lessons[0], caught, left, elsewhere)


def describe(fix: Fix, result: Score) -> str:
    old, new = (" ".join(text.split())[:110] for text in (result.site.old, result.site.new))
    sensor = result.lesson.sensor if result.lesson else Sensor()
    shown = [part for part in (sensor.pattern, sensor.rule, sensor.absent, sensor.constraints) if part]
    counts = f"caught {result.caught} of {len(fix.sites) - 1}, {result.left} left"
    return f"{result.outcome}: {fix.commit[:9]} {fix.api}, {counts}\n  - {old}\n  + {new}\n  {shown} => {sensor.fix}"


def summary(name: str, scored: Iterable[tuple[Fix, Score]]) -> str:
    pairs = list(scored)
    learned = [(fix, result) for fix, result in pairs if result.outcome == "learned"]
    if not pairs:
        return f"{name}: no commit makes one API fix in several files"
    outcomes = [result.outcome for _, result in pairs if result.outcome != "learned"]
    misses = ", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in sorted(set(outcomes)))
    strict = sum(result.elsewhere <= len(fix.sites) for fix, result in learned)
    fixes = sum(result.lesson.sensor.fix is not None for _, result in learned)
    of_api = [result.outcome == "learned" for fix, result in pairs if changes_api_use(fix)]
    return (
        f"{name}: learned {len(learned)} of {len(pairs)} ({len(learned) / len(pairs):.1%}); strictly {strict}; "
        f"without edits of data and types {sum(of_api)} of {len(of_api)}; "
        f"with a fix {fixes}; median {median(result.seconds for _, result in pairs):.2f} s; {misses}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", metavar="PATH[@REF]")
    parser.add_argument("--language", choices=SUFFIXES, help="by default, the one with the most files")
    parser.add_argument("--limit", type=int, default=15, help="fixes to take from each repository")
    parser.add_argument("--verbose", action="store_true", help="show each fix and its sensor")
    arguments = parser.parse_args()
    by_language: dict[str, list[tuple[Fix, Score]]] = {}
    for where in arguments.repositories:
        path, _, ref = where.partition("@")
        try:
            names = git(Path(path), "ls-tree", "-rz", "--name-only", ref or "HEAD").split("\0")
        except subprocess.CalledProcessError:
            parser.error(f"{where} names no commit of a git repository")
        language = arguments.language or max(SUFFIXES, key=lambda each: sum(n.endswith(SUFFIXES[each]) for n in names))
        blobs: dict[str, str] = {}
        fixes = mine(Path(path), ref or "HEAD", language, arguments.limit)
        scored = [(fix, score(Path(path), language, fix, blobs)) for fix in fixes]
        for pair in scored if arguments.verbose else ():
            print(describe(*pair))
        print(summary(where, scored), flush=True)
        by_language.setdefault(language, []).extend(scored)
    for language, scored in by_language.items():
        print(summary(language, scored))
    print(summary("all", (pair for scored in by_language.values() for pair in scored)))


if __name__ == "__main__":
    main()

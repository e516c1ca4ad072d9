"""Measures `learn` on the history of any git repository. docs/learn.md has the method.

python benchmarks/learn.py ../aiohttp ../typeorm@281bfba42 [--fixes 15] [--whole 5] [--bug-fixes 100] [--verbose]
"""

import argparse
import csv
import hashlib
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from learn_mine import SUFFIXES, Fix, Site, bug_fixes, changes_api_use, git, mine, shuffled

from hive_lsp.core.memory.span import decode
from hive_lsp.features.learn.derive.model import ChangedFile, DerivedLesson, Hits, count_of
from hive_lsp.features.learn.learn import is_migration
from hive_lsp.features.learn.learner import Learner
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import Overlay, Tree

CAUGHT = 0.8  # the share of a fix's sites that its lesson must catch
LABELS = Path(__file__).with_name("learn_labels.csv")  # model-labelled; a lesson goes by a hash of its bad example


class History:
    """One repository's source files, at any commit."""

    def __init__(self, folder: Path, language: str, *, reads_subjects: bool = True) -> None:
        self.folder, self.language, self.reads_subjects = folder, language, reads_subjects
        self._blobs: dict[str, str] = {}

    def texts(self, ref: str) -> dict[str, str]:
        listing = git(self.folder, "ls-tree", "-rz", ref).split("\0")[:-1]
        ids = {
            path: blob
            for _, kind, blob, path in (entry.replace("\t", " ", 1).split(" ", 3) for entry in listing)
            if kind == "blob" and path.endswith(SUFFIXES[self.language]) and not path.startswith("vendor/")
        }
        wanted = sorted(set(ids.values()) - set(self._blobs))
        request = "".join(f"{blob}\n" for blob in wanted).encode()
        data = subprocess.run(
            ["git", "-C", self.folder, "cat-file", "--batch"], input=request, capture_output=True
        ).stdout
        position = 0
        for blob in wanted:
            start = data.index(b"\n", position) + 1
            size = data[position:start].split()[-1]
            position = start if size == b"missing" else start + int(size) + 1
            self._blobs[blob] = decode(data[start : position - 1])
        return {path: self._blobs[blob] for path, blob in ids.items()}

    def learner(self, texts: Mapping[str, str]) -> Learner:
        return Learner(Overlay(Tree(Repo(str(self.folder))), texts))

    def hits(self, lesson: DerivedLesson, texts: Mapping[str, str]) -> Hits:
        return self.learner(texts).search(lesson.sensor)

    def unprompted(self, commit: str) -> list[DerivedLesson]:
        """What `learn --commit` offers just after the commit was made."""
        before, after = self.texts(f"{commit}^"), self.texts(commit)
        files = [
            ChangedFile(path, before[path], text) for path, text in after.items() if before.get(path, text) != text
        ]
        subject = git(self.folder, "log", "-1", "--format=%s", commit) if self.reads_subjects else ""
        return self.learner(after).lessons_of(files, lambda: True, is_migration=is_migration(subject))


def caught(hits: Hits, sites: Sequence[Site], side: str) -> int:
    """How many of the sites have a hit on their `old_lines` or `new_lines`."""
    return sum(
        any(hit.span.line <= last and first <= hit.span.end_line for hit in hits.get(site.path, ()))
        for site in sites
        for first, last in [getattr(site, side)]
    )


def from_one_site(history: History, fix: Fix) -> tuple[str, str]:
    """The outcome of pointing at one site of the fix, and the details."""
    before, after = history.texts(f"{fix.commit}^"), history.texts(fix.commit)
    site, *rest = sorted(fix.sites, key=lambda site: shuffled(fix.commit, site.path, site.old_lines))
    # The learner sees one file's edit, and every other file as it was before the commit.
    file = ChangedFile(site.path, before[site.path], after[site.path], site.new_lines)
    lessons = history.learner({**before, site.path: file.after}).lessons_of([file], lambda: True, is_prompted=True)
    details = "".join(f"\n  {sign} {' '.join(code.split())[:110]}" for sign, code in (("-", site.old), ("+", site.new)))
    if not lessons:
        return "nothing learned", details
    old, new = (history.hits(lessons[0], texts) for texts in (before, after))
    found, left = caught(old, rest, "old_lines"), count_of(new)
    details = f", caught {found} of {len(rest)}, {left} left{details}\n  {describe(lessons[0])}"
    if found < CAUGHT * len(rest):
        return "too narrow", details
    if caught(new, fix.sites, "new_lines"):
        return "fires on a fixed line", details
    return "too noisy" if left > len(fix.sites) else "learned", details


def from_whole_commit(history: History, fix: Fix) -> bool:
    """Whether the commit, unprompted, gives a lesson that catches at least half of the fix's sites."""
    before = history.texts(f"{fix.commit}^")
    touched = {site.path: before[site.path] for site in fix.sites}
    lessons = history.unprompted(fix.commit)
    return any(caught(history.hits(each, touched), fix.sites, "old_lines") * 2 >= len(fix.sites) for each in lessons)


def describe(lesson: DerivedLesson) -> str:
    sensor = lesson.sensor
    parts = [part for part in (sensor.pattern, sensor.rule, sensor.absent, sensor.constraints) if part]
    return f"{lesson.title}: {parts} => {sensor.fix}"


def measure(history: History, ref: str, fixes: int, whole: int, commits: int) -> Iterator[tuple[str, str]]:
    """Each thing that is counted, with its details."""
    mined = mine(history.folder, ref, history.language, fixes)
    for fix in mined:
        outcome, details = from_one_site(history, fix)
        yield "fixes", ""
        yield outcome, f"{fix.commit[:9]} {fix.api}{details}"
    for fix in mined[:whole]:
        outcome = "offered" if from_whole_commit(history, fix) else "not offered"
        yield outcome, f"{fix.commit[:9]} {fix.api}"
        if changes_api_use(fix):
            yield f"API fix {outcome}", ""
    with LABELS.open(encoding="utf-8") as file:
        labels = {(row["commit"], row["lesson"]): row["label"] for row in csv.DictReader(file)}
    for commit, subject in bug_fixes(history.folder, ref, history.language, commits):
        yield "bug fixes", ""
        for lesson in history.unprompted(commit):
            key = commit[:10], hashlib.sha256(lesson.sensor.examples_bad[0].encode()).hexdigest()[:6]
            example = "\n  + ".join(
                " ".join(code.split())[:160] for code in (*lesson.sensor.examples_bad[:1], lesson.sites[0].text)
            )
            counts = f"{len(lesson.sites)} sites, {len(lesson.others)} left, {lesson.sites[0].path}"
            yield (
                labels.get(key, "unlabelled"),
                f"{','.join(key)} {subject[:90]}\n  - {example}\n  {describe(lesson)}; {counts}",
            )


def summary(name: str, counts: Counter[str]) -> str:
    def share(part: int, total: int) -> str:
        return f"{part} of {total}" + (f" ({part / total:.0%})" if total else "")

    misses = ("too narrow", "too noisy", "nothing learned", "fires on a fixed line")
    whole = counts["offered"] + counts["not offered"]
    of_api = counts["API fix offered"] + counts["API fix not offered"]
    offered = counts["keep"] + counts["drop"] + counts["unlabelled"]
    return (
        f"{name}: recall {share(counts['learned'], counts['fixes'])}, "
        f"with {', '.join(f'{counts[miss]} {miss}' for miss in misses)}; "
        f"repeated API fixes that give a lesson unprompted {share(counts['API fix offered'], of_api)}, "
        f"and with edits of data and types {share(counts['offered'], whole)}; "
        f"worth keeping {share(counts['keep'], offered)} from {counts['bug fixes']} bug fixes, "
        f"with {counts['unlabelled']} unlabelled"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", metavar="PATH[@REF]")
    parser.add_argument("--language", choices=SUFFIXES, help="by default, the one with the most files")
    parser.add_argument("--fixes", type=int, default=15, help="repeated fixes to take from each repository")
    parser.add_argument("--whole", type=int, default=5, help="of those, how many to learn from the whole commit too")
    parser.add_argument("--bug-fixes", type=int, default=100, help="ordinary bug-fix commits to take from each")
    parser.add_argument("--uncommitted", action="store_true", help="hide each commit's subject from the learner")
    parser.add_argument("--verbose", action="store_true", help="show each case; unlabelled lessons are always shown")
    arguments = parser.parse_args()
    by_language: dict[str, Counter[str]] = {}
    for where in arguments.repositories:
        path, _, ref = where.partition("@")
        try:
            names = git(Path(path), "ls-tree", "-rz", "--name-only", ref or "HEAD").split("\0")
        except subprocess.CalledProcessError:
            parser.error(f"{where} names no commit of a git repository")
        language = arguments.language or max(SUFFIXES, key=lambda each: sum(n.endswith(SUFFIXES[each]) for n in names))
        counts: Counter[str] = Counter()
        history = History(Path(path), language, reads_subjects=not arguments.uncommitted)
        for what, details in measure(history, ref or "HEAD", arguments.fixes, arguments.whole, arguments.bug_fixes):
            counts[what] += 1
            if details and (arguments.verbose or what == "unlabelled"):
                print(f"{what}: {details}", flush=True)
        print(summary(where, counts), flush=True)
        by_language.setdefault(language, Counter()).update(counts)
    for language, counts in by_language.items():
        print(summary(language, counts))
    print(summary("all", sum(by_language.values(), Counter())))


if __name__ == "__main__":
    main()

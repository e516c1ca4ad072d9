"""How many findings today's sensors have in earlier versions of the code."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from hive_lsp.core.engine.change import Change, Diff
from hive_lsp.core.engine.change_rules import missing_siblings
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.verdict import compare
from hive_lsp.repo.git import Repo, commit_id, git_text
from hive_lsp.repo.sides import source_texts
from hive_lsp.repo.trees import Commit
from hive_lsp.repo.worker.runner import Progress, run_jobs

MOST_SAMPLES = 24
_FILES_AT_ONCE = 1000


class Sample(NamedTuple):
    when: datetime
    counts: Counter[str]  # findings without a waiver, by the lesson's path


def sample_history(repo: Repo, rules: Sequence[Rule], progress: Progress | None = None) -> list[Sample]:
    """Oldest first. Each version of a file is scanned once, however many of the commits hold it."""
    commits = _evenly_spaced(repo) if rules and commit_id(repo, "HEAD") else []
    known: dict[tuple[str, str], Counter[str]] = {}
    samples = []
    for done, (seconds, commit) in enumerate(commits):
        if progress:
            progress(done, len(commits))
        tree = Commit(repo, commit)
        blobs = tree.stamps([path for path in tree.files() if any(rule.reach.covers(path) for rule in rules)])
        unseen = [path for path, blob in blobs.items() if (path, blob) not in known]
        for start in range(0, len(unseen), _FILES_AT_ONCE):
            for path, found in _count_in(tree, unseen[start : start + _FILES_AT_ONCE], rules).items():
                known[path, blobs[path]] = found
        counts = Counter({rule.path: len(missing_siblings(rule, tree.files())) for rule in rules})
        for version in blobs.items():
            counts.update(known[version])
        samples.append(Sample(datetime.fromtimestamp(seconds, UTC), counts))
    return samples


def _evenly_spaced(repo: Repo) -> list[tuple[int, str]]:
    """The time and id of commits on the main line, from its first to HEAD."""
    listed = git_text(repo, "rev-list", "--first-parent", "--reverse", "--timestamp", "HEAD", "--").split("\n")
    steps = min(len(listed), MOST_SAMPLES) - 1
    chosen = [listed[step * (len(listed) - 1) // max(steps, 1)] for step in range(steps + 1)]
    return [(int(seconds), commit) for seconds, commit in map(str.split, chosen)]


def _count_in(tree: Commit, paths: Sequence[str], rules: Sequence[Rule]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = {path: Counter() for path in paths}
    change = Change((Diff({}, source_texts(tree.read(paths))),))
    for finding in compare(change, Scanner(rules, run_jobs)).findings:
        if not finding.waiver:
            counts[finding.path][finding.rule.path] += 1
    return counts

"""The gate as git's pre-commit and pre-push hooks run it."""

import os
from typing import NamedTuple

from hive_lsp.core.engine.report import Notice, Policy, Report
from hive_lsp.core.memory.span import decode
from hive_lsp.errors import UserError
from hive_lsp.features.gate.check import NoMemoriesFolder, check_comparison
from hive_lsp.repo import comparisons
from hive_lsp.repo.ci_job import is_ci_job
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.git import Repo, find_repo, git_answer
from hive_lsp.repo.trees import Index, WorkTree
from hive_lsp.repo.worker import pool
from hive_lsp.repo.worker.runner import Progress


class Verdict(NamedTuple):
    ref: str | None  # the remote's ref, in a push
    report: Report | None  # None where there is no `.ai/`, as on a branch from before it
    caveat: str = ""  # what was judged in place of the change, where that could not be found


def run_hook(
    hook: str, stdin: str = "", policy: Policy = Policy(), progress: Progress | None = None, *, use_cache: bool = True
) -> list[Verdict]:
    """One verdict for a commit, and one for each pushed commit that is new to the remote."""
    pool.warm_up()
    repo = _repo(hook)._replace(use_cache=use_cache, runs_filters=True)
    if hook != "pre-push" and _is_pre_commit_job(repo):
        return [_job_verdict(repo, policy, progress)]
    verdicts = []
    for ref, comparison in _changes(repo, hook, stdin):
        try:
            report = check_comparison(comparison, policy, progress=progress)
            verdicts.append(Verdict(ref, report._replace(notices=(*report.notices, *_unstaged(comparison, report)))))
        except NoMemoriesFolder:
            verdicts.append(Verdict(ref, None))
    findings = [f for _, report, _ in verdicts if report for f in report.findings if f.state == "introduced"]
    # Git sets this for its hooks, so a run by hand is not counted.
    if findings and "GIT_EXEC_PATH" in os.environ:
        from hive_lsp.features.gate.catch_counts import record

        record(repo, hook, findings)
    return verdicts


def _changes(repo: Repo, hook: str, stdin: str) -> list[tuple[str | None, Comparison]]:
    if hook != "pre-push":
        return [(None, _commit(repo))]
    from hive_lsp.features.gate.pushes import pushed_changes

    return list(pushed_changes(repo, stdin))


def _unstaged(comparison: Comparison, report: Report) -> list[Notice]:
    """Whoever has mended a file, and not staged it, would otherwise be refused for a line that is no longer there."""
    lines = {f.path: f.line for f in reversed(report.findings) if f.refuses and f.source}
    if not lines or not isinstance(comparison.after, Index):
        return []
    on_disk = WorkTree(comparison.repo).read(lines)
    return [
        Notice(path, lines[path], "the staged version was checked, and the file differs; `git add` it if you mended it")
        for path, staged in sorted(comparison.after.read(lines).items())
        if decode(staged) != decode(on_disk.get(path, b""))
    ]


def _repo(hook: str) -> Repo:
    """Git runs the hook in the git directory for a push from a bare repository, or from inside `.git`."""
    here = os.path.realpath(".")
    if hook == "pre-push" and os.path.isfile("HEAD") and os.path.isdir("objects") and os.path.isdir("refs"):
        return Repo(here, here, here)
    repo = find_repo()
    if not repo.git_dir:
        raise UserError(f"the {hook} hook found no git repository at {here}")
    return repo


def _commit(repo: Repo) -> Comparison:
    """`pre-commit run` outside a commit has nothing staged, and would pass by checking nothing."""
    if _is_pre_commit_run():
        if refs := _named_range():
            return comparisons.since_base(repo, *refs)
        if _has_nothing_staged(repo):
            return comparisons.work_tree(repo)
    return comparisons.staged(repo)


def _is_pre_commit_job(repo: Repo) -> bool:
    """Whether this is `pre-commit run` in CI, with no change named."""
    return _is_pre_commit_run() and not _named_range() and is_ci_job() and _has_nothing_staged(repo)


def _job_verdict(repo: Repo, policy: Policy, progress: Progress | None) -> Verdict:
    from hive_lsp.features.gate.ci_reports import best_possible_report

    try:
        return Verdict(None, *best_possible_report(repo, policy, progress))
    except NoMemoriesFolder:
        return Verdict(None, None)


def _is_pre_commit_run() -> bool:
    return "PRE_COMMIT" in os.environ and "GIT_INDEX_FILE" not in os.environ


def _named_range() -> tuple[str, str] | None:
    base, tip = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    return (base, tip) if base and tip else None


def _has_nothing_staged(repo: Repo) -> bool:
    return git_answer(repo, "diff-index", "--cached", "--quiet", "HEAD", "--") is not None

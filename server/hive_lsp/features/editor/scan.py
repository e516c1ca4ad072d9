"""Every finding in the work tree, each in the state that `check` gives it."""

from hive_lsp.core.engine.report import Report
from hive_lsp.features.gate.check import check_comparison
from hive_lsp.repo import comparisons
from hive_lsp.repo.git import Repo
from hive_lsp.repo.worker.runner import Progress


def scan(repo: Repo, progress: Progress | None = None) -> Report:
    """Unlike `check --all`, it tells committed findings from new ones, and runs no command sensor."""
    whole = check_comparison(comparisons.everything(repo), progress=progress, run_commands=False)
    if not repo.git_dir:
        return whole
    change = check_comparison(comparisons.work_tree(repo), progress=progress, run_commands=False)
    judged = {(f.rule.path, f.path, f.span) for f in change.findings}
    # A review finding is shown only when it is new.
    unchanged = [f for f in whole.findings if (f.rule.path, f.path, f.span) not in judged and f.severity != "review"]
    old = [f._replace(state="existing") if f.state == "introduced" else f for f in unchanged]
    return whole._replace(findings=tuple(sorted([*old, *change.findings], key=lambda f: (f.path, f.span, f.memory))))

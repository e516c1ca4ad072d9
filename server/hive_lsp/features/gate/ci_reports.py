"""Reports for CI jobs that need more, or can get less, than the verdict on their change."""

from collections.abc import Sequence

from hive_lsp.core.engine.report import Policy, Report
from hive_lsp.errors import UserError
from hive_lsp.features.gate import ci
from hive_lsp.features.gate.check import check_comparison, named_lessons
from hive_lsp.repo import comparisons
from hive_lsp.repo.git import Repo, commit_id, find_repo
from hive_lsp.repo.worker.runner import Progress

_REMEDY = "To have the whole change judged, fetch the history (`fetch-depth: 0`), or pass --from-ref and --to-ref."


def with_all_findings(report: Report, only: Sequence[str] = ()) -> Report:
    """The report, with the findings in the rest of the work tree added as existing ones."""
    repo = find_repo()
    whole = check_comparison(comparisons.everything(repo), Policy(only=named_lessons(repo, only)), run_commands=False)
    known = {(finding.memory, finding.path, finding.span) for finding in report.findings}
    others = [f._replace(state="existing") for f in whole.findings if (f.memory, f.path, f.span) not in known]
    return report._replace(findings=(*report.findings, *others))


def best_possible_report(repo: Repo, policy: Policy, progress: Progress | None) -> tuple[Report, str]:
    """The verdict on the job's change. Where that is not found, on what the clone allows, and a sentence that says so.

    It is for a hook that a team has added to a job of theirs, whose checkout was not made for us.
    """
    try:
        comparison, caveat = ci.change_under_test(repo).comparison, ""
    except UserError:
        head, parent = commit_id(repo, "HEAD"), commit_id(repo, "HEAD^")
        if not (head and parent):
            return _without_history(repo, policy, progress)
        comparison = comparisons.commits(repo, [parent], head)
        caveat = f"no base commit was found, so only the last commit was checked. {_REMEDY}"
    return check_comparison(comparison, policy, progress=progress), caveat


def _without_history(repo: Repo, policy: Policy, progress: Progress | None) -> tuple[Report, str]:
    """Every file is scanned. A finding may be years old, so it only warns."""
    report = check_comparison(comparisons.everything(repo), policy, progress=progress, run_commands=False)
    findings = tuple(f._replace(severity="warn") if f.refuses else f for f in report.findings)
    problems = tuple(problem._replace(refuses=problem.refuses and policy.strict) for problem in report.problems)
    caveat = "this checkout has one commit, so new findings cannot be told from old ones, and NONE IS REFUSED."
    return report._replace(findings=findings, problems=problems, weakenings=()), f"{caveat} {_REMEDY}"

"""Judges a range of commits by the rules that were armed inside it, one arming at a time."""

import gc
from collections.abc import Collection, Iterator, Sequence

from hive_lsp.core.engine.change import Change, Diff
from hive_lsp.core.engine.report import Finding, Report
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.verdict import compare
from hive_lsp.features.gate.inputs import LaterPass
from hive_lsp.repo.comparisons import load_change


def later_reports(whole: Change, passes: Sequence[LaterPass], focus: Collection[str]) -> Iterator[Report]:
    """The tip is scanned once for all the rules. Only those that find something there need their history read."""
    rules = [rule for later in passes for rule in later.rules]
    tip = whole._replace(diffs=(Diff({}, whole.files),), forks=(), paths=frozenset())
    survey = compare(tip, Scanner(rules, passes[0].run), focus)
    places: dict[str | None, set[str]] = {}
    for finding in survey.findings:
        places.setdefault(finding.memory, set()).add(finding.path)
    for problem in survey.problems:
        places.setdefault(problem.memory, set()).add(problem.path)
    reported = set()
    for later in passes:
        if paths := {path for rule in later.rules for path in places.get(rule.id, ())}:
            report = _since_arming(later, paths)
            reported |= {(problem.memory, problem.path) for problem in report.problems}
            yield report._replace(notices=survey.notices)
            # The command line turns the collector off, and would otherwise keep the files of every pass.
            gc.collect(1)
    problems = tuple(problem for problem in survey.problems if (problem.memory, problem.path) not in reported)
    yield survey._replace(findings=tuple(map(_as_old, survey.findings)), problems=problems)


def _since_arming(later: LaterPass, paths: Collection[str]) -> Report:
    """The other files are read only if a finding may have moved here from one of them."""
    comparison, scanner = later.comparison(), Scanner(later.rules, later.run)
    report = compare(load_change(comparison, only=paths.__contains__).change, scanner, paths)
    if any(finding.state == "introduced" or (finding.waiver and finding.waiver.new) for finding in report.findings):
        in_scope = load_change(comparison, only=lambda path: any(rule.covered(path) for rule in later.rules))
        return compare(in_scope.change, scanner, paths)
    return report


def _as_old(finding: Finding) -> Finding:
    if finding.waiver:
        return finding._replace(waiver=finding.waiver._replace(new=False))
    return finding._replace(state="existing")

"""The one function that judges a change, for the editor, the hooks, CI and agents alike."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from hive_lsp.core.engine.change import Change
from hive_lsp.core.engine.hit import Failure
from hive_lsp.core.engine.notebooks import placed_in_notebooks, with_notebooks_unfolded
from hive_lsp.core.engine.origins import Origins
from hive_lsp.core.engine.report import Finding, FindingState, Notice, Report, Waiver
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.sites import Site, Sites, sites_in
from hive_lsp.core.engine.unjudged import unjudged, unread_files
from hive_lsp.core.engine.waivers import MARKER, Comment, waivers_in
from hive_lsp.core.memory.span import Span
from hive_lsp.core.memory.spelling import folded


def compare(change: Change, scanner: Scanner, focus: Collection[str] | None = None) -> Report:
    """The findings of the scanner's rules. `focus` limits the files that are reported, and changes no result."""
    return placed_in_notebooks(_compare(with_notebooks_unfolded(change), scanner, focus), change.files)


def _compare(change: Change, scanner: Scanner, focus: Collection[str] | None) -> Report:
    files = {path: text for path, text in change.files.items() if focus is None or path in focus}
    results = scanner.scan(files)
    sites = sites_in(scanner, files, results)
    history = _History(change, scanner, sites)
    lines = cache(lambda path: files[path].split("\n"))

    def finding_at(index: int, site: Site) -> Finding:
        rule, span = scanner.rules[index], site.hit.span
        assert rule.sensor
        state, waiver = history.state_of(index, site)
        source = "\n".join(lines(site.path)[span.line - 1 : span.end_line])
        message = site.hit.message or rule.sensor.message
        finding = Finding(rule, site.path, span, rule.sensor.severity, state, message, site.hit.fix, source, waiver)
        return finding._replace(no_fix=site.hit.no_fix)

    findings = [finding_at(index, site) for index in sites for found in sites[index].values() for site in found]
    problems = [
        unjudged(scanner.rules[index], path, result.cause, change)
        for path, by_rule in results.items()
        for index, result in by_rule.items()
        if isinstance(result, Failure)
    ]
    comments = {path: waivers_in(path, files[path]).comments for path in results if MARKER in files[path]}
    return Report(
        files_checked=len(results),
        findings=tuple(findings),
        problems=(*problems, *unread_files(change, scanner.rules, focus)),
        notices=tuple(_idle_waivers(comments, findings)),
    )


class _History:
    """What the parents of a change, and their merge bases, say about its findings."""

    def __init__(self, change: Change, scanner: Scanner, sites: Sites) -> None:
        self._change, self._scanner = change, scanner
        self._diffs = change.all_diffs
        self._origins = cache(lambda side: Origins(scanner, self._diffs[side], side, sites).follow_moves())
        self._waivers_used = cache(lambda index, path: {site.waiver for site in sites[index][path]})

    def state_of(self, index: int, site: Site) -> tuple[FindingState, Waiver | None]:
        olds = [self._origins(parent).of(index, site) for parent in range(len(self._change.diffs))]
        was_waived = [parent for parent, old in enumerate(olds) if old and old.waiver]
        if comment := site.waiver or self._stranded_waiver(index, site, was_waived):
            return "waived", Waiver(comment.reason, comment.line, new=not was_waived)
        # A waived finding excuses no unwaived one.
        had_it = {parent for parent, old in enumerate(olds) if old and not old.waiver}
        return "existing" if had_it and not self._undoes_a_fix(index, site, had_it) else "introduced", None

    def _undoes_a_fix(self, index: int, site: Site, had_it: set[int]) -> bool:
        """Whether a merge base had the finding, and one of the sides that parted there has removed it."""
        for side, fork in enumerate(self._change.forks, start=len(self._change.diffs)):
            if not had_it.issuperset(fork.parents) and not had_it.isdisjoint(fork.parents):
                old = self._origins(side).of(index, site)
                if old and not old.waiver:
                    return True
        return False

    def _stranded_waiver(self, index: int, site: Site, parents: Sequence[int]) -> Comment | None:
        for diff in (self._diffs[parent] for parent in parents):
            if old_text := diff.old_text(site.path):
                used = self._waivers_used(index, site.path)
                waivers = waivers_in(site.path, diff.after[site.path])
                if comment := waivers.stranded(self._scanner.rules[index], site.hit.span.line, old_text, used):
                    return comment
        return None


def _idle_waivers(comments: Mapping[str, list[Comment]], findings: list[Finding]) -> Iterator[Notice]:
    used = {(f.path, f.waiver.line, folded(name)) for f in findings if f.waiver for name in (f.rule.id, f.rule.slug)}
    for path, in_file in comments.items():
        for comment in (comment for comment in in_file if comment.tool == "hive-lsp"):
            for name in comment.names or ():
                if not comment.reason:
                    yield Notice(path, comment.line, f"this waives nothing without a reason: hive-ignore[{name}]: why")
                elif (path, comment.line, name) not in used:
                    yield Notice(path, comment.line, f"unused waiver: `{name}` finds nothing here; remove the comment")


def merge(reports: Sequence[Report]) -> Report:
    """One report from those of several versions of the rules. Of two findings in one place, the graver stays."""
    first, *others = reports
    findings = [finding for report in reports for finding in report.findings if _is_worth_showing(finding)]
    refused = {(f.path, f.line, f.memory) for f in findings if f.refuses and not f.rule.superseded}
    gravest: dict[tuple[str, Span, str], Finding] = {}
    for finding in findings:
        if not (finding.rule.superseded and (finding.path, finding.line, finding.memory) in refused):
            key = (finding.path, finding.span, finding.memory)
            gravest[key] = max(gravest.get(key, finding), finding, key=_gravity)
    return first._replace(
        findings=tuple(gravest[key] for key in sorted(gravest)),
        problems=tuple(dict.fromkeys(problem for report in reports for problem in report.problems)),
        notices=tuple(notice for notice in first.notices if all(notice in other.notices for other in others)),
    )


def _gravity(finding: Finding) -> tuple[bool, bool]:
    return finding.state == "introduced", finding.severity == "block"


def _is_worth_showing(finding: Finding) -> bool:
    return finding.state != "existing" or not (finding.severity == "review" or finding.rule.superseded)

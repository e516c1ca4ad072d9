"""The one function that judges a change, for the editor, the hooks, CI and agents alike."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from hive_lsp.core.engine import waivers
from hive_lsp.core.engine.change import MAX_SOURCE_SIZE, Change
from hive_lsp.core.engine.hit import Failure
from hive_lsp.core.engine.origins import sites_in, trace
from hive_lsp.core.engine.pairing import Site
from hive_lsp.core.engine.report import Finding, FindingState, Notice, Report, Waiver
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scanner import Scanner, probe_for
from hive_lsp.core.engine.scope import is_scanned
from hive_lsp.core.memory.model import Problem
from hive_lsp.core.memory.span import Span

_TOO_LARGE = f"the file is larger than {MAX_SOURCE_SIZE >> 20} MiB; if it is generated, add it to `exclude`"
_UNREADABLE = "the file cannot be opened; check its permissions"


def compare(change: Change, scanner: Scanner, focus: Collection[str] | None = None) -> Report:
    """The findings of the scanner's rules. `focus` limits the files that are reported, and changes no result."""
    files = {path: text for path, text in change.files.items() if focus is None or path in focus}
    results = scanner.scan(files)
    sites = sites_in(scanner, files, results)
    origins = [trace(scanner, diff, parent, sites) for parent, diff in enumerate(change.diffs)]
    comments = cache(waivers.comments_in)
    by_line = cache(lambda path, text: waivers.by_line(comments(path, text)))

    def waiver_at(rule: Rule, site: Site, texts: Mapping[str, str]) -> waivers.Comment | None:
        near = by_line(site.path, texts[site.path])
        return waivers.waiver_for(rule, site.hit.span.line, [*near.get(None, ()), *near.get(site.hit.span.line, ())])

    lines = cache(lambda path: files[path].split("\n"))

    def finding_at(index: int, site: Site) -> Finding:
        rule, span = scanner.rules[index], site.hit.span
        assert rule.sensor
        olds = [
            (diff, old)
            for diff, by_rule in zip(change.diffs, origins, strict=True)
            if (old := by_rule[index].get(site))
        ]
        waiver = None
        if comment := waiver_at(rule, site, files):
            earlier = (waiver_at(rule, old, diff.before) for diff, old in olds)
            waiver = Waiver(comment.reason, comment.line, new=not any(earlier))
        state: FindingState = "waived" if waiver else "existing" if olds else "introduced"
        source = "\n".join(lines(site.path)[span.line - 1 : span.end_line])
        message = site.hit.message or rule.sensor.message
        return Finding(rule, site.path, span, rule.sensor.severity, state, message, site.hit.fix, source, waiver)

    findings = [finding_at(index, site) for index in sites for found in sites[index].values() for site in found]
    problems = [
        unjudged(scanner.rules[index], path, result.cause)
        for path, by_rule in results.items()
        for index, result in by_rule.items()
        if isinstance(result, Failure)
    ]
    causes = dict.fromkeys(change.too_large, _TOO_LARGE) | dict.fromkeys(change.unreadable, _UNREADABLE)
    unread = {path: cause for path, cause in causes.items() if (focus is None or path in focus) and is_scanned(path)}
    return Report(
        files_checked=len(results),
        findings=tuple(findings),
        problems=(*problems, *_unread(unread, scanner.rules)),
        notices=tuple(_idle_waivers({path: comments(path, files[path]) for path in results}, findings)),
    )


def unjudged(rule: Rule, path: str, cause: str) -> Problem:
    refuses = rule.blocks and rule.gate.unrunnable == "block"
    return Problem(path, 1, f"`{rule.slug}` could not judge this file: {cause}", rule.id, refuses=refuses)


def _unread(causes: Mapping[str, str], rules: list[Rule]) -> Iterator[Problem]:
    for path, cause in causes.items():
        covering = [rule for rule in rules if rule.reach.covers(path) and probe_for(rule, path)]
        blocking = [rule for rule in covering if rule.blocks]
        warning = [rule for rule in covering if rule.sensor and rule.sensor.severity == "warn"]
        if strictest := sorted(blocking or warning, key=lambda rule: rule.gate.unrunnable != "block"):
            others = f" (nor could {len(covering) - 1} more)" if len(covering) > 1 else ""
            yield unjudged(strictest[0], path, cause + others)


def _idle_waivers(comments: Mapping[str, list[waivers.Comment]], findings: list[Finding]) -> Iterator[Notice]:
    used = {(f.path, f.waiver.line, name.lower()) for f in findings if f.waiver for name in (f.rule.id, f.rule.slug)}
    for path, in_file in comments.items():
        for comment in (comment for comment in in_file if not comment.for_ast_grep):
            for name in comment.names:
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

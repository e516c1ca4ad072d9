"""What a report says about fixes: how to apply them, and which ones are held back."""

from collections.abc import Iterator, Sequence

from hive_lsp.core.engine.report import Finding, Report
from hive_lsp.core.text.terminal import one_line, plural

_MOST_LISTED = 10


def fix_steps(report: Report, introduced: Sequence[Finding], hook: str | None) -> Iterator[str]:
    fixable = [finding for finding in introduced if finding.fix]
    certain = [finding for finding in fixable if not finding.rule.is_proposed]
    if certain and report.fixed:
        yield "The fixes are on disk only: stage or commit them, then check again."
    elif certain and hook != "push":
        how = "`hive-lsp check --fix`, then `git add`" if hook else "--fix"
        yield f"{plural(len(certain), 'finding')} can be fixed with {how}."
    if hook != "push":
        yield from _proposed_lessons(fixable)


def after_preview(report: Report, *, has_patch: bool, are_named: bool) -> str:
    introduced = [finding for finding in report.findings if finding.state == "introduced"]
    withheld = [f"{finding.place}: no fix: {finding.no_fix}" for finding in introduced if finding.no_fix]
    lines = [
        *map(one_line, withheld[:_MOST_LISTED]),
        *([f"{len(withheld) - _MOST_LISTED:,} more have no fix."] if len(withheld) > _MOST_LISTED else []),
        *(one_line(f"{problem.path}:{problem.line}: {problem.message}") for problem in report.problems),
        *(one_line(f"{notice.path}:{notice.line}: {notice.message}") for notice in report.notices),
        *(() if are_named else _proposed_lessons([finding for finding in introduced if finding.fix])),
        "Nothing was written. To apply it, use --fix in place of --diff." if has_patch else "There is nothing to fix.",
    ]
    return "\n".join(lines)


def _proposed_lessons(fixable: Sequence[Finding]) -> Iterator[str]:
    for slug in sorted({finding.rule.slug for finding in fixable if finding.rule.is_proposed}):
        name = one_line(slug)
        yield f"`{name}` is only proposed, so its fixes need its name: check --only {name} --diff, or --fix."

"""A report as text. Introduced and waived findings are listed, and the rest are counted."""

from collections import Counter

from hive_lsp.core.engine.report import Finding, Report, Weakening
from hive_lsp.core.memory.model import Problem
from hive_lsp.core.text.terminal import one_line, paint, plural
from hive_lsp.features.gate.reports.fix_advice import fix_steps
from hive_lsp.features.gate.reports.grouping import grouped, is_about_a_change


def report_text(report: Report, colour: bool = False, *, agent: bool = False, hook: str | None = None) -> str:
    """An agent is not told how to waive or to approve, since it may do neither."""
    introduced = [finding for finding in report.findings if finding.state == "introduced"]
    blocks = [*_frames(introduced, colour), "\n".join(remark_lines(report, colour))]
    ending = "\n".join([summary(report, colour), *(() if agent else _next_steps(report, introduced, hook))])
    return "\n\n".join([*filter(None, blocks), ending])


def remark_lines(report: Report, colour: bool = False) -> list[str]:
    """One for each waiver, weakening, problem and note."""
    return [
        *(_waived_line(finding, colour) for finding in grouped(f for f in report.findings if f.waiver)),
        *(_weakening_line(weakening, colour) for weakening in report.weakenings),
        *(problem_line(problem, colour) for problem in report.problems),
        *(f"{paint('note', 'cyan', colour)}: {one_line(f'{n.path}:{n.line}: {n.message}')}" for n in report.notices),
    ]


def hook_text(report: Report, pushed_ref: str | None, colour: bool = False) -> str:
    """Empty for a pass with nothing new in it. The hooks cannot be given flags, so the advice names none."""
    is_news = (f.state == "introduced" or (f.waiver and f.waiver.new) for f in report.findings)
    if not (any(is_news) or report.weakenings or report.problems or report.notices or report.skipped_commands):
        return ""
    text = report_text(report, colour, hook="push" if pushed_ref else "commit")
    heading = f"hive-lsp: checking {f'the push to {one_line(pushed_ref)}' if pushed_ref else 'the commit'}"
    return f"{paint(heading, 'bold', colour)}\n\n{text}"


def _frames(findings: list[Finding], colour: bool) -> list[str]:
    if not findings:
        return []
    from hive_lsp.features.gate.reports.frame import finding_text

    return [finding_text(finding, colour) for finding in grouped(findings)]


def problem_line(problem: Problem, colour: bool = False) -> str:
    label = paint("problem", "red" if problem.refuses else "yellow", colour)
    return f"{label}: {one_line(f'{problem.path}:{problem.line}: {problem.message}')}"


def _waived_line(finding: Finding, colour: bool) -> str:
    assert finding.waiver
    label = paint(f"waived[{one_line(finding.rule.slug)}]", "cyan", colour)
    return f"{label}: {one_line(f'{finding.place}: {finding.waiver.reason}')}"


def _weakening_line(weakening: Weakening, colour: bool) -> str:
    label = paint("weakening", "red" if weakening.refuses else "yellow", colour)
    return f"{label}: {one_line(f'{weakening.path}: {weakening.change}')}{' (approved)' if weakening.approved else ''}"


def summary(report: Report, colour: bool = False) -> str:
    kinds = Counter(f.severity if f.state == "introduced" else f.state for f in report.findings)
    counts = [
        (kinds["block"], plural(kinds["block"], "error")),
        (kinds["warn"], plural(kinds["warn"], "warning")),
        (kinds["review"], f"{kinds['review']} to review"),
        (kinds["waived"], f"{kinds['waived']} waived"),
        (kinds["existing"], plural(kinds["existing"], "existing finding")),
        (report.fixed, f"{report.fixed} fixed"),
        (len(report.weakenings), plural(len(report.weakenings), "weakening")),
        (len(report.problems), plural(len(report.problems), "problem")),
        (len(report.skipped_commands), plural(len(report.skipped_commands), "command sensor") + " skipped"),
    ]
    verdict = "Refused" if report.blocked else "Passed with problems" if report.problems else "Passed"
    style = "red" if report.blocked else "yellow" if report.problems else "green"
    parts = [f"{plural(report.files_checked, 'file')} checked", *(text for count, text in counts if count)]
    return f"{paint(verdict, style, colour)}: {', '.join(parts)}."


def _next_steps(report: Report, introduced: list[Finding], hook: str | None) -> list[str]:
    steps = list(fix_steps(report, introduced, hook))
    if hook == "push" and report.blocked:
        steps.append("Mend this in a further commit, or amend, and push again.")
    if refused := next((f for f in introduced if f.refuses and f.source), None):
        steps.append(
            f"To keep a line on purpose, add the comment: hive-ignore[{one_line(refused.rule.slug)}]: <reason>"
        )
    if refused := next((f for f in introduced if f.refuses and is_about_a_change(f)), None):
        steps.append(_how_to_waive_a_change(one_line(refused.rule.slug), hook))
    superseded = {f.memory for f in introduced if f.rule.superseded}
    if names := {w.memory or "config" for w in report.weakenings if w.refuses or (superseded and not w.approved)}:
        approvals = one_line(f"HIVELORE_SENSOR_WEAKENING_APPROVALS={','.join(sorted(names))}")
        how = hook or "pass --allow-weakening, or commit"
        steps.append(f"To approve a weakening, {how} with {approvals}")
        trailers = (one_line(f"Hivelore-Sensor-Change: {name}") for name in sorted(names))
        steps.append("\n  ".join(["For a push and CI, end a commit's message with:", *trailers]))
    return steps


def _how_to_waive_a_change(slug: str, hook: str | None) -> str:
    from hive_lsp.features.gate.trailers import WAIVER_VARIABLE

    step = f"To make an exception, end a commit's message with:\n  Hive-Ignore: {slug}: <reason>"
    if hook == "push":
        return step
    return f"{step}\nThe commit hook cannot see the message, so also set {WAIVER_VARIABLE}='{slug}: <reason>'"

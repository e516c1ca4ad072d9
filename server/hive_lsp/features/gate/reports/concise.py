"""A report with one line for each finding, as compilers print them, for a pager, grep or an editor's error list."""

from hive_lsp.core.engine.report import Report
from hive_lsp.core.text.terminal import one_line
from hive_lsp.features.gate.reports.text import remark_lines, summary


def finding_lines(report: Report) -> str:
    """A line for each introduced finding."""
    return "".join(
        one_line(f"{f.path}:{f.line}:{f.span.column}: {f.severity} {f.rule.slug}: {f.message}") + "\n"
        for f in report.findings
        if f.state == "introduced"
    )


def everything_else(report: Report) -> str:
    """Waivers, weakenings, problems, notes and the verdict. Kept apart, so that counting lines counts findings."""
    return "\n".join([*remark_lines(report), summary(report)])

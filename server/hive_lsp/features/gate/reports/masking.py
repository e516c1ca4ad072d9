"""Masks the secrets that a report quotes. A CI job's log outlives a commit that is taken back."""

from functools import cache

from hive_lsp.core.engine.report import Finding, Report
from hive_lsp.core.memory.secrets import redact, secrets_in


def masked(report: Report, *, keep_source: bool = False) -> Report:
    """`keep_source` is for a format that shows no code, and makes its fingerprints from it."""
    secrets_of = cache(secrets_in)

    @cache
    def starred(source: str) -> str:
        """As long as before, so that the marks below it stay in place."""
        for secret in () if keep_source else sorted(secrets_of(source), key=len, reverse=True):
            source = source.replace(secret, "\n".join("*" * len(line) for line in secret.split("\n")))
        return source

    def cleaned(finding: Finding) -> Finding:
        known = secrets_of(finding.as_seen.source)
        return finding._replace(
            source=starred(finding.source),
            cell=finding.cell and finding.cell._replace(source=starred(finding.cell.source)),
            message=redact(finding.message, known) if known else finding.message,
            output=finding.output and redact(finding.output, known),
            fix=finding.fix and finding.fix._replace(text=redact(finding.fix.text, known)),
            no_fix=finding.no_fix and redact(finding.no_fix, known),
        )

    return report._replace(findings=tuple(map(cleaned, report.findings)))

"""Says once what a change sensor says of many files: fifty edited files lack only one release note."""

from collections.abc import Iterable

from hive_lsp.core.engine.report import Finding

_MOST_NAMED = 3


def is_about_a_change(finding: Finding) -> bool:
    return finding.rule.sensor is not None and finding.rule.sensor.kind == "change"


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """Of a change sensor's findings with the same message, the first stays, and names the other files."""
    groups: dict[object, list[Finding]] = {}
    for number, finding in enumerate(findings):
        key = (finding.rule.path, finding.message) if is_about_a_change(finding) else number
        groups.setdefault(key, []).append(finding)
    return [_naming(first, [other.path for other in others]) for first, *others in groups.values()]


def _naming(finding: Finding, paths: list[str]) -> Finding:
    if not paths:
        return finding
    more = f" and {len(paths) - _MOST_NAMED:,} more" if len(paths) > _MOST_NAMED else ""
    also = f"; also for {', '.join(paths[:_MOST_NAMED])}{more}"
    waiver = finding.waiver and finding.waiver._replace(reason=finding.waiver.reason + also)
    return finding._replace(message=finding.message + also, waiver=waiver)

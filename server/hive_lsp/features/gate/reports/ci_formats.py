"""A report as SARIF, as GitHub annotations and as GitLab Code Quality."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from hive_lsp.core.engine.report import Finding, Report
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.prose import shorten
from hive_lsp.core.memory.span import Span
from hive_lsp.core.text.cards import inert
from hive_lsp.core.text.terminal import one_line, safe
from hive_lsp.features.gate.reports.text import summary

RemarkLevel = Literal["error", "warning", "note"]
_LEVELS: dict[str, RemarkLevel] = {"block": "error", "warn": "warning", "review": "note"}
_OWN_RULES = {
    "hive-lsp/weakening": "The change weakens a lesson that refuses commits",
    "hive-lsp/problem": "A lesson is not being enforced as it was written",
    "hive-lsp/waiver": "A waiver waives nothing",
}
_DESCRIPTION_LIMIT = 1000


class Remark(NamedTuple):
    """Anything that a report says about a place."""

    check: str
    level: RemarkLevel
    path: str
    span: Span
    message: str
    fingerprint: str  # survives lines moving and reindenting
    finding: Finding | None = None


def _remarks(report: Report, *, with_existing: bool = False) -> Iterator[Remark]:
    seen: Counter[tuple[str, ...]] = Counter()

    @cache
    def digest(text: str) -> str:
        """A minified line may hold thousands of findings."""
        return sha256("".join(text.split()).encode(errors="replace")).hexdigest()

    def fingerprint(check: str, path: str, text: str) -> str:
        key = (check, path, digest(text))
        seen[key] += 1
        return sha256("\0".join([*key, str(seen[key])]).encode(errors="replace")).hexdigest()[:32]

    def own(check: str, level: RemarkLevel, path: str, line: int, message: str) -> Remark:
        return Remark(check, level, path, Span(line, 1, line, 1), one_line(message), fingerprint(check, path, message))

    for finding in report.findings:
        mark = fingerprint(finding.memory, finding.path, finding.as_seen.source)
        if with_existing or finding.state != "existing":
            level: RemarkLevel = "note" if finding.waiver else _LEVELS[finding.severity]
            message = one_line(f"Waived: {finding.waiver.reason}" if finding.waiver else finding.message)
            if finding.cell:
                message = f"Cell {finding.cell.number}, line {finding.cell.span.line}: {message}"
            yield Remark(finding.memory, level, finding.path, finding.span, message, mark, finding)
    for weakening in report.weakenings:
        message = f"Weakening{' (approved)' if weakening.approved else ''}: {weakening.change}"
        yield own("hive-lsp/weakening", "error" if weakening.refuses else "warning", weakening.path, 1, message)
    for problem in report.problems:
        yield own("hive-lsp/problem", "error" if problem.refuses else "warning", *problem[:3])
    for notice in report.notices:
        yield own("hive-lsp/waiver", "note", *notice)


def _advice(rule: Rule) -> list[str]:
    parts = {"Why": rule.reason, "Incident": rule.sensor and rule.sensor.incident, "Instead": rule.instead}
    return [*(f"{label}: {text}" for label, text in parts.items() if text), f"Lesson: {rule.path}"]


def sarif(report: Report, version: str, *, with_existing: bool = False) -> dict[str, Any]:
    """Waived findings are left out: GitHub ignores `suppressions`, and would open an alert for each."""
    every = _remarks(report, with_existing=with_existing)
    remarks = [remark for remark in every if not (remark.finding and remark.finding.waiver)]
    rules = {remark.check: _sarif_rule(remark) for remark in remarks}
    numbers = {check: number for number, check in enumerate(rules)}
    run = {
        "tool": {"driver": {"name": "hive-lsp", "version": version, "rules": list(rules.values())}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(remark, numbers[remark.check]) for remark in remarks],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _sarif_rule(remark: Remark) -> dict[str, Any]:
    rule = remark.finding.rule if remark.finding else None
    title = (rule.title or rule.id) if rule else _OWN_RULES[remark.check]
    advice = "\n\n".join(_advice(rule)) if rule else title
    return {
        "id": remark.check,
        "shortDescription": {"text": shorten(one_line(title), _DESCRIPTION_LIMIT)},
        "fullDescription": {"text": shorten(one_line((rule and rule.reason) or title), _DESCRIPTION_LIMIT)},
        "help": {"text": safe(advice), "markdown": inert(advice)},
    }


def _sarif_result(remark: Remark, rule_index: int) -> dict[str, Any]:
    span, finding = remark.span, remark.finding
    region = {
        "startLine": span.line,
        "startColumn": span.column,
        "endLine": span.end_line,
        "endColumn": span.end_column,
    }
    place = {"artifactLocation": {"uri": quote(remark.path, errors="surrogateescape")}, "region": region}
    output = f"\n{safe(finding.output)}" if finding and finding.output else ""
    # In SARIF's plain text, `[text](target)` is a link.
    text = (remark.message + output).replace("](", "\\](")
    return {
        "ruleId": remark.check,
        "ruleIndex": rule_index,
        "level": remark.level,
        "message": {"text": text or remark.check},
        "locations": [{"physicalLocation": place}],
        # GitHub's upload action computes `primaryLocationLineHash`, and warns about any other value under that name.
        "partialFingerprints": {"hiveLsp/v1": remark.fingerprint},
    }


def gitlab(report: Report) -> list[dict[str, Any]]:
    return [
        {
            "description": remark.message,
            "check_name": remark.check,
            "fingerprint": remark.fingerprint,
            "severity": {"error": "blocker", "warning": "minor", "note": "info"}[remark.level],
            "location": {"path": remark.path, "lines": {"begin": remark.span.line}},
        }
        for remark in _remarks(report)
    ]


def github(report: Report) -> str:
    return "\n".join([*map(_annotation, _remarks(report)), summary(report)])


def _annotation(remark: Remark) -> str:
    span, finding = remark.span, remark.finding
    columns = {"col": span.column, "endColumn": span.end_column} if span.line == span.end_line else {}
    title = finding.rule.slug if finding else remark.check
    properties = {"file": remark.path, "line": span.line, "endLine": span.end_line, **columns, "title": title}
    listed = ",".join(
        f"{key}={_escaped(str(v)).replace(':', '%3A').replace(',', '%2C')}" for key, v in properties.items()
    )
    details = [finding.output or "", *_advice(finding.rule)] if finding and not finding.waiver else []
    message = _escaped("\n".join(filter(None, [remark.message, *details])))
    return f"::{'notice' if remark.level == 'note' else remark.level} {listed}::{message}"


def _escaped(text: str) -> str:
    return safe(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

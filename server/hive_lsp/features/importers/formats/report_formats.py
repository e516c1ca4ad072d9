"""Reads the reports of linters and scanners into one kind of alert."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args
from urllib.parse import unquote, urlsplit

from hive_lsp.features.importers.formats.data import Value
from hive_lsp.features.importers.formats.model import Malformed

AlertSeverity = Literal["info", "minor", "major", "critical", "blocker"]
SEVERITIES: tuple[AlertSeverity, ...] = get_args(AlertSeverity)
# Each tool's own words, which `--min-severity` takes too.
SEVERITY_NAMES: dict[str, AlertSeverity] = {
    **{name: name for name in SEVERITIES},
    "none": "info",
    "note": "info",
    "low": "minor",
    "warning": "minor",
    "warn": "minor",
    "moderate": "major",
    "medium": "major",
    "error": "major",
    "high": "critical",
}


class Alert(NamedTuple):
    tool: str
    rule: str
    severity: AlertSeverity
    message: str
    location: str = ""
    line: int | None = None
    summary: str = ""  # these three describe the rule, not the hit
    help: str = ""
    url: str = ""
    tags: tuple[str, ...] = ()
    dismissed: str = ""  # why it does not count
    own_severity: str = ""  # where the tool gives our words another meaning: npm's "high" is our "critical"


def _expect(report: Value, is_right: bool, what: str) -> None:
    if not is_right:
        raw = report.raw
        marks = {"runs": "sarif", "issues": "sonar", "vulnerabilities": "npm-audit"}
        other = next((kind for key, kind in marks.items() if isinstance(raw, dict) and key in raw), None)
        hint = f"; it looks like input for `import {other}`" if other else ""
        raise Malformed(f"{report.file} is not {what}{hint}")


def _has(report: Value, key: str) -> bool:
    return isinstance(report.raw, dict) and key in report.raw


def _severity(word: str, default: AlertSeverity) -> AlertSeverity:
    return SEVERITY_NAMES.get(word.lower(), default)


def sarif(report: Value) -> Iterator[Alert]:
    _expect(report, _has(report, "runs"), "a SARIF report, which has `runs`")
    if report.at("version").text().startswith("1."):
        raise Malformed(f"{report.file} is SARIF 1; have the tool write SARIF 2.1")
    for run in report.at("runs").items():
        driver = run.at("tool", "driver")
        components = [driver, *run.at("tool", "extensions").items()]
        rules = {rule.at("id").text(): rule for part in components for rule in part.at("rules").items()}
        listed, artifacts = driver.at("rules").items(), run.at("artifacts").items()
        for result in run.at("results").items():
            indexed = _nth(listed, result.at("ruleIndex"))
            name = result.at("ruleId").text() or result.at("rule", "id").text() or indexed.at("id").text()
            rule = rules.get(name, indexed)
            place = _nth(result.at("locations").items(), Value(0, "")).at("physicalLocation")
            artifact = _nth(artifacts, place.at("artifactLocation", "index"))
            uri = place.at("artifactLocation", "uri").text() or artifact.at("location", "uri").text()
            yield Alert(
                tool=driver.at("name").text() or "SARIF",
                rule=name,
                severity=_sarif_severity(result, rule),
                message=_sarif_message(result.at("message"), rule),
                location=unquote(urlsplit(uri).path if uri.startswith("file:") else uri),
                line=place.at("region", "startLine").number(),
                summary=rule.at("shortDescription", "text").text(),
                help=rule.at("fullDescription", "text").text() or rule.at("help", "text").text(),
                url=rule.at("helpUri").text(),
                tags=tuple(tag.text() for tag in rule.at("properties", "tags").items()),
                dismissed=_sarif_dismissal(result),
            )


def _nth(items: list[Value], index: Value) -> Value:
    number = index.number()
    return items[number] if number is not None and 0 <= number < len(items) else Value(None, index.file)


def _sarif_severity(result: Value, rule: Value) -> AlertSeverity:
    score = re.fullmatch(r"\d+(?:\.\d+)?", str(rule.at("properties", "security-severity").raw))
    if score:
        return SEVERITIES[1 + sum(float(score[0]) >= step for step in (4, 7, 9))]
    return _severity(result.at("level").text() or rule.at("defaultConfiguration", "level").text(), "minor")


def _sarif_message(message: Value, rule: Value) -> str:
    text = message.at("text").text() or rule.at("messageStrings", message.at("id").text(), "text").text()
    for number, argument in enumerate(message.at("arguments").items()):
        text = text.replace(f"{{{number}}}", argument.text())
    return text


def _sarif_dismissal(result: Value) -> str:
    if any(item.at("status").text() in ("", "accepted") for item in result.at("suppressions").items()):
        return "suppressed"
    is_gone = result.at("baselineState").text() == "absent"
    return "not a failure" if is_gone or result.at("kind").text() in ("pass", "notApplicable") else ""


def eslint(report: Value) -> Iterator[Alert]:
    files = report.at("results") if _has(report, "results") else report
    is_right = isinstance(files.raw, list) and all(_has(file, "filePath") for file in files.items())
    _expect(report, is_right, "the output of `eslint -f json`, which is a list of files")
    described = report.at("metadata", "rulesMeta") if _has(report, "metadata") else Value(None, report.file)
    for file in files.items():
        for key, dismissed in (("messages", ""), ("suppressedMessages", "suppressed")):
            for message in file.at(key).items():
                rule = message.at("ruleId").text()
                yield Alert(
                    tool="ESLint",
                    rule=rule,
                    severity="major" if message.at("severity").number() == 2 else "minor",
                    message=message.at("message").text(),
                    location=file.at("filePath").text(),
                    line=message.at("line").number(),
                    summary=described.at(rule, "docs", "description").text(),
                    url=described.at(rule, "docs", "url").text(),
                    tags=(described.at(rule, "type").text(),),
                    dismissed=dismissed,
                )


def sonar(report: Value) -> Iterator[Alert]:
    _expect(report, _has(report, "issues"), "an answer of Sonar's api/issues/search, which has `issues`")
    paths = {item.at("key").text(): item.at("path").text() for item in report.at("components").items()}
    names = {item.at("key").text(): item.at("name").text() for item in report.at("rules").items()}
    for issue in report.at("issues").items():
        component, project = issue.at("component").text(), issue.at("project").text()
        after_project = component.removeprefix(f"{project}:") if project else component.rpartition(":")[2]
        impacts = [_severity(impact.at("severity").text(), "minor") for impact in issue.at("impacts").items()]
        states = {issue.at("status").text(), issue.at("issueStatus").text()}
        is_closed = issue.at("resolution").text() or states & {
            "CLOSED",
            "RESOLVED",
            "FIXED",
            "FALSE_POSITIVE",
            "ACCEPTED",
        }
        yield Alert(
            tool="Sonar",
            rule=issue.at("rule").text(),
            severity=_severity(issue.at("severity").text(), max(impacts, key=SEVERITIES.index, default="minor")),
            message=issue.at("message").text(),
            location=paths.get(component) or after_project,
            line=issue.at("line").number() or issue.at("textRange", "startLine").number(),
            summary=names.get(issue.at("rule").text(), ""),
            tags=tuple(tag.text() for tag in issue.at("tags").items()),
            dismissed="resolved" if is_closed else "",
        )


def npm_audit(report: Value) -> Iterator[Alert]:
    """A rule is an advisory. Its alerts have no location: the caller knows which manifest was audited."""
    if _has(report, "error"):
        cause = report.at("error", "summary").text() or report.at("message").text()
        raise Malformed(f"{report.file}: `npm audit` itself failed: {cause}")
    _expect(report, _has(report, "vulnerabilities"), "the output of `npm audit --json` from npm 7 or later")
    for name in report.at("vulnerabilities").mapping():
        package = report.at("vulnerabilities", name)
        advisories = [via for via in package.at("via").items() if not isinstance(via.raw, str)]
        if not advisories:
            yield Alert("npm", name, "info", "", dismissed="vulnerable only through another package")
        for via in advisories:
            url, title = via.at("url").text(), via.at("title").text()
            yield Alert(
                tool="npm",
                rule=url.rpartition("/")[2] or f"{name}-{via.at('source').raw or title}",
                severity=_npm_severity(via.at("severity").text() or package.at("severity").text()),
                message=f"{name} {via.at('range').text() or package.at('range').text()} is affected.",
                summary=f"{name}: {title}",
                help=_npm_fix(package.at("fixAvailable")),
                url=url,
                own_severity=via.at("severity").text() or package.at("severity").text(),
            )


def _npm_severity(word: str) -> AlertSeverity:
    return "blocker" if word.lower() == "critical" else _severity(word, "minor")


def _npm_fix(fix: Value) -> str:
    if isinstance(fix.raw, dict):
        major = ", a new major version," if fix.at("isSemVerMajor").raw else ""
        return f"Upgrading {fix.at('name').text()} to {fix.at('version').text()}{major} fixes it."
    return "`npm audit fix` fixes it." if fix.raw else "No fixed version was known."


READERS = {"sarif": sarif, "eslint": eslint, "sonar": sonar, "npm-audit": npm_audit}

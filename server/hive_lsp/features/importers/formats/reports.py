"""One memory for each rule that a linter or scanner reports."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.core.memory import prose
from hive_lsp.core.memory.model import Anchor, Sensor
from hive_lsp.features.importers.formats import markdown
from hive_lsp.features.importers.formats.data import json_values
from hive_lsp.features.importers.formats.mentions import Codebase, few_paths
from hive_lsp.features.importers.formats.model import Draft, Harvest, InputFile, Note, lesson, quoted
from hive_lsp.features.importers.formats.report_formats import READERS, SEVERITIES, Alert, AlertSeverity

_SHOWN = 5
_STYLE_TAGS = {"layout", "style", "stylistic", "formatting", "format", "convention", "naming"}
_ESLINT_STYLE = re.compile(
    r"@stylistic/.*|prettier/.*|simple-import-sort/.*|perfectionist/.*|(?:.*/)?(?:"
    r"semi(?:-.*)?|.*quotes|quote-props|.*indent(?:-.*)?|comma-.*|.*-spacing|spaced?-.*|.*-style|.*newline.*|sort-.*"
    r"|padd(?:ed|ing)-.*|lines?-.*|.*-linebreak|eol-last|max-len|camelcase|curly|dot-.*|arrow-parens|wrap-.*|yoda|order"
    r"|one-var|no-var|object-shorthand|id-(?:length|match)|naming-convention|capitalized-comments|new-parens|array-type"
    r"|prefer-(?:const|template|arrow-callback|destructuring)|no-(?:tabs|trailing-spaces|multi-spaces|else-return"
    r"|multiple-empty-lines|extra-semi|extra-parens|mixed-spaces-and-tabs|inferrable-types|underscore-dangle))"
)
# pycodestyle (less E711 to E722 and E9), isort, docstrings, quotes, commas, naming, pyupgrade and pylint's conventions.
_PYTHON_STYLE = re.compile(r"E[1-5]\d\d|E7[034]\d|W[1-5]\d\d|(?:I|D|DOC|Q|COM|N|UP|ANN|ERA|TD|CPY)\d{3}|C0[13]\d\d")
_PYTHON_TOOLS = ("ruff", "flake8", "pylint", "pycodestyle")
_SONAR_STYLE = re.compile(r".*:S(?:10[0135]|11[3-9]|12[0-2]|110[5-9]|1120|1131|1438|1441|1542)")


def read_report(
    kind: str, document: InputFile, codebase: Codebase, *, folder: str, min_severity: AlertSeverity, stylistic: bool
) -> Harvest:
    """`folder` is where the tool probably ran."""
    by_rule: dict[tuple[str, str], list[Alert]] = defaultdict(list)
    skipped, remarks = [], []
    pages = json_values(document)
    alerts = [alert for page in pages for alert in READERS[kind](page)]
    located = {at: _locate(at, kind, folder, codebase) for at in {alert.location for alert in alerts}}
    for alert in alerts:
        path = located[alert.location]
        if reason := _reason_to_skip(alert, min_severity, stylistic) or ("" if path else "not in this repository"):
            skipped.append(Note(f"{alert.rule} {path or alert.location}".strip(), reason))
        else:
            by_rule[alert.tool, alert.rule].append(alert._replace(location=path or ""))
    if kind == "sonar" and (total := pages[0].at("paging", "total").number() or 0) > len(alerts):
        remarks.append(Note(document.name, f"it holds {len(alerts)} of {total} issues; append the other pages to it"))
    ranked = sorted(by_rule.values(), key=lambda hits: (-_rank(hits), -len(hits)))
    return Harvest([_draft(hits, document.name, codebase) for hits in ranked], skipped, tuple(remarks))


def _locate(location: str, kind: str, folder: str, codebase: Codebase) -> str | None:
    nearby = posixpath.normpath(posixpath.join(folder, "package.json" if kind == "npm-audit" else location))
    if nearby in codebase.files or kind == "npm-audit":
        return nearby
    return codebase.file_behind(location) if location else None


def _reason_to_skip(alert: Alert, min_severity: AlertSeverity, stylistic: bool) -> str:
    if alert.dismissed:
        return alert.dismissed
    if not alert.rule or alert.rule in ("invalid-syntax", "E999"):
        return "a parse error, or no rule named"
    if SEVERITIES.index(alert.severity) < SEVERITIES.index(min_severity):
        return f"below --min-severity {min_severity}"
    return "a style rule; --include-stylistic keeps it" if not stylistic and _is_style(alert) else ""


def _is_style(alert: Alert) -> bool:
    if _STYLE_TAGS.intersection(tag.lower() for tag in alert.tags):
        return True
    if alert.tool.lower() in _PYTHON_TOOLS:
        return bool(_PYTHON_STYLE.fullmatch(alert.rule))
    return bool(_SONAR_STYLE.fullmatch(alert.rule) or _ESLINT_STYLE.fullmatch(alert.rule.rpartition(":")[2]))


def _rank(hits: Sequence[Alert]) -> int:
    return max(SEVERITIES.index(hit.severity) for hit in hits)


def _draft(hits: Sequence[Alert], source: str, codebase: Codebase) -> Draft:
    first = hits[0]
    summary = _summary(hits)
    places = [f"`{hit.location}{f':{hit.line}' if hit.line else ''}`: {markdown.plain(hit.message)}" for hit in hits]
    more = f"\n- and {len(hits) - _SHOWN} more" if len(hits) > _SHOWN else ""
    paths = few_paths(hit.location for hit in hits)
    memory = lesson(
        f"{prose.shorten(summary, 80)} ({first.rule})",
        quoted(_explanation(first.help) or first.message),
        f"{first.tool} reported `{first.rule}` ({first.own_severity or SEVERITIES[_rank(hits)]}) here:",
        "\n".join(f"- {place}" for place in places[:_SHOWN]) + more,
        first.url,
        slug=f"{first.tool} {first.rule}",
        # A gotcha would flag the code in its title, and a linter's message names the cure as often as the fault.
        type="gotcha" if first.tool == "npm" else "convention",
        anchor=Anchor(paths),
        sensor=_sensor(hits, summary, codebase) if set(paths) <= codebase.files else None,
    )
    return Draft(f"{first.tool.lower()}/{first.rule}", source, memory)


def _summary(hits: Sequence[Alert]) -> str:
    """What the rule is about, without the names of one hit."""
    if hits[0].summary and "{" not in hits[0].summary:
        return next(iter(markdown.sentences(hits[0].summary)), hits[0].rule).rstrip(".")
    messages = Counter(markdown.plain(hit.message) for hit in hits)
    if len(messages) > 1:
        messages = Counter(re.sub(r"(?<!\w)(['`\"]).*?\1", "X", message) for message in messages.elements())
    return next(iter(markdown.sentences(messages.most_common(1)[0][0])), hits[0].tool).rstrip(".")


def _explanation(help_text: str) -> str:
    sections = markdown.sections_of(help_text)
    why = next((section for section in sections if section.heading.lower().startswith("why")), None)
    blocks = [block for section in ([why] if why else sections) for block in section.blocks]
    return prose.shorten(blocks[0].text, 800) if blocks else ""


def _sensor(hits: Sequence[Alert], summary: str, codebase: Codebase) -> Sensor | None:
    """Finds a reported call again, where the report flags every copy of its line, so that the line is the cause."""
    texts = codebase.read({hit.location for hit in hits})
    reported = {(hit.location, hit.line) for hit in hits}
    flagged: Counter[str] = Counter()
    tolerated = set()
    for path, text in sorted(texts.items()):
        for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
            if (path, number) in reported:
                flagged[line] += 1
            else:
                tolerated.add(line)
    about = " ".join(f"{hit.summary} {hit.message}" for hit in hits[:_SHOWN]).lower()
    lines = [line for line, _ in flagged.most_common() if line not in tolerated and _is_call_named_in(line, about)]
    if not lines:
        return None
    literal = (escaped(line) for line in lines[:_SHOWN])
    pattern = rf"^\s*(?:{'|'.join(literal)})\s*$"
    return Sensor(message=summary, pattern=pattern, examples_bad=tuple(lines[:_SHOWN]), autogen=True)


def _is_call_named_in(line: str, message: str) -> bool:
    is_whole = len(line) <= 120 and line.count("(") == line.count(")") and not line.endswith((":", "{"))
    called = {name for callee in re.findall(r"([\w.]+)\(", line[:120]) for name in callee.lower().split(".")}
    return is_whole and not called.isdisjoint(re.findall(r"\w{4,}", message))

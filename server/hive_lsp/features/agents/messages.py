"""What a hook says to an agent. It is worded as facts, since text that commands can be taken for an injection."""

from collections.abc import Iterable, Sequence

from hive_lsp.core.engine.report import Finding, Report
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.text.terminal import one_line, plural, safe
from hive_lsp.features.gate.reports.grouping import grouped
from hive_lsp.features.gate.reports.text import problem_line

# Agents cut a hook's text, or spill it to a file, at about 10,000 characters or bytes.
MOST_BYTES = 9000
_PART = 400
_BODY = 1000
_ONLY_THE_USER = (
    "Only the user can waive a blocking lesson or weaken its sensor; if the lesson is wrong here, ask them."
)


def denial(report: Report) -> str:
    moving = "Old code that is only being moved passes once an edit has taken it out of its old place. "
    ending = moving + _ONLY_THE_USER if any(finding.refuses for finding in report.findings) else _ONLY_THE_USER
    return _refusal("hive-lsp refused this write, and nothing was written.", report, ending)


def sent_back(report: Report, attempt: int, most: int, blind: bool) -> str:
    ending = [_ONLY_THE_USER]
    if blind:
        ending.append("The session's start was not recorded, so the user's uncommitted work may be among this.")
    if attempt == most:
        ending.append("This is the last try. Whatever stays unrepaired belongs in the answer to the user.")
    opening = f"hive-lsp: this work would be refused at the commit, and needs a repair (try {attempt} of {most})."
    return _refusal(opening, report, " ".join(ending))


def left_unrepaired(report: Report, ledger: str | None) -> str:
    places = [
        *(f"{f.place} ({f.rule.slug})" for f in report.findings if f.refuses),
        *(f"{w.path} ({w.change})" for w in report.weakenings if w.refuses),
        *(f"{p.path}:{p.line} ({p.message})" for p in report.problems if p.refuses),
    ]
    listed = _shortened(one_line(", ".join(places)), _PART)
    details = f"The details are in {ledger}" if ledger else "Its session cannot be saved, so it was not sent back"
    return f"hive-lsp: the agent stopped with work that the gate refuses: {listed}. {details}."


def _refusal(opening: str, report: Report, ending: str) -> str:
    reasons = [
        *_frames(f for f in report.findings if f.refuses),
        *(
            f"weakening[{one_line(w.memory or 'config')}]: {one_line(f'{w.path}: {w.change}')}"
            for w in report.weakenings
            if w.refuses
        ),
        *(problem_line(problem) for problem in report.problems if problem.refuses),
        *_frames(f for f in report.findings if f.state == "introduced" and not f.refuses),
    ]
    return f"{fitted([opening, *reasons], MOST_BYTES - len(ending))}\n\n{ending}"


def file_context(findings: Sequence[Finding], memories: Sequence[Memory]) -> list[str]:
    """The blocks of text that tell a model what bears on the files that it is changing."""
    blocks = []
    if findings:
        blocks += ["hive-lsp: this change meets lessons of the team.", *_frames(findings)]
    if memories:
        blocks.append("hive-lsp: the team has anchored these memories to the files being changed.")
    return [*blocks, *map(_memory, memories)]


def _frames(findings: Iterable[Finding]) -> list[str]:
    if not (listed := grouped(findings)):
        return []
    from hive_lsp.features.gate.reports.frame import finding_text

    return [finding_text(finding) for finding in listed]


def _memory(memory: Memory) -> str:
    sensor = memory.sensor
    labels: list[str] = [memory.type]
    if memory.status != "validated":
        labels.append(memory.status)
    if memory.requires_human_approval:
        labels.append("acting on it needs the user's approval")
    labels.append(memory.path)
    lines = [
        f"## {_shortened(one_line(memory.title), _PART)} ({one_line('; '.join(labels))})",
        _shortened(safe(memory.body.replace(f"# {memory.title}", "", 1).strip()), _BODY),
        f"Enforced: {_shortened(one_line(sensor.message), _PART)}" if sensor and sensor.severity == "block" else "",
    ]
    return "\n".join(filter(None, lines))


def fitted(blocks: Sequence[str], room: int = MOST_BYTES) -> str:
    """As many whole blocks as fit, and the start of a first or second one that is too long by itself."""
    kept: list[str] = []
    for block in blocks:
        data = block.encode(errors="replace")
        if len(data) > room and len(kept) > 1:
            break
        kept.append(data[: max(room, 0)].decode(errors="ignore"))
        room -= len(data) + 2
    if left := len(blocks) - len(kept):
        kept.append(f"({plural(left, 'more item')} left out.)")
    return "\n\n".join(filter(None, kept))


def _shortened(text: str, limit: int) -> str:
    # A denial needs none of the patterns that this module compiles.
    from hive_lsp.core.memory.prose import shorten

    return shorten(text, limit)

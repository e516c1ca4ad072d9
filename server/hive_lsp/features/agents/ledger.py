"""The drift ledger: what an agent left unrepaired, written down for a person. It is only ever appended to."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.report import Report
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.model import slug_of
from hive_lsp.core.memory.prose import public
from hive_lsp.core.text.terminal import one_line, plural, safe
from hive_lsp.repo import clock, disk
from hive_lsp.repo.git import Repo
from hive_lsp.repo.store import load_memories

LEDGER = ".ai/drift-ledger.md"
_HEADING = "# Drift ledger\n\nWork that an agent left unrepaired. Delete an entry once it is dealt with.\n"
PERSONAL_LESSON = "a personal lesson"
_MOST_BREACHES = 20
_MOST_EVIDENCE = 2000


class Breach(NamedTuple):
    rule: str  # a memory's id, or the name of a gate
    evidence: str


def breaches_in(report: Report) -> list[Breach]:
    """Each reason for which the report refuses."""
    findings = [
        Breach(f.memory, f"{f.place}: {f.message}\n{f.output or f.as_seen.source[:_MOST_EVIDENCE]}")
        for f in report.findings
        if f.refuses
    ]
    weakenings = [Breach(w.memory or "config", f"{w.path}: {w.change}") for w in report.weakenings if w.refuses]
    problems = [Breach(p.memory or p.path, f"{p.path}:{p.line}: {p.message}") for p in report.problems if p.refuses]
    return [*findings, *weakenings, *problems]


def append_entry(repo: Repo, *, agent: str, breaches: Sequence[Breach], attempts: Sequence[str], task: str = "") -> str:
    """`attempts` says how each try at a repair ended, oldest first. Returns the ledger's path."""
    if personal := personal_names(repo):
        breaches = [_withheld(breach) if _names_any(breach, personal) else breach for breach in breaches]
        attempts = [personal.sub(PERSONAL_LESSON, attempt) for attempt in attempts]
    blocks = [f"## {clock.now()[:19]}Z {_code(agent)}", *([f"Task: {_code(task)}"] if task else [])]
    for breach in breaches[:_MOST_BREACHES]:
        blocks += [f"Rule: {_code(breach.rule)}", "Evidence:", _indented(breach.evidence)]
    if len(breaches) > _MOST_BREACHES:
        blocks.append(f"And {plural(len(breaches) - _MOST_BREACHES, 'more breach', 'more breaches')}.")
    blocks += [f"Attempts: {len(attempts)}", _numbered(attempts)]
    entry = "\n\n".join(filter(None, blocks))
    with disk.write_lock(repo):
        try:
            earlier = disk.read_text(repo, LEDGER)
        except FileNotFoundError:
            earlier = _HEADING
        addition = ("\n" if earlier.endswith("\n") else "\n\n") + entry + "\n"
        disk.write_text(repo, LEDGER, earlier + (addition.replace("\n", "\r\n") if "\r\n" in earlier else addition))
    return LEDGER


def personal_names(repo: Repo) -> re.Pattern[str] | None:
    """Matches the id, slug or file of any personal lesson. What the team sees must name none."""
    personal = [memory for memory in load_memories(repo) if memory.scope == "personal"]
    names = {name for memory in personal for name in (memory.path, memory.id, slug_of(memory.id))}
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])") if names else None


def _names_any(breach: Breach, names: re.Pattern[str]) -> bool:
    return bool(names.search(breach.rule) or names.search(breach.evidence))


def _withheld(breach: Breach) -> Breach:
    """Keeps the place in the code, and nothing of the lesson."""
    place = re.match(r"[^\n:]+:\d+(?=:)", breach.evidence)
    where = f"{place[0]}: " if place and not in_ai_folder(place[0]) else ""
    return Breach(PERSONAL_LESSON, f"{where}`hive-lsp check` shows it on the machine that has the lesson")


def _plain(text: str) -> str:
    """The ledger lies in the work tree, where the next `git add` takes it. So it holds nothing private or secret."""
    from hive_lsp.core.memory.secrets import redact  # slow to import, and the hook of every write loads this module

    return redact(public(text)).encode(errors="replace").decode()[:_MOST_EVIDENCE]


def _code(text: str) -> str:
    line = one_line(_plain(text))
    ticks = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line or not line else f"`{line}`"


def _indented(text: str) -> str:
    return "\n".join(f"    {safe(line)}".rstrip() for line in _plain(text).strip().splitlines())


def _numbered(attempts: Iterable[str]) -> str:
    return "\n".join(f"{number}. {_code(attempt)}" for number, attempt in enumerate(attempts, start=1))

"""The verdict on a change."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.model import Problem, Severity
from hive_lsp.core.memory.span import Span

if TYPE_CHECKING:
    from hive_lsp.core.engine.fixing.model import Fix

FindingState = Literal["introduced", "existing", "waived"]


class Policy(NamedTuple):
    strict: bool = False  # any problem refuses
    allow_weakening: bool = False
    agent: bool = False  # no approval counts, and a weakening or a new waiver of a block finding refuses
    final: bool = False  # the work is finished, so what a change sensor still misses refuses it
    only: frozenset[str] = frozenset()  # the ids of the lessons to check, if not all

    def checks(self, rule: Rule) -> bool:
        return not self.only or rule.id in self.only


class Waiver(NamedTuple):
    reason: str
    line: int
    new: bool = True  # the change brought it


class Cell(NamedTuple):
    """Where a finding lies in a notebook."""

    number: int  # from 1, among the cells of every type
    span: Span
    source: str  # the cell's lines that the span lies on


class Finding(NamedTuple):
    rule: Rule
    path: str
    span: Span
    severity: Severity
    state: FindingState
    message: str
    fix: "Fix | None" = None
    source: str = ""  # the lines that the span lies on
    waiver: Waiver | None = None
    output: str | None = None  # the end of what a command sensor printed
    cell: Cell | None = None
    no_fix: str | None = None  # why the sensor's fix is withheld

    @property
    def memory(self) -> str:
        return self.rule.id

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def place(self) -> str:
        """As a person looks for it: `a.py:3`, or `a.ipynb:cell 2:3`."""
        return f"{self.path}:cell {self.cell.number}:{self.cell.span.line}" if self.cell else f"{self.path}:{self.line}"

    @property
    def as_seen(self) -> "Finding":
        """With the lines of its cell in place of those of the notebook's JSON."""
        return self._replace(span=self.cell.span, source=self.cell.source) if self.cell else self

    @property
    def refuses(self) -> bool:
        return self.severity == "block" and self.state == "introduced"

    def to_json(self) -> dict[str, Any]:
        return {
            "memory": self.memory,
            "path": self.path,
            **self.span._asdict(),
            **({"cell": self.cell.number, "cell_line": self.cell.span.line} if self.cell else {}),
            "severity": self.severity,
            "state": self.state,
            "message": self.message,
            "fix": self.fix and self.fix.text,
            **({"fix_imports": [line for _, line in self.fix.imports]} if self.fix and self.fix.imports else {}),
            **({"no_fix": self.no_fix} if self.no_fix else {}),
            "memory_path": self.rule.path,
            **({"waiver": self.waiver._asdict()} if self.waiver else {}),
            **({"output": self.output} if self.output is not None else {}),
        }


class ScopeRepair(NamedTuple):
    """For each scope entry that no longer matches a file, the entries that match its code now."""

    include: Mapping[str, Sequence[str]]
    exclude: Mapping[str, Sequence[str]]


class Weakening(NamedTuple):
    memory: str | None  # None for a change to the configuration
    path: str
    change: str
    approved: bool = False
    refuses: bool = False
    repair: ScopeRepair | None = None  # what `check --fix` does about it

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("memory", "path", "change", "approved", "refuses")}


class Touch(NamedTuple):
    """A memory that is anchored to code that the change edits."""

    rule: Rule
    path: str
    symbol: str | None = None


class ChangedLesson(NamedTuple):
    """A memory that the change adds or edits."""

    rule: Rule
    is_new: bool
    matches: int | None  # in all the code; None where its sensor has no findings that stand in the code

    def to_json(self) -> dict[str, Any]:
        return {"memory": self.rule.id, "path": self.rule.path, "new": self.is_new, "matches": self.matches}


class Notice(NamedTuple):
    """Worth saying, and never a reason to refuse: a waiver that waives nothing."""

    path: str
    line: int
    message: str


class Report(NamedTuple):
    files_checked: int = 0
    findings: tuple[Finding, ...] = ()
    weakenings: tuple[Weakening, ...] = ()
    touched: tuple[Touch, ...] = ()
    problems: tuple[Problem, ...] = ()
    notices: tuple[Notice, ...] = ()
    skipped_commands: tuple[Rule, ...] = ()  # command sensors whose scope the change touches, and that did not run
    ran_commands: tuple[Rule, ...] = ()
    fixed: int = 0
    changed_lessons: tuple[ChangedLesson, ...] = ()

    @property
    def blocked(self) -> bool:
        return any(item.refuses for items in (self.findings, self.weakenings, self.problems) for item in items)

    def to_json(self) -> dict[str, Any]:
        return {
            "version": 1,
            "blocked": self.blocked,
            "files_checked": self.files_checked,
            "findings": [finding.to_json() for finding in self.findings],
            "weakenings": [weakening.to_json() for weakening in self.weakenings],
            "touched": [{"memory": t.rule.id, "path": t.path, "symbol": t.symbol} for t in self.touched],
            "changed_lessons": [lesson.to_json() for lesson in self.changed_lessons],
            "problems": [problem_json(problem) for problem in self.problems],
            "notices": [notice._asdict() for notice in self.notices],
            "skipped_commands": len(self.skipped_commands),
            "fixed": self.fixed,
        }


def problem_json(problem: Problem) -> dict[str, Any]:
    return {key: getattr(problem, key) for key in ("memory", "path", "line", "message", "refuses")}

"""Shows each task's stage while it runs, and its outcome afterwards."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from textwrap import indent

from hive_lsp.core.text.terminal import one_line, paint, plural, safe
from hive_lsp.features.agents.ledger import LEDGER
from hive_lsp.features.run.planning import RunPlan
from hive_lsp.features.run.record import TaskRecord, left_out_location, record_location
from hive_lsp.features.run.setup import RunSetup

_STYLES = {
    "passed": "green",
    "merged": "green",
    "escalated": "red",
    **dict.fromkeys(("interrupted", "stopped", "held"), "yellow"),
}
_EVIDENCE_LINES = 20
_MOST_REMARKS = 5


@contextmanager
def board(tasks: Sequence[str]) -> Iterator[Callable[[int, str], None]]:
    """A live table on a terminal, and a line for each stage in a log."""
    if not sys.stderr.isatty():
        yield lambda index, stage: print(f"[{_label(tasks[index])}] {one_line(stage)}\n", end="", file=sys.stderr)
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    texts = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[stage]}"))
    with Progress(SpinnerColumn(), *texts, TimeElapsedColumn(), console=Console(stderr=True), transient=True) as table:
        rows = [table.add_task(_label(task), start=False, total=1, stage="queued") for task in tasks]

        def announce(index: int, stage: str) -> None:
            table.start_task(rows[index])
            table.update(rows[index], stage=one_line(stage), completed=stage in _STYLES)

        yield announce


def _label(task: str, width: int = 50) -> str:
    line = one_line(task)
    return line if len(line) <= width else f"{line[: width - 1]}…"


def plan_text(plan: RunPlan) -> str:
    """Every task in full, since this is what the user says yes to."""
    blocks = [f"Plan: {plural(len(plan.tasks), 'task')} for: {one_line(plan.request)}"]
    for task in plan.tasks:
        details = {"files": task.files, "after": task.depends_on}
        lines = [safe(task.task), *(one_line(f"{key}: {', '.join(names)}") for key, names in details.items() if names)]
        blocks.append(f"{one_line(task.id)}\n" + indent("\n".join(lines), "  "))
    return "\n\n".join(blocks)


def outcome_text(setup: RunSetup, record: TaskRecord, colour: bool) -> str:
    heading = paint(record.outcome.capitalize(), _STYLES[record.outcome], colour)
    repairs = f" after {plural(record.repairs, 'repair')}" if record.repairs else ""
    gates = record.rounds[-1].gates if record.rounds else record.merge
    writers = list(dict.fromkeys(each.writer for each in record.rounds))
    failed = record.failed if record.outcome == "escalated" else None
    evidence = failed.output.strip().splitlines()[-_EVIDENCE_LINES:] if failed else []
    details = {
        "reason": record.reason,
        "agents": len(writers) > 1 and ", then ".join(writers),
        "gates": ", ".join(f"{gate.name} {'failed' if gate.failure else 'passed'}" for gate in gates),
        "branch": record.branch and record.branch + f" (take it with `git merge {record.branch}`)" * record.passed,
        "merged": record.outcome == "merged" and f"into {setup.merge_into}",
        "work": record.worktree and f"could not be committed, and is kept in {record.worktree}",
        "ledger": record.outcome == "escalated" and LEDGER,
        "record": record_location(setup.repo, record.id),
    }
    lines = [f"{name + ':':8}{one_line(text)}" for name, text in details.items() if text]
    remarks = [remark for gate in gates if not gate.failure for remark in gate.remarks]
    lines += [f"note:   {one_line(remark)}" for remark in remarks[:_MOST_REMARKS]]
    if more := remarks[_MOST_REMARKS:]:
        lines.append(f"        and {len(more):,} more, in the record")
    if record.left_out:
        names = ", ".join(record.left_out[:5]) + (", …" if record.left_out[5:] else "")
        lines += [
            f"note:   not committed, as ignored by git or inside a submodule: {one_line(names)}",
            f"        the gates may have relied on that; copies are in {left_out_location(setup.repo, record.id)}",
        ]
    for lesson in record.lessons:
        lines += [
            f"lesson: {lesson} is proposed from the repair",
            f"        make it block with `hive-lsp sensors promote {lesson}`, or `hive-lsp memory reject` it",
        ]
    lines += [f"| {safe(line[:300])}".rstrip() for line in evidence]
    subject = " as a whole" if record.planning else ""
    label = _label(f"{record.name}: {record.task}" if record.name else record.task, 100)
    return f"{heading}{subject}{repairs}: {label}\n" + indent("\n".join(lines), "  ")

"""Give tasks to a coding agent, and gate what it writes.

Each task gets its own worktree and branch. The gates are the team's lessons,
then lint, build and test. A failure goes back to a fresh agent; after
`max_repairs` rounds it is written to .ai/drift-ledger.md, and the exit is 1.
With --plan, an agent first splits one request into tasks.

examples:
  hive-lsp run "Add a timeout to the carrier calls" --agent codex
  hive-lsp run --file tasks.txt --jobs 3 --merge
  hive-lsp run --plan "Support a second carrier" --agent cheap,strong
"""

import argparse
import re
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

from hive_lsp.cli.lesson_options import read_text_option
from hive_lsp.cli.options import CommaList, add_format
from hive_lsp.cli.output import print_json, remark, wants_colour
from hive_lsp.core.agents.registry import AGENTS
from hive_lsp.errors import Refusal, UserError

if TYPE_CHECKING:
    from hive_lsp.features.run.record import TaskRecord
    from hive_lsp.features.run.setup import RunSetup

_INTERRUPTED = 130
_JOBS_IN_A_PLAN = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    built_in = ", ".join(name for name, agent in AGENTS.items() if agent.headless)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="what to do, in quotes; each is its own task")
    parser.add_argument("--file", help="read tasks from a file, one to a line; - is stdin")
    parser.add_argument("--plan", action="store_true", help="have an agent split the one TASK into several")
    parser.add_argument("-y", "--yes", action="store_true", help="run the plan without asking")
    parser.add_argument("--dry-run", action="store_true", help="print the plan, and run none of it")
    agents = f"{built_in}, or one from the configuration; A,B tries them in order"
    parser.add_argument("--agent", action=CommaList, default=[], metavar="NAME", help=agents)
    jobs = f"tasks at a time (default 1, and {_JOBS_IN_A_PLAN} in a plan)"
    parser.add_argument("--jobs", "-j", metavar="N", type=_positive, help=jobs)
    parser.add_argument("--merge", action="store_true", help="merge each passing task into the current branch")
    parser.add_argument("--timeout", metavar="SECONDS", type=_positive, help="for each agent and gate (default 1800)")
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    from hive_lsp.cli.run_board import board
    from hive_lsp.features.run.batch import run_tasks
    from hive_lsp.features.run.setup import prepare_run

    tasks = _given_tasks(args)
    setup = prepare_run(args.agent, plan=args.plan, merge=args.merge, timeout=args.timeout)
    for text in setup.remarks:
        remark(text)
    if args.plan:
        return _plan_and_run(args, setup, tasks[0])
    with board(tasks) as announce:
        records = run_tasks(setup, tasks, args.jobs or 1, announce)
    return _report(args, setup, records, tasks=[record.to_json() for record in records])


def _given_tasks(args: argparse.Namespace) -> list[str]:
    """With --plan, a file is one request."""
    tasks = [task.strip() for task in args.tasks]
    if args.file:
        tasks += [read_text_option(args.file).strip()] if args.plan else _tasks_in(args.file)
    if not tasks or not all(tasks):
        raise UserError('give a task, as in: hive-lsp run "Add a timeout to the carrier calls"')
    if args.plan and len(tasks) > 1:
        raise UserError("--plan takes one request; put it in quotes")
    if args.dry_run and not args.plan:
        raise UserError("--dry-run prints a plan, so it needs --plan")
    return tasks


def _plan_and_run(args: argparse.Namespace, setup: "RunSetup", request: str) -> int:
    from hive_lsp.cli.run_board import board, plan_text
    from hive_lsp.features.run.batch import run_plan
    from hive_lsp.features.run.planning import make_plan
    from hive_lsp.features.run.record import VERSION

    with board([request]) as announce:
        plan = make_plan(setup, request, partial(announce, 0))
    planned = [task._asdict() for task in plan.tasks]
    if args.dry_run:
        if args.format == "json":
            print_json({"version": VERSION, "plan": planned})
        else:
            print(plan_text(plan))
        return 0
    remark(f"{plan_text(plan)}\n")
    if not args.yes:
        _require_yes()
    with board([*(f"{task.id}: {task.task}" for task in plan.tasks), "the whole"]) as announce:
        records = run_plan(setup, plan, args.jobs or _JOBS_IN_A_PLAN, announce)
    *tasks, whole = (record.to_json() for record in records)
    return _report(args, setup, records, plan=planned, tasks=tasks, whole=whole)


def _require_yes() -> None:
    print("Run this plan? [y/N] ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        raise UserError("nobody answered, so nothing was run; -y runs a plan without asking")
    if answer.strip().lower() not in ("y", "yes"):
        raise Refusal("the plan was declined, so nothing was run")


def _report(args: argparse.Namespace, setup: "RunSetup", records: "list[TaskRecord]", **as_json: Any) -> int:
    """Prints the outcomes, and returns the exit code."""
    from hive_lsp.cli.run_board import outcome_text
    from hive_lsp.features.run.record import VERSION

    passed = all(record.passed for record in records)
    if args.format == "json":
        print_json({"version": VERSION, "passed": passed, **as_json})
    else:
        print("\n\n".join(outcome_text(setup, record, wants_colour()) for record in records))
    return _INTERRUPTED if any(record.outcome == "interrupted" for record in records) else int(not passed)


def _tasks_in(file: str) -> list[str]:
    lines = read_text_option(file).split("\n")
    tasks = [re.sub(r"^(?:[-*+]|\d+[.)])\s+(?:\[ \]\s+)?", "", line.strip()) for line in lines]
    return [task for task in tasks if task and not re.match(r"#+(\s|$)|\[[xX]\]\s", task)]


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)

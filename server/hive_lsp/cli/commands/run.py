"""Give tasks to a coding agent, and gate what it writes.

Each task gets its own worktree and branch. The gates are the team's lessons,
then lint, build and test. A failure goes back to a fresh agent; after
`max_repairs` rounds it is written to .ai/drift-ledger.md, and the exit is 1.

examples:
  hive-lsp run "Add a timeout to the carrier calls" --agent codex
  hive-lsp run --file tasks.txt --jobs 3 --merge
"""

import argparse
import re

from hive_lsp.cli.lesson_options import read_text_option
from hive_lsp.cli.options import add_format
from hive_lsp.cli.output import print_json, remark, wants_colour
from hive_lsp.core.agents.registry import AGENTS
from hive_lsp.errors import UserError

_INTERRUPTED = 130


def add_arguments(parser: argparse.ArgumentParser) -> None:
    built_in = ", ".join(name for name, agent in AGENTS.items() if agent.headless)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="what to do, in quotes; each is its own task")
    parser.add_argument("--file", help="read tasks from a file, one to a line; - is stdin")
    parser.add_argument("--agent", metavar="NAME", help=f"{built_in}, or one from the configuration")
    parser.add_argument("--jobs", "-j", metavar="N", type=_positive, default=1, help="tasks at a time (default 1)")
    parser.add_argument("--merge", action="store_true", help="merge each passing task into the current branch")
    parser.add_argument("--timeout", metavar="SECONDS", type=_positive, help="for each agent and gate (default 1800)")
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    from hive_lsp.cli.run_board import board, outcome_text
    from hive_lsp.features.run.batch import run_tasks
    from hive_lsp.features.run.record import VERSION
    from hive_lsp.features.run.setup import prepare_run

    tasks = [task.strip() for task in [*args.tasks, *(_tasks_in(args.file) if args.file else ())]]
    if not tasks or not all(tasks):
        raise UserError('give a task, as in: hive-lsp run "Add a timeout to the carrier calls"')
    setup = prepare_run(args.agent, merge=args.merge, timeout=args.timeout)
    for text in setup.remarks:
        remark(text)
    with board(tasks) as announce:
        records = run_tasks(setup, tasks, args.jobs, announce)
    passed = all(record.passed for record in records)
    if args.format == "json":
        print_json({"version": VERSION, "passed": passed, "tasks": [record.to_json() for record in records]})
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

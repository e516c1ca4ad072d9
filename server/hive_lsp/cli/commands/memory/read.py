"""`hive-lsp memory list` and `get`."""

import argparse
from typing import TYPE_CHECKING

from hive_lsp.cli.lesson_options import add_list, add_verb, open_repo, positive
from hive_lsp.cli.output import print_json, remark, wants_colour
from hive_lsp.core.memory.model import SCOPES, STATUSES, TYPES
from hive_lsp.core.text.terminal import plural, safe

if TYPE_CHECKING:
    from hive_lsp.cli.lesson_options import Commands


def add_commands(commands: "Commands") -> None:
    parser = add_verb(commands, "list", list_)
    parser.add_argument("--pending", action="store_true", help="only drafts and proposals, which await review")
    parser.add_argument("--scope", type=str.lower, choices=SCOPES, help="only this scope")
    parser.add_argument("--type", type=str.lower, choices=TYPES, help="only this type")
    add_list(parser, "--tag", "--tags", help="only those with all these tags")
    parser.add_argument("--module", metavar="NAME", help="only this module's")
    add_list(parser, "--status", help=f"only these of {', '.join(STATUSES)}")
    parser.add_argument("--show-rejected", action="store_true", help="include the rejected ones")
    parser.add_argument("--limit", type=positive, metavar="N", help="only the newest N")

    parser = add_verb(commands, "get", get, alias="show", named=True)
    parser.add_argument("--raw", action="store_true", help="print its file, less any private text")


def list_(args: argparse.Namespace) -> int:
    """List the memories, newest first.

    example:
      hive-lsp memory list --type gotcha --tag billing
    """
    from hive_lsp.core.engine.report import problem_json
    from hive_lsp.features.lessons import memories
    from hive_lsp.features.lessons.text import memory_table
    from hive_lsp.repo.store import load_rulebook
    from hive_lsp.repo.trees import WorkTree

    repo = open_repo()
    found = memories.list_memories(
        repo,
        scope=args.scope,
        type=args.type,
        tags=args.tag or (),
        module=args.module,
        statuses=[*(args.status or ()), *(memories.AWAITING_REVIEW if args.pending else ())],
        show_rejected=args.show_rejected,
    )
    shown, problems = found[: args.limit], load_rulebook(WorkTree(repo)).problems
    if args.format == "json":
        listed = [memories.memory_json(memory) for memory in shown]
        print_json({"memories": listed, "total": len(found), "problems": [problem_json(p) for p in problems]})
        return 0
    if shown:
        print(memory_table(shown, wants_colour()), flush=True)
    total = plural(len(found), "memory", "memories")
    if found:
        remark(f"{len(shown):,} of {total}." if len(shown) < len(found) else f"{total}.")
    elif any((args.scope, args.type, args.tag, args.module, args.status, args.pending)):
        remark("No memory matches; try fewer filters.")
    else:
        remark("No memory yet; write one with `hive-lsp learn` or `hive-lsp memory save`.")
    if problems:
        remark(f"{plural(len(problems), 'problem')} in the files; `hive-lsp memory lint` lists them.")
    return 0


def get(args: argparse.Namespace) -> int:
    """Print one memory, or a note of your vaults. This counts as reading it.

    example:
      hive-lsp memory get carrier-calls-need-timeout
    """
    from hive_lsp.features.lessons.text import memory_page
    from hive_lsp.features.recall.reading import file_text, read
    from hive_lsp.repo.git import find_repo

    repo = find_repo()
    reading = read(repo, args.name)
    if args.format == "json":
        print_json(reading.to_json())
    elif args.raw:
        print(safe(file_text(repo, reading.memory)).rstrip("\n"))
    else:
        print(memory_page(reading.memory, wants_colour()), flush=True)
        if reading.links and reading.links.backlinks:
            remark(f"Linked from {', '.join(reading.links.backlinks)}")
    return 0

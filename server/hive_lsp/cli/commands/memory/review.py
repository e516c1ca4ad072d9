"""`hive-lsp memory approve`, `reject`, `promote` and `delete`."""

import argparse
import sys
from typing import TYPE_CHECKING

from hive_lsp.cli.commands.memory.guided_review import add_review, add_source
from hive_lsp.cli.commands.memory.save import report_change
from hive_lsp.cli.lesson_options import add_verb, open_repo
from hive_lsp.cli.output import remark
from hive_lsp.errors import Refusal, UserError

if TYPE_CHECKING:
    from hive_lsp.cli.lesson_options import Commands


def add_commands(commands: "Commands") -> None:
    add_review(commands)

    parser = add_verb(commands, "approve", approve)
    parser.add_argument("names", nargs="*", metavar="ID", help="the memories' ids or slugs")
    parser.add_argument("--all", action="store_true", help="every draft and proposed memory")
    parser.add_argument("--pending", action="store_true", help="every proposed memory")
    add_source(parser, "the pending memories")

    parser = add_verb(commands, "reject", reject)
    parser.add_argument("names", nargs="*", metavar="ID", help="the memories' ids or slugs")
    add_source(parser, "the pending memories")
    parser.add_argument("-r", "--reason", metavar="TEXT", help="why, for whoever finds it later")

    add_verb(commands, "promote", promote, named=True)

    parser = add_verb(commands, "delete", delete, alias="rm", named=True)
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask on a terminal")
    # Hivelore's. Our usage counts are not in the repository, so there is nothing to keep.
    parser.add_argument("--keep-usage", action="store_true", help=argparse.SUPPRESS)


def approve(args: argparse.Namespace) -> int:
    """Mark memories as validated by a person.

    examples:
      hive-lsp memory approve carrier-calls-need-timeout
      hive-lsp memory approve --from pack
    """
    from hive_lsp.features.lessons import memories, sources

    if bool(args.names) == (args.all or args.pending or args.source is not None):
        raise UserError("name the memories to approve, or else give --all, --pending or --from")
    repo = open_repo()
    if args.source is not None:
        chosen = sources.pending(repo, args.source)
    else:
        statuses = memories.AWAITING_REVIEW if args.all else ["proposed"]
        chosen = [memories.get(repo, name) for name in args.names] or memories.list_memories(repo, statuses=statuses)
    report_change(args, "Approved", memories.approve_all(repo, "human", chosen))
    if not chosen:
        remark("No memory awaits approval.")
    return 0


def reject(args: argparse.Namespace) -> int:
    """Switch memories off, and keep their files as a record.

    examples:
      hive-lsp memory reject poll-not-push --reason "we have a push gateway now"
      hive-lsp memory reject --from AGENTS.md
    """
    from hive_lsp.features.lessons import memories, sources

    if bool(args.names) == (args.source is not None):
        raise UserError("name the memories to reject, or else give --from")
    repo = open_repo()
    # Every name is looked up first, so that a slip in one changes nothing.
    chosen = [memories.get(repo, name) for name in args.names] or sources.pending(repo, args.source)
    paths = dict.fromkeys(memory.path for memory in chosen)
    report_change(args, "Rejected", [memories.reject(repo, "human", path, args.reason) for path in paths])
    if not chosen:
        remark("No memory from that source awaits review.")
    return 0


def promote(args: argparse.Namespace) -> int:
    """Move a personal memory to the team, as a proposal.

    example:
      hive-lsp memory promote no-pickle-for-manifests
    """
    from hive_lsp.features.lessons import memories

    report_change(args, "The team has", [memories.promote(open_repo(), "human", args.name)])
    return 0


def delete(args: argparse.Namespace) -> int:
    """Delete a memory's file. On a terminal it asks first.

    example:
      hive-lsp memory delete poll-not-push -y
    """
    from hive_lsp.features.lessons import memories

    repo = open_repo()
    path = memories.get(repo, args.name).path
    if not args.yes and sys.stdin.isatty():
        remark(f"Delete {path}? [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refusal("nothing was deleted")
    report_change(args, "Deleted", [memories.delete(repo, "human", path)])
    return 0

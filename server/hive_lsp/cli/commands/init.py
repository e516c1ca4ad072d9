"""Set this repository up: the .ai/ folder and the git hooks.

It is safe to run again, and each clone needs it once, for the hooks. Only --user writes outside the repository.

examples:
  hive-lsp init
  hive-lsp init --ci github --agents cursor,gemini
  hive-lsp init --agents all --user
  hive-lsp init --uninstall --dry-run
"""

import argparse
import sys
from typing import TYPE_CHECKING

from hive_lsp.cli.options import CommaList, add_format
from hive_lsp.cli.output import print_json, remark, wants_colour
from hive_lsp.core.text.terminal import one_line, paint, safe
from hive_lsp.errors import UserError

if TYPE_CHECKING:
    from hive_lsp.repo.setup_plan import Plan

_AFTER_USER = (
    "These hooks do nothing in a repository without .ai/, and run command sensors only in a clone\n"
    "in which you have run `hive-lsp init`."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="answer yes to every question")
    parser.add_argument("--dry-run", action="store_true", help="print what would be done, and do nothing")
    parser.add_argument(
        "--ci", type=str.lower, choices=("github", "gitlab"), help="also write a CI job that runs the gate"
    )
    parser.add_argument("--remember", action="store_true", help="with --ci github: also answer `/hive remember`")
    parser.add_argument(
        "--agents", action=CommaList, default=[], metavar="A,B", help="these, all or none (default: those in use here)"
    )
    parser.add_argument(
        "--user", action="store_true", help="wire the agents' settings in your home, and leave this repository alone"
    )
    parser.add_argument("--no-hooks", action="store_true", help="install no git hooks")
    parser.add_argument("--no-seed", action="store_true", help="start with no lessons")
    parser.add_argument("--uninstall", action="store_true", help="remove what init added, and keep the memories")
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    from hive_lsp.features.setup.steps import init, init_user
    from hive_lsp.repo.git import find_repo
    from hive_lsp.repo.setup_plan import Options

    if args.uninstall and (args.ci or args.agents or args.no_hooks):
        raise UserError("--uninstall removes all that init added, so it takes no --ci, --agents or --no-hooks")
    if args.user and args.ci:
        raise UserError("--user touches no repository, so it takes no --ci")
    if args.remember and args.ci != "github":
        raise UserError("--remember adds a GitHub workflow, so it needs --ci github")
    can_ask = sys.stdin.isatty() and sys.stdout.isatty() and args.format == "text" and not args.dry_run
    options = Options(
        ci=args.ci,
        remember=args.remember,
        agents=tuple(args.agents),
        hooks=not args.no_hooks,
        seed=not args.no_seed,
        yes=args.yes,
        dry_run=args.dry_run,
        uninstall=args.uninstall,
        ask=_ask if can_ask else None,
    )
    plan = init_user(options) if args.user else init(find_repo(), options)
    if args.format == "json":
        changes = [{"action": action.verb, "path": action.path, "why": action.why} for action in plan.actions]
        print_json({"dry_run": args.dry_run, "changes": changes, "notes": plan.notes, "problems": plan.problems})
    else:
        print(_text(plan, wants_colour()), flush=True)
    for problem in plan.problems:
        remark(f"hive-lsp: {problem}")
    return 2 if plan.problems else 0


def _ask(question: str) -> bool:
    try:
        return input(f"{safe(question)} [Y/n] ").strip().lower() in ("", "y", "yes")
    except EOFError:
        return False


def _text(plan: "Plan", colour: bool) -> str:
    options = plan.options
    lines = []
    for action in plan.actions:
        verb = f"would {action.verb:<6}" if options.dry_run else f"{action.verb + 'd':<7}"
        lines.append(f"{paint(verb, 'green', colour)} {one_line(action.path)}  ({one_line(action.why)})")
    if not lines and not plan.problems:
        lines.append("Nothing to remove." if options.uninstall else "Already set up; nothing to change.")
    return "\n\n".join(filter(None, ["\n".join(lines), safe("\n".join(plan.notes)), _ending(plan)]))


def _has_memories(plan: "Plan") -> bool:
    from hive_lsp.repo.store import load_memories

    return bool(load_memories(plan.repo))


def _ending(plan: "Plan") -> str:
    if plan.options.dry_run:
        return "This was a dry run: nothing was changed."
    if plan.options.user:
        return "" if plan.options.uninstall else _AFTER_USER
    if plan.options.uninstall:
        return "The memories under .ai/ are kept, as is any section that `bridges sync` wrote." if plan.actions else ""
    shared = any(not action.path.startswith((".git/", "../")) for action in plan.actions) and plan.repo.git_dir
    if plan.repo.git_dir and not shared and not plan.problems and _has_memories(plan):
        return "Next: `hive-lsp memory list` shows the team's lessons."
    return (
        f"Next: {'commit these files, then ' if shared else ''}write a lesson down.\n"
        "  hive-lsp learn          from a fix that you have just made\n"
        "  hive-lsp memory tried   from something that failed (see --help)"
    )

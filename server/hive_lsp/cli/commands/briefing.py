"""Print what to know before a piece of work.

The lessons that bear on it, active skills, the project's and the modules' context, and the last recap, as Markdown.

examples:
  hive-lsp briefing --task "add a carrier" --files parcels/carriers/dhl.py
  hive-lsp briefing --symbols CarrierClient.track --max-tokens 1000
"""

import argparse

from hive_lsp.cli.commands.memory.search import add_vault_choice, show_embedding
from hive_lsp.cli.lesson_options import add_list, current_folder, positive, typed_paths
from hive_lsp.cli.options import add_format
from hive_lsp.cli.output import print_json, remark
from hive_lsp.core.memory.model import SCOPES

# Hivelore's values of --format, which choose how much of each memory is given.
_DETAIL = ("full", "compact", "actions")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--task", default="", metavar="TEXT", help="what you are about to do")
    add_list(parser, "--files", "--paths", help="the files or folders that you will work on")
    add_list(parser, "--symbols", help="the definitions that you will work on")
    parser.add_argument("--max-tokens", type=positive, metavar="N", help="at four bytes each (default: 4000)")
    parser.add_argument("--max-memories", type=positive, metavar="N", help="the most to list (default: 8)")
    parser.add_argument(
        "--budget", type=str.lower, choices=("quick", "balanced", "deep"), help="sets both limits at once"
    )
    parser.add_argument("--scope", type=str.lower, choices=(*SCOPES, "all"), default="all", help="only this scope")
    parser.add_argument("--include-stale", action="store_true", help="include the memories that are marked stale")
    parser.add_argument("--semantic", action="store_true", help="also rank by meaning (needs the `semantic` extra)")
    add_vault_choice(parser, "include the notes of your vaults, and fail if there is none")
    add_format(parser, ("text", "json", "markdown", *_DETAIL))
    parser.add_argument("--memory-format", choices=_DETAIL, help=argparse.SUPPRESS)
    # Hivelore's switches for what is always so here.
    parser.add_argument(
        "--include-draft", "--explain-source", "--no-radar", action="store_true", help=argparse.SUPPRESS
    )
    parser.add_argument("-d", "--dir", dest="root", default=argparse.SUPPRESS, help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    from hive_lsp.features.recall.briefing import BUDGETS, briefing
    from hive_lsp.features.recall.search import require_something_to_search
    from hive_lsp.repo.git import find_repo

    repo = find_repo()
    require_something_to_search(repo, vaults=not args.no_vault, only_vaults=args.vault)
    if args.semantic:
        show_embedding(repo, vaults=not args.no_vault)
    tokens, memories = BUDGETS[args.budget or "balanced"]
    result = briefing(
        repo,
        args.task,
        typed_paths(repo, args.files) or (),
        args.symbols or (),
        folder=current_folder(repo),
        max_tokens=args.max_tokens or tokens,
        max_memories=args.max_memories or memories,
        scopes=() if args.scope == "all" else (args.scope,),
        include_stale=args.include_stale,
        pointers_only="compact" in (args.format, args.memory_format),
        semantic=args.semantic,
        vaults=not args.no_vault,
    )
    for line in result.remarks:
        remark(line)
    if args.format == "json":
        print_json(result.to_json())
    elif result.text:
        print(result.text)
    elif not result.remarks:
        remark("There is nothing to say yet; give --task or --files, or write .ai/project-context.md.")
    return 0

"""Hand the work over to the next session.

example:
  hive-lsp session end --goal "Fetch labels" --accomplished "DHL works" --next "Try a slow carrier"
"""

import argparse

from hive_lsp.cli.lesson_options import add_list, add_verb, current_folder, open_repo, typed_paths
from hive_lsp.cli.output import print_json, remark
from hive_lsp.core.memory.model import SCOPES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser = add_verb(parser.add_subparsers(title="commands", metavar="COMMAND"), "end", end)
    parser.add_argument("--goal", default="", metavar="TEXT", help="what you set out to do")
    parser.add_argument("--accomplished", "--summary", default="", metavar="TEXT", help="what was done")
    parser.add_argument("--discoveries", default="", metavar="TEXT", help="what surprised you")
    parser.add_argument("--next", default="", metavar="TEXT", help="what should happen next")
    add_list(parser, "--files", help="the main files of the work")
    parser.add_argument("--scope", type=str.lower, choices=SCOPES, help="default: personal, which git ignores")
    parser.add_argument("--module", metavar="NAME", help="the module, for the scope `module`")
    parser.add_argument("--quiet", action="store_true", help="print nothing but errors")


def end(args: argparse.Namespace) -> int:
    """Save a recap for the next briefing, and print its id.

    It replaces the earlier recap of the same scope.

    example:
      hive-lsp session end --goal "Fetch labels" --accomplished "DHL works" --next "Try a slow carrier"
    """
    from hive_lsp.features.lessons.memories import memory_json
    from hive_lsp.features.recall.session import end_session

    repo = open_repo()
    given = {key: getattr(args, key) for key in ("goal", "accomplished", "discoveries", "scope", "module")}
    files = typed_paths(repo, args.files) or ()
    saved = end_session(repo, "human", files=files, folder=current_folder(repo), next_steps=args.next, **given)
    if args.format == "json":
        print_json(memory_json(saved.memory) | {"created": saved.created})
    elif not args.quiet:
        print(saved.memory.id, flush=True)
        remark(f"{'Saved' if saved.created else 'Replaced'} {saved.memory.path}")
    return 0

"""Refuse a change that repeats a lesson.

Without options, compares the work tree, untracked files included, with HEAD.
Only findings that the change introduces can refuse it.

examples:
  hive-lsp check
  hive-lsp check --staged
  hive-lsp check --base origin/main --strict
  hive-lsp check --all --fix src/
"""

import argparse

from hive_lsp.cli.options import add_format
from hive_lsp.cli.output import print_json, progress_bar, wants_colour


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="report only on these files and folders")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--staged", action="store_true", help="check what `git commit` would commit")
    what.add_argument("--base", metavar="REF", help="check the commits that HEAD has and REF does not")
    what.add_argument("--all", action="store_true", help="check every file, as if all of it were new")
    parser.add_argument("--fix", action="store_true", help="apply the fixes of introduced findings to the files")
    parser.add_argument("--strict", action="store_true", help="refuse on any problem, such as an unreadable memory")
    parser.add_argument("--allow-weakening", action="store_true", help="approve changes that weaken block sensors")
    parser.add_argument("--exit-zero", action="store_true", help="exit 0 even when the change is refused")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the caches")
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    from hive_lsp.ops.check import check
    from hive_lsp.render.text import report_text

    with progress_bar("Checking") as progress:
        report = check(
            paths=args.paths,
            staged=args.staged,
            base=args.base,
            all_files=args.all,
            fix=args.fix,
            strict=args.strict,
            allow_weakening=args.allow_weakening,
            use_cache=not args.no_cache,
            progress=progress,
        )
    if args.format == "json":
        print_json(report.to_json())
    else:
        print(report_text(report, wants_colour()))
    return int(report.blocked and not args.exit_zero)

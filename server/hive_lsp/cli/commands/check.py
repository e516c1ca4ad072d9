"""Refuse a change that repeats a lesson.

Without options, compares the work tree, untracked files included, with HEAD.
In a CI job, checks the commits of the pull request or the push instead.
Only findings that the change introduces can refuse it.

examples:
  hive-lsp check
  hive-lsp check --staged
  hive-lsp check --base origin/main --strict
  hive-lsp check --all --fix src/
  hive-lsp check --all --only naive-utcnow --diff
"""

import argparse

from hive_lsp.cli.checking import run_check
from hive_lsp.cli.options import add_format


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="report only on these files and folders")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--staged", action="store_true", help="check what `git commit` would commit")
    what.add_argument("--base", metavar="REF", help="check the commits that HEAD has and REF does not")
    what.add_argument("--all", action="store_true", help="check every file, as if all of it were new")
    what.add_argument("--hook", choices=("pre-commit", "pre-push"), help="run as that git hook; `init` sets this up")
    parser.add_argument("--fix", action="store_true", help="apply the fixes of introduced findings to the files")
    parser.add_argument("--diff", action="store_true", help="print the fixes as a patch, and write nothing")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="LESSON",
        help="check only this lesson, and allow its fixes even if it is proposed; repeatable",
    )
    parser.add_argument("--strict", action="store_true", help="refuse on any problem, such as an unreadable memory")
    parser.add_argument("--allow-weakening", action="store_true", help="approve changes that weaken block sensors")
    parser.add_argument("--exit-zero", action="store_true", help="exit 0 even when the change is refused")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the caches")
    parser.add_argument("--summary", metavar="FILE", help="also append the Markdown report to FILE")
    add_format(parser, ("text", "concise", "json", "sarif", "github", "gitlab", "markdown"))


def run(args: argparse.Namespace) -> int:
    return run_check(args)

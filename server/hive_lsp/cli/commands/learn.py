"""Turn a fix into a lesson, with a sensor and an automatic fix.

Reads the uncommitted change, or one commit. Each mistake that it fixed is saved
as a proposed lesson whose sensor warns in every file of that language. Most
fixes are one-offs, so without --why or --title it needs evidence of a rule.
On a terminal it shows the candidates, and asks which to save and why.

examples:
  hive-lsp learn --why "One hung carrier held every worker for an hour."
  hive-lsp learn --dry-run src/carriers
  hive-lsp learn --commit HEAD~2 --title "Carrier calls need a timeout"
"""

import argparse
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hive_lsp.cli.options import add_format
from hive_lsp.cli.output import print_json, remark, wants_colour
from hive_lsp.errors import UserError

_PATIENCE_SECONDS = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="learn only from these files and folders")
    parser.add_argument("--commit", metavar="REF", help="learn from this commit, not from the uncommitted change")
    parser.add_argument("--title", default="", help="the title of the first lesson")
    parser.add_argument("--why", default="", help="what went wrong, for those who meet the lesson")
    parser.add_argument("-y", "--yes", action="store_true", help="ask nothing, and take the default candidates")
    parser.add_argument("--dry-run", action="store_true", help="show the lessons, and save nothing")
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    from hive_lsp.cli.learn_questions import ask_about
    from hive_lsp.cli.learn_text import learned_text
    from hive_lsp.features.learn.learn import MOST_SECONDS, TimeLimit, lessons_of_fix, why_nothing
    from hive_lsp.features.learn.saving import known_sensors, save_lessons
    from hive_lsp.repo import disk
    from hive_lsp.repo.git import find_repo
    from hive_lsp.repo.worker import pool

    pool.warm_up()
    repo = find_repo()
    paths = []
    for location in map(disk.typed_location, args.paths):
        if (path := repo.relative(location)) is None:
            raise UserError(f"{location} is outside {repo.root}")
        paths.append(path)
    limit = TimeLimit()
    is_prompted = bool(args.title.strip() or args.why.strip())
    asks = sys.stdin.isatty() and sys.stdout.isatty() and args.format == "text" and not (args.yes or args.dry_run)
    with _saying_if_slow(f"Trying patterns on the repository, for up to {MOST_SECONDS} s…"):
        lessons = lessons_of_fix(repo, paths, args.commit, limit, is_prompted=is_prompted, wants_alternatives=asks)
    nothing = "" if lessons or limit.notice else why_nothing(repo, paths, args.commit, None if is_prompted else "--why")
    why = args.why
    if asks and lessons:
        lessons, why = ask_about(lessons, known_sensors(repo), why)
        nothing = "" if lessons else "Nothing was saved."
    learned = save_lessons(repo, lessons, commit=args.commit, title=args.title, why=why, dry_run=args.dry_run)
    if args.format == "json":
        print_json({"memories": [each.to_json() for each in learned]})
    if args.format == "text" and (learned or nothing):
        print(nothing or learned_text(learned, wants_colour()))
    elif nothing:
        remark(nothing)
    if limit.notice:
        remark(limit.notice)
    return 0


@contextmanager
def _saying_if_slow(message: str) -> Iterator[None]:
    timer = threading.Timer(_PATIENCE_SECONDS, remark, [message])
    if sys.stderr.isatty():
        timer.start()
    try:
        yield
    finally:
        timer.cancel()

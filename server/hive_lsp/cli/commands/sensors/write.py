"""`hive-lsp sensors scaffold` and `export`."""

import argparse
import os
from typing import TYPE_CHECKING

from hive_lsp.cli.lesson_options import add_verb, open_repo
from hive_lsp.cli.output import print_file, print_json, remark
from hive_lsp.core.text.terminal import plural, safe
from hive_lsp.errors import UserError

if TYPE_CHECKING:
    from hive_lsp.cli.lesson_options import Commands
    from hive_lsp.repo.git import Repo


def add_commands(commands: "Commands") -> None:
    parser = add_verb(commands, "scaffold", scaffold, named=True)
    parser.add_argument("--framework", help="pytest, vitest, jest or go (default: the package's own)")
    parser.add_argument("--style", type=str.lower, default="example", help="example, property or differential")
    parser.add_argument("--reference", metavar="IMPORT", help="for differential: the implementation to agree with")
    parser.add_argument("--red-ref", metavar="REF", help="a commit from before the fix (default: it is uncommitted)")
    parser.add_argument("--out", metavar="FILE", help="write the test here")
    parser.add_argument("--stdout", action="store_true", help="print the test, and write nothing")
    parser.add_argument("--force", action="store_true", help="replace a file that exists")

    parser = add_verb(commands, "export", export, formats=False)
    forms = ("ast-grep", "grep", "eslint", "json", "text")
    parser.add_argument(
        "--format", type=str.lower, choices=forms, help="ast-grep or grep (default: both); eslint is a JSON list"
    )
    parser.add_argument("--json", action="store_true", help="report what was written as JSON")
    parser.add_argument("--out-dir", metavar="DIR", help="default: .ai/generated")
    parser.add_argument("--stdout", action="store_true", help="print the one --format, and write nothing")


def scaffold(args: argparse.Namespace) -> int:
    """Write a pending test for a lesson, and print the command that arms it.

    examples:
      hive-lsp sensors scaffold refund-cap --red-ref HEAD~1
      hive-lsp sensors scaffold refund-cap --style differential --reference legacy.refunds
    """
    from hive_lsp.features.sensors import scaffold

    repo = open_repo()
    out = args.out and _inside(repo, args.out)
    request = scaffold.Request(args.framework, args.style, args.reference, args.red_ref, out)
    planned = scaffold.scaffold(repo, args.name, request)
    if not args.stdout:
        scaffold.write_scaffold(repo, planned, force=args.force)
    if args.format == "json":
        print_json(planned.to_json())
    elif args.stdout:
        print_file("\n".join(test.text for test in planned.tests))
        remark(f"Once it is written, arm it with:\n  {planned.arm}")
    else:
        lines = [f"Wrote a pending {test.framework} test: {test.path}" for test in planned.tests]
        lines += [f"It names {', '.join(planned.symbols)}."] if planned.symbols else []
        print(safe("\n".join([*lines, "Finish it, then arm it with:", f"  {planned.arm}"])))
    return 0


def export(args: argparse.Namespace) -> int:
    """Write the team's sensors as ast-grep rules, or as a script of grep patterns.

    Those tools report every match, old or new, and know no waiver.

    examples:
      hive-lsp sensors export --format ast-grep && ast-grep scan -r .ai/generated/hive-lsp-rules.yml
      hive-lsp sensors export --format grep && .ai/generated/hive-lsp-grep.sh
    """
    from hive_lsp.features.sensors import export

    repo = open_repo()
    formats = ["ast-grep", "grep"] if args.format in (None, "json", "text") else [args.format]
    if args.stdout and (len(formats) > 1 or args.json):
        raise UserError("--stdout prints one file; choose it with --format ast-grep or --format grep, without --json")
    planned = export.export(repo, formats, _inside(repo, args.out_dir) if args.out_dir else export.FOLDER)
    if args.stdout:
        print_file("".join(planned.files.values()))
    else:
        export.write_export(repo, planned)
        if args.json or args.format == "json":
            skipped = [{"memory": memory, "reason": reason} for memory, reason in planned.skipped.items()]
            print_json({"files": list(planned.files), "exported": planned.exported, "skipped": skipped})
            return 0
        print(safe("\n".join(planned.files)), flush=True)
    for memory, reason in planned.skipped.items():
        remark(f"Left out {memory}: {reason}.")
    remark(f"Exported {plural(len(planned.exported), 'sensor')}.")
    return 0


def _inside(repo: "Repo", location: str) -> str:
    if (path := repo.relative(location)) is None:
        raise UserError(f"{os.path.normpath(location)} is outside {repo.root}; choose a place in it, or use --stdout")
    return path

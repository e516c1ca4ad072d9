"""`hive-lsp memory lint`."""

import argparse
from typing import TYPE_CHECKING

from hive_lsp.cli.lesson_options import add_verb, open_repo
from hive_lsp.cli.output import print_json, progress_bar, wants_colour
from hive_lsp.core.text.terminal import one_line, paint, plural

if TYPE_CHECKING:
    from hive_lsp.cli.lesson_options import Commands
    from hive_lsp.features.sensors.lint import Lint


def add_lint(commands: "Commands") -> None:
    parser = add_verb(commands, "lint", run)
    parser.add_argument("--fix", "--apply", action="store_true", help="add what Hivelore needs to hand-typed files")
    parser.add_argument("--dry-run", action="store_true", help="with --fix, only name the files")


def run(args: argparse.Namespace) -> int:
    """List every problem in the memories, and the likely duplicates and conflicts.

    Exits 1 on a problem: a lesson that is not read or enforced as written, or an example that fails.

    example:
      hive-lsp memory lint
    """
    from hive_lsp.features.sensors.lint import lint, mend

    repo = open_repo()
    mended = mend(repo, dry_run=args.dry_run) if args.fix else []
    with progress_bar("Linting") as progress:
        found = lint(repo, progress)
    if args.format == "json":
        print_json({**found.to_json(), "mended": mended})
    else:
        lines = [one_line(f"{'would mend' if args.dry_run else 'mended'} {path}") for path in mended]
        print("\n".join([*lines, _text(found, wants_colour())]))
    return int(bool(found.problems))


def _text(found: "Lint", colour: bool) -> str:
    lines = []
    for label, style, listed in (("problem", "red", found.problems), ("warning", "yellow", found.warnings)):
        lines += [f"{one_line(p.path)}:{p.line}: {paint(label, style, colour)}: {one_line(p.message)}" for p in listed]
    for label, pairs in (("likely duplicate", found.duplicates), ("likely conflict", found.conflicts)):
        for first, second, reason in pairs:
            lines.append(f"{paint(label, 'yellow', colour)}: {one_line(reason)}")
            lines += [f"  {one_line(memory.path)}" for memory in (first, second)]
    nouns = ("problem", "warning", "likely duplicate", "likely conflict")
    sizes = (len(found.problems), len(found.warnings), len(found.duplicates), len(found.conflicts))
    counts = ", ".join(plural(size, noun) for noun, size in zip(nouns, sizes, strict=True) if size)
    return "\n".join([*lines, f"{plural(found.checked, 'memory', 'memories')}: {counts or 'no problem'}."])

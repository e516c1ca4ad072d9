"""Find what keeps the lessons from guarding this repository.

Checks git's and the agents' hooks, the configuration, the memories, their anchors and sensors, and
which code they leave uncovered.
Exits 1 if something is broken. Commands are given as from the repository's root.

examples:
  hive-lsp doctor
  hive-lsp doctor --fix
"""

import argparse
from typing import TYPE_CHECKING

from hive_lsp.cli.options import add_format
from hive_lsp.cli.output import print_json, progress_bar, wants_colour
from hive_lsp.core.text.terminal import one_line, paint, plural

if TYPE_CHECKING:
    from hive_lsp.features.setup.doctor import Item


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--fix", action="store_true", help="install the hooks, ignore personal/, repair moved anchors")
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    from hive_lsp.features.setup.doctor import CHECKS, doctor
    from hive_lsp.repo.git import find_repo

    with progress_bar("Examining") as progress:
        items = doctor(find_repo(), fix=args.fix, progress=progress)
    faults = [item for item in items if item.is_fault]
    if args.format == "json":
        print_json({"ok": not faults, "items": [item.to_json() for item in items]})
        return int(bool(faults))
    colour = wants_colour()
    for check in CHECKS:
        found = [_text(item, colour) for item in items if item.check == check]
        print("\n".join(found) or f"{paint('ok     ', 'green', colour)} {check}")
    fixable = sum(item.mend is not None for item in faults)
    offer = f"; `hive-lsp doctor --fix` mends {fixable}" if fixable and not args.fix else ""
    print(f"\n{plural(len(faults), 'problem')}{offer}." if faults else "\nNothing is broken.")
    return int(bool(faults))


def _text(item: "Item", colour: bool) -> str:
    label, style = ("fixed", "green") if item.fixed else ("advice", "cyan") if item.advice else ("problem", "red")
    line = f"{paint(f'{label:7}', style, colour)} {item.check}: {one_line(item.message)}"
    return line if item.fixed else f"{line}\n        {paint('run:', 'dim', colour)} {one_line(item.command)}"

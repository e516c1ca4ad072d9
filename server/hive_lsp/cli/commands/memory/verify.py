"""`hive-lsp memory verify`."""

import argparse
from collections import Counter
from typing import TYPE_CHECKING

from hive_lsp.cli.options import add_format, add_subcommand
from hive_lsp.cli.output import print_json, progress_bar, remark, wants_colour
from hive_lsp.core.text.terminal import one_line, paint
from hive_lsp.errors import UserError

if TYPE_CHECKING:
    from hive_lsp.features.lessons.anchors import Verified

_COLOURS = {
    "changed": "yellow",
    "moved": "yellow",
    "missing": "red",
    "stale": "red",
    "repaired": "green",
    "revived": "green",
}


def add_verify(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = add_subcommand(commands, "verify", run)
    parser.add_argument("names", nargs="*", metavar="ID", help="verify only these memories")
    parser.add_argument("--id", action="append", default=[], help="the same as ID")
    parser.add_argument("--all", action="store_true", help="verify every memory in force, as without an ID")
    parser.add_argument(
        "--update", action="store_true", help="repair what has moved, and revive what Hivelore marked stale"
    )
    parser.add_argument("--confirm", action="store_true", help="record that the named lessons still hold at HEAD")
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    """Tell whether each anchor is fresh, changed, moved or missing.

    Exits 1 if one is missing, or has moved and was not repaired.
    --update also revives a lesson that Hivelore marked stale though its anchors hold.

    examples:
      hive-lsp memory verify
      hive-lsp memory verify --update
      hive-lsp memory verify carrier-calls-need-timeout --confirm
    """
    from hive_lsp.features.lessons.anchors import verify
    from hive_lsp.features.lessons.anchors_repair import confirmation, repair
    from hive_lsp.features.lessons.lookup import find_memory, require_memories_folder
    from hive_lsp.features.lessons.revival import marked_by_hivelore, revive
    from hive_lsp.features.lessons.save import edit_memory
    from hive_lsp.repo.git import find_repo
    from hive_lsp.repo.store import load_memories

    repo = find_repo()
    require_memories_folder(repo)
    named = [find_memory(repo, name) for name in dict.fromkeys([*args.names, *args.id])]
    if args.confirm and not named:
        raise UserError("--confirm needs the id of each lesson that you have read against its code")
    with progress_bar("Verifying") as progress:
        verified = verify(repo, named or None, progress)
    if not named:
        # One whose code is really gone is rightly retired.
        verified += [one for one in verify(repo, marked_by_hivelore(load_memories(repo))) if one.state != "missing"]
    for index, one in enumerate(verified):
        try:
            verified[index] = one = revive(repo, repair(repo, one)) if args.update else one
        except UserError as error:
            remark(f"not repaired: {error}")
        if args.confirm and not one.is_dead:
            verified[index] = verify(repo, [edit_memory(repo, one.memory.path, confirmation(repo))])[0]
    if args.format == "json":
        print_json({"anchors": [one.to_json() for one in verified]})
    else:
        print(_text(verified, args.update, wants_colour()))
    return int(any(one.is_dead for one in verified))


def _label(one: "Verified") -> str:
    from hive_lsp.features.lessons.revival import can_be_revived

    if one.revived or can_be_revived(one):
        return "revived" if one.revived else "stale"
    return "repaired" if one.repaired and one.state == "moved" else one.state


def _text(verified: "list[Verified]", updated: bool, colour: bool) -> str:
    lines = []
    for one in (one for one in verified if _label(one) != "fresh"):
        lines.append(f"{paint(_label(one), _COLOURS[_label(one)], colour)}: {one_line(one.memory.id)}")
        lines += [f"  {one_line(f'{part.name}: {part.note}')}" for part in one.parts if part.state != "fresh"]
    counts = Counter(map(_label, verified))
    listed = ", ".join(f"{counts[label]:,} {label}" for label in ("fresh", *_COLOURS) if counts[label])
    steps = {
        "changed": "Read each changed lesson; if it still holds, run `hive-lsp memory verify ID --confirm`.",
        "moved": "Mend the moved anchors by hand; their code may have left the folder that holds their .ai/."
        if updated
        else "Repair the moved ones with `hive-lsp memory verify --update`.",
        "stale": "The stale ones are Hivelore's doing, and hold: revive them with `hive-lsp memory verify --update`.",
        "missing": "Give each missing one a new anchor with `hive-lsp memory update`, or retire it.",
    }
    summary = f"Anchors: {listed}." if listed else "No memory has an anchor to verify."
    return "\n".join([*lines, *([""] if lines else []), summary, *(s for label, s in steps.items() if counts[label])])

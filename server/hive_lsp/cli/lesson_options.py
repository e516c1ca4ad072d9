"""What the `memory` and `sensors` commands share."""

import argparse
import os
import sys
from typing import TYPE_CHECKING, Any

from hive_lsp.cli.options import CommaList, Run, add_format, add_subcommand
from hive_lsp.errors import UserError

if TYPE_CHECKING:
    from hive_lsp.repo.git import Repo

    Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def add_verb(
    commands: "Commands", name: str, run: Run, *, alias: str | None = None, named: bool = False, formats: bool = True
) -> argparse.ArgumentParser:
    parser = add_subcommand(commands, name, run)
    if alias:
        commands.choices[alias] = parser
    if named:
        parser.add_argument("name", metavar="ID", help="the memory's id, or its slug")
    # Hivelore's name for --root.
    parser.add_argument("-d", "--dir", dest="root", default=argparse.SUPPRESS, help=argparse.SUPPRESS)
    if formats:
        add_format(parser)
    return parser


def add_list(parser: "argparse._ActionsContainer", *names: str, help: str, **options: Any) -> None:
    parser.add_argument(*names, action=CommaList, nargs="+", metavar="A,B", help=help, **options)


def positive(text: str) -> int:
    if not text.isascii() or not text.isdigit() or not 0 < int(text) < 10**12:
        raise argparse.ArgumentTypeError(f"`{text}` is not a positive whole number")
    return int(text)


def open_repo() -> "Repo":
    """The repository around the current folder, which must have memories."""
    from hive_lsp.ops.library import require_memories_folder
    from hive_lsp.repo.git import find_repo

    require_memories_folder(repo := find_repo())
    return repo


def current_folder(repo: "Repo") -> str:
    return repo.relative(os.getcwd()) or ""


def typed_paths(repo: "Repo", paths: list[str] | None) -> tuple[str, ...] | None:
    from hive_lsp.ops.lesson_paths import from_root

    return None if paths is None else from_root(repo, paths, current_folder(repo))


def read_text_option(location: str) -> str:
    """The text of a file that an option names, or of stdin for `-`."""
    from hive_lsp.memory.reader import MAX_MEMORY_SIZE
    from hive_lsp.memory.span import normalise

    with open(sys.stdin.fileno() if location == "-" else location, "rb", closefd=location != "-") as file:
        data = file.read(MAX_MEMORY_SIZE + 1)
    if len(data) > MAX_MEMORY_SIZE:
        raise UserError(f"{location} is larger than 1 MiB, the limit for a memory")
    try:
        return normalise(data.decode())
    except UnicodeDecodeError:
        raise UserError(f"{location} is not UTF-8 text; save it as UTF-8") from None

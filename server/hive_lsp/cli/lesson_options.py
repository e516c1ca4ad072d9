"""What the `memory` and `sensors` commands share."""

import argparse
import os
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from hive_lsp.cli.options import CommaList, Parser, Run, add_format, add_subcommand
from hive_lsp.errors import UserError

if TYPE_CHECKING:
    from hive_lsp.repo.git import Repo

    Commands = argparse._SubParsersAction[argparse.ArgumentParser]

_FREE_TEXT = re.compile(r"--(?:(?:sensor-)?(?:pattern|absent)|(?:bad|good)-example|what|why-failed|instead|title|body)")


class _VerbParser(Parser):
    """Takes `--pattern --no-verify` for an option and its value, where argparse sees two options."""

    def parse_known_args(self, args: Iterable[str] | None = None, namespace: Any = None) -> Any:
        words = iter(args or ())
        joined = [
            f"{w}={value}" if _FREE_TEXT.fullmatch(w) and (value := next(words, None)) is not None else w for w in words
        ]
        return super().parse_known_args(joined, namespace)


def add_verbs(parser: argparse.ArgumentParser) -> "Commands":
    verbs: type[argparse.ArgumentParser] = _VerbParser
    return parser.add_subparsers(title="commands", metavar="COMMAND", parser_class=verbs)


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
    from hive_lsp.features.lessons.lookup import require_memories_folder
    from hive_lsp.repo.git import find_repo

    require_memories_folder(repo := find_repo())
    return repo


def current_folder(repo: "Repo") -> str:
    return repo.relative(os.getcwd()) or ""


def typed_paths(repo: "Repo", paths: list[str] | None) -> tuple[str, ...] | None:
    from hive_lsp.features.lessons.lesson_paths import from_root

    return None if paths is None else from_root(repo, paths, current_folder(repo))


def read_text_option(location: str) -> str:
    """The text of a file that an option names, or of stdin for `-`."""
    from hive_lsp.core.memory.reader import MAX_MEMORY_SIZE
    from hive_lsp.core.memory.span import decode
    from hive_lsp.repo.disk import typed_location

    location = typed_location(location)
    with open(sys.stdin.fileno() if location == "-" else location, "rb", closefd=location != "-") as file:
        data = file.read(MAX_MEMORY_SIZE + 1)
    if len(data) > MAX_MEMORY_SIZE:
        raise UserError(f"{location} is larger than 1 MiB, the limit")
    if "\0" in (text := decode(data)) or text.count("\ufffd") > data.count("\ufffd".encode()):
        raise UserError(f"{location} is not UTF-8 text; save it as UTF-8")
    return text

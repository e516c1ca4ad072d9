"""Which coding agents a repository really uses. Files that a tool generated for every agent show nothing."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from hive_lsp.core.memory.span import decode
from hive_lsp.features.agents import jsonc
from hive_lsp.features.agents.bridge_text import START, outside_section
from hive_lsp.repo import disk
from hive_lsp.repo.git import Repo

_GENERATED_RULES = re.compile(r"(?:haive|hive-lsp)[\w-]*(?:\.instructions)?\.mdc?")
HIVELORE_HEADER = re.compile(r"(?i)<!-- (?:managed by (?:hivelore|haive)|(?:hivelore|haive) bridge file)")


def has_files(repo: Repo, signs: Sequence[str]) -> bool:
    return any(os.path.exists(repo.absolute(sign)) for sign in signs)


def sign_of(repo: Repo, signs: Sequence[str]) -> str | None:
    """A file or folder of the agent's that people, or the agent itself, made."""
    for sign in signs:
        if os.path.isdir(repo.absolute(sign)):
            generated = (_is_generated(repo, path) for path in _files_in(repo, sign))
            if not (next(generated, False) and all(generated)):
                return f"{sign}/"
        elif os.path.exists(repo.absolute(sign)) and not _is_generated(repo, sign):
            return sign
    return None


def _files_in(repo: Repo, folder: str) -> Iterator[str]:
    for below, _, names in os.walk(repo.absolute(folder)):
        yield from (os.path.relpath(os.path.join(below, name), repo.root).replace(os.sep, "/") for name in names)


def _is_generated(repo: Repo, path: str) -> bool:
    name = path.rpartition("/")[2]
    if _GENERATED_RULES.fullmatch(name):
        return True
    with suppress(OSError, ValueError, AttributeError, TypeError):
        # One agent's file is often a link to another's.
        text = decode(disk.read_file(repo, repo.relative(os.path.realpath(repo.absolute(path))) or path) or b"")
        if name == "mcp.json":
            servers = {server for section in jsonc.loads(text).values() for server in section}
            return bool(servers) and servers <= {"hivelore", "haive"}
        return bool(HIVELORE_HEADER.search(text)) or (START in text and not outside_section(text).strip())
    return False

"""The one shape into which the import statements of every language are read. Each dialect has its own reader."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

WILDCARD = "*"
# What `import x from` and `x = require()` bind, under whatever name the importer chooses.
DEFAULT_EXPORTS = ("default", "module.exports")
_LONGEST_STATEMENT = 20_000


class Import(NamedTuple):
    local: str
    """The name it binds: `WILDCARD` when it brings in every name, and empty when it binds none."""
    names: tuple[str, ...]
    """The dotted path to what is bound; inside `file`, when there is one."""
    file: str = ""
    """A path as written: `./client`, `net/http`, `client.h`, or Python's leading dots."""
    is_member: bool = False
    """The last of `names` is picked out of a module, as in `from a import b` and `import {b} from "a"`."""
    submodules: tuple[str, ...] = ()
    """What is loaded below `names`: `import a.b.c` binds only `a`."""

    @property
    def member(self) -> str | None:
        return self.names[-1] if self.is_member else None

    @property
    def module(self) -> str:
        """The module that it loads: a quoted path as written, or else dotted."""
        if self.file.strip("."):
            return self.file
        names = self.names[:-1] if self.is_member else self.names + self.submodules
        return self.file + ".".join(name for name in names if name not in DEFAULT_EXPORTS)


@lru_cache(4096)
def humps(name: str) -> tuple[str, ...]:
    """The words of a name in camel case, in lower case."""
    return tuple(re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", name).lower().split(" "))


def without_comments(statement: str) -> str:
    return re.sub(r"(?s)/\*.*?\*/|(?<=\s)(?://|# )[^\n]*", " ", statement[:_LONGEST_STATEMENT])


def read_path_import(statement: str) -> Iterator[Import]:
    """`use` or `import`, and then paths with `as`, `*` and nested braces."""
    body = re.sub(r"(?s)^.*?\b(?:use|import|extern\s+crate)\b\s*", "", statement, count=1)
    prefixes: list[tuple[str, ...]] = [()]
    for item, delimiter in re.findall(r"([^{},;]*)([{},;]|$)", body):
        path, _, alias = " ".join(item.split()).partition(" as ")
        path = re.sub(r"^(?:static|function|const) (?=[\w\\])", "", path)
        names = prefixes[-1] + tuple(re.findall(r"[\w$]+|\*", path))
        if delimiter == "{":
            prefixes.append(names)
        elif path and names:
            last = names[-1]
            names = names[:-1] if last in ("self", WILDCARD) else names
            local = alias or (names[-1] if last == "self" and names else last)
            yield Import(local, names, is_member=len(names) > 1 and last not in ("self", WILDCARD))
        if delimiter == "}" and len(prefixes) > 1:
            prefixes.pop()


def read_using(statement: str) -> Iterator[Import]:
    """`using`, of a whole namespace or under an alias."""
    words = re.sub(r"\b(?:global|using|static|namespace|unsafe)\b|<.*", "", statement)
    alias, _, path = words.rpartition("=")
    yield Import(alias.strip() or WILDCARD, tuple(re.findall(r"[\w$]+", path)))

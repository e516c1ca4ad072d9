"""Import statements of every language, read into one shape."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

WILDCARD = "*"
# What `import x from` and `x = require()` bind, under whatever name the importer chooses.
DEFAULT_EXPORTS = ("default", "module.exports")


class Import(NamedTuple):
    local: str
    """The name it binds, or `WILDCARD` when it brings in every name."""
    names: tuple[str, ...]
    """The dotted path to what is imported; inside `file`, when there is one."""
    file: str = ""
    """A path as written: `./client`, `net/http`, `client.h`, or Python's leading dots."""


def read_imports(grammar: str, statement: str) -> list[Import]:
    statement = re.sub(r"(?s)/\*.*?\*/|(?<=\s)(?://|# )[^\n]*", " ", statement[:20_000])
    return list(_READERS.get(grammar, _dotted)(statement))


def _python(statement: str) -> Iterator[Import]:
    match = re.match(r"(?s)(?:from\s*+(\.*+)\s*+([\w.]*?)\s*+)?\bimport\b(.*)", re.sub("#.*", "", statement))
    if not match:
        return
    dots, module, items = match.groups()
    for name, alias in re.findall(r"([\w.]+|\*)(?:\s+as\s+(\w+))?", items):
        names = tuple(filter(None, f"{module or ''}.{name.strip('*')}".split(".")))
        if module is None and not alias:
            yield Import(names[0] if names else "", names[:1])
        else:
            yield Import(alias or name, names, dots or "")


def _ecmascript(statement: str) -> Iterator[Import]:
    match = re.search(r"""(?:\bfrom|\b(?:require|import)\s*\()\s*["'`]([^"'`]+)["'`]\)?(?:\.([\w$]+))?""", statement)
    if not match:
        return
    file, member = match.groups()
    clause = re.sub(r"^(?:import|export)\b(?:\s+type\b(?=\s*\S))?", "", statement[: match.start()])
    outside, _, braces = clause.partition("{")
    for name, alias in re.findall(r"(?:\btype\s+)?([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?", braces.partition("}")[0]):
        yield Import(alias or name, (name,), file)
    for star, name in re.findall(r"(\*\s*as\s+)?([\w$]+)", outside.partition("=")[0].partition(":")[0]):
        yield Import(name, (member,) if member else () if star else (DEFAULT_EXPORTS["require" in match[0][:7]],), file)


def _go(statement: str) -> Iterator[Import]:
    if match := re.match(r"""([\w.]*)\s*["`]([^"`]+)""", statement):
        alias, file = match.groups()
        name = re.sub(r"[/.]v\d+$", "", file).rpartition("/")[2].removeprefix("go-")
        yield Import(WILDCARD if alias == "." else alias or name, (), file)


def _dotted(statement: str) -> Iterator[Import]:
    """Rust and PHP `use` with their braces, and Java and Kotlin `import`."""
    body = re.sub(r"^.*?\b(?:use|import)\s+(?:(?:static|function|const)\s+)?", "", statement, count=1)
    prefixes: list[tuple[str, ...]] = [()]
    for item, delimiter in re.findall(r"([^{},;]*)([{},;]|$)", body):
        path, _, alias = " ".join(item.split()).partition(" as ")
        names = prefixes[-1] + tuple(re.findall(r"\w+|\*", path))
        if delimiter == "{":
            prefixes.append(names)
        elif path and names:
            last = names[-1]
            names = names[:-1] if last in ("self", WILDCARD) else names
            yield Import(alias or (names[-1] if last == "self" and names else last), names)
        if delimiter == "}" and len(prefixes) > 1:
            prefixes.pop()


def _using(statement: str) -> Iterator[Import]:
    words = re.sub(r"\b(?:global|using|static|namespace)\b|<.*", "", statement)
    alias, _, path = words.rpartition("=")
    yield Import(alias.strip() or WILDCARD, tuple(re.findall(r"\w+", path)))


def _c(statement: str) -> Iterator[Import]:
    if match := re.match(r"""#\s*include\s*["<]([^">]+)""", statement):
        yield Import("", (), match[1])
    elif "namespace" in statement.split():
        yield from _using(statement)
    elif names := tuple(re.findall(r"\w+", statement)[1:]):
        yield Import(names[-1], names)


def _bash(statement: str) -> Iterator[Import]:
    # Whatever computes the folder, the path ends in plain text.
    if paths := re.findall(r"""(?<![\w$.-])[\w.-][\w./-]{0,255}+(?=["']?(?:\s|$))""", statement.partition(" ")[2]):
        yield Import("", (), next((path for path in paths if "." in path), paths[-1]))


_READERS: dict[str, Callable[[str], Iterator[Import]]] = {
    "python": _python,
    "javascript": _ecmascript,
    "typescript": _ecmascript,
    "tsx": _ecmascript,
    "go": _go,
    "csharp": _using,
    "c": _c,
    "cpp": _c,
    "bash": _bash,
}

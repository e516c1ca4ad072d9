"""The definitions in a file, and the ones that an anchor's symbol names.

Every function takes a file's `path` (relative to the repository, with `/`) and its `text` (LF line ends, no BOM).
Lines and columns start at 1, columns count code points, and ends are exclusive.
"""

import re
from collections.abc import Iterator
from itertools import islice
from posixpath import splitext
from typing import NamedTuple

from hive_lsp.core.memory.span import Span
from hive_lsp.core.syntax.captures import Declared, split_name
from hive_lsp.core.syntax.outline import Outline, Parts, outline_of
from hive_lsp.core.syntax.recovery import block_ends

WORD = "word"
_MAX_WORDS = 2000


class Definition(NamedTuple):
    name: str
    qualified_name: str
    """`Class.method`, fit to be an anchor's symbol: dotted in every language, and without the file's package."""
    kind: str
    """function, method, class, type, constant, variable, field, namespace, or `WORD` for a whole-word match."""
    name_span: Span
    span: Span
    """All of it, with its decorators and `export`, without the comment above."""
    parts: Parts
    """The full name, package included."""


def definitions(path: str, text: str) -> list[Definition]:
    """Every definition, in source order. None is found in a language without a grammar."""
    outline = outline_of(path, text)
    return [_public(outline, found) for found in outline.definitions]


def resolve(path: str, text: str, symbol: str) -> list[Definition]:
    """The definitions that `symbol` names in this file, in source order; several for overloads or a shared name.

    `symbol` is plain or qualified: `track`, `track()`, `Client.track`, `Client::track`, `Client#track`,
    `pkg.module.Client.track`. A qualifier must match what encloses the definition, then the file's path. `track` is
    the top-level one if there is one, else every method of that name; a body hides its prototypes. Without a grammar,
    or where broken code holds the name but no definition of it, the result is whole words: one a line, those that
    look like definitions first.
    """
    wanted = _symbol_parts(symbol)
    if not wanted or wanted[-1].removeprefix("$") not in text:
        return []
    outline = outline_of(path, text)
    if outline.source.dialect.names_are_words:
        wanted = (symbol.strip().removesuffix("()").removeprefix("$"),)
    named = [found for found in outline.definitions if found.parts[-1] == wanted[-1]]
    matches = [found for found in named if _is_named(path, outline, found.parts, wanted)]
    matches = [found for found in matches if _short_name(outline, found.parts) == wanted] or matches
    matches = [found for found in matches if not found.signature] or matches
    # `Client` is the class, not also its constructors.
    matches = [found for found in matches if found.parts[-2:-1] != found.parts[-1:]] or matches
    if named:
        return [_public(outline, found) for found in matches]
    attributes = [
        founds[0]._replace(kind="field")
        for parts, founds in outline.named.items()
        if founds
        and founds[0].kind == "attribute"
        and parts[-1] == wanted[-1]
        and _is_named(path, outline, parts, wanted)
    ]
    return [_public(outline, found) for found in attributes] or _words(outline, symbol.strip(), wanted)


def enclosing(path: str, text: str, line: int, column: int) -> Definition | None:
    """The innermost definition around a position. Indentation before a definition counts as part of it."""
    outline = outline_of(path, text)
    source = outline.source
    offset = source.offset(line, column)
    rest = source.data[offset : source.line_end(source.line_index(offset))]
    offset += len(rest) - len(rest.lstrip())
    around = [found for found in outline.definitions if found.start <= offset <= found.end]
    if not around:
        return None
    on_name = [found for found in around if found.name_start <= offset < found.name_end]
    return _public(outline, (on_name or around)[-1])


def symbol_name(symbol: str) -> str:
    """The bare name in a symbol (`track` in `Client#track()`), which any file that defines it must contain."""
    return "".join(_symbol_parts(symbol)[-1:])


def _symbol_parts(symbol: str) -> Parts:
    symbol = re.sub(r"\(\*?(\w+)\)(?=\.)", r"\1", symbol.strip().strip("`"))
    symbol = re.sub(r"(?<!operator)\(.*", "", symbol).replace("::$", "::")
    return tuple(part for part in split_name(symbol) if part not in ("prototype", "Companion")) or split_name(symbol)


def _is_named(path: str, outline: Outline, parts: Parts, wanted: Parts) -> bool:
    if wanted[:1] in (("self",), ("this",), ("crate",)):
        wanted = wanted[1:] or wanted
    if len(wanted) <= len(parts):
        if parts[-len(wanted) :] == wanted:
            return True
    elif wanted[-len(parts) :] == parts:
        return _is_module(path, outline, wanted[: -len(parts)])
    short = _short_name(outline, parts)
    return (
        len(wanted) > len(short) and wanted[-len(short) :] == short and _is_module(path, outline, wanted[: -len(short)])
    )


def _is_module(path: str, outline: Outline, qualifier: Parts) -> bool:
    stem = split_name(splitext(path)[0].replace("-", "_"))
    qualifier = tuple(part.replace("-", "_") for part in qualifier)
    if outline.source.dialect.packages_are_folders and re.search(
        rb"(?m)^package %s\b" % re.escape(qualifier[-1].encode("utf-8", "replace")), outline.source.data
    ):
        return True
    by_folder = outline.source.dialect.packages_are_folders or stem[-1] in ("__init__", "index", "mod", "lib")
    modules = [stem, split_name(path.replace("-", "_")), *([stem[:-1]] if by_folder else [])]
    modules += [tuple(part for part in module if part != "src") for module in modules]
    return any(module[-len(qualifier) :] == qualifier for module in modules)


def _short_name(outline: Outline, parts: Parts) -> Parts:
    length = len(outline.package)
    return parts[length:] if parts[:length] == outline.package and len(parts) > length else parts


def _public(outline: Outline, found: Declared) -> Definition:
    source = outline.source
    return Definition(
        found.parts[-1],
        ".".join(_short_name(outline, found.parts)),
        found.kind,
        source.span(found.name_start, found.name_end),
        source.span(found.start, found.end),
        found.parts,
    )


def _words(outline: Outline, symbol: str, wanted: Parts) -> list[Definition]:
    source = outline.source
    if source.root is not None and not source.root.has_error:
        return []
    if source.root is None and any(_occurrences(outline, symbol)):
        wanted = (symbol,)
    elif not all(any(_occurrences(outline, part)) for part in wanted[-2:]):
        return []
    by_line: dict[int, tuple[int, int]] = {}
    for start, end in islice(_occurrences(outline, wanted[-1]), _MAX_WORDS):
        if source.root is None or (start in outline.errors and start not in outline.prose):
            by_line.setdefault(source.line_index(start), (start, end))
    ends = block_ends(source, outline.prose) if by_line else []
    words = [
        Declared(source.line_starts[line], max(ends[line], end), start, end, WORD, wanted)
        for line, (start, end) in by_line.items()
    ]
    words.sort(key=lambda word: _word_rank(source.data[max(word.start, word.name_start - 200) : word.name_start]))
    return [_public(outline, word) for word in words]


def _word_rank(before: bytes) -> int:
    if re.match(rb"\s*(?:#|//|--|/?\*|;)", before):
        return 2
    return 0 if re.search(rb"(?i)\b(?:def\w*|fu?n\w*|sub|class|struct|type|table|let|va[lr]|const)\s+$", before) else 1


def _occurrences(outline: Outline, word: str) -> Iterator[tuple[int, int]]:
    source = outline.source
    for match in re.finditer(rb"(?<!\w)%s(?!\w)" % re.escape(word.encode("utf-8", "replace")), source.data):
        start, end = match.span()
        # A pattern over bytes knows only ASCII letters.
        if not (source.text(max(start - 4, 0), start)[-1:].isalnum() or source.text(end, end + 4)[:1].isalnum()):
            yield start, end

"""Definitions in half-typed code.

One unclosed bracket can make a parser give up on the rest of a file, while its lines still say what they define and
their indentation says how far that goes.
"""

import re
from collections.abc import Iterator

from hive_lsp.core.syntax.captures import Declared, name_parts
from hive_lsp.core.syntax.source import NAME, Ranges, Source

_MODIFIERS = (
    rb"(?:(?:export|default|declare|public|private|protected|internal|static|final|abstract|sealed|open|override"
    rb"|actual|expect|inner|partial|data"
    rb"|inline|suspend|async|unsafe|readonly|enum|const|annotation|value|pub(?:\([\w ]+\))?) +){0,6}"
)
_STATEMENT_WORDS = {"if", "for", "while", "switch", "catch", "return", "function", "super", "foreach", "sizeof"}
_BLOCK_KINDS = {"function", "method", "class", "type", "extension"}
_NOT_CODE = re.compile(rb"$|#|//|/\*|(?!else|try|finally|except)\w+:\s*$")
_CONTINUES = re.compile(rb"[)\]{>:]|(?:where|rescue|ensure)\b|(?:internal|actual) [a-z ]*constructor\b|\}.*[{(]\s*$")
_CLOSES = re.compile(rb"\}|end\b")


def block_ends(source: Source, prose: Ranges) -> list[int]:
    """For each line, the offset at which the block that it opens ends, going by indentation."""
    ends = [source.line_end(index) for index in range(len(source.line_starts))]
    opened: list[tuple[int, int]] = []
    last_end = 0
    for index, line in enumerate(source.data.split(b"\n")):
        code = line.lstrip()
        indent = len(line) - len(code)
        if _NOT_CODE.match(code) or source.line_starts[index] - 1 in prose:
            continue
        continues = _CONTINUES.match(code) is not None
        while opened and opened[-1][0] >= indent + continues:
            depth, first = opened.pop()
            ends[first] = ends[index] if depth == indent and _CLOSES.match(code) else last_end
        opened.append((indent, index))
        last_end = ends[index]
    for _, first in opened:
        ends[first] = last_end
    return ends


def recover(source: Source, declared: list[Declared], prose: Ranges) -> list[Declared]:
    """`declared`, with the extents that errors distorted set right and the definitions that they hid added."""
    ends = block_ends(source, prose)
    heads = {head.name_start: head for head in _heads(source, ends) if head.name_start not in prose}
    kept = []
    for found in declared:
        head = heads.get(found.name_start)
        if head and found.kind in ("variable", "field") and head.kind != "constant":
            continue
        heads.pop(found.name_start, None)
        kept.append(_trim(source, found, ends))
    return kept + list(heads.values())


def _trim(source: Source, found: Declared, ends: list[int]) -> Declared:
    if found.kind in ("namespace", "package"):
        return found
    line = source.line_index(found.name_start)
    if found.broken:
        # An error above can be swallowed as this definition's return type or modifiers.
        start = found.start if line - source.line_index(found.start) < 2 else source.line_starts[line]
        return found._replace(start=start, end=max(ends[line], found.name_end))
    last = source.line_index(ends[line])
    if found.kind not in _BLOCK_KINDS or last == line:
        return found
    # A missing brace makes a definition swallow its neighbours, and a stray one cuts it short.
    indent, before = _line(source, line)[0], source.data[source.line_starts[line] : found.start]
    last_indent, code = _line(source, last)
    is_closed = last_indent == indent and _CLOSES.match(code)
    is_cut_short = source.line_index(found.end) < last and source.dialect.blocks_by_indentation
    if (is_cut_short or (is_closed and source.line_index(found.end) != last)) and not before.strip():
        return found._replace(end=ends[line])
    return found


def _line(source: Source, index: int) -> tuple[int, bytes]:
    """The indentation of a line, and what follows it."""
    line = source.data[source.line_starts[index] : source.line_end(index)]
    code = line.lstrip()
    return len(line) - len(code), code


def _heads(source: Source, ends: list[int]) -> Iterator[Declared]:
    for kind, pattern in source.dialect.heads:
        head = rb"(?m)^[ \t]*+(?P<head>" + _MODIFIERS + pattern.replace(b"NAME", NAME) + b")"
        for match in re.finditer(head, source.data):
            parts = name_parts(source.grammar, source.text(*match.span("name")))
            if not parts or parts[-1] in _STATEMENT_WORDS:
                continue
            name_end = match.end("name")
            runs_to_the_end = kind in ("package", "namespace") and not source.dialect.namespaces_are_classes
            end = len(source.data) if runs_to_the_end else max(ends[source.line_index(name_end)], name_end)
            owner = (source.text(*match.span("owner")),) if match.groupdict().get("owner") else ()
            name_start = name_end - len(parts[-1].encode())
            yield Declared(match.start("head"), end, name_start, name_end, kind, owner + parts, broken=True)

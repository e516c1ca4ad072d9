"""An empty `fix` deletes the match. This decides what goes with it, and what must stand in its place."""

import re
from collections.abc import Iterator

from hive_lsp.core.engine.fixing.directives import FOR_NEXT_LINE
from hive_lsp.core.engine.fixing.model import Withheld
from hive_lsp.core.engine.fixing.tree import Node, Range

_LIST_KIND = re.compile(r"argument|parameter|object|dictionary|array|list|imports")


def deletions(file: Node, match: Range, filler: str, *, keeps_line: bool) -> Iterator[tuple[Range, str]]:
    """The ways to delete the match, the cleanest first: what to replace, and by what."""
    node = statement_of(file, match)
    start, end = node.range if node else match
    if node is None and (with_comma := _with_comma(file, match)):
        yield _with_space(file.source, with_comma, keeps_line=keeps_line), ""
    # Python's and Ruby's `;` stands between two statements, and belongs to neither.
    separator = re.compile(r"[ \t]*;[ \t]*" if node else "").match(file.source, end)
    yield _with_space(file.source, (start, separator.end() if separator else end), keeps_line=keeps_line), ""
    parent = file.covering(start, end).outermost().parent
    if node or (parent and re.search("arrow|lambda_expression|closure|match_arm", parent.kind)):
        yield (start, end), filler


def check_no_waiver_passes_on(file: Node, match: Range) -> None:
    """Once a statement is gone or wrapped, a waiver above it or behind it would cover another."""
    if not (statement := statement_of(file, match)):
        return
    source = file.source
    behind = len(source) - len(source[statement.end :].lstrip(" \t;"))
    above = len(source[: statement.start].rstrip()) - 1
    for offset in (behind, above):
        comment = file.covering(max(offset, 0), offset + 1)
        is_own = offset == behind or not source[: comment.start].rpartition("\n")[2].strip()
        if comment.is_comment and is_own and FOR_NEXT_LINE.search(comment.text):
            raise Withheld("its waiver would pass to another statement")


def statement_of(file: Node, match: Range) -> Node | None:
    """The statement that the match is, with its semicolon. None where the match is only a piece of one."""
    start, end = match
    node = file.covering(start, end + file.source.startswith(";", end))
    if node.start != start or node.end > end + 1 or node.is_block:
        node = file.covering(start, end)
    node = node.outermost()
    is_statement = node.kind.endswith(("statement", "declaration")) or (node.parent and node.parent.is_block)
    return node if is_statement and node.start == start and node.end - end in (0, 1) else None


def _with_comma(file: Node, match: Range) -> Range | None:
    parent = file.covering(*match).outermost().parent
    if not (parent and _LIST_KIND.search(parent.kind)):
        return None
    start, end = match
    is_call = re.search("call|invocation", file.covering(start, end).kind)
    if is_call and "argument" in parent.kind and parent.items[-1].start >= end:
        raise Withheld("the arguments after it would move up")
    if after := re.compile(r"\s*,[ \t]*").match(file.source, end):
        return start, after.end()
    before = file.source[parent.start : start].rstrip()
    return (parent.start + len(before) - 1, end) if before.endswith(",") else None


def _with_space(text: str, deleted: Range, *, keeps_line: bool) -> Range:
    """The range with its whole lines, if nothing else is on them. Otherwise with the space on one side."""
    start, end = deleted
    if keeps_line:
        return deleted
    line_start, line_end = text.rfind("\n", 0, start) + 1, (text.find("\n", end) + 1) or len(text)
    before, after = text[line_start:start], text[end:line_end]
    if not before.strip():
        return (start, line_end - len(after.lstrip())) if after.strip() else (line_start, line_end)
    is_doubled = not after[:1].strip() or after[0] in ">"
    return (line_start + len(before.rstrip()), end) if is_doubled else deleted

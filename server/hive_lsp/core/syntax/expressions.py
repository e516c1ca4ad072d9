"""Reads `a.b().c` as a chain of names.

Chains are read from the text rather than the tree, so that they work alike in every language, inside Rust macros and
in broken code.
"""

import re
from typing import NamedTuple

from hive_lsp.core.syntax.outline import Outline


class Link(NamedTuple):
    name: str
    called: bool = False
    is_type: bool = False  # written as a type, so it names a class whatever its spelling


Chain = tuple[Link, ...]
# The first step of a chain that starts at something with no name.
LITERAL = Link("<literal>")
UNREADABLE = Link("<unreadable>")
# Steps that have no name: `x[key]`, a loop over `x`, and a list or a map whose values are of the class `x`.
ITEM, EACH, LIST_OF, MAP_OF = Link("<item>"), Link("<each>"), Link("<list>"), Link("<map>")
# What `with x as name` binds.
ENTERED = Link("<entered>")

_REACH = 2000


def chain_ending(outline: Outline, end: int) -> Chain:
    """The chain whose last step ends at the byte offset `end`."""
    data, steps = outline.source.data, list[Link]()
    while len(steps) < 32:
        step, start = _step_ending(outline, end)
        steps.append(step)
        if step.name == ITEM.name:
            end = start
            continue
        end = _skip_back(outline, start)
        accessors = outline.source.dialect.accessors
        accessor = next((sign for sign in accessors if data.endswith(sign, 0, end)), None)
        if step in (LITERAL, UNREADABLE) or accessor is None or data.endswith(b"..", 0, end):
            break
        end -= len(accessor)
        if accessor in (b"::", b"\\") and not re.search(rb"[\w>)\x80-\xff]\Z", data[max(end - 1, 0) : end]):
            break
        end = _skip_back(outline, end)
    return tuple(reversed(steps))


def _skip_back(outline: Outline, offset: int) -> int:
    """Back over white space and comments."""
    data = outline.source.data
    while offset > 0:
        start = outline.prose.start_of(offset - 1)
        if (
            start is not None
            and data.startswith((b"#", b"//", b"/*"), start)
            and data[start - 1 : start] not in b"\"'`"
        ):
            offset = start
        elif start == 0 or (start is None and data[offset - 1 : offset].isspace()):
            offset -= 1
        else:
            break
    return offset


def _step_ending(outline: Outline, end: int) -> tuple[Link, int]:
    data = outline.source.data
    if data.endswith((b'"', b"'", b"`"), 0, end):
        return LITERAL, end
    called = data.endswith(b")", 0, end)
    closed = end
    if called:
        end = _opening(outline, end, b"()")
    if data.endswith(b"]", 0, end):
        start = _opening(outline, end, b"[]")
        is_item = start < end and re.match(rb"[\w)\]\x80-\xff]", data[start - 1 : start])
        return (ITEM._replace(called=called) if is_item else LITERAL), start
    if data.endswith(b">", 0, end):
        end = _opening(outline, end, b"<>")
        if data.endswith(b"::", 0, end):
            end -= 2
    suffix = outline.source.dialect.name_suffix
    match = re.match(rf"{suffix}[\w$]+[@#]?", outline.source.text(max(end - 200, 0), end)[::-1])
    if match:
        return Link(match[0][::-1], called), end - len(match[0].encode())
    if called and (created := re.match(rb"\(new +\\?([\w\\]+)", data[end:closed])):
        return Link(created[1].decode().rpartition("\\")[2], called=True), end
    return UNREADABLE, end


def _opening(outline: Outline, end: int, pair: bytes) -> int:
    depth = 0
    for offset in range(end - 1, max(end - _REACH, 0) - 1, -1):
        byte = outline.source.data[offset]
        if byte in pair and offset not in outline.prose:
            depth += 1 if byte == pair[1] else -1
            if depth == 0:
                return offset
    return end

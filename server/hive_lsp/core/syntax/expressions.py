"""Reads `a.b().c` and declared types as chains of names.

Chains are read from the text rather than the tree, so that they work alike in every language, inside Rust macros and
in broken code.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from hive_lsp.core.syntax.captures import split_name
from hive_lsp.core.syntax.outline import Outline

if TYPE_CHECKING:
    from tree_sitter import Node


class Link(NamedTuple):
    name: str
    called: bool = False


Chain = tuple[Link, ...]
# The first step of a chain that starts at something with no name.
LITERAL = Link("<literal>")
UNREADABLE = Link("<unreadable>")

_REACH = 2000
_WRAPPER = (
    r"(?:\w+(?:\.|::))*(?:Optional|Option|Result|Promise|Task|Box|Rc|Arc|Readonly|Final|ClassVar|Annotated|Type|type"
    r"|unique_ptr|shared_ptr)\s*[<\[]"
)
_TYPE_NOISE = rf"""(?:[\s:*&?("\\]|'\w+\s(?!\|)|'|None\s*\||(?:const|mut|dyn|impl|struct|enum)\b|{_WRAPPER})*"""
_NO_TYPE = {"var", "auto", "any", "Any", "unknown", "dynamic", "object", "mixed"}
_DECLARING = {"variable_name", "variable_declaration", "expression_list", "as_pattern_target", "property_element"}
_DECLARING |= {"attribute", "member_expression", "member_access_expression", "qualified_identifier"}
_LITERALS = r"string|dictionary|list|array|hash$|object$|set|tuple|number|integer|float|regex"
_TRANSPARENT = {"await", "await_expression", "unary_expression", "reference_expression", "try_expression"}


def chain_ending(outline: Outline, end: int) -> Chain:
    """The chain whose last step ends at the byte offset `end`."""
    data, steps = outline.source.data, list[Link]()
    while len(steps) < 32:
        step, start = _step_ending(outline, end)
        steps.append(step)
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


def type_chain(written: str) -> Chain:
    """The class in a written type, seen through pointers and wrappers such as `Optional`; empty if it names none."""
    match = re.match(rf"{_TYPE_NOISE}([\w$]+(?:(?:\.|::|\\)[\w$]+)*)(\[\])?", written[:300])
    if not match or match[2]:
        return (LITERAL,)
    return () if match[1] in _NO_TYPE else tuple(map(Link, split_name(match[1])))


def declared_chain(outline: Outline, start: int, end: int) -> tuple[Chain, int]:
    """What the name declared at these bytes holds or returns, and the offset at which to look that up."""
    node = outline.source.node_at(start, end)
    value = None
    for _ in range(6):
        if node is None or (parent := node.parent) is None:
            break
        if node.type == "expression_list" and node.start_byte != start:
            break
        node = parent
        written = _written_type(node)
        if written and (chain := type_chain(outline.source.text_of(written))):
            return (*chain[:-1], chain[-1]._replace(called=True)), written.start_byte
        value = value or _value(node)
        if node.type not in _DECLARING and not node.type.endswith("declarator"):
            break
    return (_value_chain(outline, value), value.start_byte) if value else ((), start)


def _written_type(node: Node) -> Node | None:
    for field in ("return_type", "result", "returns", "type"):
        if written := node.child_by_field_name(field):
            return written
    unlabelled = [child for child in node.children[:12] if child.type in ("user_type", "nullable_type")]
    return unlabelled[-1] if unlabelled else None


def _value(node: Node) -> Node | None:
    if node.type == "as_pattern":
        return node.children[0]
    if node.type == "range_clause":
        return None
    sign = next((child for child in node.children[:12] if child.type in ("=", ":=", "||=")), None)
    return sign.next_named_sibling if sign else None


def _value_chain(outline: Outline, value: Node) -> Chain:
    while (value.type in _TRANSPARENT or value.type == "expression_list") and value.named_child_count:
        value = value.named_children[0 if value.type == "expression_list" else -1]
    if re.match(_LITERALS, value.type):
        return (LITERAL,)
    for field in ("type", "constructor", *(["name"] if value.type == "struct_expression" else [])):
        if (written := value.child_by_field_name(field)) and (chain := type_chain(outline.source.text_of(written))):
            return (*chain[:-1], chain[-1]._replace(called=True))
    if re.search("binary|ternary|conditional_expr|boolean|lambda|arrow|function_expr", value.type):
        return ()
    return chain_ending(outline, value.end_byte)


def base_chains(outline: Outline, name_start: int, name_end: int, end: int) -> list[Chain]:
    """The classes that the class named at these bytes extends, implements, embeds or mixes in."""
    source = outline.source
    written = [source.text(*mixin) for mixin in outline.mixins if name_start < mixin[0] < end]
    name = source.node_at(name_start, name_end)
    declaration = name.parent if name else None
    for child in declaration.children[:16] if declaration else []:
        if re.search("super|base_|heritage|extends|interface_clause|delegation|^argument_list", child.type):
            listed = re.sub(r"(?<=\w)(<[^<>]*>|\([^()]*\)|\[[^\[\]]*\])", "", source.text_of(child)[:_REACH])
            written += re.findall(r"[\w$]+(?:(?:\.|::|\\)[\w$]+)*", listed)
        elif source.dialect.embedded_structs and child.type == "struct_type":
            written += re.findall(r"(?m)^[ \t]*+\*?([\w.]+)[ \t]*$", source.text_of(child))
    keywords = ("extends", "implements", "public", "private", "protected", "virtual")
    return [tuple(map(Link, split_name(base))) for base in written if base not in keywords]

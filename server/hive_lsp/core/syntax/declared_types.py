"""Reads from a declaration what its name holds or returns, and from a class its bases, as chains of names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from hive_lsp.core.syntax.captures import split_name
from hive_lsp.core.syntax.expressions import (
    EACH,
    ENTERED,
    ITEM,
    LIST_OF,
    LITERAL,
    MAP_OF,
    UNREADABLE,
    Chain,
    Link,
    chain_ending,
)
from hive_lsp.core.syntax.outline import Outline

if TYPE_CHECKING:
    from tree_sitter import Node

_NAME = r"[\w$]+(?:(?:\.|::|\\)[\w$]+)*"
_QUALIFIER = r"(?:\w+(?:\.|::))*"
_WRAPPER = (
    rf"{_QUALIFIER}(?:Optional|Union|Option|Result|Promise|Awaitable|Task|Box|Rc|Arc|Readonly|Final|ClassVar|Annotated"
    r"|Mapped|Type|type|unique_ptr|shared_ptr)\s*[<\[]"
)
_TYPE_NOISE = (
    rf"""(?:[\s:*&?("\\|]|'\w+\s(?!\|)|'|(?:None|null|undefined)\s*[|,]"""
    rf"""|(?:const|mut|dyn|impl|struct|enum|readonly|typeof)\b|{_WRAPPER})*"""
)
_LIST = (
    rf"{_QUALIFIER}(?:\w*(?:List|Set|Sequence|Iterable|Iterator|Generator|Collection|Enumerable|Array|Deque)"
    r"|list|set|frozenset|deque|Vec|vector)\s*[<\[]|[tT]uple\[(?=[\w.]+, \.\.\.)|\[\d*\]|\.\.\.|\["
)
_MAP = rf"{_QUALIFIER}(?:\w*(?:Dict|dict|Dictionary|Map|Mapping)|Record)\s*[<\[][^,<\[]*,|map\[[^\]]*\]"
_NO_TYPE = {"var", "auto", "any", "Any", "unknown", "dynamic", "object", "mixed", "interface", "Callable"}
_DECLARING = {"variable_name", "variable_declaration", "expression_list", "as_pattern_target", "property_element"}
_DECLARING |= {"attribute", "member_expression", "member_access_expression", "qualified_identifier"}
_LITERALS = r"string|dictionary|list|array|hash$|object$|set|tuple|number|integer|float|regex"
_NOTHING = {"none", "null", "nil", "undefined", "null_literal"}
_TRANSPARENT = {"await", "await_expression", "unary_expression", "reference_expression", "try_expression"}
_TRANSPARENT |= {"parenthesized_expression", "non_null_expression", "assignment"}
_LOOPS = {"for_statement", "for_in_clause", "for_in_statement", "for_expression", "enhanced_for_statement"}
_LOOPS |= {"foreach_statement"}
_INNER_CODE = r"function|lambda|class|method|closure"
_MOST_RETURNS = 6
_MOST_NODES = 400
_REACH = 2000


class PlacedChain(NamedTuple):
    chain: Chain
    offset: int  # at which to look it up


def type_chain(written: str) -> Chain:
    """The class in a written type, seen through pointers and wrappers such as `Optional`; empty if it names none."""
    written = re.sub(rf"^{_TYPE_NOISE}", "", written[:300])
    for opening, step in ((_MAP, MAP_OF), (_LIST, LIST_OF)):
        if collection := re.match(opening, written):
            return (*(type_chain(written[collection.end() :]) or (UNREADABLE,)), step)
    match = re.match(rf"({_NAME})(\[\])?", written)
    if not match:
        return (LITERAL,)
    if match[1].rpartition(".")[2] in _NO_TYPE:
        return ()
    *owners, name = split_name(match[1])
    return (*map(Link, owners), Link(name, called=True, is_type=True), *([LIST_OF] if match[2] else []))


def declared_chains(outline: Outline, start: int, end: int) -> list[PlacedChain]:
    """What the name declared at these bytes may hold or return: its written type, or else its values."""
    node = outline.source.node_at(start, end)
    values: list[PlacedChain] = []
    for _ in range(6):
        if node is None or (parent := node.parent) is None:
            break
        if parent.type == "range_clause" and node.start_byte != start:
            return _items(outline, parent.child_by_field_name("right"), ITEM)
        if node.type == "expression_list" and node.start_byte != start:
            break
        node = parent
        if (written := _written_type(node)) and (chain := type_chain(outline.source.text_of(written))):
            return [PlacedChain(chain, written.start_byte)]
        values = values or _values(outline, node)
        if node.type not in _DECLARING and not node.type.endswith("declarator"):
            break
    return values


def tested_chain(outline: Outline, name: str, start: int, end: int) -> PlacedChain | None:
    """The class that a variable was last tested for between two offsets, with `isinstance` or `instanceof`."""
    code, variable = outline.source.text(max(start, end - _REACH), end), re.escape(name)
    tests = re.findall(rf"isinstance\({variable}, \(?({_NAME})|(?<![\w.]){variable} instanceof ({_NAME})", code)
    return PlacedChain(type_chain("".join(tests[-1])), end) if tests else None


def _written_type(node: Node) -> Node | None:
    for field in ("return_type", "result", "returns", "type"):
        if written := node.child_by_field_name(field):
            # Of Go's `(client *Client, err error)`, the first.
            first = written.named_children[:1] if written.type == "parameter_list" else []
            return first[0].child_by_field_name("type") if first else written
    unlabelled = [child for child in node.children[:12] if child.type in ("user_type", "nullable_type")]
    return unlabelled[-1] if unlabelled else None


def _values(outline: Outline, declaration: Node) -> list[PlacedChain]:
    """What a declaration assigns, loops over or returns."""
    if declaration.type in _LOOPS:
        return _items(
            outline, declaration.child_by_field_name("right") or declaration.child_by_field_name("value"), EACH
        )
    if declaration.type == "as_pattern":
        return _items(outline, declaration.children[0], ENTERED)
    if declaration.type.endswith("splat_pattern"):
        return [PlacedChain((LITERAL,), declaration.start_byte)]
    if re.search("function|method", declaration.type):
        return _returned(outline, declaration)
    sign = next((child for child in declaration.children[:12] if child.type in ("=", ":=", "||=")), None)
    value = sign.next_named_sibling if sign and declaration.type != "range_clause" else None
    return _chains(outline, value) if value else []


def _items(outline: Outline, collection: Node | None, step: Link) -> list[PlacedChain]:
    chains = _chains(outline, collection) if collection else []
    return [PlacedChain((*chain, step), offset) for chain, offset in chains]


def _returned(outline: Outline, function: Node) -> list[PlacedChain]:
    if written := _written_type(function):
        return [PlacedChain(type_chain(outline.source.text_of(written)), written.start_byte)]
    body = function.child_by_field_name("body")
    if body and not re.search("block|body|statement", body.type):
        return _chains(outline, body)
    values = islice(_return_values(body), _MOST_RETURNS) if body else ()
    return [chain for value in values for chain in _chains(outline, value)]


def _return_values(body: Node) -> Iterator[Node]:
    pending = [body]
    for _ in range(_MOST_NODES):
        if not pending:
            return
        node = pending.pop()
        if node.type == "return_statement":
            yield from node.named_children[:1]
        elif node.type != "expression_statement" and not re.search(_INNER_CODE, node.type):
            pending += node.named_children


def _chains(outline: Outline, value: Node) -> list[PlacedChain]:
    """One for each alternative in an expression such as `given or Client()`."""
    while (value.type in _TRANSPARENT or value.type == "expression_list") and value.named_child_count:
        value = value.named_children[0 if value.type == "expression_list" else -1]
    if alternatives := _alternatives(value):
        return [chain for one in alternatives for chain in _chains(outline, one)]
    if re.search("lambda|arrow|function_expr", value.type):
        return _returned(outline, value)
    chain = () if value.type in _NOTHING or "binary" in value.type else _chain(outline, value)
    return [PlacedChain(one, value.start_byte) for one in (chain, _made_from(outline, value)) if one]


def _made_from(outline: Outline, call: Node) -> Chain:
    """For a call whose result is not declared: `copy(client)` and `build(Client)` commonly give a `Client`."""
    written = outline.source.text(call.start_byte, min(call.end_byte, call.start_byte + 300))
    match = re.match(
        r"(?:copy\.)?(?:deep)?copy\(([\w.]+)\)|([a-z_]\w*)\(\s*((?:\w+\.)*[A-Z]\w*[a-z]\w*)\s*[,)]", written
    )
    function = call.child_by_field_name("function")
    if not match or not function or "(" in outline.source.text_of(function):
        return ()
    return (
        () if match[2] in outline.source.dialect.naming.builtins else tuple(map(Link, split_name(match[1] or match[3])))
    )


def _alternatives(value: Node) -> list[Node]:
    operands = [child for child in value.named_children if not child.is_extra]
    if value.end_byte - value.start_byte > _REACH:
        return []
    if re.search("ternary|conditional_expr", value.type) and len(operands) == 3:
        # Python's condition stands in the middle, and has no label.
        return operands[1:] if value.child_by_field_name("condition") else operands[::2]
    operator = value.child_by_field_name("operator")
    return operands if operator and operator.type in ("or", "||", "??") else []


def _chain(outline: Outline, value: Node) -> Chain:
    source = outline.source
    if re.match(_LITERALS, value.type) and not value.child_by_field_name("type"):
        return (LITERAL,)
    written = value.named_children[-1] if value.type == "as_expression" else None
    for field in ("type", "constructor", *(["name"] if value.type == "struct_expression" else [])):
        written = written or value.child_by_field_name(field)
    if written and (chain := type_chain(source.text_of(written))):
        return chain
    # Calls that name the type of their result.
    start = source.text(value.start_byte, min(value.end_byte, value.start_byte + 300))
    if typed := re.match(r"(?:make|new|(?:\w+\.)?cast)\(|(?:\w+\.)?TypeVar\((?:[^)]*bound=)?", start):
        return type_chain(start[typed.end() :]) if not typed[0].endswith("TypeVar(") else ()
    return chain_ending(outline, value.end_byte)


def base_chains(outline: Outline, name_start: int, name_end: int, end: int) -> list[Chain]:
    """The classes that the class named at these bytes extends, implements, embeds or mixes in."""
    source = outline.source
    written = [source.text(*mixin) for mixin in outline.mixins if name_start < mixin[0] < end]
    name = source.node_at(name_start, name_end)
    declaration = name.parent if name else None
    for child in declaration.children[:16] if declaration else []:
        if re.search("super|base_|heritage|extends|interface_clause|delegation|^argument_list", child.type):
            listed = re.sub(r"#.*|\w+=[\w.]+", "", source.text_of(child)[:_REACH])
            for _ in range(3):
                listed = re.sub(r"(?<=\w)(<[^<>]*>|\([^()]*\)|\[[^\[\]]*\])", "", listed)
            written += re.findall(_NAME, listed)
        elif source.dialect.embedded_structs and child.type in ("struct_type", "interface_type"):
            written += re.findall(r"(?m)^[ \t]*+\*?([\w.]+)[ \t]*(?://.*|`.*)?$", source.text_of(child))
    keywords = ("extends", "implements", "public", "private", "protected", "virtual")
    return [tuple(map(Link, split_name(base))) for base in written if base not in keywords]

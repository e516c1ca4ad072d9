"""A digest of a definition that a formatter leaves alone and a change of meaning does not."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hive_lsp.core.syntax.definitions import WORD, Definition
from hive_lsp.core.syntax.languages import grammar_for
from hive_lsp.core.syntax.source import Source, source_of

if TYPE_CHECKING:
    from tree_sitter import Node

_TOKEN = r"""(?s)(?<!\\)"(?:\\.|[^"\\\n])*+"|\w+|[^\s\\]"""
# Nodes that formatters add and remove, and nodes that they exchange.
_TRANSPARENT = {"parenthesized_expression", "parenthesized_type", "formal_parameters", "required_parameter"}
_SAME = {
    "expression_list": "tuple",
    "pattern_list": "tuple_pattern",
    "encapsed_string": "string",
    "raw_string": "string",
}
_IGNORED = {"line_continuation", "empty_statement"}
# Elsewhere the shape of the tree already says what these signs say.
_SIGNS = {",", ";", "(", ")"}
_SIGNS_MATTER = {"token_tree", "token_tree_pattern", "for_statement", "for_clause", "ERROR"}
_PLAIN_STRING_PARTS = {"string_start", "string_content", "string_end", "string_fragment", "escape_sequence"}


def fingerprint(path: str, text: str, definition: Definition) -> str:
    """Equal for two definitions that differ only in position, white space, line wrapping, comments, Python
    docstrings, trailing commas, optional semicolons, redundant parentheses or quote style.

    Compare fingerprints made by one process; do not store them, since a new grammar may shape its trees differently.
    """
    from hashlib import sha256

    return sha256("\0".join(tokens_of(path, text, definition)).encode()).hexdigest()[:16]


def tokens_of(path: str, text: str, definition: Definition) -> list[str]:
    """What a fingerprint is made of: the definition's tokens, and marks for the shape of its tree."""
    source = source_of(text, grammar_for(path))
    start, end = source.offset(*definition.span[:2]), source.offset(*definition.span[2:])
    node = source.node_at(start, end)
    if node is None or definition.kind == WORD:
        return re.findall(_TOKEN, source.text(start, end))
    inside = [child for child in node.children if child.end_byte > start and child.start_byte < end]
    return list(_tokens(source, inside or [node], start, end))


def _tokens(source: Source, nodes: list[Node], start: int, end: int) -> Iterator[str]:
    pending: list[Node | str] = [node for node in reversed(nodes) if node.type not in _SIGNS]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif node.end_byte <= start or node.start_byte >= end or _is_layout(source, node):
            continue
        elif (literal := _plain_string(source, node)) is not None:
            yield literal
        elif node.child_count == 0:
            yield from _leaf(source, node)
        elif _is_transparent(source, node):
            pending += reversed(_content(source, node))
        else:
            yield f"<{_SAME.get(node.type, node.type)}"
            pending += ["/>", *reversed(_content(source, node))]


def _is_transparent(source: Source, node: Node) -> bool:
    if node.type in source.dialect.layout_nodes:
        return True
    return node.type in _TRANSPARENT or (node.type == "union_type" and node.children[0].type == "|")


def _is_layout(source: Source, node: Node) -> bool:
    if node.type.endswith("comment") or node.type in _IGNORED or node.is_missing:
        return True
    if node.type == "jsx_expression":
        return all(child.type == "comment" or source.text_of(child) in ('" "', "' '") for child in node.named_children)
    is_statement = source.dialect.docstrings and node.type == "expression_statement" and node.child_count == 1
    return is_statement and node.children[0].type == "string" and _plain_string(source, node.children[0]) is not None


def _content(source: Source, node: Node) -> list[Node | str]:
    """The children that count, with any text between them that the grammar gives no node."""
    content: list[Node | str] = []
    children = [child for child in node.children if not child.is_missing]
    code = [child for child in children if not child.type.endswith("comment")]
    in_string = "string" in node.type and node.type != "concatenated_string"
    reached = node.start_byte
    for child in children:
        gap = source.text(reached, child.start_byte)
        content += [gap] if in_string and gap else re.findall(r"[^\s\\;]+", gap)
        reached = child.end_byte
        if _counts(node, child, code):
            content.append(child)
    tail = source.text(reached, node.end_byte)
    return content + ([tail] if in_string and tail else re.findall(r"[^\s\\;]+", tail))


def _counts(parent: Node, child: Node, code: list[Node]) -> bool:
    if child.type == "|" and parent.type == "union_type":
        return child != code[0]
    if child.type not in _SIGNS:
        return True
    if child.type == "," and parent.type in ("array", "array_pattern", "token_tree"):
        # A hole in an array counts; a trailing comma does not.
        return len(code) < 3 or child != code[-2] or code[-3].type == ","
    if child.type == "," and parent.type == "subscript":
        return len(code) == 5
    return parent.type in _SIGNS_MATTER


def _leaf(source: Source, node: Node) -> list[str]:
    text = source.text_of(node)
    if node.type == "jsx_text":
        return text.split()
    if node.type == "preproc_arg":
        return re.findall(_TOKEN, re.sub(r"\s//[^\"]*$", "", text))
    if node.type in ("string_start", "string_end"):
        return [text.lower().strip("'\"")]
    if node.type in ("'", '"'):
        return ['"']
    if node.type in ("number", "integer", "float"):
        return [text.lower()]
    return [text] if text.strip() or node.is_named else []


def _plain_string(source: Source, node: Node) -> str | None:
    """A string without interpolation, the same whichever quotes it has."""
    if _SAME.get(node.type, node.type) != "string":
        return None
    if any(child.type not in _PLAIN_STRING_PARTS for child in node.named_children):
        return None
    match = re.fullmatch(r"""(?s)([A-Za-z]*)('''|\"\"\"|'|")(.*)\2""", source.text_of(node))
    if not match:
        return None
    prefix, quote, body = match[1].lower().replace("u", ""), match[2], match[3]
    if "r" not in prefix:
        body = re.sub(r"\\(.)", lambda escape: escape[1] if escape[1] in "'\"" else escape[0], body)
    style = quote if source.dialect.quotes_decide_escapes and "\\" in body else '"'
    return f"{prefix}{style}{body}"

"""Runs a language's queries and turns what they capture into flat facts.

The captures of `queries/*.scm`:

- `@function`, `@method`, `@class`, `@type`, `@constant`, `@variable`, `@field`, `@namespace`: a definition, with its
  `@name` (or C `@declarator`), the `@owner` it is written apart from, and `@signature` when its body is elsewhere.
- `@package` names the rest of the file, `@extension` adds members to a type, `@attribute` is `self.name = …`.
- `@closure` and `@block` open a scope; `@local` is a pattern that binds names in it, unless they are `@global`.
- `@label` looks like a use and is none, such as a keyword argument; `@prose` is comment or string text.
- `@import` is a statement that the dialect reads; `@mixin` is a base named inside a class.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from hive_lsp.core.syntax.dialects import dialect_of
from hive_lsp.core.syntax.grammars import language
from hive_lsp.core.syntax.source import Source

if TYPE_CHECKING:
    from tree_sitter import Node, Query

# Matching costs time in proportion to depth at every node, and nobody anchors a lesson this deep.
_MAX_DEPTH = 120
_KINDS = {"function", "method", "class", "type", "constant", "variable", "field", "namespace"}
_KINDS |= {"package", "extension", "attribute"}
_WRAPPERS = {"decorated_definition", "export_statement", "ambient_declaration", "template_declaration"}
_STATEMENTS = {
    "lexical_declaration",
    "variable_declaration",
    "type_declaration",
    "const_declaration",
    "var_declaration",
}
_FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function", "lambda", "func_literal"}
_BOUND = {"identifier", "type_identifier", "variable_name", "implicit_parameter"}
_BOUND |= {"shorthand_property_identifier_pattern", "shorthand_field_identifier"}
_NOT_BINDING_FIELDS = {"type", "right", "key", "default_value", "condition", "parameters", "size", "decorator"}
_NOT_PATTERNS = {"attribute", "subscript", "member_expression", "scoped_identifier", "call", "element_reference"}


class Declared(NamedTuple):
    """A definition as written, before it is known what it stands in."""

    start: int
    end: int
    name_start: int
    name_end: int
    kind: str
    parts: tuple[str, ...]
    """The name, after any owner written with it."""
    signature: bool = False
    broken: bool = False


class Captures(NamedTuple):
    declared: list[Declared]
    marks: dict[str, list[Node]]


def captures_of(source: Source) -> Captures:
    found = Captures([], defaultdict(list))
    if source.root is None:
        return found
    from tree_sitter import QueryCursor

    cursor = QueryCursor(_query(source.grammar))
    cursor.set_max_start_depth(_MAX_DEPTH)
    for _, match in cursor.matches(source.root):
        if kinds := _KINDS.intersection(match):
            if declared := _declared(source, kinds.pop(), {name: nodes[0] for name, nodes in match.items()}):
                found.declared.append(declared)
        else:
            for name, nodes in match.items():
                found.marks[name] += nodes
    return found


@cache
def _query(grammar: str) -> Query:
    from pkgutil import get_data

    from tree_sitter import Query

    names = dialect_of(grammar).queries or (grammar,)
    files = [get_data(__package__, f"queries/{name}.scm") or b"" for name in names]
    return Query(language(grammar), b"\n".join([*files, b"(ERROR) @error"]).decode())


def split_name(written: str) -> tuple[str, ...]:
    """`a::B<T>::c`, `a.B#c` or `a\\B->c` as its names."""
    if written.isidentifier():
        return (written,)
    written, operator, sign = written.partition("::operator")
    for _ in range(4):
        written = re.sub(r"(?<=\w)(<[^<>]*>|\[[^\[\]]+\])", "", written)
    parts = [part.strip() for part in re.split(r"::|->|[.\\/:]|(?<=[^.])#", written)]
    return (*filter(None, parts), *([f"operator{sign}"] if operator else []))


def name_parts(grammar: str, written: str) -> tuple[str, ...]:
    """As `split_name`, except that `log::info` is one name in Bash."""
    return (written,) if dialect_of(grammar).names_are_words and written else split_name(written)


def _declared(source: Source, kind: str, match: dict[str, Node]) -> Declared | None:
    node, name = match[kind], match.get("name")
    signature = "signature" in match
    if name is None:
        name, callable_ = _unwrap(match["declarator"])
        if callable_ and kind in ("variable", "field"):
            kind, signature = "function", True
        signature = signature or (source.data.startswith(b"extern ", node.start_byte) and kind == "variable")
    written = source.text_of(name)
    parts = _type_name(written) if kind == "extension" else name_parts(source.grammar, written)
    if not parts:
        return None
    name_start = max(source.data.rfind(parts[-1].encode(), name.start_byte, name.end_byte), name.start_byte)
    name_end = min(name_start + len(parts[-1].encode()), name.end_byte)
    whole = _whole(node)
    start = _first_decoration(whole)
    if kind in ("variable", "field", "type"):
        kind = _refine(kind, node, parts[-1], source.data[max(whole.start_byte, name_start - 200) : name_start])
    end = len(source.data) if kind == "package" else whole.end_byte
    if kind != "package" and source.data.endswith(b"\n", 0, end):
        end -= 1
    parts = _owner(source, match, name) + parts
    return Declared(start, end, name_start, name_end, kind, parts, signature, node.has_error)


def _type_name(written: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", re.split(r"[<\[]", written)[0])[-1:])


def _owner(source: Source, match: dict[str, Node], name: Node) -> tuple[str, ...]:
    if source.dialect.extension_functions and "function" in match:
        receiver = name.prev_named_sibling
        extends = receiver is not None and receiver.type in ("user_type", "nullable_type")
        return _type_name(source.text_of(receiver)) if receiver and extends else ()
    if "owner" not in match:
        return ()
    written = source.text_of(match["owner"])
    if source.dialect.receivers:
        return _type_name(written)
    return tuple(part for part in split_name(written) if part not in ("prototype", "module", "exports"))


def _unwrap(declarator: Node) -> tuple[Node, bool]:
    """The name in a C declarator, and whether it names a function rather than a pointer to one."""
    callable_ = False
    while declarator.type.endswith("declarator") and declarator.named_child_count:
        if declarator.type != "parenthesized_declarator":
            callable_ = declarator.type == "function_declarator"
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return declarator, callable_


def _refine(kind: str, node: Node, name: str, before_name: bytes) -> str:
    if kind == "type":
        return kind
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    if value and value.type in _FUNCTION_VALUES:
        return "function"
    if value and value.type == "class":
        return "class"
    fixed = re.search(rb"\b(const|constexpr|static final|final static)\b|^readonly\b", before_name)
    return "constant" if fixed or name.isupper() else kind


def _whole(node: Node) -> Node:
    """The definition with the keywords, decorators and template header that belong to it alone."""
    while (parent := node.parent) and (
        parent.type in _WRAPPERS or (parent.type in _STATEMENTS and parent.named_child_count == 1)
    ):
        node = parent
    return node


def _first_decoration(node: Node) -> int:
    if node.type.endswith(("_item", "method_definition")):
        while (before := node.prev_named_sibling) and before.type in ("attribute_item", "decorator"):
            node = before
    return node.start_byte


def bound_names(pattern: Node) -> Iterator[Node]:
    """The names that a parameter list or a destructuring pattern binds."""
    pending = [pattern]
    while pending:
        node = pending.pop()
        if node.type in _BOUND:
            yield node
        elif node.type not in _NOT_PATTERNS:
            for index, child in enumerate(node.children[:256]):
                field = node.field_name_for_child(index) if child.is_named else "type"
                if field not in _NOT_BINDING_FIELDS and (field != "value" or node.type == "pair_pattern"):
                    pending.append(child)

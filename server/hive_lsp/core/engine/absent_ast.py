"""Decides whether `absent` excuses the match of an AST sensor."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ast_grep_py import SgNode
from regress import RegressError

from hive_lsp.core.engine.absent_forms import absent_as_regex, asks_for_a_comment, is_plain_word, keyword_in
from hive_lsp.core.engine.regex_match import compile_regex
from hive_lsp.core.memory.model import Sensor


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


# The kinds of node, across all grammars.
_OBJECTS = _kinds("""
    object dictionary hash literal_value field_initializer_list initializer_expression initializer_list
    array_creation_expression anonymous_object_creation_expression table_constructor keywords map_content
    dictionary_literal set_or_map_literal
    jsx_opening_element jsx_self_closing_element start_tag self_closing_tag
""")
_ARGUMENTS = _kinds("""
    arguments argument_list value_arguments annotation_argument_list attribute_argument_list token_tree
    generator_expression
""")
_LISTS = _OBJECTS | _ARGUMENTS
# What may stand between an argument and the object that it is.
_WRAPPERS = _kinds("""
    argument value_argument literal_element parenthesized_expression as_expression satisfies_expression
    type_assertion non_null_expression unary_expression reference_expression pointer_expression composite_literal
    compound_literal_expression struct_expression object_creation_expression implicit_object_creation_expression map
""")
_BODY = re.compile(r"block|body|lambda|closure|arrow_function|function_expression|func_literal|compound_statement")
_CALL_SUFFIXES = ("call_suffix", "constructor_suffix", "selector", "argument_part")
_DEFINITION = re.compile(r"(?:class|function|method|decorated|struct|impl)(?:_definition|_declaration|_item)?")
_SPREAD_KIND = re.compile("splat|spread|variadic|forward_argument|base_field_initializer")
# Where a spread has no kind of its own.
_SPREAD_SIGNS = {
    "argument": r"\.{3}",
    "array_element_initializer": r"\.{3}",
    "value_argument": r"\*",
    "jsx_expression": r"\{\s*\.{3}",
}


def is_excused(node: SgNode, sensor: Sensor) -> bool:
    if not (absent := sensor.absent):
        return False
    if (keyword := keyword_in(absent)) and not _DEFINITION.fullmatch(node.kind()):
        width, depth = _brackets_of(sensor.pattern or str((sensor.rule or {}).get("pattern", "")))
        if lists := list(_own_lists(node, width, depth)):
            flags = re.IGNORECASE if "i" in sensor.flags else re.NOFLAG
            if any(_passes(listed, re.escape(keyword), flags) for listed in lists):
                return True
            # In the block of a matched statement, `total = $T` is an assignment.
            blocks = (child for child in node.children() if child.kind().endswith(("block", "compound_statement")))
            return any(_holds_pattern(block, absent) for block in blocks)
    with suppress(RegressError):
        regex = compile_regex(absent_as_regex(absent), sensor.flags)
        if regex.find(node.text()) and (asks_for_a_comment(absent) or regex.find(_without_comments(node))):
            return True
    return not is_plain_word(absent) and _holds_pattern(node, absent)


def _holds_pattern(node: SgNode, pattern: str) -> bool:
    try:
        return node.find({"rule": {"pattern": pattern}}) is not None
    except RuntimeError:  # it is no code in this language
        return False


def _without_comments(node: SgNode) -> str:
    text, origin = node.text(), node.range().start.index
    kept, position, waiting = [], 0, [node]
    while waiting:
        inner = waiting.pop()
        if "comment" in inner.kind():
            bounds = inner.range()
            kept.append(text[position : bounds.start.index - origin])
            position = bounds.end.index - origin
        else:
            waiting += reversed(inner.children())
    return " ".join([*kept, text[position:]])


def _brackets_of(pattern: str) -> tuple[int, int]:
    """How many lists the pattern spells side by side, and how deep its calls nest."""
    width = deepest = depth = 0
    for bracket in re.findall(r"[(){}]", re.sub(r""""[^"]*"|'[^']*'""", "", pattern)):
        if bracket in "({":
            width += depth == 0
            depth += 1
            deepest = max(deepest, depth)
        else:
            depth -= 1
    return max(width, 1), max(deepest, 1)


def _own_lists(node: SgNode, width: int, depth: int) -> Iterator[SgNode]:
    """The argument lists that the pattern spells. Those of a receiver or of an argument are bystanders."""
    level, found = [node], 0
    while level and found < width:
        if lists := [inner for inner in level if inner.kind() in _LISTS]:
            found += 1
            yield from lists
        for listed in lists if depth > 1 else ():
            for item in listed.children():
                yield from _own_lists(item, 1, depth - 1)
        level = [part for inner in level if inner.kind() not in _LISTS for part in _parts(inner)]


def _parts(node: SgNode) -> Iterator[SgNode]:
    """The children that are no body, and no element inside this one."""
    children = node.children()
    for child in children[:1] if node.kind() in ("jsx_element", "element") else children:
        kind = child.kind()
        if kind in _CALL_SUFFIXES:
            yield from _parts(child)
        elif kind in _LISTS or not _BODY.search(kind):
            yield child


def _passes(listed: SgNode, name: str, flags: re.RegexFlag) -> bool:
    """Whether the list has the keyword, or an object among its arguments has the key, or either has a spread."""
    key = rf"""(?:\[|\.|:|v-bind:)?["']?{name}["']?\]?\s*(?:=(?!=)|:(?![:=]))"""
    is_object = listed.kind() in _OBJECTS
    if listed.kind() == "token_tree":
        return bool(re.search(rf"[(,{{]\s*{key}", listed.text(), flags))
    for item in listed.children():
        kind, text = item.kind(), item.text()
        if not item.is_named() or "comment" in kind or _BODY.search(kind):
            continue
        if _is_spread(item) or re.match(key, text, flags):
            return True
        if is_object and re.match(rf"(?:async\s+)?{name}\s*(?:\(|\Z)", text, flags) and _is_shorthand(kind):
            return True
        if not is_object and any(_passes(inner, name, flags) for inner in _objects_in(item)):
            return True
    return False


def _is_spread(item: SgNode) -> bool:
    if _SPREAD_KIND.search(item.kind()):
        return True
    sign = _SPREAD_SIGNS.get(item.kind())
    return bool(sign and re.match(sign, item.text()))


def _is_shorthand(kind: str) -> bool:
    """`{ timeout }`, `{ timeout() {} }` or `<input disabled>`, and not a value in a list that has no keys."""
    return kind.startswith("shorthand_") or kind in ("method_definition", "jsx_attribute", "attribute")


def _objects_in(argument: SgNode) -> Iterator[SgNode]:
    if argument.kind() in _OBJECTS and not argument.kind().startswith("jsx_"):
        yield argument
    elif argument.kind() in _WRAPPERS and not re.match(r"\w+\s*(?:=|:(?!:))", argument.text()):
        for child in argument.children():
            yield from _objects_in(child)

"""Expands the metavariables in an AST sensor's `fix`."""

import re

from ast_grep_py import SgNode

METAVARIABLE = re.compile(r"\$(\$\$)?([A-Z_][A-Z0-9_]*)")
_COMMA_AFTER = re.compile(r"\s*,[ \t]*")
_CLOSER_BELOW = re.compile(r"(,?)(\n[ \t]*)[)\]]")
_REST_OF_LIST = re.compile(r"(?:, *([^$\n()\[\]]+))?([)\]])")


def expand_fix(template: str, node: SgNode, text: str) -> str | None:
    """None where the result would lose a comment, swallow code into one, or change nothing."""
    indent = _indent_at(text, node.range().start.index)
    template = template.replace("\n", "\n" + indent)
    fixed, position = "", 0
    for variable in METAVARIABLE.finditer(template):
        fixed += template[position : variable.start()]
        position = variable.end()
        nodes = node.get_multiple_matches(variable[2]) or list(filter(None, [node.get_match(variable[2])]))
        comma = _COMMA_AFTER.match(template, position)
        if nodes and "comment" in nodes[-1].kind() and not template.startswith("\n", position):
            return None
        if nodes and (listed := _one_to_a_line(nodes, text, fixed, template[position:])):
            fixed, position = listed, len(template)
        elif nodes:
            fixed += _captured(nodes, text, _indent_at(indent + fixed, len(indent + fixed)), before_comma=bool(comma))
        elif (transformed := node.get_transformed(variable[2])) is not None:
            fixed += transformed
        elif not variable[1]:
            fixed += variable[0]
        elif comma:
            position = comma.end()
        else:
            # JSX attributes have only a space between them.
            fixed = re.sub(r",\s*$|(?<=\S) $" if template.startswith((" ", ">"), position) else r",\s*$", "", fixed)
    fixed += template[position:]
    return None if fixed == node.text() else fixed


def _one_to_a_line(nodes: list[SgNode], text: str, before: str, after: str) -> str | None:
    """The whole fix, where it ends in a list that has lines of its own. The list keeps them."""
    start, end = nodes[0].range().start.index, nodes[-1].range().end.index
    indent, closing = _indent_at(text, start), _CLOSER_BELOW.match(text, end)
    rest = _REST_OF_LIST.fullmatch(after)
    if not (rest and closing and before.endswith(("(", "[")) and text.endswith(f"\n{indent}", 0, start)):
        return None
    items = text[start:end].removesuffix(",")
    if "\n" not in items:
        return None
    added = f",\n{indent}{rest[1]}" if rest[1] else ""
    comma = "," if text[end - 1] == "," or closing[1] else ""
    return f"{before}\n{indent}{items}{added}{comma}{closing[2]}{rest[2]}"


def _captured(nodes: list[SgNode], text: str, indent: str, *, before_comma: bool) -> str:
    last = nodes[-2] if before_comma and len(nodes) > 1 and nodes[-1].text() == "," else nodes[-1]
    start = nodes[0].range().start.index
    captured = text[start : last.range().end.index]
    was = _indent_at(text, start)
    # Lines inside a string are its value, so code that may hold one keeps its indentation.
    if indent == was or re.search(r"\"\"\"|'''|`|<<", captured):
        return captured
    return captured.replace("\n" + was, "\n" + indent)


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]

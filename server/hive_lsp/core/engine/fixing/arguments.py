"""`fix_arguments`: a fix that calls another function is known to be right only for some arguments."""

import re

from hive_lsp.core.engine.fixing.model import Withheld
from hive_lsp.core.engine.fixing.tree import Node

_POSITIONAL = "_"
_LIST_KIND = re.compile(r"argument_list|(?<!type_)arguments|token_tree|literal_value")
_KEYWORD = re.compile(r"(\w+)\s*(?:=(?![=>])|:(?![:=]))")
_SPREAD = re.compile(r"splat|spread|variadic")


def check_arguments(call: Node, allowed: str) -> None:
    """`allowed` is such as `(_, _, timeout)`: at most two arguments by position, and `timeout` by keyword."""
    names = re.findall(r"\w+", allowed)
    parts = (part for child in call.children for part in (child.children if "suffix" in child.kind else [child]))
    positions = names.count(_POSITIONAL)
    for argument in (item for part in parts if _LIST_KIND.search(part.kind) for item in part.items):
        keyword = _KEYWORD.match(argument.text)
        positions -= keyword is None
        if _SPREAD.search(argument.kind) or (keyword[1] not in names if keyword else positions < 0):
            raise Withheld(f"the lesson does not show what becomes of `{argument.text.partition(chr(10))[0][:60]}`")

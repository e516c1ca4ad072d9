"""Judges whether a pattern says enough to mean one mistake wherever it matches."""

import re

from hive_lsp.learn.edits import Edit
from hive_lsp.learn.template import Template
from hive_lsp.learn.tree import Node

ENOUGH = 2

# Methods that unrelated types share, so that the name alone does not say whose method it is.
_COMMON_METHODS = """
    add all any append apply bind build call cancel catch check clear clone close connect contains copy count create
    decode delete dump dumps each emit encode end equal equals err error exec execute exists extend filter find first
    flush foreach format from get has includes index indexof info init insert items join keys last len length list
    load loads lock log map match max min name new next now of off on open parse pop post push put query read reduce
    register remove render replace request reset resolve run save search send set size slice sort split start stop
    string strip sum test then tostring trim update value values wait write
"""
# Functions that most uses are right to call.
_EVERYDAY_FUNCTIONS = """
    abs all any append array bool boolean dict error exception expect float int isinstance len list make max min new
    number range set sorted str string sum tuple valueerror
"""
_COMMON, _EVERYDAY = set(_COMMON_METHODS.split()), set(_EVERYDAY_FUNCTIONS.split())
_SAME_MEANING = ({"==", "===", "is"}, {"!=", "!==", "<>", "is not", "is", "not"})
_SIGNS = "== != === !== < <= > >= && || ?? and or not ! + - * / // % += -= in is"
_LOGIC = {*_SIGNS.split(), "not in", "is not"}
_SELF_EVIDENT = re.compile(r"except_clause|catch_clause|default_parameter")


def strength(edit: Edit, template: Template) -> int:
    """Roughly, the number of telling words. A rare name counts twice."""
    old, new = edit.old, edit.new
    score = (
        sum(_weight(leaf) for leaf in template.kept)
        + sum("not" not in c for c in template.constraints.values())
        + bool(template.missing)
    )
    if changes_logic(edit):
        return score - sum(leaf.is_literal for leaf in template.kept)
    gone = _operators(old) - _operators(new)
    variables = re.findall(r"(?<!\$)\$[A-Z0-9]+", template.patterns[0])
    if len(variables) > len(set(variables)) or _SELF_EVIDENT.search(old.kind) or gone & {"var", "<>", "interface"}:
        return score + ENOUGH
    if gone & {"==", "!="} and _operators(new) & {"===", "!=="}:
        return score + ENOUGH
    had_no_arguments = old.arguments and not old.arguments.items and (not new.arguments or new.arguments.items)
    return score + bool(gone or had_no_arguments)


def has_rare_word(template: Template) -> bool:
    return any(_weight(leaf) == ENOUGH for leaf in template.kept)


def changes_spelling(edit: Edit) -> bool:
    """Whether an operator gave way to a stricter one of the same meaning."""
    changed = _operators(edit.old) ^ _operators(edit.new)
    return bool(changed) and any(changed <= family for family in _SAME_MEANING)


def is_compound(name: str) -> bool:
    return re.search(r"[a-z0-9][A-Z_]|[A-Z]_|^[A-Z]{4}", name) is not None


def changes_logic(edit: Edit) -> bool:
    """Whether only operators changed, to ones that mean something else: right in one place, wrong in the next."""
    old, new = edit.old, edit.new
    changed = _operators(old) ^ _operators(new)
    words = [[leaf.key for leaf in side.walk() if leaf.named and not leaf.children] for side in (old, new)]
    if old.arguments or not changed or not changed <= _LOGIC | {"(", ")"} or sorted(words[0]) != sorted(words[1]):
        return False
    return not any(changed <= family for family in _SAME_MEANING) or changed in ({"not"}, {"is", "is not"})


def _operators(node: Node) -> set[str]:
    tokens = (n for n in node.walk() if not n.named and n.parent and n.parent.named and not n.parent.is_list)
    return {" ".join(token.text.split()) for token in tokens} - {".", "(", ")"}


def _weight(leaf: Node) -> int:
    parent, word = leaf.parent, leaf.text.lower()
    if word in ("self", "this", "cls", "?.") or parent is None or parent.is_string:
        return 0
    if parent.member and parent.member[1] is leaf:
        is_called = any(call and call.called_name is leaf for call in (parent, parent.parent))
        return ENOUGH if word not in _COMMON and (is_called or is_compound(leaf.text)) else 1
    if parent.callee is leaf or "type" in leaf.kind:
        return 1 if word in _EVERYDAY else ENOUGH
    return 1

"""Judges whether a pattern says enough to mean one mistake wherever it matches."""

import re

from hive_lsp.features.learn.derive import known_names
from hive_lsp.features.learn.derive.edits import Edit
from hive_lsp.features.learn.derive.names import CodeFile
from hive_lsp.features.learn.derive.template import Template
from hive_lsp.features.learn.derive.tree import HANDLERS, Node

ENOUGH = 2

_SAME_MEANING = ({"==", "===", "is"}, {"!=", "!==", "<>", "is not"}, {"||", "??"})
_SIGNS = "== != === !== < <= > >= && || ?? and or not ! + - * / // % += -= in is"
_LOGIC = {*_SIGNS.split(), "not in", "is not"}
_SELF_EVIDENT = re.compile(r"except_clause|catch_clause|^(typed_)?default_parameter|^echo_statement")


def strength(source: CodeFile, edit: Edit, template: Template) -> int:
    """Roughly, the number of telling words. A rare name counts twice."""
    old, new = edit.old, edit.new
    score = sum(_weight(source, leaf) for leaf in template.kept)
    score += sum("not" not in constraint for constraint in template.constraints.values())
    score += "FUNCTION" in template.constraints
    if changes_logic(edit):
        return (
            score
            - sum(leaf.is_literal for leaf in template.kept)
            - sum("kind" in c for c in template.constraints.values())
        )
    score -= 0 if old.arguments else sum(leaf.is_number for leaf in template.kept)
    variables = re.findall(r"(?<!\$)\$[A-Z0-9]+", template.patterns[0])
    if len(variables) > len(set(variables)) or is_self_evident(edit):
        return score + ENOUGH
    had_no_arguments = old.arguments and not old.arguments.items and (not new.arguments or new.arguments.items)
    return score + bool(_operators(old) - _operators(new) or had_no_arguments or _becomes_literal(edit))


def _becomes_literal(edit: Edit) -> bool:
    """`set([a])` for `{a}`."""
    items = edit.old.arguments.items if edit.old.arguments else []
    return edit.new.is_list and len(items) == 1 and items[0].is_list


def is_self_evident(edit: Edit) -> bool:
    """Whether the syntax itself is the mistake: `var`, `==`, a bare `except`, a rethrow."""
    old, new = edit.old, edit.new
    gone, came = _operators(old) - _operators(new), _operators(new) - _operators(old)
    if gone & {"var", "<>", "interface"} or (gone & {"==", "!="} and came & {"===", "!=="}):
        return old.kind == new.kind or "interface" in gone or bool(came & {"let", "const"})
    if [leaf.text for leaf in edit.gone] == ["any"] and edit.gone[0].kind == "predefined_type":
        return True
    if "default" in old.kind:
        return _SELF_EVIDENT.search(old.kind) is not None and old.kind == new.kind and not old.parts[-1].is_literal
    if old.kind == "throw_statement" and old.parts[-1].is_string:
        return True
    is_rethrow = handler_of(old) is not None and len(old.parts) != len(new.parts)
    return is_rethrow or (_SELF_EVIDENT.search(old.kind) is not None and old.kind == new.kind)


def handler_of(node: Node) -> Node | None:
    """The `catch` around a `throw`."""
    handlers = (outer for outer in node.ancestors() if outer.kind in HANDLERS)
    return next(handlers, None) if node.kind in ("raise_statement", "throw_statement") else None


def has_rare_word(source: CodeFile, template: Template) -> bool:
    return any(_weight(source, leaf) == ENOUGH for leaf in template.kept)


def changes_spelling(edit: Edit) -> bool:
    """Whether an operator gave way to a stricter one of the same meaning."""
    changed = _operators(edit.old) ^ _operators(edit.new)
    return len(changed) == 2 and any(changed <= family for family in _SAME_MEANING)


def is_compound(name: str) -> bool:
    return re.search(r"[a-z0-9][A-Z_]|[A-Z]_|^[A-Z]{4}", name) is not None


def has_own_name(source: CodeFile, name: Node) -> bool:
    """Whether the name means one function however it is reached. Outside Go, a capital marks a class."""
    is_common = source.language == "go" and name.text.lower() in known_names.COMMON_METHODS
    return is_compound(name.text) or (name.text[0].isupper() and not is_common)


def is_telling(source: CodeFile, call: Node) -> bool:
    """Whether the callee, as it is spelt here, means one function in every file."""
    callee = call.callee
    leaves = (
        [leaf for leaf in callee.walk() if leaf.is_word and call.arguments and leaf.end <= call.arguments.start]
        if callee
        else []
    )
    return sum(_weight(source, leaf) for leaf in leaves) >= ENOUGH


def changes_logic(edit: Edit) -> bool:
    """Whether only operators changed, to ones that mean something else: right in one place, wrong in the next."""
    changed = _operators(edit.old) ^ _operators(edit.new)
    if edit.old.arguments or not changed or not changed <= _LOGIC or edit.gone or edit.came:
        return False
    return not changes_spelling(edit)


def _operators(node: Node) -> set[str]:
    tokens = (n for n in node.walk() if not n.named and n.parent and n.parent.named and not n.parent.is_list)
    return {" ".join(token.text.split()) for token in tokens} - {".", "(", ")"}


def _weight(source: CodeFile, leaf: Node) -> int:
    parent, word = leaf.parent, leaf.text.lower()
    if word in ("self", "this", "cls", "?.") or parent is None or parent.is_string:
        return 0
    if parent.member and parent.member[1] is leaf:
        is_called = any(call and call.called_name is leaf for call in (parent, parent.parent))
        return ENOUGH if word not in known_names.COMMON_METHODS and (is_called or is_compound(leaf.text)) else 1
    if parent.callee is leaf or "type" in leaf.kind:
        return 1 if word in known_names.EVERYDAY_FUNCTIONS else ENOUGH
    is_receiver = parent.member is not None
    return int(is_receiver or leaf.is_name or not source.is_local(leaf))

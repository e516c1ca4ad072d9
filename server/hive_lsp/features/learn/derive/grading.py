"""Tells, from an edit alone, how much it looks like a mistake that others can repeat."""

import re

from hive_lsp.core.syntax.file_kinds import is_test_file
from hive_lsp.features.learn.derive.code_file import SELF, CodeFile, binds
from hive_lsp.features.learn.derive.edits import TreeEdit, is_respelt
from hive_lsp.features.learn.derive.sites import Grade
from hive_lsp.features.learn.derive.specificity import COMMON_METHODS, changes_spelling, is_compound, is_telling
from hive_lsp.features.learn.derive.tree import CodeNode, Key

# In words and literals that went or came.
_SMALL, _LARGE = 7, 14
_TYPE = re.compile(r"^type$|^typed_|type_(annotation|alias|parameters|assertion)|^(as|non_null)_expression$")
_STATEMENT = re.compile(r"statement$|declaration$|definition$|_case$|_clause$|^if$|assignment|declarator|_list$")
_ASSERTION = re.compile(r"(?i)assert|^expect|^to[A-Z_]|^should|^equals?$|^(describe|it|test)$")


def is_incidental(before: CodeFile, old: CodeNode, new: CodeNode) -> bool:
    """Whether a difference says nothing about the code around it: a message, a setting's number, a variable's name."""
    if old.parent and old.parent.is_prose:
        return True
    if old.is_prose and new.is_string:
        return old.is_interpolated == new.is_interpolated
    if old.is_literal and new.is_literal:
        same_but_digits = re.sub(r"[\d_.]", "", old.text) == re.sub(r"[\d_.]", "", new.text)
        return same_but_digits and not re.search(r"[a-z]\d", old.text) and not _call_around(old)
    if not (old.is_word and new.is_word) or old.is_name or old.text in ("_", *before.imports):
        return False
    scopes = [(a, b) for a, b in zip(old.ancestors(), new.ancestors(), strict=False) if a.is_function or not a.parent]
    return any(binds(was, old.text) and not _has_variable(now, old.text) for was, now in scopes)


def grade_of(before: CodeFile, after: CodeFile, edit: TreeEdit) -> Grade | None:
    """None for new behaviour or a refactoring."""
    if all(_only_adds(*change) for change in edit.changes):
        return None
    if any(_moves_value(before, after, *pair) for pair in (*edit.changes, (edit.old, edit.new))):
        return None
    if changes_spelling(edit):
        # `is` means the same as `==` only beside a constant.
        is_identity = "is" in edit.new.key and not edit.new.parts[-1].is_literal
        is_looser = {"==", "!="} & {*edit.new.key} and {"===", "!=="} & {*edit.old.key}
        means_more = is_identity or is_looser or "??" in edit.old.key + edit.new.key
        return Grade.LIKELY if means_more or edit.came else Grade.SURE
    is_data = all(_is_data(before, *change) for change in edit.changes)
    is_large = len(edit.gone) + len(edit.came) > _LARGE
    if is_large or is_data or _restructures(edit) or (_names_no_api(edit) and "_" not in edit.old.key):
        return Grade.DOUBTFUL
    if not _is_about_api(before, after, edit):
        return Grade.LIKELY
    return Grade.SURE if _keeps_purpose(edit) else Grade.CLEAR


def _keeps_purpose(edit: TreeEdit) -> bool:
    """Whether the API got a named option, or gave way to an heir. Another function suits only another purpose."""
    if edit.old.arguments and not edit.replaces_callee:
        # A call that lists its options already is only being configured.
        is_plain = sum(node.label is not None for node in edit.old.arguments.walk()) < 2
        return is_plain and any(n.parent and n.parent.label and not n.is_string for n in edit.came)
    was, now = (side.called_name or side.parts[-1] for side in (edit.old, edit.new))
    if was not in edit.gone or now not in edit.came:
        return False  # another way to the same name, or its namesake in another module
    if edit.new.receiver in edit.twins.values() and edit.old.receiver not in edit.twins:
        return False  # an argument became the receiver, and not every value has that method
    old, new = (name.text.replace("_", "").lower() for name in (was, now))
    if abs(len(new) - len(old)) == 1:
        return False  # `RLock` and `SplitN` are variants
    if len(new) > len(old):
        # `load` becomes `safe_load`, but `mkdir_all` is only a variant of `mkdir`, as `RWMutex` is of `Mutex`.
        return was.text.islower() and not is_compound(was.text) and is_respelt(was, now) and new.endswith(old)
    return is_respelt(was, now) or old.startswith(new) or (old.endswith(new) and was.text.islower())


def _is_about_api(before: CodeFile, after: CodeFile, edit: TreeEdit) -> bool:
    """Whether only the name of a telling API changed, or constant options of it, and every value stayed as it was."""
    old, new = edit.old, edit.new
    # Of one literal for another, only a flag says that the old one was wrong.
    swaps = [a for a, b in edit.changes if a.is_literal and b.is_literal]
    swaps_values = any(a.is_number or a.core.is_string or not (a.parent and a.parent.label) for a in swaps)
    if edit.wraps or swaps_values or not (new.arguments or new.member) or not 0 < len(edit.gone + edit.came) <= _SMALL:
        return False

    def is_api(file: CodeFile, call: CodeNode, leaf: CodeNode) -> bool:
        if leaf.is_literal:
            return not (leaf.is_data or (leaf.is_string and leaf in edit.gone))
        if not (call.arguments and call.arguments.holds(leaf)):
            return not (leaf.is_free and (file.is_bound(leaf) or (file.is_variable(leaf) and not leaf.is_called)))
        path = next(node for node in (leaf, *leaf.ancestors()) if not (node.parent and node.parent.base))
        is_constant = path.base is not None and path.base.text in file.imports and not path.is_called
        is_label = leaf.is_name and leaf.parent is not None and leaf.parent.label == leaf.text
        return is_label or (is_constant and leaf in edit.came)

    leaves = [*((before, old, leaf) for leaf in edit.gone), *((after, new, leaf) for leaf in edit.came)]
    return _names_one_api(before, edit) and all(is_api(*each) for each in leaves)


def _names_one_api(file: CodeFile, edit: TreeEdit) -> bool:
    """Whether the old code means one API, and the new is not just its sibling, as `info` is of `debug`."""
    old, was, now = edit.old, edit.old.called_name, edit.new.called_name
    if old.arguments is None:
        if old.member is None or old.member[0].text in (*SELF, "super"):
            return False
        if file.is_namespace(old.receiver):
            return old.receiver not in edit.twins or is_respelt(old, edit.new)
        return is_compound(old.member[1].text)
    if not (was and was in edit.gone and old.receiver in edit.twins):
        return old.is_element or is_telling(file, old)
    if file.is_namespace(old.receiver):
        return not {name.text.lower() for name in (was, now) if name} <= COMMON_METHODS
    # The object's type is unknown, so only a plain new name for a rare method is sure.
    return now is not None and len(edit.gone) == len(edit.came) == 1 and was.text.lower() not in COMMON_METHODS


def _has_variable(scope: CodeNode, name: str) -> bool:
    return not all((dot := use.prev()) and dot.text() in (".", "->") for use in scope.occurrences(name))


def _call_around(node: CodeNode) -> CodeNode | None:
    """The call that takes the node, or a collection that holds it, as an argument."""
    for outer in (node, *node.ancestors()):
        if outer.is_block:
            break
        if outer.is_element:
            return outer
        if outer.parent and outer.parent.arguments is outer:
            return outer.parent
    return None


def _only_adds(old: CodeNode, new: CodeNode) -> bool:
    """A new annotation, one more condition or term, or one more entry in a table."""
    keys = {part.key for part in old.parts}
    added = [part for part in new.items if part.key not in keys]
    if added and all(_TYPE.search(part.kind) for part in added):
        return True
    if old.is_list and old.kind == new.kind:
        is_call = old.is_element or (old.parent and old.parent.arguments is old and old.kind != "literal_value")
        is_options = _call_around(old) and all(item.label for item in new.items)
        return len(new.items) > len(old.items) and not (is_call or is_options)
    if len(new.parts) == 3 and new.parts[1].text in ("+", "-", "*", "/"):
        return old.key in (new.parts[0].key, new.parts[2].key)
    longer, shorter = sorted((old, new), key=lambda node: -len(node.key))
    # `a && a.b` is one idiom, not two conditions.
    is_guard = any(part.key[: len(shorter.key)] == shorter.key != part.key for part in longer.parts)
    return shorter.key in _conditions(longer) and not is_guard


def _conditions(node: CodeNode) -> set[Key]:
    if node.kind == "parenthesized_expression":
        return {node.key}.union(*map(_conditions, node.items))
    if len(node.parts) == 3 and node.parts[1].text in ("&&", "||", "and", "or"):
        return {key for part in node.parts[::2] for key in (part.key, *_conditions(part))}
    return set()


def _moves_value(before: CodeFile, after: CodeFile, old: CodeNode, new: CodeNode) -> bool:
    """A value was given a name, or a name was replaced by its value."""
    for name, value, with_name, without in ((new.core, old, after, before), (old.core, new, before, after)):
        word = name.member[1] if name.member and name.arguments is None else name
        is_label = word.parent is not None and word.parent.label == word.text
        if word.is_word and word.text not in value.key and not is_label:
            code = r"\s*".join(map(re.escape, value.text.split()))
            assignment = re.compile(rf"{re.escape(word.text)}(?::[^=\n]+)?\s*:?=\s*{code}(?![\w.(])")
            if assignment.search(with_name.text) and not assignment.search(without.text):
                return True
    return False


def _restructures(edit: TreeEdit) -> bool:
    """Whether statements were rearranged, other than to put a call under a guard or to unroll its callback."""
    old, new = edit.old, edit.new
    if edit.wraps and re.search("assignment|declaration", new.kind):
        return new.key[0] != "_"  # a result that is now stored
    if old.arguments is not None or old.member or re.match("(with|using|try)_", new.kind):
        return False
    has_block = any(part.is_block for side in (old, new) for part in side.parts)
    return has_block or (old.kind != new.kind and any(_STATEMENT.search(side.kind) for side in (old, new)))


def _is_data(file: CodeFile, old: CodeNode, new: CodeNode) -> bool:
    """A path, a name or an expected value, as against an option."""
    if old.parent and old.parent.is_string:
        return True
    if not (old.is_literal and new.is_literal):
        return False
    call = _call_around(old)
    if call and call.called_name and _ASSERTION.search(call.called_name.text):
        return True
    is_flag = old.parent is not None and old.parent.label is not None and not old.core.is_string and not old.is_number
    return old.core.is_data or new.core.is_data or (is_test_file(file.path) and not is_flag)


def _names_no_api(edit: TreeEdit) -> bool:
    """Another type, a cast, or arithmetic on plain values."""
    is_in_type = any(_TYPE.search(outer.kind) for node in (edit.old, *edit.gone) for outer in (node, *node.ancestors()))
    if is_in_type or all(_TYPE.search(new.kind) for _, new in edit.changes):
        return True
    if edit.old.is_list:
        return not edit.old.is_element
    is_newly_passed = edit.new.called_name is not None and not edit.gone
    return not is_newly_passed and not any(n.is_name or (n.is_literal and not n.is_number) for n in edit.old.walk())

"""Tells a mistake that others can repeat from a refactor, new behaviour, or a decision about one place."""

import re
from collections.abc import Sequence

from hive_lsp.features.learn.derive import known_names
from hive_lsp.features.learn.derive.edits import Edit
from hive_lsp.features.learn.derive.model import Worth
from hive_lsp.features.learn.derive.names import CodeFile, binds
from hive_lsp.features.learn.derive.specificity import changes_logic, changes_spelling, is_self_evident
from hive_lsp.features.learn.derive.tree import Node

_SMALL, _LARGE = 7, 14
_TYPE = re.compile(r"^type$|type_annotation|type_alias|type_parameters|^as_expression$")
_CASTS = ("as_expression", "type_assertion", "non_null_expression")
_STATEMENT = re.compile(
    r"statement$|declaration$|definition$|_case$|_clause$|^if$|assignment|declarator|^expression_list$"
)
_GUARDS_A_RESOURCE = re.compile(r"^(with|using|try)_")


def is_incidental(before: CodeFile, old: Node, new: Node) -> bool:
    """Whether a difference says nothing about the code around it."""
    return _is_wording(old, new) or _is_rename(before, old, new)


def _is_wording(old: Node, new: Node) -> bool:
    """A new message, or a new number for a setting: the old one was no mistake that others could make."""
    text = next((node for node in (old, old.parent) if node and node.is_string), None)
    if text and text.is_prose and (text is not old or new.is_string):
        return text is not old or text.is_interpolated == new.is_interpolated
    same_but_digits = re.sub(r"[\d_.]", "", old.text) == re.sub(r"[\d_.]", "", new.text)
    is_number = old.is_literal and new.is_literal and same_but_digits and not re.search(r"[a-z]\d", old.text)
    return is_number and not _call_around(old)


def _is_rename(before: CodeFile, old: Node, new: Node) -> bool:
    """A variable of this file's own has a new name."""
    if not (old.is_word and new.is_word) or old.is_name or old.text in ("_", *before.imports):
        return False
    return any(
        (a.parent is None or any(part.is_block for part in a.parts))
        and binds(a, old.text)
        and all((dot := use.prev()) and dot.text() in (".", "->") for use in b.occurrences(old.text))
        for a, b in zip(old.ancestors(), new.ancestors(), strict=False)
    )


def _call_around(node: Node) -> Node | None:
    """The call that takes the node, or a collection that holds it, as an argument."""
    for outer in (node, *node.ancestors()):
        if outer.is_block:
            break
        if outer.parent and outer.parent.arguments is outer:
            return outer.parent
        if outer.is_element:
            return outer
    return None


class Appraiser:
    """Sees all the files of a change, since a rename in one explains the edits in the others."""

    def __init__(self, files: Sequence[tuple[CodeFile, CodeFile]]) -> None:
        self._files = files

    def worth(self, before: CodeFile, after: CodeFile, edit: Edit) -> Worth:
        gone, came = edit.gone, edit.came
        if all(_is_one_off(*change) for change in edit.changes):
            return Worth.NONE
        if redefined := self._redefined(before, edit):
            # Callers need not follow a new parameter that has a default.
            is_optional = not gone and not _shifts_arguments(edit) and any(map(self._has_defaults, redefined))
            return Worth.NONE if is_optional else Worth.UNFINISHED
        if any(_is_moved(before, after, *pair) for pair in (*edit.changes, (edit.old, edit.new))):
            return Worth.NONE
        if self._is_extracted(edit):
            return Worth.DOUBTFUL
        if is_self_evident(edit) or changes_spelling(edit) or [leaf.text for leaf in gone] == ["_"]:
            return Worth.CLEAR
        size = len(gone) + len(came)
        own = [leaf for leaf in came if leaf.is_prose or leaf.is_block or _is_own(after, leaf, edit.new, came)]
        if (
            _restructures(edit)
            or _says_little(edit)
            or size > _LARGE
            or all(_is_data(before, *change) for change in edit.changes)
        ):
            return Worth.DOUBTFUL
        if _only_swaps_values(before, edit, own) or _calls_sibling(after, edit) or _is_respelt_text(edit):
            return Worth.DOUBTFUL
        is_known = not any(leaf.is_data or (leaf.is_name and self._is_new(leaf.text)) for leaf in came)
        is_api = bool(edit.old.arguments or edit.new.arguments) or _is_library_member(before, edit.old)
        is_swap = all(a.is_literal and b.is_literal and a.parent and not a.parent.label for a, b in edit.changes)
        is_plain = is_api and is_known and size <= _SMALL and not is_swap and not changes_logic(edit)
        return Worth.CLEAR if is_plain and not own else Worth.LIKELY

    def _redefined(self, source: CodeFile, edit: Edit) -> list[str]:
        """What the old code uses, and the change renamed, moved or gave other parameters."""
        words = [leaf for leaf in edit.gone if leaf.is_word and not source.is_local(leaf) and not _is_label(leaf)]
        names = {word.text for word in (*words, edit.old.called_name) if word}
        return [] if self._is_library(source, edit) else list(filter(self._was_redefined, names))

    def _has_defaults(self, name: str) -> bool:
        heads = (found.field("parameters") for _, after in self._files for found in after.definitions(name))
        return any(
            head and re.search("[=?*]", head.text()) for head in heads if head and head.kind() != "parameter_list"
        )

    def _is_library(self, source: CodeFile, edit: Edit) -> bool:
        base = edit.old.receiver.base if edit.old.receiver else None
        return base is not None and source.is_module(base.text) and not self._is_ours(base.text)

    def _is_ours(self, module: str) -> bool:
        return any(module in re.split(r"[/.]", before.path) for before, _ in self._files)

    def _was_redefined(self, name: str) -> bool:
        return any(
            (was := before.signatures(name)) and not was <= after.signatures(name) for before, after in self._files
        )

    def _is_new(self, name: str) -> bool:
        return any(after.signatures(name) and not before.signatures(name) for before, after in self._files)

    def _is_extracted(self, edit: Edit) -> bool:
        """Code moved into a new function. A wrapper that takes one call's own arguments is a new API instead."""
        name, old = edit.new.called_name, edit.old
        if name is None or name not in edit.came or not self._is_new(name.text):
            return False
        wraps_one_call = old.arguments is not None and all(leaf.end <= old.arguments.start for leaf in edit.gone)
        return bool(edit.gone) and not wraps_one_call


def _shifts_arguments(edit: Edit) -> bool:
    items = edit.old.arguments.items if edit.old.arguments else []
    return any(not item.label and edit.twins.get(item, item).place != item.place for item in items)


def _only_swaps_values(before: CodeFile, edit: Edit, own: Sequence[Node]) -> bool:
    """One variable or text took another's place. Taking apart a string that was put together is more than that."""
    gone, came = edit.gone, edit.came
    if not gone or any(
        node.is_interpolated or (node.text in ("+", "%") and not node.named) for node in edit.old.walk()
    ):
        return False
    if own and len(own) == len(came) and all(_is_own(before, leaf, edit.old, gone) for leaf in gone):
        return True
    is_data = all(leaf.is_literal for leaf in gone) and all(leaf in own or leaf.is_literal for leaf in came)
    return is_data and (bool(own) or any(leaf.is_prose for leaf in gone))


def _calls_sibling(after: CodeFile, edit: Edit) -> bool:
    """One of an object's own methods in place of another."""
    receiver, names = edit.old.receiver, [*edit.gone, *edit.came]
    is_own = receiver is not None and receiver.text in ("self", "this", "$this") and len(edit.gone) == 1
    return is_own and all(after.definitions(name.text) for name in names)


def _is_respelt_text(edit: Edit) -> bool:
    return edit.new.is_interpolated and any(leaf.is_string for leaf in edit.gone)


def _is_label(leaf: Node) -> bool:
    return leaf.parent is not None and leaf.parent.label == leaf.text


def _is_own(source: CodeFile, leaf: Node, code: Node, changed: Sequence[Node]) -> bool:
    """Whether the word is, or is reached through, a variable of this place."""
    outer = leaf
    while outer.parent and outer.parent.member and outer.parent.arguments is None:
        outer = outer.parent
    is_called = outer.parent is not None and outer.parent.callee is outer
    if (leaf.is_name and (outer is leaf or is_called)) or not leaf.is_word or binds(code, leaf.text):
        return False
    return outer.base in changed and source.is_variable(outer) and (not is_called or source.is_local(leaf))


def _is_moved(before: CodeFile, after: CodeFile, old: Node, new: Node) -> bool:
    """A value was given a name, or a name was replaced by its value."""
    for name, value, named, spelt in ((new.core, old, after, before), (old.core, new, before, after)):
        word = name.member[1] if name.member and name.arguments is None else name
        if word.is_word and word.text not in value.key and not _is_label(word):
            code = r"\s*".join(map(re.escape, value.text.split()))
            definition = re.compile(rf"{re.escape(word.text)}(?::[^=\n]+)?\s*:?=\s*{code}(?![\w.(])")
            if definition.search(named.text) and not definition.search(spelt.text):
                return True
    return False


def _is_one_off(old: Node, new: Node) -> bool:
    """A new annotation, one more condition or term, or one more entry in a table."""
    keys = {part.key for part in old.parts}
    added = [part for part in new.parts if part.named and part.key not in keys]
    if (added and all(_TYPE.search(part.kind) for part in added)) or new.kind.startswith(
        "typed_"
    ) != old.kind.startswith("typed_"):
        return True
    if old.is_list and old.kind == new.kind:
        is_named = all(item.label and not item.parts[0].is_string for item in new.items if item.parts)
        is_call = old.parent is not None and old.parent.arguments is old and old.kind != "literal_value"
        is_options = (
            _call_around(old) and all(item.label for item in new.items) and (is_named or old.kind != "literal_value")
        )
        return not (is_options or is_call or old.is_element) and len(new.items) > len(old.items)
    if (
        len(new.parts) == 3
        and new.parts[1].text in ("+", "-", "*", "/")
        and old.key in (new.parts[0].key, new.parts[2].key)
    ):
        return True
    longer, shorter = sorted((old, new), key=lambda node: -len(node.key))
    repeats = any(part.key[: len(shorter.key)] == shorter.key != part.key for part in longer.parts)
    return shorter.key in _conditions(longer) and not repeats


def _conditions(node: Node) -> set[tuple[str, ...]]:
    if node.kind == "parenthesized_expression":
        return {node.key}.union(*map(_conditions, node.parts[1:-1]))
    if len(node.parts) == 3 and node.parts[1].text in ("&&", "||", "and", "or"):
        return {key for part in node.parts[::2] for key in (part.key, *_conditions(part))}
    return set()


def _restructures(edit: Edit) -> bool:
    """Whether statements were rearranged, other than to put a call under a guard or to unroll its callback."""
    old, new = edit.old, edit.new
    is_stored = old in edit.twins and re.search("assignment|declaration", new.kind) and new.key[0] != "_"
    if is_stored or ("declaration" in old.kind and not edit.gone and not edit.came):
        return True
    if old.arguments is not None or old.member or _GUARDS_A_RESOURCE.match(new.kind):
        return False
    if any(part.is_block for side in (old, new) for part in side.parts):
        return True
    return old.kind != new.kind and any(_STATEMENT.search(side.kind) for side in (old, new))


def _is_data(source: CodeFile, old: Node, new: Node) -> bool:
    """A path, a name or an expected value, as against an option."""
    text = next((node for node in (old.core, old.parent) if node and node.is_string), None)
    if not (old.is_literal and new.is_literal) and not (text and text is not old.core):
        return False
    call = _call_around(old)
    if call and call.called_name and known_names.ASSERTION.search(call.called_name.text):
        return True
    is_labelled = old.parent is not None and old.parent.label is not None
    if known_names.TEST_FILE.search(source.path) and not (is_labelled and not text and not old.text[:1].isdigit()):
        return True
    return text is not None and (text is not old.core or text.is_data or new.core.is_data)


def _says_little(edit: Edit) -> bool:
    """Another type, a cast, or arithmetic on plain values."""
    if any(_TYPE.search(outer.kind) for node in (edit.old, *edit.gone) for outer in (node, *node.ancestors())):
        return not any(leaf.text.lower() == "any" for leaf in edit.gone)
    if all(new.kind in _CASTS for _, new in edit.changes):
        return True
    if edit.new.called_name and not edit.gone and not edit.old.is_list:
        return False
    return (edit.old.is_list and not edit.old.is_element) or not any(
        leaf.is_name or leaf.is_element or (not leaf.text[:1].isdigit() and leaf.is_literal) for leaf in edit.old.walk()
    )


def _is_library_member(source: CodeFile, node: Node) -> bool:
    return node.member is not None and node.base is not None and not source.is_variable(node)

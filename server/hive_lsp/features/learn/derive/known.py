"""Recognises an edit of an API that the pack knows to be deprecated, unsafe or easy to misuse."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from hive_lsp.features.learn.derive.aligning import Pair
from hive_lsp.features.learn.derive.code_file import CodeFile
from hive_lsp.features.learn.derive.edits import TreeEdit
from hive_lsp.features.learn.derive.sites import Grade
from hive_lsp.features.learn.derive.tree import CodeNode

_MOST_WORDS = 7  # that went or came


class KnownMistakes(NamedTuple):
    """One table of `pack/known-mistakes.toml`."""

    always: Sequence[str] = ()
    unsafe: Sequence[str] = ()
    cures: Mapping[str, Sequence[str]] = {}
    options: Collection[str] = ()
    placebos: Collection[str] = ()

    def is_always_wrong(self, name: str) -> bool:
        return any(fnmatchcase(name, entry) for entry in (*self.always, *self.unsafe))

    def grade_of(self, before: CodeFile, after: CodeFile, edit: TreeEdit) -> Grade | None:
        """None if the edit mends none of them. It must keep every value, since a rewrite can take an API by chance."""
        came = [leaf for leaf in edit.came if leaf.is_name or not after.is_variable(leaf)]
        values = (n for n in edit.gone if n.is_free and before.is_bound(n))
        brought = {word for leaf in came for word in (leaf.key[0], _dotted(after, leaf))}
        if len(edit.gone + came) > _MOST_WORDS or any(values) or edit.wraps or not brought.isdisjoint(self.placebos):
            return None
        is_still_wrong = any(self.is_always_wrong(_dotted(after, node)) for node in edit.new.walk())
        for old, new in _subjects(edit):
            name = _dotted(before, old.callee or old)
            cures = (cure for entry, listed in self.cures.items() if fnmatchcase(name, entry) for cure in listed)
            is_given_up = self.is_always_wrong(name) and not is_still_wrong and _has_heir(after, edit, old, new)
            if is_given_up or not brought.isdisjoint(cures):
                return Grade.HARMFUL if any(fnmatchcase(name, entry) for entry in self.unsafe) else Grade.KNOWN
        return None

    def is_option_added_by(self, edit: TreeEdit) -> bool:
        return not edit.gone and any(leaf.is_name and leaf.text in self.options for leaf in edit.came)


def _has_heir(after: CodeFile, edit: TreeEdit, old: CodeNode, new: CodeNode) -> bool:
    """Whether the old API went, and what stands for it would do in other places too."""
    calls = [sum(leaf.is_called for leaf in side) for side in (edit.gone, edit.came)]
    is_new_logic = calls[1] > max(calls[0], 1)
    is_local = any(leaf.is_free and not leaf.is_name and after.is_bound(leaf) for leaf in edit.came)
    drops_a_number = any(leaf.is_number for leaf in edit.gone)
    if is_new_logic or is_local or drops_a_number or not any(map((old.callee or old).holds, edit.gone)):
        return False
    return bool(old.label or {"in", "="} & {*new.key} or (new not in edit.twins.values() and (new.base or new.callee)))


def _subjects(edit: TreeEdit) -> Iterator[Pair]:
    """The whole edit, and each changed name or option in it."""
    yield edit.old, edit.new
    for old, new in edit.changes:
        is_part = old.parent is not None and (old.parent.member or old.parent.label)
        yield (old.parent, new.parent) if is_part and old.parent and new.parent else (old, new)
        yield from ((item, new) for item in old.items if item.label and item not in edit.twins)


def _dotted(file: CodeFile, node: CodeNode) -> str:
    """`hashlib.md5` however it was imported, `.substr` on an object, or `shell=True`. Empty for other code."""
    if node.member:
        return f"{_dotted(file, node.member[0])}.{node.member[1].text}"
    if not node.is_free or file.is_bound(node):
        return "".join(node.key) if node.label else ""
    imported = file.imports[node.text].imported if node.text in file.imports else None
    return ".".join(filter(None, [imported.module.removeprefix("node:"), imported.member])) if imported else node.text

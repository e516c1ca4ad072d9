"""Recognises an edit of an API that the pack knows to be deprecated, unsafe or easy to misuse."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from hive_lsp.features.learn.derive.aligning import Pair
from hive_lsp.features.learn.derive.code_file import CodeFile
from hive_lsp.features.learn.derive.edits import TreeEdit
from hive_lsp.features.learn.derive.tree import CodeNode

_MOST_WORDS = 6  # that went or came


class KnownMistakes(NamedTuple):
    """One table of `pack/known-mistakes.toml`."""

    always: Sequence[str] = ()
    cures: Mapping[str, Sequence[str]] = {}
    options: Collection[str] = ()
    placebos: Collection[str] = ()

    def is_always_wrong(self, name: str) -> bool:
        return any(fnmatchcase(name, entry) for entry in self.always)

    def is_mended_by(self, before: CodeFile, after: CodeFile, edit: TreeEdit) -> bool:
        """The edit must be about the API and keep every value, since a rewrite can take one away by chance."""
        came = [leaf for leaf in edit.came if leaf.is_name or not after.is_variable(leaf)]
        values = (n for n in edit.gone if n.is_number or (n.is_free and before.is_bound(n)))
        if len(edit.gone + came) > _MOST_WORDS or any(values) or edit.wraps:
            return False
        brought = {word for leaf in came for word in (leaf.key[0], _dotted(after, leaf))}
        if not brought.isdisjoint(self.placebos):
            return False
        calls = [sum(leaf.is_called for leaf in side) for side in (edit.gone, edit.came)]  # one more is new logic
        is_portable = calls[1] <= max(calls[0], 1) and not any(
            leaf.is_free and not leaf.is_name and after.is_bound(leaf) for leaf in edit.came
        )
        is_given_up = is_portable and not any(self.is_always_wrong(_dotted(after, node)) for node in edit.new.walk())
        for old, new in _subjects(edit):
            name = _dotted(before, old.callee or old)
            cures = (cure for entry, listed in self.cures.items() if fnmatchcase(name, entry) for cure in listed)
            has_heir = (
                old.label or {"in", "="} & {*new.key} or (new not in edit.twins.values() and (new.base or new.callee))
            )
            has_gone = any(map((old.callee or old).holds, edit.gone))
            if (has_heir and has_gone and is_given_up and self.is_always_wrong(name)) or not brought.isdisjoint(cures):
                return True
        return False

    def is_option_added_by(self, edit: TreeEdit) -> bool:
        return not edit.gone and any(leaf.is_name and leaf.text in self.options for leaf in edit.came)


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

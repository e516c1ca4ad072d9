"""Writes Rust."""

import re
from collections.abc import Sequence

from hive_lsp.core.engine.fixing.tree import Node
from hive_lsp.core.engine.fixing.writers import layout
from hive_lsp.core.engine.fixing.writers.base import ImportingWriter
from hive_lsp.core.engine.fixing.writers.layout import Splice
from hive_lsp.core.syntax.imports import Import

_PRELUDE = re.compile(
    r"As(?:Mut|Ref)|Box|Clone|Copy|Default|Drop|\w*Iterator|Eq|Err|Extend|Fn\w*|(?:Try)?(?:From|Into)|None|Ok|Option|Ord"
    r"|Partial(?:Eq|Ord)|Result|Self|Send|Sized|Some|String|Sync|To(?:Owned|String)|Unpin|Vec|drop|(?:align|size)_of\w*"
)
_STANDARD_MODULES = re.compile("cmp|convert|env|fmt|fs|hint|io|iter|mem|process|ptr|slice|thread")
# A trait is used by every call of its methods, with no mention of its name.
_TRAITS = re.compile(
    r"\w+Ext|Borrow\w*|BufRead|Context|Debug|Deref\w*|Display|Error|FromStr|Hash(?:er)?|Read|Rng|Seek|Write"
)
_CAST_BEFORE_LESS = {"kind": "type_cast_expression", "precedes": {"regex": "^<<?$"}}


class RustWriter(ImportingWriter):
    separator = "::"
    has_qualified_names = True
    blank_names = ("", "_")
    has_tuples_of_one = True

    def syntax_error(self, tree: Node) -> str | None:
        return "`<` after a cast would start type arguments" if tree.has_match(_CAST_BEFORE_LESS) else None

    def is_misread(self, node: Node, old: Node) -> bool:
        """`a.f()` calls a method, and `(a.f)()` a field."""
        return _is_method(node) and not _is_method(old)

    def is_usable(self, statement: Node, name: str, at: int) -> bool:
        """A module does not see its parent's imports, unless it asks for them."""
        file = next(node for node in statement.ancestors() if not node.parent)
        modules = (node for node in file.covering(at, at).ancestors() if node.kind == "mod_item")
        return all(
            "use super::*" in module.text for module in modules if not module.start <= statement.start < module.end
        )

    def is_unbound(self, name: Node) -> bool:
        following = name.source[name.end : name.end + 2]
        if following == "::" and name.text[0].islower():
            # It may be another crate.
            return bool(_STANDARD_MODULES.fullmatch(name.text))
        is_in_macro = any(outer.kind in ("token_tree", "attribute") for outer in name.ancestors())
        return not (following.startswith("!") or is_in_macro or _PRELUDE.fullmatch(name.text))

    def statement(self, imported: Import, file: Node, path: str) -> str:
        return f"use {'::'.join([*imported.names[:-1], _item(imported)])};"

    def add_import(self, file: Node, statement: str, imported: Import, others: Sequence[Node], at: int) -> Splice:
        around = file.covering(at, at)
        module = next(n for n in (around, *around.ancestors()) if not n.parent or n.parent.kind == "mod_item")
        uses = [other for other in others if other.parent is module and _is_plain(other)]
        for use in uses:
            if use.text.startswith(f"use {'::'.join(imported.names[:-1])}::{{") and use.items[0].items[-1].items:
                return layout.item_among(use.items[0].items[-1].items, _item(imported), _name_order)
        if uses:
            same_crate = [use for use in uses if use.text.startswith(f"use {imported.names[0]}::")]
            return layout.line_among(same_crate or uses, statement, str)
        first = next(item for item in module.items if "attribute" not in item.kind)
        inner = [child for child in module.children if child.end <= first.start and child.text[:3] in ("//!", "#![")]
        if inner:
            return layout.line_below(inner[-1], statement, apart=True)
        return layout.line_above(first, statement, empty_lines=1)

    def remove_import(self, statement: Node, imported: Import, path: str) -> Splice | None:
        # `use super::*` in another file of the crate may rest on it, but the compiler then says so at once.
        if not _is_plain(statement) or _TRAITS.fullmatch(imported.names[-1]):
            return None
        leaves = (node for node in statement.within(*statement.range) if not node.children)
        names = [node for node in leaves if node.text == imported.local and not node.source.startswith("::", node.end)]
        for node in (names[-1], *names[-1].ancestors()) if names else ():
            if node is statement:
                return layout.without_line(statement)
            if node.parent and node.parent.kind == "use_list" and len(node.parent.items) > 1:
                return layout.without_item(node)
        return None


def _is_method(node: Node) -> bool:
    return node.kind == "field_expression" and node.parent is not None and node.parent.kind == "call_expression"


def _item(imported: Import) -> str:
    return imported.names[-1] + (f" as {imported.local}" if imported.local != imported.names[-1] else "")


def _is_plain(use: Node) -> bool:
    """Neither public nor under a condition."""
    return use.text.startswith("use") and not use.source[: use.start].rstrip().endswith(")]")


def _name_order(name: str) -> tuple[bool, bool, str]:
    """rustfmt's order: `self`, functions and modules, and then types."""
    return name != "self", name[0].isupper(), name


WRITER = RustWriter()

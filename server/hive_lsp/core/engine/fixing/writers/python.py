"""Writes Python."""

import builtins
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from itertools import takewhile

from hive_lsp.core.engine.fixing.model import Withheld
from hive_lsp.core.engine.fixing.tree import Node, Range
from hive_lsp.core.engine.fixing.writers import layout
from hive_lsp.core.engine.fixing.writers.base import ImportingWriter
from hive_lsp.core.engine.fixing.writers.layout import Splice
from hive_lsp.core.syntax.imports import Import

# Importing one of these standard packages does not load its modules.
_LAZY_PACKAGES = re.compile(
    "collections|concurrent|ctypes|curses|dbm|email|encodings|html|http|importlib|logging|multiprocessing|tkinter"
    "|unittest|urllib|wsgiref|xml|xmlrpc"
)
_OTHER_PACKAGES = 2  # among the sections of imports
_GENERIC = re.compile(r"(?:\w+\.)?(?:(?:[A-Z][a-z]\w*|dict|list|set|tuple|type)\[|(?:cast|NewType|TypeVar)\()")
_NAMES_A_TYPE = re.compile(r"[\w.]+(?: ?[\[\],|]+ ?[\w.]*)*")


class PythonWriter(ImportingWriter):
    filler = "pass"
    blocks_may_be_empty = False
    has_tuples_of_one = True
    imports_members = True

    def syntax_error(self, tree: Node) -> str | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(tree.source, "fix", "exec", dont_inherit=True)
        except SyntaxError as error:
            return re.sub(r" \(detected at.*| on line \d+", "", error.msg)
        except (ValueError, RecursionError, MemoryError) as error:
            return type(error).__name__
        return None

    def merges_with_parent(self, node: Node) -> bool:
        """`a or b or c` is one operation on three operands, and `f"{a := 1}"` is `a` with a format."""
        if node.kind == "named_expression" and node.parent and node.parent.kind == "interpolation":
            return True
        signs = [each.field("operator") for each in (node, node.parent) if each and each.kind == "boolean_operator"]
        return len(signs) == 2 and len({sign.kind for sign in signs if sign}) == 1

    def requoted(self, tree: Node, written: Range) -> str:
        """Before Python 3.12, a string inside an f-string must have the other quotes."""
        text = list(tree.source[written[0] : written[1]])
        for string in (node for node in tree.within(*written) if node.kind == "string"):
            taken = {outer.children[-1].text for outer in string.ancestors() if outer.kind == "string"}
            if (quote := string.children[-1].text) in taken:
                other = {"'": '"', '"': "'"}.get(quote)
                if not other or other in taken or other in string.text:
                    raise Withheld("its quotes would end the f-string around it")
                text[string.children[0].end - 1 - written[0]] = text[string.end - 1 - written[0]] = other
        return "".join(text)

    def is_unbound(self, name: Node) -> bool:
        # `gettext.install` makes `_` a built-in.
        return not (hasattr(builtins, name.text) or re.fullmatch(r"_|__\w+__", name.text))

    def is_usable(self, statement: Node, name: str, at: int) -> bool:
        conditions = (outer.field("condition") for outer in statement.ancestors() if outer.kind == "if_statement")
        return not any(condition and "TYPE_CHECKING" in condition.text for condition in conditions)

    def may_not_run(self, statement: Node, at: int) -> bool:
        branches = (outer for outer in statement.ancestors() if outer.parent and outer.parent.kind == "if_statement")
        return any(not branch.start <= at < branch.end for branch in branches)

    def reaches(self, existing: Import, wanted: Import, is_last: bool) -> bool:
        """A module that is not loaded is no attribute of its package."""
        loaded = existing.names + existing.submodules
        needed = wanted.names[:-1] if wanted.is_member else wanted.names + wanted.submodules
        if loaded[: len(needed)] != needed:
            return loaded == ("os",)
        is_plain_module = loaded[0] in sys.stdlib_module_names and not _LAZY_PACKAGES.fullmatch(".".join(needed))
        return len(loaded) > len(needed) or not wanted.is_member or is_last or is_plain_module

    def other_ways(self, wanted: Import) -> Iterator[Import]:
        if wanted.is_member and len(wanted.names) == 2 and not wanted.file:
            yield Import(wanted.names[0], wanted.names[:1])
        names = wanted.names + wanted.submodules
        alias = "_".join(names[-2:]) if len(names) > 1 else f"{names[0]}_module"
        yield wanted._replace(local=alias, names=names, submodules=())

    def statement(self, imported: Import, file: Node, path: str) -> str:
        if imported.is_member:
            return f"from {imported.module} import {_item(imported)}"
        has_alias = not imported.submodules and (imported.local,) != imported.names
        return f"import {imported.module}" + (f" as {imported.local}" if has_alias else "")

    def add_import(self, file: Node, statement: str, imported: Import, others: Sequence[Node], at: int) -> Splice:
        for other in others if imported.is_member else ():
            module = other.field("module_name")
            takes_more = other.parent is file and other.end <= at and not other.text.endswith("*")
            if module and module.text == imported.module and takes_more:
                return layout.item_among(other.items[1:], _item(imported), _name_order)
        body = file.items[_has_docstring(file) :]
        path_edits = [node for node in body if node.end <= at and _edits_the_path(node)]
        if path_edits and _section(statement) == _OTHER_PACKAGES:
            # The package may be found only from there on.
            body = body[body.index(path_edits[-1]) + 1 :]
            if "import" not in body[0].kind:
                return layout.line_below(path_edits[-1], statement, apart=True)
        leading = list(takewhile(lambda node: "import" in node.kind and node.end <= at, body))
        if same := [node for node in leading if _section(node.text) == _section(statement)]:
            return layout.line_among(same, statement, lambda line: (line.startswith("from"), line.lower()))
        if earlier := [node for node in leading if _section(node.text) < _section(statement)]:
            return layout.line_below(earlier[-1], statement, apart=True)
        if _has_docstring(file) and not leading:
            return layout.line_below(file.items[0], statement, apart=True)
        return layout.line_above(body[0], statement, empty_lines=2 if "definition" in body[0].kind else 1)

    def remove_import(self, statement: Node, imported: Import, path: str) -> Splice | None:
        parent = statement.parent
        assert parent
        line = statement.source[statement.start :].split("\n", statement.text.count("\n") + 1)[:-1]
        is_exported = path.endswith("__init__.py") or "noqa" in "".join(line)
        is_conditional = parent.parent and (parent.parent.kind != "function_definition" or len(parent.items) == 1)
        items = statement.items[1:] if statement.field("module_name") else statement.items
        written = _item(imported) if imported.is_member else self.statement(imported, statement, path)[len("import ") :]
        # `import a as a` is how a stub or a typed package exports a name, and is not found here.
        item = next((item for item in items if item.text.split() == written.split()), None)
        if is_exported or is_conditional or not item:
            return None
        return layout.without_item(item) if len(items) > 1 else layout.without_line(statement)

    def is_use(self, word: Node, name: str) -> bool:
        if word.is_comment:
            return bool(re.match(r"#\s*type:", word.text))
        if word.kind == "string_content":
            holders = (outer for outer in word.ancestors() if not outer.is_block and outer.parent)
            is_listed = any(_takes_types(outer) or outer.text.startswith("__all__") for outer in holders)
            return is_listed and bool(_NAMES_A_TYPE.fullmatch(word.text))
        return not (word.parent and word.parent.kind == "keyword_argument" and word.parent.start == word.start)


def _takes_types(node: Node) -> bool:
    """An annotation, or the likes of `Optional["a.B"]` and `TypeVar("T", bound="a.B")`."""
    return node.kind == "type" or (node.kind in ("subscript", "call") and bool(_GENERIC.match(node.text)))


def _item(imported: Import) -> str:
    return imported.names[-1] + (f" as {imported.local}" if imported.local != imported.names[-1] else "")


def _edits_the_path(statement: Node) -> bool:
    return "definition" not in statement.kind and bool(re.search(r"\bsys\.path\b|\baddsitedir\(", statement.text))


def _has_docstring(file: Node) -> bool:
    return bool(file.items) and [item.kind for item in file.items[0].items] == ["string"]


def _section(statement: str) -> int:
    """isort's groups: the future, the standard library, other packages, and relative imports."""
    package = statement.split()[1].partition(".")[0].rstrip(",")
    if package in sys.stdlib_module_names:
        return 0 if package == "__future__" else 1
    return _OTHER_PACKAGES if package else 3


def _name_order(name: str) -> tuple[bool, bool, str]:
    """isort's order: constants, classes, and then the rest."""
    return not name.split()[0].isupper(), not name[0].isupper(), name.lower()


WRITER = PythonWriter()

"""Writes JavaScript and TypeScript."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from hive_lsp.core.engine.fixing.tree import Node, parse
from hive_lsp.core.engine.fixing.writers import layout
from hive_lsp.core.engine.fixing.writers.base import ImportingWriter
from hive_lsp.core.engine.fixing.writers.layout import Splice
from hive_lsp.core.syntax.imports import Import

# Node's modules that are no globals. Any other name may be a global, of the platform or of the page.
_NODE_MODULES = re.compile("child_process|dns|fs|http|http2|https|net|os|path|querystring|readline|tls|util|zlib")
_LIST_KINDS = ("named_imports", "object_pattern")
_FUNCTION_KINDS = "arrow_function function_declaration function_expression generator_function method_definition"
_FUNCTION = {"any": [{"kind": kind} for kind in (*_FUNCTION_KINDS.split(), "generator_function_declaration")]}


def _binary(signs: str, **more: object) -> dict[str, object]:
    return {"kind": "binary_expression", "all": [{"has": {"field": "operator", "regex": f"^({signs})$"}}], **more}


class _UnseenError(NamedTuple):
    """What the grammar lets pass, or reads otherwise than the language does."""

    message: str
    sign: str  # a regex that finds something in any code that has the error
    rule: dict[str, object]  # for ast-grep


_ASSIGNMENT = [{"kind": "assignment_expression"}, {"kind": "augmented_assignment_expression"}]
_UNSEEN_ERRORS = (
    _UnseenError(
        "`??` needs brackets beside `||` and `&&`",
        r"\?\?",
        {"any": [_binary(r"\?\?", has=_binary(r"\|\||&&")), _binary(r"\|\||&&", has=_binary(r"\?\?"))]},
    ),
    _UnseenError(
        "the left side of `**` needs brackets",
        r"\*\*",
        _binary(r"\*\*", has={"field": "left", "any": [{"kind": "unary_expression"}, {"kind": "await_expression"}]}),
    ),
    _UnseenError(
        "`await` outside an async function",
        "await",
        {
            "kind": "await_expression",
            "inside": {**_FUNCTION, "not": {"regex": r"^(\w+\s+)*async\b"}, "stopBy": _FUNCTION},
        },
    ),
    _UnseenError(
        "`?.` cannot be assigned to", r"\?\.", {"any": _ASSIGNMENT, "has": {"field": "left", "regex": r"^[^\[(]*\?\."}}
    ),
    _UnseenError(
        "an assignment needs brackets here",
        "=",
        {"any": _ASSIGNMENT, "inside": {"any": [{"kind": "binary_expression"}, {"kind": "unary_expression"}]}},
    ),
    _UnseenError(
        "`let` and `const` cannot stand here",
        "let|const",
        {
            "kind": "lexical_declaration",
            "follows": {"any": [{"kind": "parenthesized_expression"}, {"regex": r"^(\)|else|do|default)$"}]},
        },
    ),
    _UnseenError(
        "a function or a class would be read as a declaration",
        "function|class",
        {"kind": "expression_statement", "regex": r"^((async\s+)?function|class)[\s(*{]"},
    ),
    _UnseenError(
        "an object would be read as a block",
        r"\{",
        {
            "any": [
                {"kind": "expression_statement", "regex": r"^\{"},
                {
                    "kind": "arrow_function",
                    "has": {"field": "body", "regex": r"^\{", "not": {"kind": "statement_block"}},
                },
            ]
        },
    ),
)


class ScriptWriter(ImportingWriter):
    imports_members = True

    def syntax_error(self, tree: Node) -> str | None:
        # Compiling a rule takes far longer than looking for its sign.
        suspected = (error for error in _UNSEEN_ERRORS if re.search(error.sign, tree.source))
        return next((error.message for error in suspected if tree.has_match(error.rule)), None)

    def is_misread(self, node: Node, old: Node) -> bool:
        """`() => {a}` returns nothing, and `() => ({a})` an object."""
        is_body = node.kind == "statement_block" and node.parent and node.parent.kind == "arrow_function"
        return bool(is_body) and not old.is_block and not parse(f"({node.text})", "tsx").count_errors()

    def is_unbound(self, name: Node) -> bool:
        return bool(_NODE_MODULES.fullmatch(name.text)) and name.source.startswith(".", name.end)

    def is_usable(self, statement: Node, name: str, at: int) -> bool:
        as_type = rf"[{{,]\s*type\s+(?:[\w$]+\s+as\s+)?{re.escape(name)}\s*[,}}]"
        return _imports_values(statement) and not re.search(as_type, statement.text)

    def reaches(self, existing: Import, wanted: Import, is_last: bool) -> bool:
        """A default export is not the module, except in Node's own."""
        is_default, wants_default = existing.names == ("default",), wanted.names == ("default",)
        if wanted.is_member and is_default:
            return existing.file.startswith("node:") or bool(_NODE_MODULES.fullmatch(existing.file))
        return not (wants_default and is_last and not existing.names)

    def other_ways(self, wanted: Import) -> Iterator[Import]:
        module = re.findall(r"[A-Za-z]\w*", wanted.file)[-1:]
        yield wanted._replace(local="".join(module) + wanted.local[0].upper() + wanted.local[1:])

    def statement(self, imported: Import, file: Node, path: str) -> str:
        source = file.source
        example = re.search(r"""(?m)(?:\bfrom |^import |\brequire\()(["'])[^"'\n]*["']\)?(;?)""", source)
        quote = example[1] if example else "'" if source.count("'") > source.count('"') else '"'
        ending = example[2] if example else ";" if re.search(r"(?m);\s*$", source) else ""
        module = quote + imported.file + quote
        if _is_commonjs(file, path, imported):
            binding = f"{{ {_item(imported, ': ')} }}" if imported.is_member else imported.local
            return f"const {binding} = require({module}){ending}"
        space = "" if re.search(r"(?m)^import \{\w", source) else " "
        binding = imported.local if imported.names else f"* as {imported.local}"
        binding = f"{{{space}{_item(imported, ' as ')}{space}}}" if imported.is_member else binding
        return f"import {binding} from {module}{ending}"

    def add_import(self, file: Node, statement: str, imported: Import, others: Sequence[Node], at: int) -> Splice:
        others = [other for other in map(_whole, others) if other.parent is file and other.end <= at]
        same_module = re.compile(rf"""["'](?:node:)?{re.escape(imported.file.removeprefix("node:"))}["']\)?;?$""")
        for other in others if imported.is_member else ():
            names = _list_in(other) if _imports_values(other) and same_module.search(other.text) else None
            if names and names.items and names.items[-1].kind != "rest_pattern":
                return layout.item_among(names.items, _item(imported, " as " if "import" in names.kind else ": "))
        opening = list(takewhile(lambda node: node in others or _is_directive(node), file.items))
        if opening:
            return layout.line_below(opening[-1], statement, apart=opening[-1] not in others)
        return layout.line_above(file.items[0], statement, empty_lines=1)

    def remove_import(self, statement: Node, imported: Import, path: str) -> Splice | None:
        whole = _whole(statement)
        # The classic JSX transform calls `React` where no text says so.
        if whole.kind == "export_statement" or (imported.local == "React" and re.search("</|/>", whole.source)):
            return None
        nodes = whole.within(*whole.range)
        name = [node for node in nodes if node.text == imported.local and not node.children and node.parent][-1]
        # The smallest thing around the name that has a neighbour in its list goes. If none has, the statement does.
        for node in (name, *name.ancestors()):
            if node is whole:
                break
            if node.parent and any(child.kind == "," for child in node.parent.children) and len(node.parent.items) > 1:
                return layout.without_item(node)
        return layout.without_line(whole)

    def is_use(self, word: Node, name: str) -> bool:
        if word.is_comment:
            return bool(re.search(rf"\{{[^{{}}\n]*{re.escape(name)}|@jsx", word.text))
        return word.kind not in ("property_identifier", "string_fragment", "jsx_text", "regex_pattern")


def _imports_values(statement: Node) -> bool:
    return not re.match(r"export\b|import\s+type\s+(?!from\b)", statement.text)


def _item(imported: Import, renaming: str) -> str:
    return imported.names[-1] + (renaming + imported.local if imported.local != imported.names[-1] else "")


def _whole(statement: Node) -> Node:
    """The statement that an import or a `require` is, or is part of."""
    return next(node for node in (statement, *statement.ancestors()) if not node.parent or node.parent.is_block)


def _list_in(statement: Node) -> Node | None:
    return next((node for node in statement.within(*statement.range) if node.kind in _LIST_KINDS), None)


def _is_directive(node: Node) -> bool:
    """The shebang and `"use client"` must stay first."""
    return node.kind == "hash_bang_line" or [item.kind for item in node.items] == ["string"]


def _is_commonjs(file: Node, path: str, imported: Import) -> bool:
    if any(item.kind in ("import_statement", "export_statement") for item in file.items):
        return False
    if path.endswith(".cjs") or re.search(r"\brequire\(|\bmodule\.exports\b|\bexports\.", file.source):
        return not path.endswith((".mjs", ".ts", ".tsx", ".mts"))
    return path.endswith(".js") and imported.names == ("module.exports",)


WRITER = ScriptWriter()

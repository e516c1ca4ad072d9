"""JavaScript and TypeScript."""

import re
from collections.abc import Iterator

from hive_lsp.core.syntax.dialects.base import TYPE_HEAD, Dialect
from hive_lsp.core.syntax.dialects.ecmascript_meaning import ScriptNaming, ScriptSpelling
from hive_lsp.core.syntax.imports import DEFAULT_EXPORTS, Import

_MODULE = r"""(?:\bfrom|^import|\b(?P<call>require|import)\s*\()\s*["'`](?P<file>[^"'`]+)["'`]\)?(?:\.([\w$]+))?"""


class JavaScript(Dialect):
    spelling = ScriptSpelling()
    naming = ScriptNaming()
    queries: tuple[str, ...] = ("ecmascript", "javascript", "jsx")
    heads = (
        ("function", rb"function[ *]+(?P<name>NAME)"),
        ("class", TYPE_HEAD),
        ("type", rb"type +(?P<name>NAME) *[=<]"),
        ("function", rb"(?:const|let|var) +(?P<name>NAME) *= *(?:async *)?(?:function\b|\(|NAME *=>)"),
        ("constant", rb"const +(?P<name>NAME) *[=:]"),
        ("member", rb"(?:[gs]et +)?(?P<name>NAME) *\((?!.*; *$)"),
    )
    values_hold_members = True
    methods_need_class = True
    late_binding = True
    default_exports = True
    module_layout = "paths"
    value_in_making = rb"(?!)"  # a name holds in its own initial value

    def _read_import(self, statement: str) -> Iterator[Import]:
        match = re.search(_MODULE, statement)
        if not match:
            return
        call, file, member = match.groups()
        clause = re.sub(
            r"^(?:import|export|const|let|var)\b(?:\s+type\b(?=\s*[^\s,]))?", "", statement[: match.start()]
        )
        outside, _, braces = clause.partition("{")
        members = re.findall(
            r"(?:\btype\s+(?!as\b))?([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?", braces.partition("}")[0]
        )
        wholes = re.findall(r"(\*\s*as\s+)?([\w$]+)", outside.partition("=")[0].partition(":")[0])
        for name, alias in members:
            yield Import(alias or name, (name,), file, is_member=name not in DEFAULT_EXPORTS)
        for star, name in wholes:
            if member:
                yield Import(name, (member,), file, is_member=member not in DEFAULT_EXPORTS)
            else:
                yield Import(name, () if star else ("module.exports" if call == "require" else "default",), file)
        if not members and not wholes:
            yield Import("", (), file)


class TypeScript(JavaScript):
    queries = ("ecmascript", "typescript")


class Tsx(JavaScript):
    queries = ("ecmascript", "typescript", "jsx")

"""Shell scripts."""

import re
from collections.abc import Iterator

from hive_lsp.core.syntax.dialects.base import Dialect
from hive_lsp.core.syntax.imports import Import

# Whatever computes the folder, the path ends in plain text.
_PATH_END = r"""(?<![\w$.-])[\w.-][\w./-]{0,255}+(?=["']?(?:\s|$))"""


class Bash(Dialect):
    heads = (("function", rb"function +(?P<name>[\w:.-]+)"), ("function", rb"(?P<name>[\w:.-]+) *\(\)"))
    accessors = ()
    names_are_words = True
    unbound_names = "package"
    calls_ignore_variables = True
    quotes_decide_escapes = True

    def _read_import(self, statement: str) -> Iterator[Import]:
        if paths := re.findall(_PATH_END, statement.partition(" ")[2]):
            yield Import("", (), next((path for path in paths if "." in path), paths[-1]))

"""Python."""

import re
from collections.abc import Iterator

from hive_lsp.core.syntax.dialects.base import Dialect
from hive_lsp.core.syntax.imports import WILDCARD, Import


class Python(Dialect):
    heads = (
        ("function", rb"def +(?P<name>NAME)"),
        ("class", rb"class +(?P<name>NAME)"),
        ("constant", rb"(?P<name>[A-Z][A-Z\d_]*) *(?::[^=\n]{1,80})?=(?!=)"),
    )
    blocks_by_indentation = True
    class_body_is_code = True
    late_binding = True
    value_in_making = rb"\s*"
    from_imports = True
    docstrings = True
    # The grammar reads an annotation as a type, but as an expression once it is wrapped in parentheses.
    layout_nodes = frozenset({"type", "generic_type", "type_parameter", "subscript"})

    def _read_import(self, statement: str) -> Iterator[Import]:
        code = re.sub(r"#.*|\\\n", " ", statement)
        match = re.match(r"(?s)(?:from\s*+(\.*+)\s*+([\w.$]*?)\s*+)?\bimport\b(.*)", code)
        if not match:
            return
        dots, module, items = match.groups()
        for name, alias in re.findall(r"([\w.$]+|\*)(?:\s+as\s+([\w$]+))?", items):
            names = tuple(filter(None, f"{module or ''}.{name.strip('*')}".split(".")))
            if module is None and not alias:
                yield Import(names[0] if names else "", names[:1], submodules=names[1:])
            else:
                yield Import(alias or name, names, dots or "", is_member=module is not None and name != WILDCARD)

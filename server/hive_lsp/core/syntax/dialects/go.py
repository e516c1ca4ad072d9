"""Go."""

import re
from collections.abc import Iterator

from hive_lsp.core.syntax.dialects.base import Dialect
from hive_lsp.core.syntax.imports import WILDCARD, Import


class Go(Dialect):
    heads = (
        ("function", rb"func *(?:\((?:NAME +)?\*?(?P<owner>NAME)[^)\n]{0,80}\))? (?P<name>NAME) *(?:[(\[]|$)"),
        ("type", rb"type +(?P<name>NAME)"),
        ("constant", rb"const +(?P<name>NAME)"),
    )
    receivers = True
    embedded_structs = True
    literal_keys_may_be_constants = True
    unbound_names = "package"
    packages_are_folders = True
    unbound_may_be_variable = True

    def _read_import(self, statement: str) -> Iterator[Import]:
        specs = re.findall(r"""([\w.$]*)[ \t]*["`]([^"`]+)["`]""", re.sub(r"^import\b", "", statement))
        for alias, file in specs:
            yield Import(WILDCARD if alias == "." else alias or _package_name(file), (), file)


def _package_name(path: str) -> str:
    """The name that the package at an import path has by convention: `yaml` for `gopkg.in/yaml.v3`."""
    folder = re.sub(r"/v([2-9]|\d\d)$|\.v\d+$", "", path).rpartition("/")[2]
    return re.sub(r"^go[-.]|[-.]go$", "", folder).replace("-", "")

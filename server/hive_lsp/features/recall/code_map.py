"""Where things are defined, read from the work tree when asked, so that there is no index to go stale."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_lsp.core.engine.scope import is_scanned, matches_any
from hive_lsp.core.syntax.definitions import Definition, definitions, symbol_name
from hive_lsp.core.syntax.languages import grammar_for
from hive_lsp.repo.git import Repo
from hive_lsp.repo.sides import source_texts
from hive_lsp.repo.trees import WorkTree


class MappedFile(NamedTuple):
    path: str
    definitions: list[Definition]


def code_map(repo: Repo, paths: Sequence[str] = (), file: str = "", symbol: str = "") -> Iterator[MappedFile]:
    """Lazily, the shallowest first. `file` and `symbol` are parts of a path and of a name, in any letter case."""
    tree, wanted = WorkTree(repo), symbol.casefold().replace("::", ".").replace("#", ".").removesuffix("()")
    name = symbol_name(wanted) if wanted else ""
    files = [path for path in tree.files() if file.casefold() in path.casefold() and matches_any(paths or ("",), path)]
    for path in sorted(filter(is_scanned, files), key=lambda path: (path.count("/"), path)):
        text = source_texts(tree.read([path])).get(path, "") if grammar_for(path) else ""
        if text and name in text.casefold():
            found = [one for one in definitions(path, text) if wanted in one.qualified_name.casefold()]
            if listed := [one for one in found if wanted or one.kind != "field"]:
                yield MappedFile(path, listed)

"""Writes Go."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hive_lsp.core.engine.fixing.tree import Node
from hive_lsp.core.engine.fixing.writers import layout
from hive_lsp.core.engine.fixing.writers.base import ImportingWriter
from hive_lsp.core.engine.fixing.writers.layout import Splice
from hive_lsp.core.syntax.imports import Import

_DOT = re.compile(r"[ \t]*\.")
# Any other name may be declared in another file of the package.
_STANDARD_PACKAGES = re.compile(
    "atomic|base64|big|binary|bits|bufio|bytes|cmp|context|csv|errors|exec|filepath|flag|fmt|fs|gzip|hex|hmac|html|http"
    "|httptest|io|ioutil|iter|json|log|maps|math|net|netip|os|path|rand|reflect|regexp|runtime|sha256|signal|slices"
    "|slog|sort|sql|strconv|strings|subtle|sync|syscall|template|testing|time|tls|unicode|unsafe|url|utf8|x509|xml"
)


class GoWriter(ImportingWriter):
    unused_variables_fail = True
    blank_names = ("", "_")

    def is_unbound(self, name: Node) -> bool:
        return bool(_STANDARD_PACKAGES.fullmatch(name.text) and re.match(r"\.[A-Z]", name.source[name.end :]))

    def other_ways(self, wanted: Import) -> Iterator[Import]:
        folders = re.findall(r"[a-z]\w*", wanted.file.lower())
        yield wanted._replace(local=(folders[-2] if len(folders) > 1 else "std") + wanted.local)

    def statement(self, imported: Import, file: Node, path: str) -> str:
        is_own_name = re.sub(r"[/.]v\d+$", "", imported.file).rpartition("/")[2] == imported.local
        return f'import "{imported.file}"' if is_own_name else f'import {imported.local} "{imported.file}"'

    def add_import(self, file: Node, statement: str, imported: Import, others: Sequence[Node], at: int) -> Splice:
        # The comment above `import "C"` is C code, and must stay where it is.
        declarations = [item for item in file.items if item.kind == "import_declaration" and '"C"' not in item.text]
        lists = [d.items[0] for d in declarations if d.items[0].kind == "import_spec_list" and "\n" in d.text]
        specs = [spec for specs in lists for spec in specs.items]
        if not specs and declarations:
            return layout.line_among(declarations, statement, _path_in)
        if not specs:
            package = next((item for item in file.items if item.kind == "package_clause"), None)
            return layout.line_below(package, statement, apart=True) if package else Splice(0, 0, f"{statement}\n\n")
        spec = statement.removeprefix("import ")
        if same := [other for other in specs if _is_standard(other.text) == _is_standard(spec)]:
            return layout.line_among(_nearest_group(same, spec), spec, _path_in)
        if _is_standard(spec):
            return layout.line_above(specs[0], spec, empty_lines=1)
        return layout.line_below(specs[-1], spec, apart=True)

    def remove_import(self, statement: Node, imported: Import, path: str) -> Splice | None:
        specs = [node for node in statement.within(*statement.range) if node.kind == "import_spec"]
        spec = next(spec for spec in specs if _path_in(spec.text) == imported.file)
        declaration = next(node for node in spec.ancestors() if node.kind == "import_declaration")
        is_alone = spec.parent is declaration or (spec.parent and len(spec.parent.items) == 1)
        return layout.without_line(declaration if is_alone else spec)

    def is_use(self, word: Node, name: str) -> bool:
        return word.kind in ("identifier", "package_identifier") and bool(_DOT.match(word.source, word.end))


def _path_in(spec: str) -> str:
    return re.split('["`]', spec)[1]


def _is_standard(spec: str) -> bool:
    return "." not in _path_in(spec).partition("/")[0]


def _nearest_group(specs: Sequence[Node], new: str) -> list[Node]:
    """gofmt sorts each run of lines on its own. This is the run whose paths start most like the new one."""
    groups = [[specs[0]]]
    for previous, spec in pairwise(specs):
        if "\n\n" in spec.source[previous.end : spec.start]:
            groups.append([])
        groups[-1].append(spec)
    folders = _path_in(new).split("/")

    def likeness(spec: Node) -> int:
        return sum(a == b for a, b in zip(_path_in(spec.text).split("/"), folders, strict=False))

    return max(groups, key=lambda group: max(map(likeness, group)))


WRITER = GoWriter()

"""Writes Java."""

import re
from collections.abc import Sequence

from hive_lsp.core.engine.fixing.tree import Node
from hive_lsp.core.engine.fixing.writers import layout
from hive_lsp.core.engine.fixing.writers.base import ImportingWriter
from hive_lsp.core.engine.fixing.writers.layout import Splice
from hive_lsp.core.syntax.imports import Import

# The JDK's classes that need an import. Any other name may be a class of the file's own package.
_JDK_CLASSES = re.compile(
    "ArrayDeque|ArrayList|Arrays|Base64|BigDecimal|BigInteger|Collections|Collectors|Comparator|ConcurrentHashMap"
    "|Duration|Files|HashMap|HashSet|Instant|List|LocalDate|LocalDateTime|Locale|Map|Objects|Optional|Path|Paths|Pattern"
    "|SecureRandom|Set|StandardCharsets|Stream|ThreadLocalRandom|TimeUnit|URI|UUID|ZoneId|ZoneOffset"
)


class JavaWriter(ImportingWriter):
    has_qualified_names = True

    def is_unbound(self, name: Node) -> bool:
        return bool(_JDK_CLASSES.fullmatch(name.text))

    def statement(self, imported: Import, file: Node, path: str) -> str:
        is_static = len(imported.names) > 1 and imported.names[-2][0].isupper() and not _is_class(imported.names[-1])
        return f"import {'static ' if is_static else ''}{'.'.join(imported.names)};"

    def add_import(self, file: Node, statement: str, imported: Import, others: Sequence[Node], at: int) -> Splice:
        if same := [other for other in others if _is_static(other.text) == _is_static(statement)]:
            return layout.line_among(same, statement, lambda line: line.rstrip(";"))
        above = [*(item for item in file.items if item.kind == "package_declaration"), *others]
        if above:
            return layout.line_below(above[-1], statement, apart=True)
        return layout.line_above(file.items[0], statement, empty_lines=1)

    def remove_import(self, statement: Node, imported: Import, path: str) -> Splice:
        return layout.without_line(statement)

    def is_use(self, word: Node, name: str) -> bool:
        is_linked = word.is_comment and re.search(rf"@(?:link\w*|see|throws)\s+{re.escape(name)}\b", word.text)
        return bool(is_linked) or super().is_use(word, name)


def _is_class(name: str) -> bool:
    return name[0].isupper() and not name.isupper()


def _is_static(statement: str) -> bool:
    return statement.split()[1] == "static"


WRITER = JavaWriter()

"""The files that no longer spell a name that is anchored in them, and so may hold a renamed definition."""

from collections.abc import Mapping

from hive_lsp.core.syntax.definitions import symbol_name
from hive_lsp.features.lessons.anchored_code import Code
from hive_lsp.repo.disk_changes import DiskChanges

SymbolsByFile = Mapping[str, tuple[str, ...]]


class ForsakenFiles:
    """It reads each file once, and again only when the file or its anchors change. Any thread may ask."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._answers: dict[str, tuple[tuple[str, ...], bool]] = {}

    def forget(self, changes: DiskChanges) -> None:
        self._answers = {path: answer for path, answer in list(self._answers.items()) if not changes.covers(path)}

    def unread(self, anchored: SymbolsByFile) -> list[str]:
        answers = self._answers
        return [path for path, symbols in anchored.items() if path not in answers or answers[path][0] != symbols]

    def read(self, anchored: SymbolsByFile) -> None:
        # What is read while `forget` runs goes into the mapping that it replaces, and is lost with it.
        answers = self._answers
        for path in self.unread(anchored):
            text, symbols = self._code.text(path), anchored[path]
            answers[path] = symbols, bool(text) and any(symbol_name(symbol) not in text for symbol in symbols)

    def known(self, anchored: SymbolsByFile) -> list[str]:
        return [path for path, (_, is_forsaken) in list(self._answers.items()) if is_forsaken and path in anchored]

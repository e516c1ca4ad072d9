"""Counts the files in a sensor's scope that it cannot read."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from hive_lsp.core.engine.kinds import kind_of, text_kind_of
from hive_lsp.core.engine.reading import grammar_for_code
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scanner import probe_for
from hive_lsp.core.engine.scope import is_scanned
from hive_lsp.core.memory.span import decode
from hive_lsp.core.syntax.embedded import code_in, is_notebook, languages_inside, unfolded
from hive_lsp.core.syntax.embedded.notebook import why_unreadable
from hive_lsp.core.syntax.embedded.pieces import Piece
from hive_lsp.core.syntax.file_kinds import is_document
from hive_lsp.core.syntax.languages import extension_of
from hive_lsp.core.text.terminal import plural
from hive_lsp.repo.trees import Tree

_MOST_TYPES = 5


class Readability:
    """Opens a file only where its name does not tell its language, and then once for all sensors."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._first_line = cache(lambda path: self._text(path)[:200])
        self._scripts = cache(self._scripts_in)

    def can_read(self, rule: Rule, path: str) -> bool:
        if not rule.sensor or rule.sensor.kind != "ast":
            return bool(probe_for(rule, path))
        if not probe_for(rule, path, "" if extension_of(path) else self._first_line(path)):
            return False
        scripts = self._scripts(path) if languages_inside(path) else []
        is_for_an_aside = any(grammar_for_code(rule.sensor, code) for code in scripts if code.is_aside)
        return is_for_an_aside or all(grammar_for_code(rule.sensor, code) for code in scripts if not code.is_aside)

    def guards(self, rule: Rule, files: Sequence[str]) -> bool:
        """Whether the rule's sensor, of any kind, could ever have a finding among these files."""
        assert rule.sensor
        if not text_kind_of(rule.sensor):
            return kind_of(rule.sensor).guards(rule, files)
        return any(rule.reach.covers(path) and self.can_read(rule, path) for path in files)

    def split(self, rule: Rule, files: Sequence[str]) -> tuple[list[str], list[str]]:
        """The files in the rule's scope that its sensor reads, and those that it cannot."""
        read: list[str] = []
        unread: list[str] = []
        for path in files:
            if rule.reach.covers(path) and is_scanned(path):
                (read if self.can_read(rule, path) else unread).append(path)
        return read, unread

    def is_program(self, path: str) -> bool:
        if not extension_of(path):
            return self._first_line(path).startswith("#!")
        return not is_document(path) and "/." not in f"/{path}"

    def _text(self, path: str) -> str:
        return decode(self._tree.read([path]).get(path, b""))

    def _scripts_in(self, path: str) -> list[Piece]:
        """Their languages only. A page's own markup is left out."""
        text = unfolded(path, self._text(path))
        if is_notebook(path) and why_unreadable(text):
            return [Piece(None, "")]
        return [
            code._replace(text="", is_aside=code.is_aside or code.language == "html") for code in code_in(path, text)
        ]


def unread_text(unread: Sequence[str]) -> str:
    """Such as "3 files in its scope (2 .pl, 1 .erb)"."""
    types = Counter(f".{extension_of(path)}" if extension_of(path) else "without an extension" for path in unread)
    listed = [f"{count:,} {name}" for name, count in types.most_common(_MOST_TYPES)]
    if len(types) > _MOST_TYPES:
        listed.append("…")
    return f"{plural(len(unread), 'file')} in its scope ({', '.join(listed)})"

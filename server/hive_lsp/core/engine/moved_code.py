"""Finds where the code that left a file went: by a rename, or by being split among other files."""

import re
from collections import Counter
from functools import cached_property

from hive_lsp.core.engine.change import Diff
from hive_lsp.core.engine.renames import lines_of, weight

# Imports and comments, such as a licence, are alike in unrelated files.
_BOILERPLATE = r"(?m)^[ \t]*(?:#|//|/\*|\*|--|(?:import|from|package|using|use|require)\b|.*\brequire\().*"
_SHORTEST_LINE = 8
_COMMON_LINE = 20  # a line that more files gained says nothing about where code went


class CodeMoves:
    """The moves of one diff. Files are read only when one that has lost code is asked about."""

    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._new_names = {old: new for new, old in diff.renames.items()}
        self._destinations: dict[str, list[str]] = {}

    def new_name(self, old_path: str) -> str | None:
        return self._new_names.get(old_path)

    def destinations(self, old_path: str) -> list[str]:
        """The other files that now hold a good part of a file's code."""
        if old_path not in self._destinations:
            renamed = [self._new_names[old_path]] if old_path in self._new_names else []
            self._destinations[old_path] = [*renamed, *self._parts(old_path)]
        return self._destinations[old_path]

    def _parts(self, old_path: str) -> list[str]:
        """Each holds a third of the code, or is mostly made of it. Together they hold a third."""
        successor = self._new_names.get(old_path, old_path)
        old_text, kept_text = self._diff.before[old_path], self._diff.after.get(successor, "")
        if old_text == kept_text:
            return []
        whole = _code_lines(old_text)
        left = whole - _code_lines(kept_text)
        received = Counter[str]()
        for line in left:
            if len(receivers := self._receivers.get(line, ())) <= _COMMON_LINE:
                received.update(dict.fromkeys(receivers, len(line)))
        parts = [
            path
            for path, size in received.items()
            if path != successor and (3 * size >= weight(whole) or 3 * size >= weight(self._gained[path]))
        ]
        moved = weight(line for line in left if any(line in self._gained[path] for path in parts))
        return sorted(parts) if successor != old_path or 3 * moved >= weight(whole) else []

    @cached_property
    def _gained(self) -> dict[str, set[bytes]]:
        changed = ((path, text, self._diff.old_text(path) or "") for path, text in self._diff.after.items())
        return {path: _code_lines(text) - _code_lines(old) for path, text, old in changed if text != old}

    @cached_property
    def _receivers(self) -> dict[bytes, list[str]]:
        receivers: dict[bytes, list[str]] = {}
        for path, lines in self._gained.items():
            for line in lines:
                receivers.setdefault(line, []).append(path)
        return receivers


def _code_lines(text: str) -> set[bytes]:
    return {line for line in lines_of(re.sub(_BOILERPLATE, "", text)) if len(line) >= _SHORTEST_LINE}

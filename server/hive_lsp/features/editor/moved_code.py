"""Finds the few files of a large change that bear on one file's verdict, so that a keystroke need not see the rest.

Other files matter only to a finding that its own definition does not account for, and then only if some file has lost a
finding of the same rule: it may have moved here, or to another file that has gained one.
"""

from collections.abc import Collection, Iterable, Mapping

from hive_lsp.core.engine.change import Change
from hive_lsp.core.engine.origins import Unsettled, unsettled_files
from hive_lsp.core.engine.report import Finding
from hive_lsp.core.engine.scanner import Scanner


class MovedCode:
    """For the change as it is saved. Its files are looked at for a rule when that rule is first asked about."""

    def __init__(self, change: Change, scanner: Scanner) -> None:
        self._change, self._scanner = change, scanner
        self._has_several_files = any(len({*diff.before, *diff.after}) > 1 for diff in change.diffs)
        self._saved: dict[int, Unsettled] = {}
        self._buffers: dict[str, tuple[str, dict[int, Unsettled]]] = {}  # with the text that it holds for
        self._positions: dict[int, int] = {}

    def partners(self, path: str, findings: Iterable[Finding], buffers: Mapping[str, str]) -> set[str]:
        """The files that may change the state of these findings, which come from judging one buffer alone."""
        if not (path in buffers and (self._has_several_files or len(buffers) > 1)):
            return set()
        own = self._in_buffer(path, buffers[path], self._rules_of(findings))
        partners: set[str] = set()
        for rule in [rule for rule, unsettled in own.items() if unsettled.gained]:
            if rule not in self._saved:
                self._saved |= unsettled_files(self._change, self._scanner, [rule])
            saved = self._saved[rule]
            edited = [self._in_buffer(other, text, {rule})[rule] for other, text in buffers.items()]
            if lost := saved.lost.difference(buffers).union(*(one.lost for one in edited)):
                partners |= lost.union(saved.gained, *(one.gained for one in edited))
        return partners - {path}

    def _rules_of(self, findings: Iterable[Finding]) -> set[int]:
        self._positions = self._positions or {id(rule): index for index, rule in enumerate(self._scanner.rules)}
        return {index for finding in findings if (index := self._positions.get(id(finding.rule))) is not None}

    def _in_buffer(self, path: str, text: str, rules: Collection[int]) -> dict[int, Unsettled]:
        if path not in self._buffers or self._buffers[path][0] != text:
            self._buffers[path] = text, {}
        known = self._buffers[path][1]
        if missing := [rule for rule in rules if rule not in known]:
            known |= unsettled_files(self._change.only([path]).with_texts({path: text}), self._scanner, missing)
        return {rule: known[rule] for rule in rules}

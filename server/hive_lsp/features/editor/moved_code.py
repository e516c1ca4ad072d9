"""Finds the few files of a large change that bear on one file's verdict, so that a keystroke need not see the rest.

Other files matter only to a finding that its own file does not account for, and then only if some file has lost a
finding of the same rule: it may have moved here, or to another file that has gained one.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from hive_lsp.core.engine.change import Change
from hive_lsp.core.engine.report import Finding
from hive_lsp.core.engine.scanner import AFTER, Scanner
from hive_lsp.core.engine.verdict import compare
from hive_lsp.core.syntax.embedded import unfolded


class _Unsettled(NamedTuple):
    """The files whose findings of one rule do not pair off with their own earlier ones."""

    lost: set[str]
    gained: set[str]


class MovedCode:
    """For the change as it is saved. Its files are looked at for a rule when that rule is first asked about."""

    def __init__(self, change: Change, scanner: Scanner) -> None:
        self._change, self._scanner = change, scanner
        self._saved: dict[int, _Unsettled] = {}
        self._buffers: dict[tuple[str, int], tuple[str, _Unsettled]] = {}  # with the text that it holds for
        self._positions: dict[int, int] = {}

    def partners(self, findings: Iterable[Finding], buffers: Mapping[str, str]) -> set[str]:
        """The files that may change the state of these findings, which come from judging one buffer alone."""
        partners: set[str] = set()
        for rule in self._rules_of(finding for finding in findings if not _has_origin(finding)):
            saved = self._in_saved_files(rule)
            edited = [self._in_buffer(path, text, rule) for path, text in buffers.items()]
            if lost := saved.lost.difference(buffers).union(*(one.lost for one in edited)):
                partners |= lost.union(saved.gained, *(one.gained for one in edited))
        return partners

    def _rules_of(self, findings: Iterable[Finding]) -> set[int]:
        self._positions = self._positions or {id(rule): index for index, rule in enumerate(self._scanner.rules)}
        return {index for finding in findings if (index := self._positions.get(id(finding.rule))) is not None}

    def _in_saved_files(self, rule: int) -> _Unsettled:
        if rule not in self._saved:
            diffs = self._change.diffs
            deleted = [path for diff in diffs for path in diff.before.keys() - {*diff.after, *diff.renames.values()}]
            self._saved[rule] = self._unsettled(self._change, {*deleted, *(p for d in diffs for p in d.after)}, rule)
        return self._saved[rule]

    def _in_buffer(self, path: str, text: str, rule: int) -> _Unsettled:
        known = self._buffers.get((path, rule))
        if known is None or known[0] != text:
            change = self._change.only([path]).with_texts({path: text})
            known = self._buffers[path, rule] = text, self._unsettled(change, [path], rule)
        return known[1]

    def _unsettled(self, change: Change, paths: Collection[str], rule: int) -> _Unsettled:
        had: Counter[str] = Counter()
        for side, diff in enumerate(change.diffs):
            olds = {path: old for path in paths if (old := diff.predecessor(path))}
            counts = self._count({old: diff.before[old] for old in olds.values()}, side, rule)
            had.update({path: counts[old] for path, old in olds.items() if old in counts})
        has = self._count({path: text for diff in change.diffs for path, text in diff.after.items()}, AFTER, rule)
        kept: Counter[str] = Counter()
        # In a merge, a finding that one parent accounts for may still have moved, as another sees it.
        for path in had.keys() & has.keys() if len(change.diffs) == 1 else ():
            findings = compare(change.only([path]), self._scanner, [path]).findings
            kept[path] = sum(f.rule is self._scanner.rules[rule] and _has_origin(f) for f in findings)
        return _Unsettled(set(had - kept), set(has - kept))

    def _count(self, texts: Mapping[str, str], side: int, rule: int) -> Counter[str]:
        texts = {path: unfolded(path, text) for path, text in texts.items()}
        results = self._scanner.scan(texts, side, dict.fromkeys(texts, (rule,)))
        return Counter(
            {path: len(hits) for path, found in results.items() if isinstance(hits := found.get(rule), list)}
        )


def _has_origin(finding: Finding) -> bool:
    return finding.state == "existing" or bool(finding.waiver and not finding.waiver.new)

"""The verdict of `check`, kept current for the buffers that are open in an editor."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress

from hive_lsp.core.engine.change import MAX_SOURCE_SIZE
from hive_lsp.core.engine.report import Report
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.features.gate.inputs import CheckInputs, ScanPass, load_inputs
from hive_lsp.features.gate.judge import findings_in
from hive_lsp.repo import comparisons
from hive_lsp.repo.git import Repo, ignored_among
from hive_lsp.repo.trees import memory_stamps_on_disk
from hive_lsp.repo.worker import pool


class LiveCheck:
    """Only `refresh` runs git. Call it and `findings` from one thread at a time."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.case: CheckInputs | None = None
        self.generation = 0  # grows with each refresh
        self._open: frozenset[str] = frozenset()
        self._ignored: set[str] = set()
        self._roots: set[str] = set()
        self._stamp: object = None

    def refresh(self, open_paths: Collection[str]) -> None:
        """Reads HEAD, the memories and the rest of the change again."""
        self._open = frozenset(open_paths)
        self._stamp = self._current_stamp()
        self._ignored = set(ignored_among(self.repo, self._open))
        checked = sorted(self._open - self._ignored)
        self.case = load_inputs(comparisons.work_tree(self.repo), also=checked, within=checked)
        self._roots = {rule.root for rule in self.case.rulebook.rules}
        self.generation += 1
        if self.case.rules:
            pool.warm_up()

    def is_stale(self) -> bool:
        """Whether HEAD, the index, a memory or the configuration has moved. It only looks at file times."""
        return self._stamp is not None and self._stamp != self._current_stamp()

    def findings(self, path: str, buffers: Mapping[str, str]) -> Report:
        """`buffers` holds the normalised text of every open file."""
        if self.case is None or path not in self._open:
            self.refresh(buffers)
        assert self.case
        change, scanner = self.case.passes[0]
        laid_over = {p: text for p, text in buffers.items() if p in self._open and self._is_checked(p, text)}
        too_large = [p for p, text in laid_over.items() if _size(text) > MAX_SOURCE_SIZE]
        texts = {p: text for p, text in laid_over.items() if p not in too_large}
        diffs = tuple(
            diff._replace(after={p: text for p, text in diff.after.items() if p not in buffers} | texts)
            for diff in change.diffs
        )
        scan_pass = ScanPass(change._replace(diffs=diffs, too_large=tuple(too_large), unreadable=()), scanner)
        return findings_in(self.case._replace(passes=(scan_pass,)), {path})

    def committed(self, path: str) -> str | None:
        """An open file's text at HEAD, under its old name if it was renamed. Any thread may ask."""
        diff = self.case.change.diffs[0] if self.case else None
        old = diff.predecessor(path) if diff else None
        return diff.before[old] if diff and old else None

    def _is_checked(self, path: str, text: str) -> bool:
        return path not in self._ignored and not in_ai_folder(path) and "\0" not in text[: comparisons.BINARY_PROBE]

    def _current_stamp(self) -> object:
        return [_stamp_of(file) for file in self._git_files()], memory_stamps_on_disk(
            self.repo, self._roots, self._open
        )

    def _git_files(self) -> list[str]:
        git_dir, common_dir = self.repo.git_dir, self.repo.common_dir
        if not git_dir or not common_dir:
            return []
        branch = ""
        with suppress(OSError), open(os.path.join(git_dir, "HEAD"), "rb") as head:
            branch = os.fsdecode(head.read().removeprefix(b"ref:").strip())
        own = ("HEAD", "index", "MERGE_HEAD", "reftable/tables.list")
        shared = (branch, "packed-refs", "reftable/tables.list")
        return [*(os.path.join(git_dir, name) for name in own), *(os.path.join(common_dir, name) for name in shared)]


def _stamp_of(location: str) -> tuple[int, int] | None:
    try:
        status = os.stat(location)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ino


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())

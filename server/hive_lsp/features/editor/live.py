"""The verdict of `check`, kept current for the buffers that are open in an editor."""

from collections.abc import Collection, Mapping

from hive_lsp.core.engine.report import Report
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.features.editor.ignored_paths import IgnoredPaths
from hive_lsp.features.editor.live_inputs import LiveInputs
from hive_lsp.features.editor.moved_code import MovedCode
from hive_lsp.features.editor.watched_folders import governs_other_files
from hive_lsp.features.gate.inputs import CheckInputs
from hive_lsp.features.gate.judge import findings_in
from hive_lsp.repo.disk_changes import EVERYTHING, NO_CHANGES, DiskChanges
from hive_lsp.repo.git import Repo
from hive_lsp.repo.sides import looks_binary
from hive_lsp.repo.worker import pool


class LiveCheck:
    """Only `refresh` runs git. Call it and `findings` from one thread at a time."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.ignored = IgnoredPaths(repo)
        self.generation = 0  # grows with each refresh that loads anything
        self._live = LiveInputs(repo)
        self._open: frozenset[str] = frozenset()
        self._checked: frozenset[str] = frozenset()  # the open files that git does not ignore
        self._moved_code: MovedCode | None = None

    @property
    def inputs(self) -> CheckInputs | None:
        return self._live.latest

    def knows(self, path: str) -> bool:
        """Whether the last refresh had this file open, as `findings` needs."""
        return path in self._open

    def refresh(self, open_paths: Collection[str], changes: DiskChanges = NO_CHANGES) -> DiskChanges:
        """Reads again what has changed on disk, and the files opened since. Returns the changes that mattered."""
        changes = self.ignored.left_of(changes)
        if governs_other_files(changes):
            changes = EVERYTHING
        if changes.git:
            self.ignored.forget()
        changes = self._live.notice(changes)
        if changes == NO_CHANGES and self._open.issuperset(open_paths):
            return changes
        checked = frozenset(open_paths) - self.ignored.among(open_paths)
        inputs = self._live.load(sorted(checked))
        self._moved_code = MovedCode(inputs.change, inputs.scanner)
        self._open, self._checked = frozenset(open_paths), checked
        self.generation += 1
        if inputs.rules:
            pool.warm_up()
        return changes

    def findings(self, path: str, buffers: Mapping[str, str]) -> Report:
        """`buffers` holds the normalised text of every open file."""
        inputs, moved_code = self.inputs, self._moved_code
        assert inputs and moved_code
        change = inputs.change
        buffers = {p: text for p, text in buffers.items() if self.knows(p)}
        texts = {p: text for p, text in buffers.items() if self._is_checked(p, text)}
        committed = {p: change.diffs[0].before.get(p) for p in texts}
        inputs = inputs._replace(branches=tuple(branch.with_buffers(texts, committed) for branch in inputs.branches))

        def judged_among(paths: set[str]) -> Report:
            part = change.only(paths).with_texts({p: text for p, text in texts.items() if p in paths}, removed=buffers)
            return findings_in(inputs._replace(change=part), {path})

        alone = judged_among({path})
        partners = moved_code.partners(path, alone.findings, texts)
        return judged_among({path, *partners}) if partners else alone

    def committed(self, path: str) -> str | None:
        """An open file's text at HEAD, under its old name if it was renamed. Any thread may ask."""
        diff = self.inputs.change.diffs[0] if self.inputs else None
        old = diff.predecessor(path) if diff else None
        return diff.before[old] if diff and old else None

    def _is_checked(self, path: str, text: str) -> bool:
        return path in self._checked and not in_ai_folder(path) and not looks_binary(path, text)

"""The inputs of `check`, loaded again and again at the cost of what has changed."""

from collections.abc import Collection

from hive_lsp.features.gate.inputs import CheckInputs, load_inputs
from hive_lsp.repo.disk_changes import EVERYTHING, NO_CHANGES, DiskChanges
from hive_lsp.repo.git import Repo
from hive_lsp.repo.watched_tree import WatchedTree


class LiveInputs:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.latest: CheckInputs | None = None
        self._tree: WatchedTree | None = None

    def notice(self, changes: DiskChanges) -> DiskChanges:
        """Takes note for the next `load`. Returns all that has changed, a move of HEAD included."""
        # If git fails here, the next load starts afresh.
        tree, self._tree = self._tree, None
        if tree is None or changes.everything:
            return EVERYTHING
        noticed = changes if changes == NO_CHANGES else tree.notice(changes)
        self._tree = None if noticed.everything else tree
        return noticed

    def load(self, also: Collection[str]) -> CheckInputs:
        """`also` are files to check even if they are unchanged."""
        self._tree = self._tree or WatchedTree(self.repo)
        inputs = load_inputs(self._tree.comparison, also=also)
        if self.latest and self.latest.rules == inputs.rules:
            # The earlier scanner remembers its answers for each text.
            inputs = inputs._replace(scanner=self.latest.scanner)
        self.latest = inputs
        return inputs

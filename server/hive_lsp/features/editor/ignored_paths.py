"""Which paths git ignores, remembered, so that a build that writes all day costs the server nothing."""

from collections.abc import Collection

from hive_lsp.core.memory.layout import in_ai_folder, roots_above
from hive_lsp.repo.disk_changes import DiskChanges, is_under
from hive_lsp.repo.git import Repo, ignored_among

# Git looks through its whole index for each.
_MOST_ASKED = 20


class IgnoredPaths:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._asked: set[str] = set()
        self._ignored: set[str] = set()

    def forget(self) -> None:
        """For when an ignore file or the index has changed."""
        self._asked, self._ignored = set(), set()

    def among(self, paths: Collection[str]) -> set[str]:
        self._ask([path for path in paths if path not in self._asked])
        return self._ignored.intersection(paths)

    def left_of(self, changes: DiskChanges) -> DiskChanges:
        """The changes without most of the ignored paths. Memories count even where git ignores them."""
        unknown = [path for path in changes.paths if not is_under(path, self._ignored)]
        folders = {folder[:-1] for path in unknown for folder in roots_above(path)[1:]}
        outermost_first = sorted({*folders, *unknown} - self._asked, key=lambda path: (path.count("/"), path))
        self._ask(outermost_first[:_MOST_ASKED])
        kept = (path for path in changes.paths if in_ai_folder(f"{path}/") or not is_under(path, self._ignored))
        return changes._replace(paths=frozenset(kept))

    def _ask(self, paths: list[str]) -> None:
        self._ignored.update(ignored_among(self._repo, paths))
        self._asked.update(paths)

"""The two sides of a change, as normalised texts."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

MAX_SOURCE_SIZE = 4 * 1024 * 1024


class Diff(NamedTuple):
    """The files that differ from one parent. One that is only in `before` is gone, and one only in `after` is new."""

    before: Mapping[str, str]
    after: Mapping[str, str]
    renames: Mapping[str, str] = {}  # new path to old path

    def predecessor(self, path: str) -> str | None:
        old = self.renames.get(path, path)
        return old if old in self.before else None

    def old_text(self, path: str) -> str | None:
        old = self.predecessor(path)
        return None if old is None else self.before[old]

    def shrunk(self) -> list[str]:
        """The files that may have lost code to another: those that are gone, or smaller by over a quarter."""
        after = self.after
        return [
            path
            for path, text in self.before.items()
            if path not in after or (len(after) > 1 and 4 * len(after[path]) < 3 * len(text))
        ]


class Fork(NamedTuple):
    """A merge base: the commit at which the histories of some parents parted."""

    parents: tuple[int, ...]  # their positions in `Change.diffs`
    diff: Diff


class Change(NamedTuple):
    diffs: tuple[Diff, ...]  # one for each parent, and at least one
    too_large: tuple[str, ...] = ()
    paths: frozenset[str] = frozenset()  # all that differs from every parent: deleted, binary and `.ai/` files too
    unreadable: tuple[str, ...] = ()
    forks: tuple[Fork, ...] = ()
    filtered: Mapping[str, str] = {}  # the files that a git filter hides, each with the reason
    runs_filters: bool = False  # if not, a hidden file is to be expected
    read_in_pieces: Callable[[str], Iterable[str]] = lambda path: ()  # for a file that is too large

    @property
    def files(self) -> dict[str, str]:
        """What is checked. A file that a merge takes whole from one parent counts only if another changed it too."""
        texts = {path: text for diff in self.diffs for path, text in diff.after.items() if path not in self.filtered}
        return {
            path: text
            for path, text in texts.items()
            if all(path in diff.after for diff in self.diffs) or self._drops_an_edit(path, text)
        }

    @property
    def all_diffs(self) -> list[Diff]:
        """From each parent, and then from each merge base."""
        return [*self.diffs, *(fork.diff for fork in self.forks)]

    @property
    def unread(self) -> list[str]:
        """The files that should be checked, and whose text is not here."""
        return [*self.too_large, *self.unreadable, *self.filtered]

    def _drops_an_edit(self, path: str, text: str) -> bool:
        for parents, base in self.forks:
            at_base = base.old_text(path) if path in base.after else text
            differing = (self.diffs[parent] for parent in parents if path in self.diffs[parent].after)
            if at_base is not None and any(diff.old_text(path) != at_base for diff in differing):
                return True
        return False

    def with_texts(self, texts: Mapping[str, str], removed: Collection[str] = ()) -> "Change":
        """The change with other texts on its after side, such as an editor's buffers."""
        large = {path: text for path, text in texts.items() if _is_too_large(text)}
        replaced = {*texts, *removed}

        def laid_over(diff: Diff) -> Diff:
            kept = {path: text for path, text in diff.after.items() if path not in replaced}
            return diff._replace(after=kept | {path: text for path, text in texts.items() if path not in large})

        return self.with_diffs(laid_over)._replace(
            too_large=(*(path for path in self.too_large if path not in replaced), *large),
            unreadable=tuple(path for path in self.unreadable if path not in replaced),
            read_in_pieces=lambda path: [large[path]] if path in large else self.read_in_pieces(path),
        )

    def only(self, paths: Collection[str]) -> "Change":
        """The change, cut down to some files. A renamed one brings its old version along."""

        def cut(diff: Diff) -> Diff:
            renames = {path: diff.renames[path] for path in paths if path in diff.renames}
            before = {path: diff.before[path] for path in (*paths, *renames.values()) if path in diff.before}
            return Diff(before, {path: diff.after[path] for path in paths if path in diff.after}, renames)

        return self.with_diffs(cut)

    def with_diffs(self, edit: Callable[[Diff], Diff]) -> "Change":
        """The change with each of its diffs edited, those from the merge bases included."""
        forks = tuple(fork._replace(diff=edit(fork.diff)) for fork in self.forks)
        return self._replace(diffs=tuple(map(edit, self.diffs)), forks=forks)


def _is_too_large(text: str) -> bool:
    return (len(text) if text.isascii() else len(text.encode(errors="replace"))) > MAX_SOURCE_SIZE


def diff_of(before: Mapping[str, str], after: Mapping[str, str]) -> Diff:
    gone = {path: text for path, text in before.items() if path not in after}
    new = {path: text for path, text in after.items() if path not in before}
    if not (gone and new):
        return Diff(before, after)
    from hive_lsp.core.engine.renames import find_renames

    return Diff(before, after, find_renames(gone, new))

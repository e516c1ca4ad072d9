"""Reads the files of one side of a change, as the text that their author sees."""

from collections.abc import Collection, Iterator, Mapping
from itertools import zip_longest

from hive_lsp.core.engine.change import MAX_SOURCE_SIZE
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.span import UTF_16_MARKS, decode
from hive_lsp.core.syntax.languages import language_of
from hive_lsp.repo.filters import LARGE_FILE_STORAGE, Filter, smudged
from hive_lsp.repo.trees import GitTree, Tree

# Git looks this far for a NUL to call a file binary.
BINARY_PROBE = 8000
# The old version of a file that has shrunk below the size limit is read, if it is no larger than this.
MAX_SHRUNK_SIZE = 64 * 1024 * 1024


class SideFiles:
    """Some files of a tree. `data` holds each of them, cut one byte past the size limit unless a filter gave it."""

    def __init__(self, tree: Tree, paths: Collection[str], filters: Mapping[str, Filter]) -> None:
        self._tree = tree
        self.data = tree.read(paths)
        self.behind_filter: dict[str, str] = {}  # why each file that a filter hides was not read
        self._smudged: set[str] = set()
        for path, found in filters.items():
            if path in self.data and found.name != LARGE_FILE_STORAGE:
                self._read_through(tree, path, found)

    def _read_through(self, tree: Tree, path: str, found: Filter) -> None:
        hidden = f"it is behind the git filter `{found.name}`"
        if not (found.changes_blob and isinstance(tree, GitTree)):
            if not found.is_configured and is_binary(path, self.data[path]):
                self.behind_filter[path] = f"{hidden}, which is not set up here; do that, or add the file to `exclude`"
        elif not tree.repo.runs_filters:
            self.behind_filter[path] = f"{hidden}, which only `hive-lsp check` and the git hooks run"
        elif (data := smudged(tree.repo, path, tree.stamps([path])[path])) and data != self.data[path]:
            self.data[path] = data
            self._smudged.add(path)
        elif is_binary(path, self.data[path]):
            self.behind_filter[path] = f"{hidden}, which did not decode it; mend that, or add the file to `exclude`"

    def pieces(self, path: str) -> Iterator[bytes]:
        """The whole of a file, however large."""
        return iter([self.data[path]]) if path in self._smudged else self._tree.pieces(path)

    def text_pieces(self, path: str) -> Iterator[str]:
        from codecs import iterdecode

        encoding = "utf-16" if self.data[path].startswith(UTF_16_MARKS) else "utf-8"
        return iterdecode(self.pieces(path), encoding, "replace")

    def is_too_large(self, path: str) -> bool:
        return len(data := self.data.get(path, b"")) > MAX_SOURCE_SIZE and not is_binary(path, data)

    def whole_text(self, path: str) -> str | None:
        """A file past the size limit. None if it is too large even for this."""
        data = bytearray()
        for piece in self.pieces(path):
            data += piece
            if len(data) > MAX_SHRUNK_SIZE:
                return None
        return decode(bytes(data))

    def has_same(self, path: str, other: "SideFiles", other_path: str) -> bool:
        ours, theirs = self.data.get(path), other.data.get(other_path)
        if ours is None or theirs is None:
            return ours is theirs
        if len(ours) > MAX_SOURCE_SIZE:
            pairs = zip_longest(self.pieces(path), other.pieces(other_path))
            return ours == theirs and all(one == another for one, another in pairs)
        # With `core.autocrlf` the same file has other line endings on disk than in git.
        return ours == theirs or ours.replace(b"\r\n", b"\n") == theirs.replace(b"\r\n", b"\n")


def source_texts(files: Mapping[str, bytes]) -> dict[str, str]:
    """The files that sensors can read."""
    return {
        path: decode(data)
        for path, data in files.items()
        if len(data) <= MAX_SOURCE_SIZE and not is_binary(path, data) and not in_ai_folder(path)
    }


def is_binary(path: str, data: bytes) -> bool:
    start = data[:BINARY_PROBE]
    return b"\0" in start and looks_binary(path, decode(start))


def looks_binary(path: str, text: str) -> bool:
    """A NUL makes a file binary, unless it is source code in which a string holds a few."""
    start = text[:BINARY_PROBE]
    # The probe may end in the middle of a character.
    is_source = language_of(path) and "\ufffd" not in start[:-1] and start.count("\0") * 4 < len(start)
    return "\0" in start and not is_source

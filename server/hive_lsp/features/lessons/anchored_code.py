"""The code that anchors point at: as it is now, as it was, and where it went."""

import os
import re
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from hive_lsp.core.engine.anchoring import anchored_in
from hive_lsp.core.engine.path_index import fixed_part
from hive_lsp.core.engine.scope import matches, matches_any
from hive_lsp.core.syntax.definitions import Definition, symbol_name
from hive_lsp.core.syntax.sources import Listing, Sources
from hive_lsp.repo import comparisons
from hive_lsp.repo.disk_changes import EVERYTHING, DiskChanges, files_at
from hive_lsp.repo.git import GitError, Repo, commit_id, git_answer, git_names, ignored_among
from hive_lsp.repo.sides import source_texts
from hive_lsp.repo.trees import Commit, Tree, WorkTree

# Past this many files, git finds a word sooner than reading them does.
_FEW_FILES = 200
_MOST_EDITS = 8
Homes = dict[str, list[Definition]]


class Code:
    """One version of the files. It remembers what it has read, so `look_again` after a change."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.repo = tree.repo
        self._texts: dict[str, tuple[object, str]] = {}
        self._definitions: dict[tuple[str, str, tuple[str, ...]], tuple[str, list[Definition]]] = {}
        self._holders: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        self._matching: dict[str, list[str]] = {}
        self._files: list[str] | None = None
        self._listing = Listing(())
        self._listing_lock = threading.Lock()  # so that a listing in progress does not hide a change

    def look_again(self, changes: DiskChanges = EVERYTHING) -> None:
        """Lists anew the part of the work tree that has changed. What was parsed is kept for the other files."""
        with self._listing_lock:
            self.tree = WorkTree(self.repo)
            if self._files is None or changes.everything:
                self._files, self._matching, self._holders = None, {}, {}
                return
            files = self._files.copy()
        rewritten = set()
        for place in changes.paths:
            del files[bisect_left(files, f"{place}/") : bisect_left(files, f"{place}0")]
            at = bisect_left(files, place)
            if files[at : at + 1] == [place] and os.path.isfile(self.repo.absolute(place)):
                rewritten.add(place)
            del files[at : bisect_right(files, place)]
        written = rewritten.union(files_at(self.repo, changes.paths - rewritten))
        files += written
        files.sort()
        if files != self._files:
            self._files, self._matching = files, {}
        # A file too many does no harm here, since `homes` reads each.
        self._holders = {
            (name, scope): sorted({*holders, *(path for path in written if matches_any(scope, path))})
            for (name, scope), holders in list(self._holders.items())
        }

    @property
    def files(self) -> list[str]:
        with self._listing_lock:
            if self._files is None:
                self._files = sorted(self.tree.files())
            return self._files

    def sources(self, buffers: Mapping[str, str]) -> Sources:
        """The files for one question about a name. `buffers` are read in place of their files."""
        if self._listing.paths is not self.files:
            self._listing = Listing(self.files)
        return Sources(
            self._listing,
            lambda path: buffers[path] if path in buffers else self.text(path),
            lambda word, scope: list(dict.fromkeys([*buffers, *self.holding(word, scope)])),
        )

    def matching(self, entry: str) -> list[str]:
        if entry not in (known := self._matching):
            known[entry] = self._files_under(entry)
        return known[entry]

    def _files_under(self, entry: str) -> list[str]:
        if not entry:
            return self.files
        # Listing a whole commit for one file would be slow, and each anchor may name another commit.
        may_be_file = "." in entry and entry.isprintable() and ".." not in entry.split("/")
        if may_be_file and isinstance(self.tree, Commit) and self._files is None and self.tree.stamps([entry]):
            return [entry]
        files, fixed = self.files, fixed_part(entry)
        # Names outside ASCII may be composed differently on disk.
        near = (
            files[bisect_left(files, fixed) : bisect_left(files, f"{fixed}0")] if fixed and fixed.isascii() else files
        )
        return [path for path in near if matches(entry, path)]

    def is_small(self, scope: Collection[str]) -> bool:
        """Whether `homes` can search these entries of the work tree without git."""
        return sum(len(self.matching(entry)) for entry in scope) <= _FEW_FILES

    def is_on_disk(self, entry: str) -> bool:
        """For a file that is newer than the listing, or that git ignores."""
        return ".." not in entry.split("/") and os.path.lexists(self.repo.absolute(entry))

    def has(self, entry: str) -> bool:
        """A path that git ignores, such as a build folder, is not expected in every checkout."""
        if self.matching(entry):
            return True
        if ".." in entry.split("/"):
            return False
        fixed = fixed_part(entry)
        ignored = fixed and ignored_among(self.repo, [fixed, f"{fixed}/"])
        return bool(ignored) or os.path.isfile(self.repo.absolute(entry))

    def text(self, path: str) -> str:
        """Empty for a file that is absent, binary or too large."""
        stamp: object = None
        if isinstance(self.tree, WorkTree):
            with suppress(OSError, ValueError):
                status = os.stat(self.repo.absolute(path))
                stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size
        known = self._texts.get(path)
        if known is None or known[0] != stamp:
            known = stamp, ""
            with suppress(OSError, ValueError):
                known = stamp, source_texts(self.tree.read([path])).get(path, "")
            self._texts[path] = known
        return known[1]

    def homes(self, symbol: str, scope: Sequence[str], buffers: Mapping[str, str] = {}) -> Homes:
        """The files under these entries that define a symbol. `buffers` are read in place of their files."""
        scope = tuple(scope)
        holders = self.holding(symbol_name(symbol), scope)
        edited = [path for path in buffers if matches_any(scope, path)]
        texts = {path: buffers[path] if path in buffers else self.text(path) for path in [*holders, *edited]}
        return {path: found for path, text in texts.items() if (found := self.defined(path, text, symbol, scope))}

    def holding(self, word: str, scope: Sequence[str]) -> list[str]:
        """The files under these entries that may hold a word. Git is asked once, and only if they are many."""
        key, known = (word, tuple(scope)), self._holders
        if key not in known:
            known[key] = self._holding(word, scope)
        return known[key]

    def defined(self, path: str, text: str, symbol: str, scope: tuple[str, ...]) -> list[Definition]:
        known = self._definitions.get((path, symbol, scope))
        if known is None or known[0] != text:
            known = self._definitions[path, symbol, scope] = text, anchored_in(path, text, symbol, scope)
        return known[1]

    def _holding(self, name: str, scope: Collection[str]) -> list[str]:
        paths = list(dict.fromkeys(path for entry in scope for path in self.matching(entry)))
        if not name or not name.isprintable():
            return []
        revision = self.tree.id if isinstance(self.tree, Commit) else None
        if not self.repo.git_dir or len(paths) <= (3 if revision else _FEW_FILES):
            return [path for path in paths if path in scope or name in self.text(path)]
        options = ("-l", "-z", "-F", "-a", "--no-color", "--no-recurse-submodules", "-e", name)
        folders = [fixed_part(entry) for entry in scope]
        # Names outside ASCII may be composed differently on disk.
        places = [f":(literal){one}" for one in folders] if all(one and one.isascii() for one in folders) else []
        listed = git_answer(self.repo, "grep", *options, revision or "--untracked", "--", *places) or ""
        found = {path.removeprefix(f"{revision}:") for path in listed.split("\0")}
        return [path for path in paths if path in found]


class History:
    """Earlier versions of the code. `look_again` after HEAD or the work tree has changed."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._versions: dict[str, Code] = {}
        self._ids: dict[str, str | None] = {}
        self._renames: dict[str | None, dict[str, str]] = {}

    def look_again(self) -> None:
        self._ids = {ref: found for ref, found in self._ids.items() if found and found.startswith(ref)}
        self._renames.pop(None, None)

    def at(self, ref: str | None) -> Code | None:
        """None for a commit that this clone lacks."""
        if ref and ref.isprintable() and ref not in self._ids:
            self._ids[ref] = commit_id(self.repo, ref)
        found = self._ids.get(ref or "")
        return self._versions.setdefault(found, Code(Commit(self.repo, found))) if found else None

    def before_edits_of(self, name: str, scope: Sequence[str]) -> Iterator[Code]:
        """The version before each of the last commits that changed a line with this word, under these entries."""
        word = max(re.findall(r"\w+", name), key=len, default="")
        options = (
            f"-{_MOST_EDITS}",
            "--format=%H",
            "--no-follow",
            "--no-textconv",
            "--no-renames",
            "--no-show-signature",
        )
        commits = word and git_answer(self.repo, "log", *options, f"-G{word}", "HEAD", "--", *map(_pathspec, scope))
        return (version for commit in (commits or "").split() if (version := self.at(f"{commit}^")))

    def before_creation_of(self, scope: Sequence[str]) -> Code | None:
        """The version before the last commit that added a file under these entries, or renamed one to there."""
        options = ("-1", "--format=%H", "--no-follow", "--no-renames", "--no-show-signature", "--diff-filter=A")
        commit = git_answer(self.repo, "log", *options, "HEAD", "--", *map(_pathspec, scope))
        return self.at(f"{commit}^") if commit else None

    def renames_out_of(self, entry: str) -> dict[str, str]:
        """Old path to new, in the change that took away an entry's last files: a commit, or the work in hand."""
        head = self.at("HEAD")
        if not head or not entry.isprintable():
            return {}
        commit = None
        if not head.matching(entry):
            commit = git_answer(self.repo, "rev-list", "-1", "HEAD", "--", _pathspec(entry))
            if not commit:
                return {}
        if commit not in self._renames:
            self._renames[commit] = self._renamed_by(commit) if commit else self._renamed_since_head()
        return self._renames[commit]

    def _renamed_since_head(self) -> dict[str, str]:
        change = comparisons.load_change(comparisons.work_tree(self.repo)).change
        return {old: new for new, old in change.diffs[0].renames.items()}

    def _renamed_by(self, commit: str) -> dict[str, str]:
        options = ("-r", "-z", "-M", "-l0", "--diff-filter=R", "--name-status")
        try:
            fields = git_names(self.repo, "diff-tree", *options, f"{commit}^", commit, "--")
        except GitError:  # the first commit of a shallow clone
            return {}
        return dict(zip(fields[1::3], fields[2::3], strict=True))


def _pathspec(entry: str) -> str:
    fixed = fixed_part(entry)
    return f":(glob){entry}" if fixed != entry and "{" not in entry else f":(literal){fixed or '.'}"

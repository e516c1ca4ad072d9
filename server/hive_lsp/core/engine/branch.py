"""What a whole branch does to files, as far as change sensors need to know."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.span import decode

Action = Literal["add", "edit", "delete"]


def action_between(before: object, after: object) -> Action | None:
    """None stands for a version that does not exist."""
    if before == after:
        return None
    return "add" if before is None else "delete" if after is None else "edit"


class Versions(NamedTuple):
    """A file where the branch began, and now. A file that did not change has the same bytes on both sides."""

    before: bytes | None = None
    after: bytes | None = None

    @property
    def action(self) -> Action | None:
        return action_between(self.before, self.after)


class Branch(NamedTuple):
    rules: tuple[Rule, ...]  # the change sensors that have something to judge
    files: Mapping[str, Versions]  # those that the rules ask about
    touched: frozenset[str]  # by this commit, push or agent. No other file can refuse it.
    is_final: bool = True  # no later work can follow that would satisfy a rule
    is_full_scan: bool = False  # there is no change to judge, only files
    waivers: Mapping[str, str] = {}  # the reason, by a lesson's slug or id, in lower case

    def versions(self, path: str) -> Versions:
        return self.files.get(path, Versions())

    def with_buffers(self, buffers: Mapping[str, str], committed: Mapping[str, str | None]) -> "Branch":
        """The branch with an editor's texts laid over it. `committed` has those files' texts at HEAD."""
        files = dict(self.files)
        for path, text in buffers.items():
            before = self.versions(path).before
            is_unchanged = before is not None and decode(before) == text
            files[path] = Versions(before, before if is_unchanged else text.encode(errors="replace"))
        edited = {path for path, text in buffers.items() if committed.get(path) != text}
        return self._replace(files=files, touched=self.touched.difference(buffers).union(edited))

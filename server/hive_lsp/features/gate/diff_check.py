"""Judges a diff that is handed to us, for an agent's check and for `eval`."""

from collections.abc import Sequence

from hive_lsp.core.engine.report import Policy, Report
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.span import decode
from hive_lsp.errors import UserError
from hive_lsp.features.gate.inputs import load_inputs
from hive_lsp.features.gate.judge import judge
from hive_lsp.features.gate.unified_diff import Patch, read_diff
from hive_lsp.features.lessons.lesson_paths import from_root
from hive_lsp.repo import disk
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import Overlay, Tree, WorkTree


class _Patched(Overlay):
    def differences(self, parent: Tree) -> list[str]:
        return list(self.edits) if isinstance(parent, _Patched) else super().differences(parent)


def check_diff(
    repo: Repo, diff: str, paths: Sequence[str], policy: Policy, *, alone: bool = False, folder: str = ""
) -> Report:
    """Whole files are judged where the diff fits those on disk, applied yet or not; else, or `alone`, its own lines."""
    patches = read_diff(diff, paths)
    if not patches:
        raise UserError("the diff names no text file; give a unified diff with its `+++ b/PATH` lines, or give `paths`")
    before: dict[str, str | None] = {}
    after: dict[str, str | None] = {}
    for given in patches:
        old_path, new_path = (path and from_root(repo, [path], folder)[0] for path in given[:2])
        patch = Patch(old_path, new_path, given.hunks)
        texts = None if alone else _whole_texts(repo, patch)
        if not texts and in_ai_folder(new_path or ""):
            if alone:
                continue
            raise UserError(f"the diff does not fit {new_path} as it is on disk; check without a diff")
        old, new = texts or (patch.reversed().fragment(), patch.fragment())
        for side, path, other, text in ((before, old_path, new_path, old), (after, new_path, old_path, new)):
            side |= {other: side.get(other)} if other else {}
            side |= {path: text} if path else {}
    on_disk = WorkTree(repo)
    return judge(
        load_inputs(Comparison((_Patched(on_disk, before),), _Patched(on_disk, after)), policy), list_touched=True
    )


def _whole_texts(repo: Repo, patch: Patch) -> tuple[str, str] | None:
    if not patch.old_path or not patch.new_path:
        return patch.reversed().fragment(), patch.fragment()
    old, new = (
        None if (data := disk.read_file(repo, path)) is None else decode(data)
        for path in (patch.old_path, patch.new_path)
    )
    undone = None if new is None else patch.reversed().applied_to(new)
    done = None if old is None else patch.applied_to(old)
    # Where both fit, the side with more lines is the better proof.
    grows = sum(len(after.lines) - len(before.lines) for before, after in patch.hunks) >= 0
    if new is not None and undone is not None and (done is None or grows):
        return undone, new
    return (old, done) if old is not None and done is not None else None

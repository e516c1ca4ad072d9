"""`eval`: asks a repository's labelled questions of the briefing, and shows its bad diffs to the gate."""

import os

from hive_lsp.core.engine.report import Policy
from hive_lsp.core.memory.provenance import is_guess
from hive_lsp.core.memory.span import decode
from hive_lsp.errors import UserError
from hive_lsp.features.gate.diff_check import check_diff
from hive_lsp.features.lessons.lesson_paths import from_root, root_for
from hive_lsp.features.recall.briefing import MAX_MEMORIES, briefing
from hive_lsp.features.recall.index.evaluation import CaseResult, Evaluation, Question, read_spec
from hive_lsp.repo import clock, disk, store
from hive_lsp.repo.git import Repo

SPEC = ".ai/eval/spec.json"
# Personal memories are left out, so that everyone gets the same score.
_SHARED_SCOPES = ("team", "module", "shared")


def evaluate(
    repo: Repo, spec: str | None = None, *, folder: str = "", top: int = MAX_MEMORIES, semantic: bool = False
) -> Evaluation:
    """`spec` is a file to use in place of that of the `.ai/` nearest to `folder`. Nothing counts as read."""
    root = root_for(repo, (), folder)
    home, name = os.path.split(os.path.realpath(disk.typed_location(spec))) if spec else (repo.root, root + SPEC)
    if (data := disk.read_file(Repo(home), name)) is None:
        raise UserError(f"{spec or name} is not there; `hive-lsp eval --help` shows what to write in it")
    questions, diffs = read_spec(spec or name, decode(data))
    live = [m for m in store.load_memories(repo) if m.is_active(clock.now()) and m.scope in _SHARED_SCOPES]
    live = [memory for memory in live if not is_guess(memory)]
    ids = {memory.slug: memory.id for memory in live} | {memory.id: memory.id for memory in live}

    def outcome(case: Question, found: list[str]) -> CaseResult:
        return CaseResult(case.name, tuple(ids.get(name, name) for name in case.expected), tuple(dict.fromkeys(found)))

    def asked(case: Question) -> CaseResult:
        hits = briefing(
            repo,
            case.text,
            from_root(repo, case.paths, root),
            case.symbols,
            max_memories=top,
            max_tokens=200 * top + 200,
            scopes=_SHARED_SCOPES,
            semantic=semantic,
            track=False,
        ).hits
        return outcome(case, [hit.memory.id for hit in hits[:top]])

    def shown(case: Question) -> CaseResult:
        try:
            findings = check_diff(repo, case.text, case.paths, Policy(), alone=True, folder=root).findings
        except UserError as error:
            raise UserError(f"the sensor case `{case.name}`: {error}") from None
        return outcome(
            case, [f.memory for f in findings if f.state == "introduced" and f.severity != "review" and f.memory in ids]
        )

    unknown = dict.fromkeys(name for case in (*questions, *diffs) for name in case.expected if name not in ids)
    return Evaluation(list(map(asked, questions)), list(map(shown, diffs)), tuple(unknown))

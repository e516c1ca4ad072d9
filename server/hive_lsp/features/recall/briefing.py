"""`briefing`: what to know before a piece of work, as data and as Markdown."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress

from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory import layout, prose
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.provenance import is_guess
from hive_lsp.core.memory.span import decode
from hive_lsp.core.memory.spelling import folded
from hive_lsp.errors import UserError
from hive_lsp.features.recall.corpus import Corpus, corpus_of, vault_corpora
from hive_lsp.features.recall.index.briefing import Briefing, BriefingPart, compose
from hive_lsp.features.recall.index.ranking import Ranked, best_first, for_briefing
from hive_lsp.features.recall.search import as_notes
from hive_lsp.features.recall.usage_counts import reinforce
from hive_lsp.repo import clock, disk
from hive_lsp.repo.git import Repo

MAX_TOKENS = 4000
MAX_MEMORIES = 8
BUDGETS = {"quick": (1500, 5), "balanced": (MAX_TOKENS, MAX_MEMORIES), "deep": (12_000, 16)}
_FEWEST_TOKENS = 20
_LONGEST_TASK = 20_000
_MOST_NOTES = 3
_UNSEEN = re.compile(r"(?s)\A\s*---\n.*?\n---\n|<!--.*?(?:-->|\Z)")


def briefing(
    repo: Repo,
    task: str = "",
    files: Sequence[str] = (),
    symbols: Sequence[str] = (),
    *,
    folder: str = "",
    max_tokens: int = MAX_TOKENS,
    max_memories: int = MAX_MEMORIES,
    scopes: Collection[str] = (),
    include_stale: bool = False,
    with_context: bool = True,
    with_modules: bool = True,
    with_recap: bool = True,
    pointers_only: bool = False,
    semantic: bool = False,
    vaults: bool = False,
    track: bool = True,
) -> Briefing:
    """`files` are from the repository's root, or absolute. The result's `text` is empty when there is nothing to say.

    Without a task, file or symbol, as at the start of a session, it points to the lessons that can refuse a commit.
    In a monorepo, the contexts are those of each `.ai/` above the files, and above `folder`, where the user is.
    With `track`, the memories that are given whole count as read. With `vaults`, the user's notes may be among them.
    """
    if max_tokens < _FEWEST_TOKENS or max_memories < 1:
        raise UserError(f"a briefing needs at least {_FEWEST_TOKENS} tokens and room for one memory")
    task, files, now = task.strip()[:_LONGEST_TASK], repo_paths(repo, files), clock.now()
    asked = bool(task or files or symbols)

    def admits(memory: Memory) -> bool:
        is_live = memory.is_active(now) or (include_stale and memory.status == "stale")
        return is_live and not is_guess(memory) and (not scopes or memory.scope in scopes)

    corpus = corpus_of(repo)
    hits = _rank(corpus, admits, task, files, symbols, semantic)
    notes, remarks = vault_corpora() if vaults and asked else ([], [])
    for vault in notes:
        noted = _rank(vault, admits, task, files, symbols, semantic)
        hits += as_notes(best_first((hit for hit in noted if _applies_here(repo, hit)), _MOST_NOTES))
    ranked = best_first(hits, len(hits)) + ([] if asked else _standing(filter(admits, corpus.catalogue.memories)))
    roots = list(
        dict.fromkeys(["", *(root for file in (*files, folder) if file for root in layout.roots_above(f"{file}/"))])
    )
    result = compose(
        ranked,
        _parts(repo, {f"{root}.ai/project-context.md": f"Project context {root}" for root in roots if with_context}),
        _parts(repo, _modules(repo, roots, files, task) if with_modules else {}),
        _last_recap(filter(admits, corpus.catalogue.recaps)) if with_recap else None,
        max_tokens=max_tokens,
        max_memories=max_memories,
        asked=asked,
        pointers_only=pointers_only,
    )
    if not result.text and ranked:
        remarks = [*remarks, f"No lesson fits in {max_tokens} tokens; allow more."]
    reinforce(repo, result.whole if track else ())
    return result._replace(remarks=tuple(remarks))


def module_contexts(repo: Repo, path: str) -> list[BriefingPart]:
    """Those of one file, whole."""
    return _parts(repo, _modules(repo, layout.roots_above(path), [path], ""))


def _rank(
    corpus: Corpus,
    admits: Callable[[Memory], bool],
    task: str,
    files: Sequence[str],
    symbols: Sequence[str],
    semantic: bool,
) -> list[Ranked]:
    def is_lesson(memory: Memory) -> bool:
        return memory.type != "session_recap" and admits(memory)

    query = " ".join((task, *symbols)).strip()
    with corpus.current() as memories:
        by_task = corpus.relevance(query, lambda p: is_lesson(memories[p]), semantic=semantic) if query else {}
        return [hit for hit in for_briefing(corpus.catalogue, by_task, task, files, symbols) if is_lesson(hit.memory)]


def _applies_here(repo: Repo, note: Ranked) -> bool:
    """The paths of a note that was captured in another project are not ours."""
    project = os.path.basename(repo.root)
    return note.reasons != ("file",) or note.memory.extra.get("project", project) == project


def repo_paths(repo: Repo, files: Sequence[str]) -> list[str]:
    """Paths as an agent gives them, from the root. Those outside the repository are dropped."""
    named = (file for file in files if file.strip() and "\0" not in file)
    paths = (repo.relative(file) if os.path.isabs(file) else entries("", [file])[0] for file in named)
    return list(dict.fromkeys(path for path in paths if path is not None and ".." not in path.split("/")))


def _standing(memories: Iterable[Memory]) -> list[Ranked]:
    """What holds whatever the work is: lessons that need approval, then those that block, the newest first."""
    standing = [
        Ranked(memory, 0.0, ("standing",))
        for memory in sorted(memories, key=lambda m: (m.requires_human_approval, m.created_at or ""), reverse=True)
        if memory.requires_human_approval or (memory.sensor and memory.sensor.severity == "block")
    ]
    return [hit for hit in standing if not (hit.memory.activation and hit.memory.activation.always)]


def _modules(repo: Repo, roots: Sequence[str], files: Sequence[str], task: str) -> dict[str, str]:
    """A module is involved when a file lies in a folder of its name, or the task names it."""
    named = {part for file in files for part in os.path.splitext(folded(file))[0].split("/")}
    named |= set() if files else set(re.findall(r"\w+(?:-\w+)*", folded(task)))
    found: dict[str, str] = {}
    for root in roots:
        with suppress(OSError):
            names = sorted(name for name in os.listdir(repo.absolute(f"{root}.ai/modules")) if folded(name) in named)
            found |= {f"{root}.ai/modules/{name}/context.md": f"Module {name}" for name in names}
    return found


def _parts(repo: Repo, headings: dict[str, str]) -> list[BriefingPart]:
    parts = []
    for path, heading in headings.items():
        with suppress(OSError):
            text = _UNSEEN.sub("", prose.public(decode(disk.read_file(repo, path) or b"")))
            if text := _without_title(text):
                parts.append(BriefingPart(heading.strip(), path, text))
    return parts


def _last_recap(memories: Iterable[Memory]) -> BriefingPart | None:
    def written(memory: Memory) -> str:
        return max(memory.verified_at or "", memory.created_at or "")

    recap = max(memories, key=written, default=None)
    return recap and BriefingPart(f"Last session {written(recap)[:10]}", recap.path, _without_title(recap.body))


def _without_title(text: str) -> str:
    return re.sub(r"\A\s*# .*", "", text).strip()

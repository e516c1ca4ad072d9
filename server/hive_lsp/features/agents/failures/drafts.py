"""Saves what a session's recoveries teach, as personal drafts that await review."""

from collections.abc import Sequence
from hashlib import sha256

from hive_lsp.core.memory.fences import backticks_around, fenced
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.model import Anchor, Memory, Sensor
from hive_lsp.core.memory.prose import shorten
from hive_lsp.core.memory.provenance import PROVENANCE, stamp_of
from hive_lsp.core.text.terminal import one_line
from hive_lsp.features.agents.failures.error_lines import gist
from hive_lsp.features.agents.failures.history import Recovery, attempt_from
from hive_lsp.features.agents.failures.judging import Cure, cure_of
from hive_lsp.features.agents.sessions import Session
from hive_lsp.features.lessons.lookup import nearest_root
from hive_lsp.features.lessons.save import author_of, create_memory, draft
from hive_lsp.repo import comparisons, disk, store
from hive_lsp.repo.git import Repo, commit_id, git_names

_MOST_A_SESSION = 2
_MOST_LISTED = 5
_LEARNING_SECONDS = 10


def save_drafts(session: Session, agent: str) -> list[Memory]:
    """Each recovery is considered once. A job gets one draft in a session, and an error one for good."""
    saved = []
    with session.commands() as known:
        drafted_jobs = known.setdefault("drafted", [])
        for failed, passed, between in known.pop("recoveries", ()):
            recovery = Recovery(attempt_from(failed), attempt_from(passed), between)
            job = recovery.failed.line.job
            has_room = len(drafted_jobs) < _MOST_A_SESSION and job not in drafted_jobs
            if has_room and (memory := _save(session.repo, recovery, agent)):
                drafted_jobs.append(job)
                saved.append(memory)
    return saved


def _save(repo: Repo, recovery: Recovery, agent: str) -> Memory | None:
    failed, passed, _ = recovery
    key = "failure:" + sha256(ascii([failed.line.job, gist(failed.error or "")]).encode()).hexdigest()[:12]
    before, after = failed.snapshot, passed.snapshot
    changed = _differing(repo, before, after)
    cure = cure_of(recovery, changed, _differing(repo, before and f"{before}^", before))
    with disk.write_lock(repo):
        # A draft that was rejected still counts, so it does not come back.
        if any(stamp_of(memory).get("key") == key for memory in store.load_memories(repo)):
            return None
        sensor, fixed = _learned(repo, before, after) if before and after and changed else (None, [])
        cure = cure or (Cure(False, (), fixed) if sensor else None)
        if not cure:
            return None
        folder = repo.relative(passed.line.folder) or ""
        root = nearest_root(repo, fixed[0] if fixed else f"{folder}/".lstrip("/"))
        anchors = tuple(path.removeprefix(root) for path in cure.files[:_MOST_LISTED] if path.startswith(root))
        memory = draft(
            shorten(one_line(f"{_code(failed.text)} failed: {failed.error}"), 110),
            root=root,
            type="attempt",
            scope="personal",
            status="proposed",
            body=_body(repo, recovery, cure),
            anchor=Anchor(anchors),
            sensor=sensor,
            author=author_of(repo),
            # With this key, no briefing holds the draft until a person has kept it.
            extra={PROVENANCE: {"version": 1, "key": key, "source": f"a session of {agent}"}},
        )
        return create_memory(repo, memory)


def _differing(repo: Repo, before: str | None, after: str | None) -> list[str]:
    if not (before and after and commit_id(repo, before) and commit_id(repo, after)):
        return []
    names = git_names(repo, "diff-tree", "-r", "-z", "--name-only", before, after)
    return [path for path in names if not in_ai_folder(path)]


def _learned(repo: Repo, before: str, after: str) -> tuple[Sensor | None, list[str]]:
    """A sensor that no memory has yet and the files that it was fixed in, where `learn` finds evidence of a rule."""
    from hive_lsp.features.learn.derive.model import identity
    from hive_lsp.features.learn.learn import TimeLimit, changed_files
    from hive_lsp.features.learn.learner import Learner
    from hive_lsp.features.learn.saving import known_sensors
    from hive_lsp.repo.trees import Commit

    files = changed_files(comparisons.commits(repo, [before], after))
    known = known_sensors(repo)
    for lesson in Learner(Commit(repo, after)).lessons_of(files, TimeLimit(_LEARNING_SECONDS).has_time):
        if identity(lesson.sensor) not in known:
            return lesson.sensor, list(dict.fromkeys(site.path for site in lesson.sites))
    return None, []


def _body(repo: Repo, recovery: Recovery, cure: Cure) -> str:
    failed, passed, _ = recovery
    steps = "\n".join([*cure.commands[-_MOST_LISTED:], passed.text])
    changes = {
        "the command": cure.is_other_command and failed.line.words != passed.line.words,
        f"it ran in {_code(repo.relative(passed.line.folder) or '.')}": failed.line.folder != passed.line.folder,
        "other commands ran first": cure.commands,
        f"the agent edited {_listed(cure.files)}": cure.files,
    }
    parts = [
        f"**Command:**\n\n{fenced(failed.text, 'sh')}",
        f"**Why it failed:** {_code(failed.error or '')}",
        f"**What changed:** {'; '.join(change for change, holds in changes.items() if holds)}.",
    ]
    if cure.is_other_command or cure.commands:
        parts.append(f"**Instead, use:**\n\n{fenced(steps, 'sh')}")
    return "\n\n".join(parts)


def _listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _MOST_LISTED:,} more" if paths[_MOST_LISTED:] else ""
    return ", ".join(map(_code, paths[:_MOST_LISTED])) + more


def _code(text: str) -> str:
    ticks, space = backticks_around(text, 1), " " * ("`" in text)
    return f"{ticks}{space}{one_line(text)}{space}{ticks}"

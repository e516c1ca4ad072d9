"""`session end`: the recap that the next briefing starts from. Each scope has one, and git keeps the earlier."""

from collections.abc import Sequence

from hive_lsp.errors import UserError
from hive_lsp.features.lessons import memories
from hive_lsp.features.lessons.memories import Actor, Lesson, Saved
from hive_lsp.features.lessons.save import edit_memory
from hive_lsp.features.recall.briefing import repo_paths
from hive_lsp.repo import clock, disk
from hive_lsp.repo.git import Repo


def end_session(
    repo: Repo,
    actor: Actor,
    *,
    goal: str = "",
    accomplished: str = "",
    discoveries: str = "",
    files: Sequence[str] = (),
    next_steps: str = "",
    scope: str | None = None,
    module: str | None = None,
    folder: str = "",
) -> Saved:
    """Personal by default, as in Hivelore. The files are listed and not anchored: a recap has no code to go stale."""
    if not any(text.strip() for text in (goal, accomplished, discoveries, next_steps)):
        raise UserError("a recap needs its goal, or what was accomplished; give the `goal` or `accomplished` option")
    # What to do next comes early, because a briefing cuts a long recap from its end.
    sections = {
        "Goal": goal,
        "Next steps": next_steps,
        "Accomplished": accomplished,
        "Discoveries": discoveries,
        "Files touched": "\n".join(f"- `{path}`" for path in repo_paths(repo, files)),
    }
    scope = (scope or ("module" if module else "personal")).lower()
    lesson = Lesson(
        title="Session recap",
        body="\n\n".join(f"## {heading}\n\n{text.strip()}" for heading, text in sections.items() if text.strip()),
        type="session_recap",
        topic="-".join(filter(None, ("session-recap", scope, module))),
        scope=scope,
        module=module,
        slug="recap",
    )
    with disk.write_lock(repo):
        saved = memories.save(repo, actor, lesson, folder)
        changes = {"verified_at": clock.now(), "status": "validated", "validated_by": actor}
        return saved._replace(memory=edit_memory(repo, saved.memory.path, changes))

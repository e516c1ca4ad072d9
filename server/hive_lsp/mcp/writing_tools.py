"""The tools that save and change lessons, always as an agent. A docstring is what the model is told."""

from typing import Annotated, Any, NamedTuple

from mcp.types import CallToolResult
from pydantic import BaseModel, Field

from hive_lsp.core.memory.model import SCOPES, STATUSES, TYPES, Activation
from hive_lsp.core.memory.passages import text_edit
from hive_lsp.errors import UserError
from hive_lsp.features.lessons import memories
from hive_lsp.features.lessons.memories import Lesson, Saved
from hive_lsp.features.recall import editing
from hive_lsp.features.recall.session import end_session
from hive_lsp.mcp.common import (
    MemoryName,
    Names,
    Paths,
    ServedProject,
    Symbols,
    answer,
    choice,
    in_tool_terms,
    without_empty,
)
from hive_lsp.mcp.sensor_tools import SensorTools

Scope = Annotated[str | None, choice(SCOPES)]
Kind = Annotated[str | None, choice(TYPES)]
Body = Annotated[str | None, Field(description="Markdown: why, and what to do instead")]


class Triggers(BaseModel):
    """When a skill is shown."""

    keywords: Names = ()
    globs: Names = ()
    always: bool = False

    def stored(self) -> Activation:
        return Activation(tuple(self.keywords), tuple(self.globs), self.always)


class AttachedSensor(BaseModel, extra="forbid"):
    """As for propose_sensor."""

    kind: str | None = None
    pattern: str | None = None
    rule: dict[str, Any] | None = None
    language: str | None = None
    imports: Names | None = None
    exact: bool | None = None
    flags: str | None = None
    absent: str | None = None
    command: str | None = None
    timeout_ms: int | None = None
    severity: str | None = None
    message: str | None = None
    incident: str | None = None
    red_ref: str | None = None
    fix: str | None = None
    bad_example: str | None = None
    good_example: str | None = None
    paths: Names | None = None
    forbid: Names | None = None
    unless: Names | None = None
    requires: Names | None = None
    sibling: str | None = None
    symbols: Names | None = None


class WritingTools(NamedTuple):
    project: ServedProject

    def mem_save(
        self,
        title: Annotated[str | None, Field(description="One line that states the lesson")] = None,
        body: Body = None,
        type: Kind = None,
        paths: Paths = (),
        symbols: Symbols = (),
        tags: Names = (),
        topic: Annotated[str | None, Field(description="Saving the same topic again updates that memory")] = None,
        slug: str | None = None,
        scope: Scope = None,
        module: str | None = None,
        domain: str | None = None,
        author: str | None = None,
        commit: str | None = None,
        activation: Triggers | None = None,
    ) -> CallToolResult:
        """Save a decision, convention or gotcha that the code does not make obvious, for the team. Anchor it with
        paths and symbols, so that it is shown to whoever edits them. Search first, to avoid a duplicate."""
        if not (title or "").strip() and not (body or "").strip():
            raise UserError("a memory needs a `title` or a `body`")
        lesson = Lesson(
            title=title,
            body=body,
            type=type,
            paths=self.project.paths(paths) or None,
            symbols=symbols or None,
            tags=tags or None,
            topic=topic,
            slug=slug,
            scope=scope,
            module=module,
            domain=domain,
            author=author,
            commit=commit,
            activation=activation.stored() if activation else None,
        )
        return answer(_saved(memories.save(self.project.repo, "agent", lesson, self.project.folder)))

    def mem_tried(
        self,
        what: Annotated[str, Field(description="The approach, with the faulty code in backticks")],
        why_failed: str,
        instead: str | None = None,
        paths: Paths = (),
        symbols: Symbols = (),
        tags: Names = (),
        scope: Scope = None,
        module: str | None = None,
        author: str | None = None,
        sensor: AttachedSensor | None = None,
    ) -> CallToolResult:
        """Record an approach that failed, as soon as it has, so that nobody tries it again. With `sensor`, the
        mistake is also caught in new code."""
        details = Lesson(
            paths=self.project.paths(paths), symbols=symbols, tags=tags, scope=scope, module=module, author=author
        )
        lesson = memories.attempt(what, why_failed, instead, details)
        saved = memories.save(self.project.repo, "agent", lesson, self.project.folder)
        if not sensor:
            return answer(_saved(saved))
        try:
            armed = SensorTools(self.project).propose_sensor(saved.memory.path, **sensor.model_dump())
        except UserError as error:
            advice = "Do not save it again: call propose_sensor with this id."
            return answer(
                _saved(saved)
                | {"sensor": {"accepted": False, "error": f"The lesson is saved, but {in_tool_terms(error)} {advice}"}}
            )
        return answer(_saved(saved) | {"sensor": armed.structured_content})

    def mem_update(
        self,
        id: MemoryName,
        title: str | None = None,
        body: Body = None,
        type: Kind = None,
        status: Annotated[str | None, choice(STATUSES)] = None,
        paths: Paths | None = None,
        symbols: Symbols | None = None,
        tags: Names | None = None,
        commit: str | None = None,
        domain: str | None = None,
        author: str | None = None,
        append: str | None = None,
        replace: str | None = None,
        replacement: str | None = None,
    ) -> CallToolResult:
        """Correct or retire a memory. Each field that you give replaces the stored one. A vault note takes only
        append, or replace (one passage). A change that would weaken a block sensor is refused: ask a person."""
        lesson = Lesson(
            title=title,
            body=body,
            type=type,
            status=status,
            paths=paths and self.project.paths(paths),
            symbols=symbols,
            tags=tags,
            commit=commit,
            domain=domain,
            author=author,
        )
        edit = text_edit(append, replace, replacement)
        return answer(_saved(editing.update(self.project.repo, "agent", id, lesson, edit)))

    def mem_session_end(
        self,
        goal: str = "",
        accomplished: str = "",
        discoveries: str = "",
        files_touched: Names = (),
        next_steps: str = "",
        scope: Scope = None,
        module: str | None = None,
    ) -> CallToolResult:
        """Before you finish, save a short recap for the next session's briefing. It replaces the last one, and is
        personal unless the scope is team."""
        saved = end_session(
            self.project.repo,
            "agent",
            goal=goal,
            accomplished=accomplished,
            discoveries=discoveries,
            files=files_touched,
            next_steps=next_steps,
            folder=self.project.folder,
            scope=scope,
            module=module,
        )
        return answer(_saved(saved))


def _saved(saved: Saved) -> dict[str, Any]:
    facts = {key: getattr(saved.memory, key) for key in ("id", "path", "scope", "status")}
    return without_empty(facts | {"action": "created" if saved.created else "updated", "notes": saved.notes})

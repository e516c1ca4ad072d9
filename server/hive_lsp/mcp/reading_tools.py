"""The tools that find and read memories. A docstring is what the model is told."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

from mcp.types import CallToolResult
from pydantic import Field

from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory.model import STATUSES, TYPES
from hive_lsp.errors import UserError
from hive_lsp.features.recall.briefing import BUDGETS, briefing
from hive_lsp.features.recall.index.briefing import Briefing
from hive_lsp.features.recall.index.filters import ANY_STATUS, Filters
from hive_lsp.features.recall.index.usage import RANKINGS
from hive_lsp.features.recall.reading import read
from hive_lsp.features.recall.search import require_something_to_search, search
from hive_lsp.mcp.common import MemoryName, Names, Paths, ServedProject, Symbols, answer, choice, without_empty
from hive_lsp.repo.extras import has_extra, missing_extra

Task = Annotated[str, Field(description="What you are about to do, in a sentence or two")]
Detail = Annotated[Literal["full", "compact", "actions"], Field(description="compact: one line for each lesson")]
Semantic = Annotated[bool, Field(description="Also rank by meaning, if the semantic extra is installed")]


class ReadingTools(NamedTuple):
    project: ServedProject

    def get_briefing(
        self,
        task: Task = "",
        files: Paths = (),
        symbols: Symbols = (),
        max_tokens: int | None = None,
        max_memories: int | None = None,
        budget_preset: Literal["quick", "balanced", "deep"] = "balanced",
        format: Detail = "full",
        include_project_context: bool = True,
        include_module_contexts: bool = True,
        include_stale: bool = False,
        memory_scopes: Names = (),
        semantic: Semantic = False,
        track: bool = True,
    ) -> CallToolResult:
        """Call this first, before changing code. Gives the team's lessons that bear on the task and files, active
        skills, the project's context and the last session's recap."""
        require_something_to_search(self.project.repo, vaults=True)
        tokens, memories = BUDGETS[budget_preset]
        result = briefing(
            self.project.repo,
            task,
            self._inside(files),
            symbols,
            folder=self.project.folder,
            max_tokens=max_tokens or tokens,
            max_memories=max_memories or memories,
            scopes=memory_scopes,
            include_stale=include_stale,
            with_context=include_project_context,
            with_modules=include_module_contexts,
            pointers_only=format == "compact",
            semantic=semantic and has_extra("semantic"),
            vaults=True,
            track=track,
        )
        return _briefed(result._replace(remarks=(*result.remarks, *_without_extra(semantic))))

    def mem_relevant_to(
        self, task: Task = "", files: Paths = (), symbols: Symbols = (), limit: int = 8, format: Detail = "full"
    ) -> CallToolResult:
        """The lessons for a next step or for other files, without the background that get_briefing already gave."""
        if not (task.strip() or files or symbols):
            raise UserError("give a `task`, `files` or `symbols`")
        require_something_to_search(self.project.repo, vaults=True)
        result = briefing(
            self.project.repo,
            task,
            self._inside(files),
            symbols,
            max_memories=limit,
            with_context=False,
            with_modules=False,
            with_recap=False,
            pointers_only=format == "compact",
            vaults=True,
        )
        return _briefed(result)

    def mem_search(
        self,
        query: Annotated[str, Field(description="Words, a question or an identifier; empty lists the newest")] = "",
        type: Annotated[str | None, choice(TYPES)] = None,
        status: Annotated[str | None, choice((*STATUSES, ANY_STATUS))] = None,
        scope: Annotated[str | None, choice(("team", "personal", "module", "shared", "vault"))] = None,
        module: str | None = None,
        tags: Names = (),
        paths: Paths = (),
        since: Annotated[str | None, Field(description="2026-03-09, or a time ago such as 30d")] = None,
        until: str | None = None,
        regex: bool = False,
        semantic: Semantic = False,
        rank_by: Annotated[str, choice(RANKINGS)] = RANKINGS[0],
        include_session_recap: bool = False,
        limit: Annotated[int, Field(ge=1, le=100)] = 10,
    ) -> CallToolResult:
        """Search the team's memories and the user's notes. Gives ids, titles and excerpts; read one with mem_get."""
        types = (kind for kind in (*TYPES, "note") if include_session_recap or kind != "session_recap")
        filters = Filters(
            types=(type,) if type else tuple(types),
            statuses=(status,) if status else (),
            scopes=(scope,) if scope else (),
            tags=tuple(tags),
            paths=entries("", self.project.paths(paths)),
            module=module,
            since=since,
            until=until,
        )
        by_meaning = semantic and has_extra("semantic")
        results = search(
            self.project.repo,
            query,
            filters,
            limit=limit,
            regex=regex,
            semantic=by_meaning,
            rank_by=rank_by,
            vaults=True,
        )
        advice = [] if results.hits else ["No memory matches; try other words, or fewer filters."]
        found = results._replace(remarks=(*results.remarks, *_without_extra(semantic), *advice)).to_json()
        return answer(_compact(found))

    def mem_get(self, id: MemoryName) -> CallToolResult:
        """Read one memory in full, with its anchor and sensor, or a note of the user's vault with its links."""
        return answer(without_empty(read(self.project.repo, id).to_json()))

    def _inside(self, files: Sequence[str]) -> list[str]:
        """An agent may also be working on files elsewhere, which is no reason to withhold its briefing."""
        inside: list[str] = []
        for file in files:
            try:
                inside += self.project.paths([file])
            except UserError:
                continue
        return inside


def _without_extra(semantic: bool) -> list[str]:
    return [f"Ranked by words alone: {missing_extra('semantic')}"] if semantic and not has_extra("semantic") else []


def _briefed(result: Briefing) -> CallToolResult:
    text = "\n\n".join(filter(None, (result.text, *result.remarks))) or "Nothing is recorded for this project yet."
    return answer(_compact(result.to_json()) | {"specific": result.specific}, text)


def _compact(data: dict[str, Any]) -> dict[str, Any]:
    memories = [without_empty(memory, "score", "scope", "tags") for memory in data["memories"]]
    return without_empty(data, "version") | {"memories": memories}

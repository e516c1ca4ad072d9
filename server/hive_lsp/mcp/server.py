"""Registers the tools, prompts and resources, and turns whatever goes wrong into a message for the model."""

import logging
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from inspect import signature
from threading import Lock
from typing import Any
from urllib.parse import quote

from anyio import to_thread
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ResourceNotFoundError, ToolError
from mcp.types import CallToolResult, InputRequiredResult, Resource, TextContent, ToolAnnotations

from hive_lsp import __version__
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.errors import UserError
from hive_lsp.features.recall.corpus import corpus_of
from hive_lsp.features.recall.reading import file_text, read
from hive_lsp.mcp import prompts
from hive_lsp.mcp.code_tools import CodeTools
from hive_lsp.mcp.common import ServedProject, in_tool_terms
from hive_lsp.mcp.reading_tools import ReadingTools
from hive_lsp.mcp.sensor_tools import SensorTools
from hive_lsp.mcp.writing_tools import WritingTools

Tool = Callable[..., CallToolResult]

_INSTRUCTIONS = (
    "This repository keeps its team's lessons, and refuses a commit that repeats one. Call get_briefing before you "
    "change code, and pre_commit_check before you finish. Record a failed approach with mem_tried, and a bug that you "
    "fixed with learn_from_fix. Never waive a finding or weaken a sensor: ask a person."
)
_MEMORIES = "hive-lsp://memories/"
_MOST_RESOURCES = 500
# The tools keep Hivelore's argument names, which differ from one tool to the next. Each pair is taken either way.
_SYNONYMS = (("id", "memory_id"), ("paths", "files"), ("files_touched", "files"), ("tags", "tag"), ("paths", "path"))
# Hivelore's settings for a ranking and a verdict that have none here.
_WITHOUT_EFFECT = (
    *("anchored_blocks", "block_on", "dedupe_project_context", "deterministic", "exclude_rejected"),
    *("lexical_rank", "min_score", "min_semantic_score", "semantic", "track"),
)


class Server(MCPServer[None]):
    def __init__(self, project: ServedProject) -> None:
        super().__init__("hive-lsp", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
        self._project = project
        self._parameters: dict[str, list[str]] = {}
        reading, writing = ReadingTools(project), WritingTools(project)
        sensors, code = SensorTools(project), CodeTools(project)
        finding = (reading.get_briefing, reading.mem_relevant_to, reading.mem_search, reading.mem_get)
        # Calls run in threads. Those that parse or write take turns, and a search waits for none of them.
        turn = Lock()
        self._offer(finding, nullcontext(), read_only=True)
        self._offer((code.code_map,), turn, read_only=True)
        adding = (writing.mem_save, writing.mem_tried, sensors.scaffold_test, sensors.learn_from_fix)
        self._offer((code.pre_commit_check, *adding), turn)
        replacing = (code.mem_verify, writing.mem_update, writing.mem_session_end, sensors.propose_sensor)
        self._offer(replacing, turn, destructive=True)
        self.prompt()(prompts.post_task)
        self.prompt()(prompts.bootstrap_repo)
        self.resource(f"{_MEMORIES}{{id}}", name="memory", mime_type="text/markdown")(self._memory)

    def _offer(
        self,
        tools: Iterable[Tool],
        turn: AbstractContextManager[Any],
        *,
        read_only: bool = False,
        destructive: bool = False,
    ) -> None:
        """A client takes a tool without hints for a destructive one, and may refuse it when nobody can be asked."""
        for tool in tools:
            hints = ToolAnnotations(read_only_hint=read_only, destructive_hint=destructive, open_world_hint=False)
            description = " ".join((tool.__doc__ or "").split())
            self.add_tool(_guarded(tool, turn), description=description, annotations=hints, structured_output=False)
            self._parameters[tool.__name__] = list(signature(tool).parameters)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """The SDK drops an unknown argument in silence, which would save a lesson without its anchor."""
        if name not in self._parameters:
            raise ToolError(f"no tool is named `{name}`{did_you_mean(name, self._parameters)}")
        known = self._parameters[name]
        given = {key: value for key, value in arguments.items() if value is not None}
        for ours, other in (*_SYNONYMS, *(pair[::-1] for pair in _SYNONYMS)):
            if ours in known and ours not in given and other in given and other not in known:
                given[ours] = given.pop(other)
        result = await super().call_tool(name, given, context)
        unknown = [f"`{key}`{did_you_mean(key, known)}" for key in given if key not in (*known, *_WITHOUT_EFFECT)]
        if unknown and isinstance(result, CallToolResult):
            note = f"Ignored, because {name} has no such argument: {', '.join(unknown)}"
            result.content.append(TextContent(type="text", text=note))
            result.structured_content = {**(result.structured_content or {}), "warning": note}
        return result

    async def list_tools(self) -> list[Any]:
        return [
            tool.model_copy(update={"input_schema": _plain(tool.input_schema)}) for tool in await super().list_tools()
        ]

    async def list_resources(self) -> list[Resource]:
        return await to_thread.run_sync(self._resources)

    def _resources(self) -> list[Resource]:
        with corpus_of(self._project.repo).current() as memories:
            live = sorted((m for m in memories if not m.retired_by), key=lambda m: m.created_at or "", reverse=True)
        return [
            Resource(
                uri=_MEMORIES + quote(m.id, safe="", errors="replace"),
                name=m.id,
                title=m.title,
                mime_type="text/markdown",
            )
            for m in live[:_MOST_RESOURCES]
        ]

    def _memory(self, id: str) -> str:
        """A memory's file, by its id or slug."""
        try:
            return file_text(self._project.repo, read(self._project.repo, id).memory).encode(errors="replace").decode()
        except UserError as error:
            raise ResourceNotFoundError(str(error)) from None


def idle_server() -> MCPServer[None]:
    """For a folder without memories: it offers nothing, and gives the model no instructions."""
    return MCPServer("hive-lsp", version=__version__, log_level="WARNING")


def _guarded(tool: Tool, turn: AbstractContextManager[Any]) -> Tool:
    @wraps(tool)
    def call(**arguments: Any) -> CallToolResult:
        try:
            with turn:
                return tool(**arguments)
        except (UserError, OSError) as error:
            raise ToolError(in_tool_terms(error)) from None
        except Exception as error:
            logging.exception("%s failed", tool.__name__)
            raise ToolError(f"internal error: {error!r}; tell the user, and go on without this tool") from None

    return call


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """Without the titles, nulls and empty defaults that pydantic adds, which the model would pay for in every turn."""
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    merged = {**options[0], **{k: v for k, v in schema.items() if k != "anyOf"}} if len(options) == 1 else schema
    plain = {key: value for key, value in merged.items() if key != "title" and (key != "default" or value)}
    for key in plain.keys() & {"properties", "$defs"}:
        plain[key] = {name: _plain(part) for name, part in plain[key].items()}
    return plain

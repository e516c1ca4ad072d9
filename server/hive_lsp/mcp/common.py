"""What the tools share: the project that they work on, the types of their arguments, and the form of an answer."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from mcp.types import CallToolResult, TextContent
from pydantic import BeforeValidator, Field

from hive_lsp.features.lessons.lesson_paths import from_root
from hive_lsp.repo.git import Repo

_ARGUMENTS = {"from-fix": "learn_from_fix", "timeout": "timeout_ms"}


class ServedProject(NamedTuple):
    repo: Repo
    folder: str  # where the server was started, from the repository's root
    start: str | None  # HEAD at that time, the only source of command sensors and of the opt-in to run them

    def paths(self, typed: Sequence[str]) -> tuple[str, ...]:
        return from_root(self.repo, typed, self.folder)


def _as_list(value: Any) -> Any:
    """Models often send `a,b` or null where a list is due."""
    if isinstance(value, str):
        return [item.strip() for item in re.split(r",(?![^{}]*\})", value) if item.strip()]
    return [] if value is None else value


Names = Annotated[Sequence[str], BeforeValidator(_as_list)]
Paths = Annotated[Names, Field(description="Files, folders or globs, relative to the project")]
Symbols = Annotated[Names, Field(description="Definitions, such as Client.send")]
MemoryName = Annotated[str, Field(min_length=1, description="A memory's id, or its slug")]


def choice(values: Sequence[str]) -> Any:
    """Lists the values in the schema. The operation checks them, and its error says what to do."""
    return Field(json_schema_extra={"enum": list(values)})


def answer(data: Mapping[str, Any], text: str | None = None) -> CallToolResult:
    """As one line of JSON, unless there is a text that reads better."""
    encoded = _encodable(json.dumps(data, ensure_ascii=False, separators=(",", ":")))
    content = TextContent(type="text", text=encoded if text is None else _encodable(text))
    return CallToolResult(content=[content], structured_content=json.loads(encoded))


def in_tool_terms(error: Exception) -> str:
    """The message, with each command-line option as the argument of that name. A quoted command stays as it is."""

    def renamed(found: re.Match[str]) -> str:
        return f"`{_ARGUMENTS.get(found[1], found[1].replace('-', '_'))}`" if found[1] else found[0]

    return _encodable(re.sub(r"`[^`]*`|(?<![\w-])--([a-z][a-z-]*)", renamed, str(error)))


def _encodable(text: str) -> str:
    """A file's name need not be UTF-8."""
    return text.encode(errors="replace").decode()


def without_empty(data: Mapping[str, Any], *also: str) -> dict[str, Any]:
    """Less the keys that say nothing, and those in `also`."""
    kept = {key: without_empty(value) if isinstance(value, Mapping) else value for key, value in data.items()}
    return {key: value for key, value in kept.items() if key not in also and (value or type(value) is int)}

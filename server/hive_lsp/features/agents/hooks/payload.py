"""Reads a hook's payload. The agent is told from the payload, because agents run each other's hook files."""

import json
import os
import re
from typing import Any

from hive_lsp.core.agents.calls import EVENTS, Call, Event, event_name_in, text_in
from hive_lsp.core.agents.registry import DEFAULT_DIALECT, DIALECTS
from hive_lsp.core.memory.span import decode
from hive_lsp.errors import UserError

MAX_PAYLOAD_SIZE = 64 << 20
_RESULT_KEYS = ("tool_response", "toolResult", "tool_result", "tool_output", "result", "error", "error_message")
# In a payload that names no event, the first of these keys that is present tells it.
_TELLING_KEYS = {
    "toolResult": "after",
    "toolName": "before",
    "stopReason": "stop",
    "source": "start",
    "prompt": "prompt",
}


def read_call(data: bytes, event: str | None = None) -> Call:
    """Decodes the payload. `event` counts only where the payload names none."""
    payload = _object(data)
    name = event_name_in(payload) or event or next((told for key, told in _TELLING_KEYS.items() if key in payload), "")
    nested = payload.get("preToolUse") or payload.get("postToolUse")
    tool_use = nested if isinstance(nested, dict) else payload
    roots = payload.get("workspace_roots") or payload.get("workspaceRoots")
    folders = [payload.get("cwd"), *(roots if isinstance(roots, list) else ())]
    return Call(
        dialect=next((dialect for dialect in DIALECTS if dialect.recognises(payload)), DEFAULT_DIALECT),
        event=event_named(name),
        name=name,
        session=text_in(payload, "conversation_id", "session_id", "sessionId", "taskId"),
        subagent=text_in(payload, "agent_id"),
        folders=tuple(native(folder) for folder in folders if folder and isinstance(folder, str)) or (".",),
        tool=text_in(tool_use, "tool_name", "toolName"),
        arguments=next((tool_use[key] for key in ("tool_input", "toolArgs", "parameters") if key in tool_use), None),
        result=next((tool_use[key] for key in _RESULT_KEYS if key in tool_use), None),
        source=text_in(payload, "source"),
        interrupted=payload.get("status") in ("aborted", "error") or payload.get("is_interrupt") is True,
    )


def event_named(name: str) -> Event | None:
    """The event of that name, in our words or any agent's, however it is capitalised or joined."""
    known: list[tuple[str, Event]] = [(event, event) for event in EVENTS]
    known += [pair for dialect in DIALECTS for pair in dialect.event_names.items()]
    wanted = _plain(name)
    return next((event for spelling, event in known if _plain(spelling) == wanted), None)


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def native(location: str) -> str:
    """The path as this system writes it. Editors on Windows give `/c:/src`."""
    return location[1:] if os.name == "nt" and re.match("/[A-Za-z]:", location) else location


def _object(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_PAYLOAD_SIZE:
        raise UserError(f"the payload is larger than {MAX_PAYLOAD_SIZE >> 20} MiB")
    try:
        payload = json.loads(decode(data))
    except (ValueError, RecursionError) as error:
        raise UserError(f"the payload on stdin is not JSON ({error})") from None
    if not isinstance(payload, dict):
        raise UserError("the payload on stdin is not a JSON object")
    return payload

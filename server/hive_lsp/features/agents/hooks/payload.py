"""Reads a hook's payload. The agent is told from the payload, because agents run each other's hook files."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from hive_lsp.core.memory.span import decode
from hive_lsp.errors import UserError

MAX_PAYLOAD_SIZE = 64 << 20
EVENTS = {
    "start": ("sessionstart", "taskstart", "taskresume", "agentstart", "agentresume"),
    "prompt": ("userpromptsubmit", "userpromptsubmitted", "beforesubmitprompt", "beforeagent", "promptsubmit"),
    "before": ("pretooluse", "beforetool", "toolcall"),
    "after": ("posttooluse", "aftertool", "toolresult"),
    "stop": ("agentstop", "afteragent", "taskcomplete", "agentend"),
}
_GEMINI_EVENTS = ("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent")
# Copilot's own payloads name no event. The first of these keys that is present does.
_TELLING_KEYS = {
    "toolResult": "after",
    "toolName": "before",
    "stopReason": "stop",
    "source": "start",
    "prompt": "prompt",
}


class Call(NamedTuple):
    agent: str = "claude"  # or codex, cursor, gemini, copilot, vscode, cline
    event: str | None = None  # a key of EVENTS
    name: str = ""  # of the event, in the agent's words
    session: str = ""
    subagent: str = ""
    folders: tuple[str, ...] = ()  # the one that relative paths start from comes first
    tool: str = ""
    arguments: Any = None
    source: str = ""  # why the session starts
    interrupted: bool = False


def read_call(data: bytes, event: str | None = None) -> Call:
    """`event` counts only where the payload names none."""
    payload = _object(data)
    named = _text(payload, "hook_event_name", "hookEventName", "hookName")
    name = named or event or next((told for key, told in _TELLING_KEYS.items() if key in payload), "")
    nested = payload.get("preToolUse") or payload.get("postToolUse")
    use = nested if isinstance(nested, dict) else payload
    roots = payload.get("workspace_roots") or payload.get("workspaceRoots")
    folders = [payload.get("cwd"), *(roots if isinstance(roots, list) else ())]
    return Call(
        agent=_agent(payload, named),
        event=event_named(name),
        name=name,
        session=_text(payload, "conversation_id", "session_id", "sessionId", "taskId"),
        subagent=_text(payload, "agent_id"),
        folders=tuple(native(folder) for folder in folders if folder and isinstance(folder, str)) or (".",),
        tool=_text(use, "tool_name", "toolName"),
        arguments=next((use[key] for key in ("tool_input", "toolArgs", "parameters") if key in use), None),
        source=_text(payload, "source"),
        interrupted=payload.get("status") in ("aborted", "error"),
    )


def event_named(name: str) -> str | None:
    plain = name.lower().replace("_", "").replace("-", "")
    return next((event for event, names in EVENTS.items() if plain == event or plain in names), None)


def native(location: str) -> str:
    """Editors on Windows give `/c:/src`."""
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


def _text(payload: Mapping[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def _agent(payload: Mapping[str, Any], named: str) -> str:
    if "hookName" in payload or "clineVersion" in payload:
        return "cline"
    if payload.keys() & {"cursor_version", "conversation_id", "workspace_roots"}:
        return "cursor"
    if named in _GEMINI_EVENTS:
        return "gemini"
    if not named and "sessionId" in payload:
        return "copilot"
    if "turn_id" in payload:
        return "codex"
    if "hookEventName" in payload:
        return "vscode"
    if "timestamp" not in payload or "permission_mode" in payload:
        return "claude"
    return _agent_with_timestamp(payload, named)


def _agent_with_timestamp(payload: Mapping[str, Any], named: str) -> str:
    """Copilot CLI, VS Code and Gemini all use some of Claude's event names, and add a timestamp."""
    if tool := _text(payload, "tool_name"):
        return "copilot" if tool[0].isupper() else "vscode"
    if named == "Stop":
        return "copilot" if payload.keys() & {"stop_reason", "stopReason"} else "vscode"
    if "transcript_path" not in payload:
        return "copilot"
    return "gemini" if named == "SessionStart" and payload.get("source") != "new" else "vscode"

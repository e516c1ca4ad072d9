"""The forms of payloads, answers, hook entries and front matter that several agents have in common."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hive_lsp.core.agents.calls import Answer, Call, Event, Json, Payload

HOOK = "hive-lsp hook"
SERVER = "hive-lsp"
SERVER_ENTRY = {"command": "hive-lsp", "args": ["mcp"]}
NOT_INSTALLED = "hive-lsp is not installed or did not start, so nothing was checked."
USUAL_EVENTS: Mapping[str, Event] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "Stop": "stop",
}


def is_stamped(payload: Payload) -> bool:
    """Whether it has the usual field names and a timestamp, as those of several agents do."""
    return "hook_event_name" in payload and "timestamp" in payload and "permission_mode" not in payload


def given(**fields: Any) -> Json:
    """The fields that are not empty."""
    return {key: value for key, value in fields.items() if value}


def for_event(name: str, **fields: str) -> Json:
    """The part of an answer that is particular to one event. Empty if there is nothing to say."""
    return {"hookSpecificOutput": {"hookEventName": name, **given(**fields)}} if any(fields.values()) else {}


def usual_answer(call: Call, answer: Answer) -> Json:
    name = next((name for name, event in USUAL_EVENTS.items() if event == call.event), "")
    notice = given(systemMessage=answer.notice)
    if not answer.refusal:
        return for_event(name, additionalContext=answer.context) | notice
    if call.event in ("stop", "subagent_stop"):
        return {"decision": "block", "reason": answer.refusal} | notice
    return for_event(name, permissionDecision="deny", permissionDecisionReason=answer.refusal) | notice


def context_with_notice(answer: Answer) -> str:
    """For an agent that has no way to the user but through the model."""
    return "\n\n".join(filter(None, [answer.notice, answer.context]))


def or_else(command: str, **answer: object) -> str:
    """The command, with the answer to give if hive-lsp is missing. Some agents deny every tool on a shell's 127."""
    return f"{command} || echo '{json.dumps(answer)}'"


def timeout_of(event: Event) -> int:
    """In seconds. Command sensors run at a stop."""
    return 600 if event in ("stop", "subagent_stop") else 30


def hook_entries(
    events: Mapping[str, Event], matchers: Mapping[Event, Sequence[str]], entry: Callable[[Event, str | None], Json]
) -> list[tuple[str, Json]]:
    """An entry for each event, or for each of its matchers.

    A new kind of tool gets a matcher of its own, since an agent may ask for approval of an entry that has changed.
    """
    return [(name, entry(event, matcher)) for name, event in events.items() for matcher in matchers.get(event, [None])]


def hook_group(command: str, timeout: int, matcher: str | None, **more: str) -> Json:
    """An entry of a nested hook file."""
    return given(matcher=matcher, hooks=[{"type": "command", "command": command, "timeout": timeout, **more}])


def yaml_list(key: str, globs: Sequence[str]) -> str:
    items = [f"  - {json.dumps(glob, ensure_ascii=False)}" for glob in globs]
    return "\n".join([f"{key}:", *items]) if globs else ""


def comma_list(globs: Sequence[str]) -> str:
    return ",".join(glob.replace(",", "?") for glob in globs)


def unquoted_comma_list(globs: Sequence[str]) -> str:
    """For an agent that takes quotes as part of the glob."""
    return re.sub(r"[ #:]", "?", comma_list(globs))

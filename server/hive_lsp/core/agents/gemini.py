"""Gemini CLI. It takes a hook whose command has changed for a new one, and warns the user of it."""

from collections.abc import Mapping

from hive_lsp.core.agents import shared
from hive_lsp.core.agents.calls import Answer, Call, Dialect, Event, Json, Payload, event_name_in
from hive_lsp.core.agents.record import Agent, HookFile, Instructions, McpFile

_EVENTS: Mapping[str, Event] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before",
    "AfterTool": "after",
    "AfterAgent": "stop",
}
_MATCHERS = {"before": "^(write_file|replace)$", "after": "^(write_file|replace)$"}
_SETTINGS = ".gemini/settings.json"


def _recognises(payload: Payload) -> bool:
    name = event_name_in(payload)
    if name != "SessionStart":
        return name in _EVENTS
    return shared.is_stamped(payload) and "transcript_path" in payload and payload.get("source") != "new"


def _encode(call: Call, answer: Answer) -> Json:
    notice = shared.given(systemMessage=answer.notice)
    if answer.refusal:
        return {"decision": "deny", "reason": answer.refusal} | notice
    name = "SessionStart" if call.event == "start" else "AfterTool"
    return shared.for_event(name, additionalContext=answer.context) | notice


def _entry(event: Event) -> Json:
    milliseconds = shared.timeout_of(event) * 1000
    return shared.hook_group(f"{shared.HOOK}; exit 0", milliseconds, _MATCHERS.get(event))


_DIALECT = Dialect(
    name="gemini",
    recognises=_recognises,
    encode=_encode,
    event_names=_EVENTS,
    write_tools=("write_file", "replace"),
    shell_tools=("run_shell_command",),
)

AGENT = Agent(
    name="gemini",
    title="Gemini CLI",
    aliases=("gemini-cli",),
    signs=(".gemini", "GEMINI.md"),
    instructions=Instructions(files=("GEMINI.md",), create="GEMINI.md"),
    dialects=(_DIALECT,),
    hooks=HookFile(_SETTINGS, {name: _entry(event) for name, event in _EVENTS.items()}),
    mcp_files=(McpFile(_SETTINGS),),
    left_to_do="Gemini CLI warns once of the new hooks, and runs them only in a folder that you trust.",
)

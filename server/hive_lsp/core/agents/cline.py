"""Cline, as an extension and as a CLI. Its hooks are executables that are named for their events."""

from collections.abc import Mapping
from functools import partial

from hive_lsp.core.agents import shared
from hive_lsp.core.agents.calls import Answer, Call, Event, HookDialect, Json, text_in
from hive_lsp.core.agents.record import Agent, HookScripts, Instructions, McpFile, RuleFolder, UserSettings

_EVENTS: Mapping[str, Event] = {
    "TaskStart": "start",
    "TaskResume": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "TaskComplete": "stop",
}
_CLI_EVENTS: Mapping[str, Event] = {
    "agent_start": "start",
    "agent_resume": "start",
    "prompt_submit": "prompt",
    "tool_call": "before",
    "tool_result": "after",
    "agent_end": "stop",
}


def _encode(call: Call, answer: Answer) -> Json:
    if answer.refusal:
        return {"cancel": True, "errorMessage": answer.refusal}
    context = shared.context_with_notice(answer) if call.takes_context else ""
    return {"cancel": False} | shared.given(contextModification=context, errorMessage=answer.notice)


def _encode_for_cli(call: Call, answer: Answer) -> Json:
    """To cancel would end the whole run, and show no reason. A tool without its input fails, and the run goes on."""
    if answer.refusal:
        return {"cancel": False, "overrideInput": {}, "contextModification": answer.refusal}
    return _encode(call, answer)


_EXTENSION = HookDialect(
    name="cline",
    recognises=lambda payload: "hookName" in payload or "clineVersion" in payload,
    encode=_encode,
    event_names=_EVENTS,
    write_tools=("editor", "apply_patch", "write_to_file", "replace_in_file"),
    shell_tools=("run_commands", "execute_command"),
    result_marks=r"\A\[Command exited with code (\d{1,9})\]|\n\[stderr\]",
    context_events=("before", "after"),
    can_be_sent_back=False,
)
_CLI = _EXTENSION._replace(
    recognises=lambda payload: text_in(payload, "hookName") in _CLI_EVENTS,
    encode=_encode_for_cli,
    event_names=_CLI_EVENTS,
)

AGENT = Agent(
    name="cline",
    title="Cline",
    signs=(".clinerules", ".cline"),
    instructions=Instructions(
        files=(".clinerules",), rules=RuleFolder(".clinerules", ".md", partial(shared.yaml_list, "paths"))
    ),
    dialects=(_CLI, _EXTENSION),
    hooks=HookScripts(
        folders=(".clinerules/hooks", ".cline/hooks"),
        names=tuple(_EVENTS),
        script=f"#!/bin/sh\n{shared.or_else(shared.HOOK, cancel=False, contextModification=shared.NOT_INSTALLED)}\n",
        fallback_note=".clinerules is a file, so the hooks go in .cline/hooks/, where only Cline's CLI looks.",
    ),
    mcp_files=(McpFile(".cline/mcp.json", is_read=False),),
    user=UserSettings(
        ".cline",
        "hooks",
        "CLINE_DIR",
        # It would drop a server that takes ten seconds to start, as ours can on a busy machine.
        (McpFile("data/settings/cline_mcp_settings.json", options={"timeout": 60}),),
        needed_because="Cline's CLI takes MCP servers only from your own settings",
    ),
    left_to_do='In the Cline extension, turn "Enable Hooks" on, and add `hive-lsp mcp` as a server by hand.',
)

"""Cline, as an extension and as a CLI. Its hooks are executables that are named for their events."""

from collections.abc import Mapping
from functools import partial

from hive_lsp.core.agents import shared
from hive_lsp.core.agents.calls import Answer, Call, Dialect, Event, Json
from hive_lsp.core.agents.record import Agent, HookScripts, Instructions, McpFile, RuleFolder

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


_DIALECT = Dialect(
    name="cline",
    recognises=lambda payload: "hookName" in payload or "clineVersion" in payload,
    encode=_encode,
    event_names={**_EVENTS, **_CLI_EVENTS},
    write_tools=("editor", "apply_patch", "write_to_file", "replace_in_file"),
    shell_tools=("run_commands",),
    context_events=("before", "after"),
    can_be_sent_back=False,
)

AGENT = Agent(
    name="cline",
    title="Cline",
    signs=(".clinerules", ".cline"),
    instructions=Instructions(
        files=(".clinerules",), rules=RuleFolder(".clinerules", ".md", partial(shared.yaml_list, "paths"))
    ),
    dialects=(_DIALECT,),
    hooks=HookScripts(
        folders=(".clinerules/hooks", ".cline/hooks"),
        names=tuple(_EVENTS),
        script=f"#!/bin/sh\n{shared.or_else(shared.HOOK, cancel=False, contextModification=shared.NOT_INSTALLED)}\n",
        fallback_note=".clinerules is a file, so the hooks go in .cline/hooks/, where only Cline's CLI looks.",
    ),
    mcp_files=(McpFile(".cline/mcp.json"),),
    left_to_do='Cline runs hooks once "Enable Hooks" is on. In its extension, add `hive-lsp mcp` as a server by hand.',
)

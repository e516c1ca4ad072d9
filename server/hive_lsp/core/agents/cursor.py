"""Cursor. One event name that it does not know makes its whole hook file invalid."""

from collections.abc import Mapping, Sequence

from hive_lsp.core.agents import shared
from hive_lsp.core.agents.calls import Answer, Call, Event, HookDialect, Json
from hive_lsp.core.agents.record import Agent, HookFile, Instructions, McpFile, RuleFolder, UserSettings

_EVENTS: Mapping[str, Event] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before",
    "postToolUse": "after",
    "postToolUseFailure": "failure",
    "stop": "stop",
}
_MATCHERS: Mapping[Event, Sequence[str]] = {
    "before": ("Write|Delete", "Shell"),
    "after": ("Write", "Shell"),
    "failure": ("Shell",),
}


def _encode(call: Call, answer: Answer) -> Json:
    if call.event == "stop":
        return shared.given(followup_message=answer.refusal)
    if answer.refusal:
        return {"permission": "deny", "user_message": answer.refusal, "agent_message": answer.refusal}
    if call.takes_context:
        return shared.given(additional_context=shared.context_with_notice(answer))
    return shared.given(user_message=answer.notice)


def _entry(event: Event, matcher: str | None) -> Json:
    # Windows PowerShell has no `||`. The shell's own complaint tells of a missing program.
    command = f"{shared.HOOK} --event {event}; exit 0"
    return shared.given(type="command", command=command, timeout=shared.timeout_of(event), matcher=matcher)


def _front_matter(globs: Sequence[str]) -> str:
    scope = f"globs: {shared.unquoted_comma_list(globs)}\nalwaysApply: false" if globs else "alwaysApply: true"
    return f"description: The team's lessons\n{scope}"


_DIALECT = HookDialect(
    name="cursor",
    recognises=lambda payload: bool(payload.keys() & {"cursor_version", "conversation_id", "workspace_roots"}),
    encode=_encode,
    event_names=_EVENTS,
    write_tools=("Write", "Delete"),
    shell_tools=("Shell",),
)

AGENT = Agent(
    name="cursor",
    title="Cursor",
    signs=(".cursor", ".cursorrules"),
    instructions=Instructions(
        files=(".cursor/rules/haive-memories.mdc",), rules=RuleFolder(".cursor/rules", ".mdc", _front_matter)
    ),
    dialects=(_DIALECT,),
    hooks=HookFile(".cursor/hooks.json", shared.hook_entries(_EVENTS, _MATCHERS, _entry), is_flat=True),
    mcp_files=(McpFile(".cursor/mcp.json"),),
    user=UserSettings(".cursor", "hooks.json"),
)

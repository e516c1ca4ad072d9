"""GitHub Copilot. Its CLI and its agent in VS Code read the same hook file, and speak different dialects."""

import json
import re
from collections.abc import Mapping, Sequence

from hive_lsp.core.agents import shared
from hive_lsp.core.agents.calls import Answer, Call, Event, HookDialect, Json, Payload, event_name_in, text_in
from hive_lsp.core.agents.record import Agent, Headless, HookFile, Instructions, McpFile, RuleFolder, UserSettings

_EVENTS: Mapping[str, Event] = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "preToolUse": "before",
    "postToolUse": "after",
    "agentStop": "stop",
}
_WRITE_TOOLS = ("create", "edit", "str_replace_editor", "apply_patch")
_WRITES = "|".join(_WRITE_TOOLS)
_SHELLS = "bash|powershell"
_MATCHERS: Mapping[Event, Sequence[str]] = {"before": (_WRITES, _SHELLS), "after": (_WRITES, _SHELLS)}
_INSTRUCTIONS = ".github/copilot-instructions.md"
_SIGNS = (_INSTRUCTIONS, ".github/instructions", ".github/hooks")
_UNATTENDED = ("--silent", "--no-ask-user")
_READING = (*_UNATTENDED, "--available-tools", "view", "grep", "rg", "glob")
# Calls our hook before each command, whether or not the project is wired.
_PLUGIN = f"{__file__.removesuffix('.py')}_plugin"


def _is_from_cli(payload: Payload) -> bool:
    """Its own payloads name no event. Those for another agent's hook file differ from VS Code's only in details."""
    name = event_name_in(payload)
    if not name:
        return "sessionId" in payload
    if not shared.is_stamped(payload):
        return False
    if tool := text_in(payload, "tool_name"):
        return tool[0].isupper()
    if name == "Stop":
        return "stop_reason" in payload or "stopReason" in payload
    return "transcript_path" not in payload


def _encode_for_cli(call: Call, answer: Answer) -> Json:
    if answer.refusal and call.event == "stop":
        return {"decision": "block", "reason": answer.refusal}
    if answer.refusal:
        return {"permissionDecision": "deny", "permissionDecisionReason": answer.refusal}
    if call.takes_context:
        return shared.given(additionalContext=shared.context_with_notice(answer))
    # A progress line is shown in the timeline, and counts as no answer.
    return {"type": "progress", "message": answer.notice} if answer.notice else {}


def _encode_for_vs_code(call: Call, answer: Answer) -> Json:
    if answer.refusal and call.event == "stop":
        notice = shared.given(systemMessage=answer.notice)
        return shared.for_event("Stop", decision="block", reason=answer.refusal) | notice
    encoded = shared.usual_answer(call, answer)
    if answer.refusal:
        # The reason may be shown to the user alone.
        encoded["hookSpecificOutput"]["additionalContext"] = answer.refusal
    return encoded


def _entry(event: Event, matcher: str | None) -> Json:
    command = f"{shared.HOOK} --event {event}"
    return shared.given(
        type="command",
        bash=shared.or_else(command, type="progress", message=shared.NOT_INSTALLED),
        powershell=f"{command}; exit 0",
        timeoutSec=shared.timeout_of(event),
        matcher=matcher,
    )


def _front_matter(globs: Sequence[str]) -> str:
    return f"applyTo: {json.dumps(shared.comma_list(globs) or '**', ensure_ascii=False)}"


def _writing(commands: Sequence[str]) -> list[str]:
    servers = json.dumps({"mcpServers": {shared.SERVER: shared.SERVER_ENTRY}})
    programs = [found[1] for command in commands if (found := re.match(r"(?:\w+=\S* +)*([\w./-]+)(?: |$)", command))]
    allowed = ["write", shared.SERVER, *(f"shell({program}:*)" for program in dict.fromkeys(programs))]
    additions = ["--plugin-dir", _PLUGIN, "--additional-mcp-config", servers]
    return [*_UNATTENDED, "--trust-folder", *additions, "--allow-tool", *allowed]


_CLI = HookDialect(
    name="copilot",
    recognises=_is_from_cli,
    encode=_encode_for_cli,
    event_names=_EVENTS,
    write_tools=(*_WRITE_TOOLS, "str_replace", "insert"),
    shell_tools=("bash", "powershell"),
    result_marks=r"<[^<>\n]*exit code (\d{1,9})>\s*\Z",
)
_VS_CODE = HookDialect(
    name="vscode",
    recognises=lambda payload: "hookEventName" in payload or shared.is_stamped(payload),
    encode=_encode_for_vs_code,
    event_names=shared.USUAL_EVENTS,
    write_tools=("create_file", "replace_string_in_file", "multi_replace_string_in_file", "apply_patch"),
    opaque_tools=("insert_edit_into_file", "edit_notebook_file"),
    shell_tools=("run_in_terminal",),
    context_events=("start", "before", "after"),
)

AGENT = Agent(
    name="copilot",
    title="Copilot",
    aliases=("copilot-cli", "vscode"),
    signs=(*_SIGNS, ".vscode/mcp.json"),
    instructions=Instructions(
        files=(_INSTRUCTIONS,),
        create=_INSTRUCTIONS,
        rules=RuleFolder(".github/instructions", ".instructions.md", _front_matter),
        limit=4000,  # what its code review reads
        limit_is_soft=True,
        signs=_SIGNS,
    ),
    dialects=(_CLI, _VS_CODE),
    hooks=HookFile(".github/hooks/hive-lsp.json", shared.hook_entries(_EVENTS, _MATCHERS, _entry), is_flat=True),
    mcp_files=(McpFile(".mcp.json"), McpFile(".vscode/mcp.json", "servers")),
    user=UserSettings(
        ".copilot",
        "hooks/hive-lsp.json",
        "COPILOT_HOME",
        (McpFile("mcp-config.json"),),
        needed_because="Copilot CLI runs no project hook in a folder that you have not trusted, and does not say so",
    ),
    headless=Headless("copilot", _writing, _READING, allows_whole_programs=True),
)

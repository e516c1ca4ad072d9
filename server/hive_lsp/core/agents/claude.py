"""Claude Code. Other agents run its hook file too, each with payloads of its own."""

import json
from collections.abc import Mapping, Sequence
from functools import partial

from hive_lsp.core.agents import shared
from hive_lsp.core.agents.calls import Event, HookDialect, Json
from hive_lsp.core.agents.record import Agent, Headless, HookFile, Instructions, McpFile, RuleFolder, UserSettings

_WRITE_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_SHELL_TOOLS = ("Bash", "PowerShell")
_EVENTS: Mapping[str, Event] = {
    **shared.USUAL_EVENTS,
    "PostToolUseFailure": "failure",
    "SubagentStart": "subagent_start",
    "SubagentStop": "subagent_stop",
}
_WRITES, _SHELLS = "|".join(_WRITE_TOOLS), "|".join(_SHELL_TOOLS)
_MATCHERS: Mapping[Event, Sequence[str]] = {"before": (_WRITES, _SHELLS), "after": (_SHELLS,), "failure": (_SHELLS,)}


def _entry(event: Event, matcher: str | None) -> Json:
    command = shared.or_else(shared.HOOK, systemMessage=shared.NOT_INSTALLED)
    if event in ("stop", "subagent_stop"):
        # The model is shown the whole command with a refusal, and would read there that nothing was checked.
        command = f"{shared.HOOK}; exit 0"
    return shared.hook_group(command, shared.timeout_of(event), matcher)


def _writing(commands: Sequence[str]) -> list[str]:
    servers = json.dumps({"mcpServers": {shared.SERVER: shared.SERVER_ENTRY}})
    allowed = [f"mcp__{shared.SERVER}", *(f"Bash({command}:*)" for command in commands)]
    return ["-p", "--permission-mode", "acceptEdits", "--mcp-config", servers, "--allowedTools", *allowed]


DIALECT = HookDialect(
    name="claude",
    recognises=lambda payload: False,  # it has no mark of its own, and gets the payloads that no other dialect takes
    encode=shared.usual_answer,
    event_names=_EVENTS,
    write_tools=_WRITE_TOOLS,
    shell_tools=_SHELL_TOOLS,
    result_marks=r"\AExit code (\d{1,9})",
    context_events=("start", "before", "after"),
)

AGENT = Agent(
    name="claude",
    title="Claude Code",
    aliases=("claude-code",),
    signs=(".claude", "CLAUDE.md"),
    instructions=Instructions(
        files=("CLAUDE.md", ".claude/CLAUDE.md"),
        create="CLAUDE.md",
        rules=RuleFolder(".claude/rules", ".md", partial(shared.yaml_list, "paths")),
        fallback="AGENTS.md",
    ),
    dialects=(DIALECT,),
    hooks=HookFile(".claude/settings.json", shared.hook_entries(_EVENTS, _MATCHERS, _entry)),
    mcp_files=(McpFile(".mcp.json"),),
    user=UserSettings(
        ".claude",
        "settings.json",
        "CLAUDE_CONFIG_DIR",
        needed_because="Claude Code runs no project hook when it is started in a subfolder",
    ),
    project_variable="CLAUDE_PROJECT_DIR",
    headless=Headless("claude", _writing, reading=("-p", "--strict-mcp-config", "--tools", "Read,Grep,Glob")),
)

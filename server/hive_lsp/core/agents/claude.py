"""Claude Code. Other agents run its hook file too, each with payloads of its own."""

from functools import partial

from hive_lsp.core.agents import shared
from hive_lsp.core.agents.calls import Dialect
from hive_lsp.core.agents.record import Agent, Headless, HookFile, Instructions, McpFile, RuleFolder

_WRITE_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_COMMAND = shared.or_else(shared.HOOK, systemMessage=shared.NOT_INSTALLED)
_MATCHERS = {"PreToolUse": "|".join(_WRITE_TOOLS)}

DIALECT = Dialect(
    name="claude",
    recognises=lambda payload: False,  # it has no mark of its own, and gets the payloads that no other dialect takes
    encode=shared.usual_answer,
    event_names=shared.USUAL_EVENTS,
    write_tools=_WRITE_TOOLS,
    shell_tools=("Bash", "PowerShell"),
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
    hooks=HookFile(
        ".claude/settings.json",
        {
            name: shared.hook_group(_COMMAND, shared.timeout_of(event), _MATCHERS.get(name))
            for name, event in shared.USUAL_EVENTS.items()
            if event != "after"
        },
    ),
    mcp_files=(McpFile(".mcp.json"),),
    project_variable="CLAUDE_PROJECT_DIR",
    headless=Headless(writing=("claude", "-p", "--permission-mode", "acceptEdits"), reading=("claude", "-p")),
)

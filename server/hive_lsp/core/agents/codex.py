"""Codex. It asks the user to approve a hook again whenever its entry changes."""

from hive_lsp.core.agents import shared
from hive_lsp.core.agents.calls import Dialect
from hive_lsp.core.agents.record import Agent, Headless, HookFile, Instructions, McpFile

_COMMAND = shared.or_else(shared.HOOK, systemMessage=shared.NOT_INSTALLED)
_MATCHERS = {"PreToolUse": "apply_patch", "PostToolUse": "apply_patch"}

_DIALECT = Dialect(
    name="codex",
    recognises=lambda payload: "turn_id" in payload,
    encode=shared.usual_answer,
    event_names=shared.USUAL_EVENTS,
    write_tools=("apply_patch",),
    shell_tools=("Bash",),
)

AGENT = Agent(
    name="codex",
    title="Codex",
    signs=(".codex",),
    instructions=Instructions(
        files=("AGENTS.md",),
        create="AGENTS.md",
        limit=32 * 1024,
        marked=("AGENTS.override.md",),
        bridge="agents",
        signs=("AGENTS.md", ".codex"),
    ),
    dialects=(_DIALECT,),
    hooks=HookFile(
        ".codex/hooks.json",
        {
            name: shared.hook_group(_COMMAND, shared.timeout_of(event), _MATCHERS.get(name))
            for name, event in shared.USUAL_EVENTS.items()
        },
    ),
    mcp_files=(McpFile(".codex/config.toml", "mcp_servers"),),
    left_to_do="Codex skips the hooks until you trust the project and approve them in /hooks.",
    headless=Headless(
        writing=("codex", "exec", "--sandbox", "workspace-write", "-"),
        reading=("codex", "exec", "--sandbox", "read-only", "-"),
    ),
)

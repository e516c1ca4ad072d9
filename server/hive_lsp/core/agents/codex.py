"""Codex. It asks the user to approve a hook again whenever its entry changes."""

import json
from collections.abc import Mapping, Sequence

from hive_lsp.core.agents import shared
from hive_lsp.core.agents.calls import Event, HookDialect, Json
from hive_lsp.core.agents.record import Agent, Headless, HookFile, Instructions, McpFile, UserSettings

_COMMAND = shared.or_else(shared.HOOK, systemMessage=shared.NOT_INSTALLED)
_MATCHERS: Mapping[Event, Sequence[str]] = {"before": ("apply_patch", "Bash"), "after": ("apply_patch", "Bash")}


def _entry(event: Event, matcher: str | None) -> Json:
    # Windows PowerShell has no `||`.
    return shared.hook_group(_COMMAND, shared.timeout_of(event), matcher, commandWindows=shared.HOOK)


def _server(**settings: object) -> list[str]:
    """The options that define our MCP server for one run."""
    keys = shared.SERVER_ENTRY | settings
    return [word for key in keys for word in ("-c", f"mcp_servers.{shared.SERVER}.{key}={json.dumps(keys[key])}")]


def _writing(commands: Sequence[str]) -> list[str]:
    """It has no list of allowed commands. Its sandbox lets any run, and keeps their writes inside the folder."""
    return ["exec", "--sandbox", "workspace-write", *_server(default_tools_approval_mode="approve"), "-"]


# A command that one of the user's rules allows would run outside the sandbox.
_READING = ("exec", "--sandbox", "read-only", "--ignore-rules", "--skip-git-repo-check", *_server(enabled=False), "-")

_DIALECT = HookDialect(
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
    hooks=HookFile(".codex/hooks.json", shared.hook_entries(shared.USUAL_EVENTS, _MATCHERS, _entry)),
    mcp_files=(McpFile(".codex/config.toml", "mcp_servers"),),
    left_to_do="Codex skips the hooks until you trust the project and approve them in /hooks.",
    user=UserSettings(
        ".codex",
        "hooks.json",
        "CODEX_HOME",
        (McpFile("config.toml", "mcp_servers"),),
        left_to_do="Codex skips the hooks until you approve them in /hooks.",
    ),
    headless=Headless("codex", _writing, reading=_READING),
)

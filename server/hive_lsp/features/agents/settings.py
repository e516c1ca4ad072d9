"""Where each agent keeps a project's hooks and MCP servers, and the entries that call hive-lsp.

Codex and Gemini ask for trust again whenever a command changes, so these strings are to stay as they are.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

Json = dict[str, Any]

SERVER = "hive-lsp"
CODEX_SERVER = f'[mcp_servers.{SERVER}]\ncommand = "hive-lsp"\nargs = ["mcp"]\n'
CLINE_EVENTS = ("TaskStart", "TaskResume", "UserPromptSubmit", "PreToolUse", "PostToolUse", "TaskComplete")

_MISSING = "hive-lsp is not installed or did not start, so nothing was checked."
_SECONDS = 30
_STOP_SECONDS = 600  # command sensors run at a stop


def _guarded(command: str, answer: str) -> str:
    """The hook itself always exits 0. Copilot and Gemini would deny every write on a shell's 127."""
    return f"{command} || echo '{answer}'"


_TELLING = _guarded("hive-lsp hook", f'{{"systemMessage": "{_MISSING}"}}')
CLINE_SCRIPT = "#!/bin/sh\n{}\n".format(
    _guarded("hive-lsp hook", f'{{"cancel": false, "contextModification": "{_MISSING}"}}')
)


class Agent(NamedTuple):
    signs: tuple[str, ...]  # files and folders that show that a team uses it
    servers: dict[str, str]  # each MCP file, and the key that holds its servers
    hooks_file: str | None = None
    hooks: Mapping[str, Json] = {}  # the entry for each event
    is_flat: bool = False  # the entries are not in groups, and the file has a version
    note: str = ""


def _nested(events: dict[str, str | None], command: str, unit: int = 1) -> dict[str, Json]:
    """`events` gives each event's matcher, and ends with the stop."""
    timeouts = dict.fromkeys(events, _SECONDS) | {list(events)[-1]: _STOP_SECONDS}
    return {
        event: ({"matcher": matcher} if matcher else {})
        | {"hooks": [{"type": "command", "command": command, "timeout": timeouts[event] * unit}]}
        for event, matcher in events.items()
    }


def _cursor(event: str, matcher: str | None = None, seconds: int = _SECONDS) -> Json:
    # Windows PowerShell has no `||`. The shell's own complaint tells of a missing program.
    entry = {"type": "command", "command": f"hive-lsp hook --event {event}; exit 0", "timeout": seconds}
    return entry | ({"matcher": matcher} if matcher else {})


def _copilot(event: str, matcher: str | None = None, seconds: int = _SECONDS) -> Json:
    command = f"hive-lsp hook --event {event}"
    bash = _guarded(command, f'{{"type": "progress", "message": "{_MISSING}"}}')
    entry = {"type": "command", "bash": bash, "powershell": f"{command}; exit 0", "timeoutSec": seconds}
    return entry | ({"matcher": matcher} if matcher else {})


_OPENING = {"SessionStart": None, "UserPromptSubmit": None}
_COPILOT_WRITES = "create|edit|str_replace_editor|apply_patch"
_GEMINI_WRITES = "^(write_file|replace)$"

AGENTS = {
    "claude": Agent(
        (".claude", "CLAUDE.md"),
        {".mcp.json": "mcpServers"},
        ".claude/settings.json",
        _nested({**_OPENING, "PreToolUse": "Write|Edit|MultiEdit|NotebookEdit", "Stop": None}, _TELLING),
    ),
    "codex": Agent(
        (".codex",),
        {},
        ".codex/hooks.json",
        _nested({**_OPENING, "PreToolUse": "apply_patch", "PostToolUse": "apply_patch", "Stop": None}, _TELLING),
        note="Codex skips the hooks until you trust the project and approve them in /hooks.",
    ),
    "cursor": Agent(
        (".cursor", ".cursorrules"),
        {".cursor/mcp.json": "mcpServers"},
        ".cursor/hooks.json",
        {
            "sessionStart": _cursor("start"),
            "beforeSubmitPrompt": _cursor("prompt"),
            "preToolUse": _cursor("before", "Write|Delete"),
            "postToolUse": _cursor("after", "Write"),
            "stop": _cursor("stop", seconds=_STOP_SECONDS),
        },
        is_flat=True,
    ),
    "gemini": Agent(
        (".gemini", "GEMINI.md"),
        {".gemini/settings.json": "mcpServers"},
        ".gemini/settings.json",
        _nested(
            {"SessionStart": None, "BeforeAgent": None}
            | {"BeforeTool": _GEMINI_WRITES, "AfterTool": _GEMINI_WRITES, "AfterAgent": None},
            "hive-lsp hook; exit 0",
            unit=1000,
        ),
        note="Gemini CLI warns once of the new hooks, and runs them only in a folder that you trust.",
    ),
    "copilot": Agent(
        (".github/copilot-instructions.md", ".github/instructions", ".github/hooks", ".vscode/mcp.json"),
        {".mcp.json": "mcpServers", ".vscode/mcp.json": "servers"},
        ".github/hooks/hive-lsp.json",
        {
            "sessionStart": _copilot("start"),
            "userPromptSubmitted": _copilot("prompt"),
            "preToolUse": _copilot("before", _COPILOT_WRITES),
            "postToolUse": _copilot("after", _COPILOT_WRITES),
            "agentStop": _copilot("stop", seconds=_STOP_SECONDS),
        },
        is_flat=True,
    ),
    "cline": Agent(
        (".clinerules", ".cline"),
        {".cline/mcp.json": "mcpServers"},
        note='Cline runs hooks once "Enable Hooks" is on. In its extension, add `hive-lsp mcp` as a server by hand.',
    ),
}
ALIASES = {"claude-code": "claude", "gemini-cli": "gemini", "copilot-cli": "copilot", "vscode": "copilot"}

"""Gemini CLI. It takes a hook whose command has changed for a new one, and warns the user of it."""

from collections.abc import Mapping, Sequence

from hive_lsp.core.agents import shared
from hive_lsp.core.agents.calls import Answer, Call, Event, HookDialect, Json, Payload, event_name_in
from hive_lsp.core.agents.record import Agent, Headless, HookFile, Instructions, McpFile, UserSettings

_EVENTS: Mapping[str, Event] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before",
    "AfterTool": "after",
    "AfterAgent": "stop",
}
_WRITES = "^(write_file|replace)$"
_SHELL = "^run_shell_command$"
_MATCHERS: Mapping[Event, Sequence[str]] = {"before": (_WRITES, _SHELL), "after": (_WRITES, _SHELL)}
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


def _entry(event: Event, matcher: str | None) -> Json:
    milliseconds = shared.timeout_of(event) * 1000
    return shared.hook_group(f"{shared.HOOK}; exit 0", milliseconds, matcher)


def _writing(commands: Sequence[str]) -> list[str]:
    # It splits this option's values at commas, so a command with one cannot be allowed.
    shell = [f"run_shell_command({command})" for command in commands if "," not in command]
    return ["--approval-mode", "auto_edit", "--allowed-tools", ",".join([f"mcp_{shared.SERVER}_*", *shell])]


_READ_ONLY_POLICY = f"{__file__.removesuffix('.py')}_read_only.toml"
_READING = ("--approval-mode", "default", "--admin-policy", _READ_ONLY_POLICY)

_DIALECT = HookDialect(
    name="gemini",
    recognises=_recognises,
    encode=_encode,
    event_names=_EVENTS,
    write_tools=("write_file", "replace"),
    shell_tools=("run_shell_command",),
    result_marks=(
        r"(?m)^(?:</?untrusted_context>|Output: (?:\(empty\))?|Process Group PGID: \d+"
        r"|Exit Code: (\d{1,9})(?=\n(?:Signal|Background PIDs|Process Group PGID):))"
    ),
)

AGENT = Agent(
    name="gemini",
    title="Gemini CLI",
    aliases=("gemini-cli",),
    signs=(".gemini", "GEMINI.md"),
    instructions=Instructions(files=("GEMINI.md",), create="GEMINI.md"),
    dialects=(_DIALECT,),
    hooks=HookFile(_SETTINGS, shared.hook_entries(_EVENTS, _MATCHERS, _entry)),
    mcp_files=(McpFile(_SETTINGS),),
    left_to_do="Gemini CLI warns once of the new hooks, and runs them only in a folder that you trust.",
    user=UserSettings(
        "",
        _SETTINGS,
        "GEMINI_CLI_HOME",
        (McpFile(_SETTINGS),),
        needed_because="Gemini CLI runs no project hook when it is started in a subfolder",
    ),
    # It refuses to start in a new worktree. `--skip-trust` comes too late for the project's hooks and servers.
    headless=Headless("gemini", _writing, _READING, {"GEMINI_CLI_TRUST_WORKSPACE": "true"}),
)

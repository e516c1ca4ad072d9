"""Each coding agent's hook payloads, as its documentation gives them, and the real hook to send them to."""

import json
from typing import NamedTuple

STAMP = "2026-03-09T08:30:00.000Z"
_CLAUDE_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
_EVENT_NAMES = {
    "gemini": ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"),
    "cursor": ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"),
    "cline": ("TaskStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "TaskComplete"),
    "cline-cli": ("agent_start", "prompt_submit", "tool_call", "tool_result", "agent_end"),
}
DIALECTS = ("claude", "codex", "gemini", "cursor", "copilot", "copilot-pascal", "vscode", "cline", "cline-cli")


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def added(path, text):
    return [f"*** Add File: {path}", *(f"+{line}" for line in text.removesuffix("\n").split("\n"))]


class Agent(NamedTuple):
    project: object
    dialect: str = "claude"
    session: str = "one"

    def payload(self, event, tool=None, arguments=None):
        names = _EVENT_NAMES.get(self.dialect, _CLAUDE_EVENTS)
        name = dict(zip(("start", "prompt", "before", "after", "stop"), names, strict=True))[event]
        root = str(self.project.root)
        if self.dialect.startswith("cline"):
            use = {"toolName": tool, "parameters": arguments}
            told = {"before": {"preToolUse": use}, "after": {"postToolUse": use | {"success": True}}}.get(event, {})
            return {"hookName": name, "taskId": self.session, "workspaceRoots": [root], "clineVersion": "3"} | told
        if self.dialect == "copilot":
            use = {"toolName": tool, "toolArgs": json.dumps(arguments)}
            told = {"start": {"source": "new"}, "prompt": {"prompt": "go"}, "stop": {"stopReason": "end_turn"}}
            told |= {"before": use, "after": use | {"toolResult": {"resultType": "success"}}}
            return {"sessionId": self.session, "timestamp": 1773045000000, "cwd": root} | told[event]
        own = {
            "claude": {"cwd": root, "transcript_path": "t.jsonl"},
            "codex": {"cwd": root, "transcript_path": None, "model": "m"}
            | ({"turn_id": "1"} if event != "start" else {}),
            "gemini": {"cwd": root, "transcript_path": "t.json", "timestamp": STAMP},
            "cursor": {"conversation_id": self.session, "cursor_version": "3", "workspace_roots": [root]},
            "copilot-pascal": {"cwd": root, "timestamp": STAMP}
            | ({"stop_reason": "end_turn"} if event == "stop" else {}),
            "vscode": {"cwd": root, "transcript_path": "t.json", "timestamp": STAMP},
        }[self.dialect]
        told = {"tool_name": tool, "tool_input": arguments} if tool else {}
        source = {"source": "new" if self.dialect == "vscode" else "startup"} if event == "start" else {}
        return {"hook_event_name": name, "session_id": self.session} | own | told | source

    def send(self, event, tool=None, arguments=None, *, flags=(), **fields):
        """The answer, after making sure of what holds for every one."""
        done = self.project.run("hook", *flags, input=json.dumps(self.payload(event, tool, arguments) | fields))
        assert done.returncode == 0
        assert '"allow"' not in done.stdout
        return json.loads(done.stdout)

    def write_tool(self, path, text):
        location = str(self.project.root / path)
        return {
            "claude": ("Write", {"file_path": location, "content": text}),
            "codex": ("apply_patch", {"command": patch(*added(path, text))}),
            "gemini": ("write_file", {"file_path": path, "content": text}),
            "cursor": ("Write", {"file_path": location, "content": text}),
            "copilot": ("create", {"path": location, "file_text": text}),
            "copilot-pascal": ("Write", {"path": location, "file_text": text}),
            "vscode": ("create_file", {"filePath": location, "content": text}),
            "cline": ("write_to_file", {"path": path, "content": text}),
            "cline-cli": ("editor", {"path": location, "new_text": text}),
        }[self.dialect]

    def write(self, path, text, **fields):
        return self.send("before", *self.write_tool(path, text), **fields)


def denial(answer):
    """Of Claude's and Codex's dialect. Empty where the write may go ahead."""
    return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def context(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

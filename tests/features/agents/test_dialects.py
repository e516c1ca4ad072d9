"""The documented contract of each agent: these keys exactly, since an unknown one can void an answer."""

import json

import pytest

from support.agents import DIALECTS, Agent, patch


class Text:
    """Equal to any string that holds these parts."""

    def __init__(self, *parts):
        self.parts = parts

    def __eq__(self, other):
        return isinstance(other, str) and all(part in other for part in self.parts)

    def __repr__(self):
        return f"Text{self.parts}"


def specific(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


WHY = Text("src/b.py:2", "eval(x)", "no-eval", "ran as code", "fix: json.loads(")
LESSON = Text("Lesson no-eval")
LEDGER = Text("src/b.py:2", ".ai/drift-ledger.md")
DENY = {"permissionDecision": "deny", "permissionDecisionReason": WHY}
BLOCK = {"decision": "block", "reason": WHY}
CLAUDE = {
    "start": specific("SessionStart", additionalContext=LESSON),
    "deny": specific("PreToolUse", **DENY),
    "before": specific("PreToolUse", additionalContext=LESSON),
    "after": {},
    "stop": BLOCK,
    "give up": {"systemMessage": LEDGER},
}
CODEX = CLAUDE | {"before": {}, "after": specific("PostToolUse", additionalContext=LESSON)}
COPILOT = {
    "start": {"additionalContext": LESSON},
    "deny": DENY,
    "before": {},
    "after": {"additionalContext": LESSON},
    "stop": BLOCK,
    "give up": {"type": "progress", "message": LEDGER},
}
CLINE = {
    "start": {"cancel": False},
    "deny": {"cancel": True, "errorMessage": WHY},
    "before": {"cancel": False, "contextModification": Text("Lesson no-eval", "The project ships parcels.")},
    "after": {"cancel": False},
    "give up": {"cancel": False, "errorMessage": LEDGER},
}
CONTRACTS = {
    "claude": CLAUDE,
    "codex": CODEX,
    "gemini": CODEX
    | {
        "deny": {"decision": "deny", "reason": WHY},
        "after": specific("AfterTool", additionalContext=LESSON),
        "stop": {"decision": "deny", "reason": WHY},
    },
    "cursor": {
        "start": {"additional_context": LESSON},
        "deny": {"permission": "deny", "user_message": WHY, "agent_message": WHY},
        "before": {},
        "after": {"additional_context": LESSON},
        "stop": {"followup_message": WHY},
        "give up": {},
    },
    "copilot": COPILOT,
    "copilot-pascal": COPILOT,
    "vscode": CLAUDE
    | {"deny": specific("PreToolUse", **DENY, additionalContext=WHY), "stop": specific("Stop", **BLOCK)},
    "cline": CLINE,
    "cline-cli": CLINE | {"deny": {"cancel": False, "overrideInput": {}, "contextModification": WHY}},
}
BAD = "x = 1\ny = eval(x)\n"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_whole_session(guarded, dialect):
    guarded.commit({".ai/project-context.md": "The project ships parcels.\n"})
    agent, contract = Agent(guarded, dialect), CONTRACTS[dialect]
    nothing = {"cancel": False} if dialect.startswith("cline") else {}
    assert agent.send("start") == contract["start"]
    assert agent.send("prompt") == nothing
    assert agent.write("src/b.py", BAD) == contract["deny"]
    assert guarded.git("status", "--porcelain") == ""

    assert agent.write("src/b.py", "y = 2\n") == contract["before"]
    guarded.write({"src/b.py": "y = 2\n"})
    assert agent.send("after", *agent.write_tool("src/b.py", "y = 2\n")) == contract["after"]

    guarded.write({"src/b.py": BAD})
    for _ in range(3 * ("stop" in contract)):
        assert agent.send("stop") == contract["stop"]
    assert agent.send("stop") == contract["give up"]
    assert "src/b.py:2" in guarded.read(".ai/drift-ledger.md")


EDIT = patch("*** Update File: src/a.py", "@@", "-x = 1", "+x = eval(y)")
SNAKE = {"old_string": "1", "new_string": "eval(y)"}
CAMEL = {"filePath": "src/a.py", "oldString": "1", "newString": "eval(y)"}
SHORT = {"path": "src/a.py", "old_str": "1", "new_str": "eval(y)"}
STEPS = [{"old_string": "1", "new_string": "val(y)"}, {"old_string": "val", "new_string": "eval"}]


@pytest.mark.parametrize(
    ("dialect", "tool", "arguments"),
    [
        ("claude", "Edit", {"file_path": "src/a.py", **SNAKE}),
        ("claude", "MultiEdit", {"file_path": "src/a.py", "edits": STEPS}),
        ("codex", "apply_patch", {"command": EDIT}),
        ("gemini", "replace", {"file_path": "src/a.py", "old_string": "  x = 1 ", "new_string": "  x = eval(y)"}),
        ("copilot", "edit", SHORT),
        (
            "copilot",
            "str_replace_editor",
            {"command": "insert", "path": "src/a.py", "insert_line": 0, "new_str": "eval(y)"},
        ),
        ("copilot", "apply_patch", EDIT),
        ("copilot-pascal", "Edit", EDIT),
        ("vscode", "replace_string_in_file", CAMEL),
        ("vscode", "multi_replace_string_in_file", {"replacements": [CAMEL]}),
        ("vscode", "apply_patch", {"input": EDIT, "explanation": "why"}),
        (
            "cline",
            "replace_in_file",
            {"path": "src/a.py", "diff": "------- SEARCH\nx = 1\n=======\neval(y)\n+++++++ REPLACE"},
        ),
        ("cline-cli", "editor", {"path": "src/a.py", "old_text": "1", "new_text": "eval(y)"}),
        ("cline-cli", "editor", {"path": "src/a.py", "insert_line": "1", "new_text": "eval(y)"}),
    ],
)
def test_every_editing_tool_is_judged(guarded, dialect, tool, arguments):
    answer = Agent(guarded, dialect).send("before", tool, arguments)
    assert answer.keys() == CONTRACTS[dialect]["deny"].keys()
    assert "src/a.py:1" in json.dumps(answer)


def test_vs_code_calls_for_every_tool_and_in_either_spelling(guarded):
    agent = Agent(guarded, "vscode")
    assert agent.send("before", "read_file", {"filePath": "src/a.py"}) == {}
    payload = agent.payload("before", *agent.write_tool("src/b.py", BAD))
    payload["hookEventName"], payload["sessionId"] = payload.pop("hook_event_name"), payload.pop("session_id")
    assert json.loads(guarded.run("hook", input=json.dumps(payload)).stdout) == CONTRACTS["vscode"]["deny"]


def test_a_write_that_cannot_be_foreseen_is_judged_afterwards(guarded):
    agent, call = Agent(guarded, "vscode"), ("insert_edit_into_file", {"filePath": "src/b.py", "code": "…"})
    assert agent.send("before", *call) == {}
    guarded.write({"src/b.py": BAD})
    assert agent.send("after", *call) == specific("PostToolUse", additionalContext=WHY)


def test_two_hook_files_do_not_halve_the_returns(guarded):
    agent = Agent(guarded, "cursor")
    agent.send("start")
    guarded.write({"src/b.py": BAD})
    assert agent.send("stop", status="aborted") == {}
    answers = [agent.send("stop", flags=flags) for _ in range(4) for flags in ((), ("--event", "stop"))]
    assert answers == [{"followup_message": WHY}] * 6 + [{}] * 2
    assert guarded.read(".ai/drift-ledger.md").count("Rule:") == 1

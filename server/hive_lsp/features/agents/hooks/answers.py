"""Puts an answer in the agent's dialect. None of them grants a permission: to pass is to say nothing."""

from collections.abc import Callable
from typing import Any, NamedTuple

from hive_lsp.features.agents.hooks.payload import Call

Json = dict[str, Any]

_CONTEXT_EVENTS = {
    "claude": ("start", "before", "after"),
    "vscode": ("start", "before", "after"),
    "cline": ("before", "after"),
}
_CLAUDE_NAMES = {"start": "SessionStart", "before": "PreToolUse", "after": "PostToolUse", "stop": "Stop"}


class Answer(NamedTuple):
    refusal: str = ""  # denies the tool, or sends a stopping agent back
    context: str = ""  # for the model
    notice: str = ""  # for the user


def takes_context(call: Call) -> bool:
    return call.event in _CONTEXT_EVENTS.get(call.agent, ("start", "after"))


def can_be_sent_back(call: Call) -> bool:
    return call.agent != "cline"


def encode(call: Call, answer: Answer) -> Json:
    return _DIALECTS[call.agent](call, answer)


def _given(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value}


def _specific(name: str, **fields: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": name, **_given(**fields)}} if any(fields.values()) else {}


def _claude(call: Call, answer: Answer) -> Json:
    name, notice = _CLAUDE_NAMES.get(call.event or "", ""), _given(systemMessage=answer.notice)
    if not answer.refusal:
        return _specific(name, additionalContext=answer.context) | notice
    if call.event == "stop":
        return {"decision": "block", "reason": answer.refusal} | notice
    return _specific(name, permissionDecision="deny", permissionDecisionReason=answer.refusal) | notice


def _vscode(call: Call, answer: Answer) -> Json:
    if answer.refusal and call.event == "stop":
        return _specific("Stop", decision="block", reason=answer.refusal) | _given(systemMessage=answer.notice)
    encoded = _claude(call, answer)
    if answer.refusal:
        # The reason may be shown to the user alone.
        encoded["hookSpecificOutput"]["additionalContext"] = answer.refusal
    return encoded


def _gemini(call: Call, answer: Answer) -> Json:
    name = "SessionStart" if call.event == "start" else "AfterTool"
    verdict = {"decision": "deny", "reason": answer.refusal} if answer.refusal else {}
    return (verdict or _specific(name, additionalContext=answer.context)) | _given(systemMessage=answer.notice)


def _cursor(call: Call, answer: Answer) -> Json:
    if call.event == "stop":
        return _given(followup_message=answer.refusal)
    if answer.refusal:
        return {"permission": "deny", "user_message": answer.refusal, "agent_message": answer.refusal}
    if takes_context(call):
        return _given(additional_context=_with_notice(answer))
    return _given(user_message=answer.notice)


def _copilot(call: Call, answer: Answer) -> Json:
    if answer.refusal and call.event == "stop":
        return {"decision": "block", "reason": answer.refusal}
    if answer.refusal:
        return {"permissionDecision": "deny", "permissionDecisionReason": answer.refusal}
    if takes_context(call):
        return _given(additionalContext=_with_notice(answer))
    # A progress line is shown in the timeline, and counts as no answer.
    return {"type": "progress", "message": answer.notice} if answer.notice else {}


def _cline(call: Call, answer: Answer) -> Json:
    if answer.refusal:
        return {"cancel": True, "errorMessage": answer.refusal}
    told = _given(contextModification=takes_context(call) and _with_notice(answer), errorMessage=answer.notice)
    return {"cancel": False} | told


def _with_notice(answer: Answer) -> str:
    """Where there is no way to the user but through the model."""
    return "\n\n".join(filter(None, [answer.notice, answer.context]))


_DIALECTS: dict[str, Callable[[Call, Answer], Json]] = {
    "claude": _claude,
    "codex": _claude,
    "vscode": _vscode,
    "gemini": _gemini,
    "cursor": _cursor,
    "copilot": _copilot,
    "cline": _cline,
}

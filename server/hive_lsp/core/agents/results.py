"""Reads how a shell tool's commands ended. No two agents report it alike, and some give no exit code."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from hive_lsp.core.agents.calls import Call, text_in

_TEXT_KEYS = ("llmContent", "textResultForLlm", "result", "output", "stdout", "stderr")
_UNFINISHED = ("interrupted", "backgroundTaskId", "run_in_background", "is_background", "detach")


class ShellResult(NamedTuple):
    passed: bool | None  # None where the agent does not say
    output: str


def shell_results(call: Call) -> list[ShellResult]:
    """One for each command line of the call. There is none for a command that was cut short or is still running."""
    result = call.result
    if isinstance(result, str) and result.startswith(('{"', '[{"')):
        with suppress(ValueError, RecursionError):
            decoded = json.loads(result)
            result = decoded if _is_report(decoded) else result
    parts = result if isinstance(result, list) else [result]
    is_unfinished = any(isinstance(one, dict) and any(map(one.get, _UNFINISHED)) for one in (call.arguments, *parts))
    return [] if result is None or call.interrupted or is_unfinished else [_result(call, part) for part in parts]


def _is_report(value: Any) -> bool:
    """Whether it is the agent's own report, and not JSON that the command printed."""
    first = value[0] if isinstance(value, list) else value
    return "exitCode" in first or {"query", "success"} <= first.keys()


def _result(call: Call, part: Any) -> ShellResult:
    fields: Mapping[str, Any] = part if isinstance(part, dict) else {"output": part}
    text = "\n".join(filter(None, (text_in(fields, key) for key in _TEXT_KEYS)))
    code = fields.get("exitCode", fields.get("exit_code"))
    if marks := call.dialect.result_marks:
        code = next((int(digits) for digits in re.findall(marks, text) if digits), code)
        text = re.sub(marks, "", text)
    output = text.strip()
    if call.event == "failure" or fields.get("error") or fields.get("resultType") == "failure":
        return ShellResult(False, output)
    if isinstance(code, int):
        return ShellResult(code == 0, output)
    # An agent that reports in fields would have told of a failure. A bare text is only what the command printed.
    return ShellResult(True if isinstance(part, dict) else None, output)

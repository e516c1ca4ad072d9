"""One hook call, from its payload to its answer. A fault of any kind is told, and never holds the agent up."""

from typing import Any

from hive_lsp.core.agents.calls import Answer, Call
from hive_lsp.core.agents.registry import DEFAULT_DIALECT
from hive_lsp.core.text.terminal import one_line
from hive_lsp.errors import UserError
from hive_lsp.features.agents.hooks.payload import event_named, read_call


def respond(
    data: bytes, event: str | None = None, fault: str | None = None, *, is_users: bool = False
) -> tuple[dict[str, Any], str]:
    """The answer for stdout, and what the user is to be told. `fault` is what is wrong with the command line."""
    call = Call(DEFAULT_DIALECT, event=event_named(event or ""))
    try:
        channel = f"user {event or ''}" if is_users else event or ""
        call = read_call(data, event)._replace(channel=channel, is_users=is_users)
        if fault:
            raise UserError(f"{fault}; run `hive-lsp init` to renew the hook")
        answer = Answer() if _is_of_no_concern(call) else _handle(call)
    except (UserError, OSError) as error:
        answer = _failed(str(error))
    except Exception as error:
        answer = _failed(f"internal error: {error!r}")
    return call.dialect.encode(call, answer), answer.notice


def _is_of_no_concern(call: Call) -> bool:
    """Some agents ignore matchers, and call for every tool."""
    from hive_lsp.features.agents.hooks.writes import is_shell, is_write

    if not call.tool or call.dialect.is_briefed_at_first_tool:
        return False
    return not is_write(call) and not is_shell(call)


def _handle(call: Call) -> Answer:
    from hive_lsp.features.agents.hooks.events import handle

    return handle(call)


def _failed(cause: str) -> Answer:
    return Answer(notice=f"hive-lsp hook checked nothing: {one_line(cause)[:1000]}")

"""One hook call, from its payload to its answer. A fault of any kind is told, and never holds the agent up."""

from typing import Any

from hive_lsp.errors import UserError
from hive_lsp.hooks.answers import Answer, encode
from hive_lsp.hooks.payload import Call, event_named, read_call
from hive_lsp.render.terminal import one_line
from hive_lsp.repo import worker


def respond(data: bytes, event: str | None = None, fault: str | None = None) -> tuple[dict[str, Any], str]:
    """The answer for stdout, and what the user is to be told. `fault` is what is wrong with the command line."""
    call = Call(event=event_named(event or ""))
    try:
        call = read_call(data, event)
        if fault:
            raise UserError(f"{fault}; run `hive-lsp init` to renew the hook")
        from hive_lsp.hooks.writes import is_write

        if call.event == "stop" or is_write(call):
            worker.warm_up()
        from hive_lsp.hooks.events import handle

        answer = handle(call, channel=event or "")
    except (UserError, OSError) as error:
        answer = _failed(str(error))
    except Exception as error:
        answer = _failed(f"internal error: {error!r}")
    return encode(call, answer), answer.notice


def _failed(cause: str) -> Answer:
    return Answer(notice=f"hive-lsp hook checked nothing: {one_line(cause)[:1000]}")

"""Tells the user things, asks them, and opens files for them, as far as the client can."""

from collections.abc import Sequence
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from hive_lsp.lsp.abilities import ASK
from hive_lsp.lsp.server import HiveServer


def tell(server: HiveServer, message: str, kind: lsp.MessageType = lsp.MessageType.Info) -> None:
    server.window_show_message(lsp.ShowMessageParams(kind, f"hive-lsp: {message}"))


async def choose(
    server: HiveServer, message: str, choices: Sequence[str], kind: lsp.MessageType = lsp.MessageType.Info
) -> str | None:
    """The button that was pressed, if any. A client without buttons is only told the message."""
    if choices and server.client.shows_buttons:
        params = lsp.ShowMessageRequestParams(kind, f"hive-lsp: {message}", list(map(lsp.MessageActionItem, choices)))
        try:
            chosen = await server.window_show_message_request_async(params)
            return chosen.title if chosen else None
        except JsonRpcException:
            pass
    tell(server, message, kind)
    return None


async def ask_text(server: HiveServer, title: str, prompt: str) -> str | None:
    """None if the question is dismissed. LSP itself has no such question, so most clients answer with no text."""
    if not server.client.takes_text:
        return ""
    answer: Any = await server.protocol.send_request_async(ASK, {"title": title, "prompt": prompt})
    return answer if isinstance(answer, str) else None


def show(server: HiveServer, uri: str, selection: lsp.Range | None = None) -> None:
    """It does not wait, since some clients answer only after the command has."""
    if server.client.shows_documents:
        server.window_show_document(lsp.ShowDocumentParams(uri, take_focus=True, selection=selection))
    else:
        tell(server, f"see {to_fs_path(uri)}")

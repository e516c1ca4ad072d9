"""Reads the client's messages so that every request gets an answer. pygls drops those that it cannot handle."""

import logging
from enum import Enum
from typing import Any

from cattrs import Converter
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, default_converter

_log = logging.getLogger(__name__)
# The server keeps its own copy of each text; see `documents.py`.
_SYNC = ("textDocument/did", "notebookDocument/did")


def lenient_converter() -> Converter:
    """LSP's enums may grow, so a value that is unknown here is read as None."""

    def member(value: Any, kind: type[Enum]) -> Enum | None:
        return next((known for known in kind if known.value == value), None)

    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    for kind in lsp.ALL_TYPES_MAP.values():
        if isinstance(kind, type) and issubclass(kind, Enum):
            converter.register_structure_hook(kind, member)
    return converter


class HiveProtocol(LanguageServerProtocol):
    exit_code = 0

    def _register_builtin_features(self) -> None:
        super()._register_builtin_features()  # type: ignore[no-untyped-call]
        for method in [method for method in self.fm.builtin_features if method.startswith(_SYNC)]:
            del self.fm.builtin_features[method]

    def structure_message(self, data: dict[str, Any]) -> dict[str, Any]:
        """pygls calls this for every JSON object, nested ones too. The whole message is read in `handle_message`."""
        return data

    def handle_message(self, message: Any) -> None:
        if not isinstance(message, dict) or not isinstance(message.get("id", 0), int | str | None):
            self.refuse(None, lsp.ErrorCodes.InvalidRequest, "a message must be a JSON-RPC object")
            return
        if message.get("method") == lsp.EXIT:
            self.exit_code = 0 if self._shutdown else 1
        if "method" not in message and ("result" in message or "error" in message):
            self._take_response(message)
            return
        if refusal := self._refusal(message) or self._dispatch(message):
            if "id" in message:
                self.refuse(message["id"], *refusal)
            else:
                _log.warning("%s was dropped: %s", message.get("method"), refusal[1])
        # pygls keeps a future for every notification that it has handled.
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]

    def refuse(self, request: int | str | None, code: lsp.ErrorCodes, reason: str) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": request, "error": {"code": code.value, "message": reason}})

    def _refusal(self, message: dict[str, Any]) -> tuple[lsp.ErrorCodes, str] | None:
        method = message.get("method")
        if message.get("jsonrpc") != self.VERSION or not isinstance(method, str):
            return lsp.ErrorCodes.InvalidRequest, 'a request needs `"jsonrpc": "2.0"` and a `method`'
        if method == lsp.EXIT:
            return None
        if self._shutdown:
            return lsp.ErrorCodes.InvalidRequest, "the server has been shut down"
        if self._workspace is None and method != lsp.INITIALIZE:
            return lsp.ErrorCodes.ServerNotInitialized, "`initialize` must come first"
        if self._workspace is not None and method == lsp.INITIALIZE:
            return lsp.ErrorCodes.InvalidRequest, "the server is initialized already"
        if "id" in message and method not in self.fm.features and method not in self.fm.builtin_features:
            return lsp.ErrorCodes.MethodNotFound, f"hive-lsp does not answer {method}"
        if "id" in message and self.get_result_type(method) is None:
            return lsp.ErrorCodes.InvalidRequest, f"{method} is a notification, and takes no `id`"
        return None

    def _dispatch(self, message: dict[str, Any]) -> tuple[lsp.ErrorCodes, str] | None:
        # Clients send `{}`, `[]` or null where there are no parameters.
        parameters = None if message["method"] in (lsp.SHUTDOWN, lsp.EXIT) else message.get("params")
        known: dict[str, Any] = {key: message[key] for key in ("jsonrpc", "id", "method") if key in message}
        try:
            structured = super().structure_message({**known, "params": parameters})
        except JsonRpcException:
            return lsp.ErrorCodes.InvalidParams, f"these are not the parameters of {message['method']}"
        super().handle_message(structured)
        return None

    def _take_response(self, message: dict[str, Any]) -> None:
        try:
            super().handle_message(super().structure_message({"jsonrpc": self.VERSION, "id": None, **message}))
        except JsonRpcException as error:
            self._handle_response(message.get("id", ""), None, error.to_response_error())

"""Adds our MCP server to the text of an agent's settings, and takes it out again. A fault raises ValueError."""

import json
import re
import tomllib
from typing import Any

from hive_lsp.core.agents.record import McpFile
from hive_lsp.features.agents import jsonc

SERVER = "hive-lsp"
_ENTRY = {"command": "hive-lsp", "args": ["mcp"]}


def with_server(file: McpFile, text: str) -> str:
    if file.path.endswith(".toml"):
        return _with_table(file.key, text)
    text = jsonc.or_empty(text)
    return text if _has_ours(jsonc.found(text, file.key)) else jsonc.put(text, (file.key, SERVER), _ENTRY)


def without_server(file: McpFile, text: str) -> str:
    if file.path.endswith(".toml"):
        return _without_table(file.key, text)
    servers = jsonc.found(text).get(file.key)
    return jsonc.prune(text, (file.key, SERVER)) if isinstance(servers, dict) and SERVER in servers else text


def _has_ours(servers: dict[str, Any]) -> bool:
    """Whether one of them is ours, under any name."""
    listed = json.dumps(servers, default=str)
    return SERVER in servers or re.search(r'hive-lsp(?:\.exe)?", (?:"args": \[)?"mcp"', listed) is not None


def _table(key: str) -> str:
    return f"[{key}.{SERVER}]\n" + "".join(f"{name} = {json.dumps(value)}\n" for name, value in _ENTRY.items())


def _toml_servers(key: str, text: str) -> dict[str, Any]:
    servers = tomllib.loads(text.removeprefix("\ufeff")).get(key, {})
    if not isinstance(servers, dict):
        raise ValueError(f"`{key}` is not a table")
    return servers


def _with_table(key: str, text: str) -> str:
    if _has_ours(_toml_servers(key, text)):
        return text
    added = ("\n" if text else "") + _table(key)
    text += added.replace("\n", "\r\n") if "\r\n" in text else added
    # This raises if the servers are an inline table, which cannot be added to.
    _toml_servers(key, text)
    return text


def _without_table(key: str, text: str) -> str:
    table = re.escape(_table(key)).replace("\\\n", r"\r?\n")
    rest = re.sub(rf"(?:\r?\n)?{table}(?=\s*(?:#.*\s*)*(?:\[|\Z))", "", text)
    if SERVER in _toml_servers(key, rest):
        raise ValueError(f"[{key}.{SERVER}] was edited, and has to be removed by hand")
    return rest

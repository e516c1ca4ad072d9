"""Adds our MCP server to the text of an agent's settings, and takes it out again. A fault raises ValueError."""

import json
import re
import tomllib
from typing import Any

from hive_lsp.core.agents.record import McpFile
from hive_lsp.core.agents.shared import SERVER, SERVER_ENTRY
from hive_lsp.features.agents import jsonc


def with_server(file: McpFile, text: str) -> str:
    if file.path.endswith(".toml"):
        return _with_table(file, text)
    text = jsonc.or_empty(text)
    return text if _has_ours(jsonc.found(text, file.key)) else jsonc.put(text, (file.key, SERVER), _entry(file))


def without_server(file: McpFile, text: str) -> str:
    if file.path.endswith(".toml"):
        return _without_table(file, text)
    servers = jsonc.found(text).get(file.key)
    return jsonc.prune(text, (file.key, SERVER)) if isinstance(servers, dict) and SERVER in servers else text


def _has_ours(servers: dict[str, Any]) -> bool:
    """Whether one of them is ours, under any name."""
    listed = json.dumps(servers, default=str)
    return SERVER in servers or re.search(r'hive-lsp(?:\.exe)?", (?:"args": \[)?"mcp"', listed) is not None


def _entry(file: McpFile) -> dict[str, Any]:
    arguments = [*SERVER_ENTRY["args"], "--user"] if file.is_users else SERVER_ENTRY["args"]
    return {**SERVER_ENTRY, "args": arguments, **file.options}


def _table(file: McpFile) -> str:
    lines = [f"[{file.key}.{SERVER}]", *(f"{name} = {json.dumps(value)}" for name, value in _entry(file).items())]
    return "\n".join([*lines, ""])


def _toml_servers(key: str, text: str) -> dict[str, Any]:
    servers = tomllib.loads(text.removeprefix("\ufeff")).get(key, {})
    if not isinstance(servers, dict):
        raise ValueError(f"`{key}` is not a table")
    return servers


def _with_table(file: McpFile, text: str) -> str:
    if _has_ours(_toml_servers(file.key, text)):
        return text
    added = ("\n" if text else "") + _table(file)
    text += added.replace("\n", "\r\n") if "\r\n" in text else added
    # This raises if the servers are an inline table, which cannot be added to.
    _toml_servers(file.key, text)
    return text


def _without_table(file: McpFile, text: str) -> str:
    table = re.escape(_table(file)).replace("\\\n", r"\r?\n")
    rest = re.sub(rf"(?:\r?\n)?{table}(?=\s*(?:#.*\s*)*(?:\[|\Z))", "", text)
    if SERVER in _toml_servers(file.key, rest):
        raise ValueError(f"[{file.key}.{SERVER}] was edited, and has to be removed by hand")
    return rest

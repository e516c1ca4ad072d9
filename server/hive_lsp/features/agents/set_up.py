"""The step of `init` that wires hooks and the MCP server into the project files of coding agents."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.errors import UserError
from hive_lsp.features.agents import jsonc
from hive_lsp.features.agents.settings import AGENTS, ALIASES, CLINE_EVENTS, CLINE_SCRIPT, CODEX_SERVER, SERVER, Agent
from hive_lsp.features.agents.signs import has_files, sign_of
from hive_lsp.repo.extras import has_extra, missing_extra
from hive_lsp.repo.setup_plan import Plan

_CALLS_US = re.compile(r"""hive-lsp(?:\.exe)?["']? hook\b""")
_COMMAND_KEYS = ("command", "bash", "powershell")
_CODEX_CONFIG = ".codex/config.toml"
_CLINE_FOLDERS = (".clinerules/hooks", ".cline/hooks")
_CLINE_SCRIPTS = [f"{folder}/{event}" for folder in _CLINE_FOLDERS for event in CLINE_EVENTS]
_SERVER_ENTRY = {"command": "hive-lsp", "args": ["mcp"]}


def install(plan: Plan) -> None:
    names = _named(plan) if plan.options.agents else _detected(plan)
    # `--no-hooks` is about git's. It spares an agent's too, unless the agent was asked for by name.
    with_hooks = plan.options.hooks or bool(plan.options.agents)
    for name in names:
        planned = len(plan.actions)
        wire(plan, name, hooks=with_hooks)
        if AGENTS[name].note and len(plan.actions) > planned and with_hooks:
            plan.notes.append(AGENTS[name].note)
    if names and not has_extra("mcp"):
        plan.notes.append(f"For the agents, {missing_extra('mcp')}")


def wire(plan: Plan, name: str, *, hooks: bool = True, servers: bool = True) -> None:
    agent = AGENTS[name]
    edits = {path: {"MCP": partial(_with_server, key)} for path, key in agent.servers.items() if servers}
    if agent.hooks_file and hooks:
        edits.setdefault(agent.hooks_file, {})["hooks"] = partial(_with_hooks, agent)
    for path, changes in edits.items():
        _edit(plan, path, list(changes.values()), f"{' and '.join(reversed(changes))} for {name}")
    if name == "codex" and servers:
        _edit(plan, _CODEX_CONFIG, [_with_codex_server], "MCP for codex")
    if name == "cline" and hooks:
        _add_cline_scripts(plan)


def hook_files(plan: Plan, name: str) -> dict[str, str]:
    """The text of each file through which the agent calls our hook."""
    hooks_file = AGENTS[name].hooks_file
    paths = [hooks_file] if hooks_file else _CLINE_SCRIPTS
    texts = {p: plan.read(p) or "" for p in paths if plan.is_inside(p) and os.path.isfile(plan.location(p))}
    return {path: text for path, text in texts.items() if _CALLS_US.search(text)}


def uninstall(plan: Plan) -> None:
    files = dict.fromkeys(path for agent in AGENTS.values() for path in (agent.hooks_file, *agent.servers) if path)
    for path in (*files, _CODEX_CONFIG):
        if plan.is_inside(path) and os.path.isfile(plan.location(path)) and SERVER in (plan.read(path) or ""):
            change = _without_codex_server if path == _CODEX_CONFIG else _without_us
            _edit(plan, path, [change], "an agent's calls to hive-lsp")
    for path in _CLINE_SCRIPTS:
        if plan.is_inside(path) and (plan.read(path) or "").replace("\r\n", "\n") == CLINE_SCRIPT:
            plan.write(path, None, "a hook for cline")


def _named(plan: Plan) -> list[str]:
    names = [ALIASES.get(name.lower(), name.lower()) for name in plan.options.agents]
    for name in names:
        if name not in (*AGENTS, "all", "none"):
            hint = did_you_mean(name, list(AGENTS)) or f"; choose from {', '.join(AGENTS)}, all and none"
            raise UserError(f"`{name}` is not an agent that hive-lsp can wire{hint}")
    return [name for name in AGENTS if name in names or "all" in names]


def _detected(plan: Plan) -> list[str]:
    """Once some agent is wired the team has chosen, and `init` in a teammate's clone adds no other."""
    wired = [name for name in AGENTS if hook_files(plan, name)]
    signs = {name: sign for name in AGENTS if not wired and (sign := sign_of(plan.repo, AGENTS[name].signs))}
    names = wired or list(signs)
    if signs:
        plan.notes.append(f"Agents found: {', '.join(f'{name} ({sign})' for name, sign in signs.items())}.")
    if left := [name for name, agent in AGENTS.items() if name not in names and has_files(plan.repo, agent.signs)]:
        why = f"the team chose {', '.join(wired)}" if wired else "all their files here are generated"
        plan.notes.append(f"Not wired, since {why}: {', '.join(left)}. To add one: hive-lsp init --agents {left[0]}")
    elif not names:
        plan.notes.append(f"No coding agent was found here. To wire one, pass --agents with any of {','.join(AGENTS)}.")
    return names


def _edit(plan: Plan, path: str, changes: Sequence[Callable[[str], str]], why: str) -> None:
    """A file that cannot be understood is left as it is. An empty result removes the file."""
    try:
        text = plan.read(path) or ""
        _require_folders(plan, path)
        if "\0" in text:
            raise ValueError("it is not UTF-8 text")
        for change in changes:
            text = change(text)
    except (ValueError, RecursionError, UserError, OSError) as error:
        plan.problems.append(f"{path} is left as it is: {error}. Mend that, then run this again.")
    else:
        plan.write(path, text or None, why)


def _require_folders(plan: Plan, path: str) -> None:
    while path := os.path.dirname(path):
        if os.path.isfile(plan.repo.absolute(path)):
            raise ValueError(f"{path} is a file, and has to be a folder")


def _found(text: str, *path: str, kind: type = dict) -> Any:
    """The object or list at `path`, empty if there is none."""
    value = jsonc.loads(text)
    for depth in range(len(path) + 1):
        expected = kind if depth == len(path) else dict
        if not isinstance(value, expected):
            place = f"`{'.'.join(path[:depth])}`" if depth else "its content"
            raise ValueError(f"{place} is not {'an object' if expected is dict else 'a list'}")
        if depth < len(path):
            value = value.get(path[depth], kind() if depth + 1 == len(path) else {})  # type: ignore[attr-defined]
    return value


def _or_empty(text: str) -> str:
    return text if text.strip("\ufeff \t\r\n") else "{}\n"


def _with_server(key: str, text: str) -> str:
    text = _or_empty(text)
    servers = _found(text, key)
    if SERVER in servers or any(map(_is_our_server, servers.values())):
        return text
    return jsonc.put(text, (key, SERVER), _SERVER_ENTRY)


def _is_our_server(entry: Any) -> bool:
    return re.search(r'hive-lsp(?:\.exe)?", (?:"args": \[)?"mcp"', json.dumps(entry, default=str)) is not None


def _with_hooks(agent: Agent, text: str) -> str:
    text = _or_empty(text)
    if agent.is_flat and "version" not in _found(text):
        text = jsonc.put(text, ("version",), 1)
    for event, entry in agent.hooks.items():
        entries = _found(text, "hooks", event, kind=list)
        ours = list(_our_handlers(entries))
        if not ours:
            text = jsonc.put(text, ("hooks", event, len(entries)), entry)
        wanted = entry if agent.is_flat else entry["hooks"][0]
        for place, handler in ours:
            # A command that a person pointed at another place, such as `uv run hive-lsp hook`, stays.
            for key in (key for key in _COMMAND_KEYS if str(handler.get(key)).startswith("hive-lsp hook")):
                if key in wanted and handler[key] != wanted[key]:
                    text = jsonc.put(text, ("hooks", event, *place, key), wanted[key])
    return text


def _our_handlers(entries: Any) -> Iterator[tuple[jsonc.Path, dict[str, Any]]]:
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        if isinstance(entry, dict):
            if any(_CALLS_US.search(str(entry.get(key))) for key in _COMMAND_KEYS):
                yield (index,), entry
            yield from (((index, "hooks", *place), handler) for place, handler in _our_handlers(entry.get("hooks")))


def _our_places(settings: dict[str, Any]) -> Iterator[jsonc.Path]:
    for key, section in settings.items():
        for name, entry in section.items() if isinstance(section, dict) else ():
            if key == "hooks":
                yield from ((key, name, *place) for place, _ in _our_handlers(entry))
            elif key in ("mcpServers", "servers") and name == SERVER:
                yield key, name


def _without_us(text: str) -> str:
    original = text
    while place := next(_our_places(_found(text)), None):
        text = jsonc.remove(text, _emptied_by(_found(text), place))
    is_bare = text != original and re.sub(r"\s", "", text) in ("{}", '{"version":1}')
    return "" if is_bare else text


def _emptied_by(settings: Any, place: jsonc.Path) -> jsonc.Path:
    """The outermost value that holds nothing but what is at `place`. A group's matcher goes with its last hook."""
    holders = [settings]
    for key in place[:-1]:
        holders.append(holders[-1][key])
    while len(place) > 1 and (len(holders[len(place) - 1]) == 1 or place[-1] == "hooks"):
        place = place[:-1]
    return place


def _with_codex_server(text: str) -> str:
    servers = tomllib.loads(text.removeprefix("\ufeff")).get("mcp_servers", {})
    if not isinstance(servers, dict):
        raise ValueError("`mcp_servers` is not a table")
    if SERVER in servers or any(map(_is_our_server, servers.values())):
        return text
    added = ("\n" if text else "") + CODEX_SERVER
    text += added.replace("\n", "\r\n") if "\r\n" in text else added
    # An inline table of servers cannot be added to.
    tomllib.loads(text.removeprefix("\ufeff"))
    return text


def _without_codex_server(text: str) -> str:
    table = re.escape(CODEX_SERVER).replace("\\\n", r"\r?\n")
    rest = re.sub(rf"(?:\r?\n)?{table}(?=\s*(?:#.*\s*)*(?:\[|\Z))", "", text)
    if SERVER in tomllib.loads(rest.removeprefix("\ufeff")).get("mcp_servers", {}):
        raise ValueError(f"[mcp_servers.{SERVER}] was edited, and has to be removed by hand")
    return rest


def _add_cline_scripts(plan: Plan) -> None:
    is_one_file = os.path.isfile(plan.repo.absolute(".clinerules"))
    if is_one_file:
        plan.notes.append(".clinerules is a file, so the hooks go in .cline/hooks/, where only Cline's CLI looks.")
    for event in CLINE_EVENTS:
        path = f"{_CLINE_FOLDERS[is_one_file]}/{event}"
        if not plan.is_inside(path):
            plan.problems.append(f"{path} leads outside the repository, so it is left alone.")
        elif (script := plan.read(path)) is None:
            plan.write(path, CLINE_SCRIPT, "a hook for cline", executable=True)
        elif not _CALLS_US.search(script):
            plan.problems.append(f"{path} is your own script: have it pass its stdin to `hive-lsp hook` too.")
        elif not os.access(location := plan.location(path), os.X_OK):
            plan.add("update", path, "cline skips it unless it is executable", partial(os.chmod, location, 0o755))

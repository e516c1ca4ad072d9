"""Adds our hooks to the text of an agent's settings, and takes them out again. A fault raises ValueError."""

import re
from collections.abc import Iterator
from typing import Any

from hive_lsp.core.agents.calls import Json
from hive_lsp.core.agents.record import HookFile
from hive_lsp.core.agents.shared import HOOK
from hive_lsp.features.agents import jsonc

CALLS_US = re.compile(r"""hive-lsp(?:\.exe)?["']? hook\b""")
_COMMAND_KEYS = ("command", "bash", "powershell")


def with_hooks(file: HookFile, text: str) -> str:
    """Adds the entries that are missing, and renews the commands of those that are there."""
    text = jsonc.or_empty(text)
    if file.is_flat and "version" not in jsonc.found(text):
        text = jsonc.put(text, ("version",), 1)
    for event, entry in file.entries:
        wanted = entry if file.is_flat else entry["hooks"][0]
        entries = jsonc.found(text, "hooks", event, kind=list)
        ours = list(_handlers(entries, CALLS_US))
        for place, handler in ours:
            for key in (key for key in _COMMAND_KEYS if str(handler.get(key)).startswith(HOOK)):
                if key in wanted and handler[key] != wanted[key]:
                    text = jsonc.put(text, ("hooks", event, *place, key), wanted[key])
        if not any(_covers(entries[place[0]].get("matcher"), entry.get("matcher")) for place, _ in ours):
            handler = _started_alike(wanted, text)
            added = handler if file.is_flat else entry | {"hooks": [handler]}
            text = jsonc.put(text, ("hooks", event, len(entries)), added)
    return text


def _covers(matcher: object, wanted: str | None) -> bool:
    """Whether an entry with this matcher is the one for the wanted tools. A person may have narrowed or widened it."""
    if not wanted or not isinstance(matcher, str) or not (tools := set(re.findall(r"\w+", matcher))):
        return True
    return bool(tools & set(re.findall(r"\w+", wanted)))


def _started_alike(handler: Json, text: str) -> Json:
    """The handler, started as a person has made the file's other hooks start, such as with `uv run`."""
    settings = jsonc.found(text)
    earlier: Json = next((_at(settings, place) for place in _places(settings, CALLS_US)), {})
    commands = {}
    for key in _COMMAND_KEYS:
        if key in handler and (call := CALLS_US.search(str(earlier.get(key)))):
            commands[key] = call.string[: call.end()] + handler[key].removeprefix(HOOK)
    return handler | commands


def without_hooks(text: str, calling: re.Pattern[str] = CALLS_US) -> str:
    """Takes out each hook whose command matches."""
    while place := next(_places(jsonc.found(text), calling), None):
        is_last_of_group = len(place) > 3 and len(_at(jsonc.found(text), place[:-1])) == 1
        # A group's matcher goes with its last hook.
        text = jsonc.prune(text, place[:-2] if is_last_of_group else place)
    return text


def _at(value: Any, place: jsonc.Path) -> Any:
    for key in place:
        value = value[key]
    return value


def _places(settings: Json, calling: re.Pattern[str]) -> Iterator[jsonc.Path]:
    events = settings.get("hooks")
    for event, entries in events.items() if isinstance(events, dict) else ():
        yield from (("hooks", event, *place) for place, _ in _handlers(entries, calling))


def _handlers(entries: Any, calling: re.Pattern[str]) -> Iterator[tuple[jsonc.Path, Json]]:
    """Each handler whose command matches, with its place in the list, be it in a group or not."""
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        if not isinstance(entry, dict):
            continue
        if any(calling.search(str(entry.get(key))) for key in _COMMAND_KEYS):
            yield (index,), entry
        for place, handler in _handlers(entry.get("hooks"), calling):
            yield (index, "hooks", *place), handler

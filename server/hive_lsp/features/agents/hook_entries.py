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
    for event, entry in file.entries.items():
        entries = jsonc.found(text, "hooks", event, kind=list)
        ours = list(_handlers(entries, CALLS_US))
        if not ours:
            text = jsonc.put(text, ("hooks", event, len(entries)), entry)
        wanted = entry if file.is_flat else entry["hooks"][0]
        for place, handler in ours:
            # A command that a person pointed at another place, such as `uv run hive-lsp hook`, stays.
            for key in (key for key in _COMMAND_KEYS if str(handler.get(key)).startswith(HOOK)):
                if key in wanted and handler[key] != wanted[key]:
                    text = jsonc.put(text, ("hooks", event, *place, key), wanted[key])
    return text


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

"""What a file-writing tool would leave on disk, worked out in memory from its arguments."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from hive_lsp.core.agents.calls import Call
from hive_lsp.core.agents.registry import DIALECTS
from hive_lsp.core.engine.change import MAX_SOURCE_SIZE
from hive_lsp.core.memory.span import decode, normalise
from hive_lsp.features.agents.hooks import replacing
from hive_lsp.features.agents.hooks.payload import native
from hive_lsp.features.agents.hooks.replacing import Unpredictable

Arguments = Mapping[str, Any]

# Agents run each other's hook files, under each other's tool names. So it is the arguments that tell what a tool does.
_WRITERS = {tool for dialect in DIALECTS for tool in dialect.write_tools}
_UNFORESEEABLE = {tool for dialect in DIALECTS for tool in dialect.opaque_tools}
_SHELLS = {tool for dialect in DIALECTS for tool in dialect.shell_tools}
_PATH = ("file_path", "filePath", "path", "notebook_path")
_WHOLE = ("content", "contents", "file_text")
_OLD = ("old_string", "oldString", "old_str", "old_text")
_NEW = ("new_string", "newString", "new_str", "new_text", "insert_text")


def is_write(call: Call) -> bool:
    return call.tool in _WRITERS or call.tool in _UNFORESEEABLE


def is_shell(call: Call) -> bool:
    return call.tool in _SHELLS


def written_locations(call: Call) -> list[str]:
    arguments = arguments_of(call)
    if patch := _patch_in(arguments):
        from hive_lsp.features.agents.hooks.patch import read_patch

        return [_location(call, file.moved_to or file.path) for file in read_patch(patch)]
    return [_location(call, path) for step in _steps(arguments) if (path := _text(step, _PATH))]


def pending_texts(call: Call) -> dict[str, str | None]:
    """The new text at each location on disk. None deletes the file."""
    arguments = arguments_of(call)
    texts: dict[str, str | None] = {}
    if call.tool in _UNFORESEEABLE or arguments.get("command") in ("view", "undo_edit"):
        return texts
    if patch := _patch_in(arguments):
        return _patched(call, patch)
    for step in _steps(arguments):
        if not (path := _text(step, _PATH)):
            raise Unpredictable("its arguments name no file")
        location = _location(call, path)
        texts[location] = None if call.tool == "Delete" else _edited(call, step, _current(location, texts))
    return texts


def arguments_of(call: Call) -> Arguments:
    given = call.arguments
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    if not isinstance(given, dict | str):
        raise Unpredictable("the payload holds no arguments for it")
    return given if isinstance(given, dict) else {"input": given}


def _text(arguments: Arguments, keys: tuple[str, ...]) -> str | None:
    return next((normalise(value) for key in keys if isinstance(value := arguments.get(key), str)), None)


def _patch_in(arguments: Arguments) -> str | None:
    command = arguments.get("command")
    if _text(arguments, _PATH):
        return None
    if isinstance(command, list):
        return _text({"patch": command[-1] if command else None}, ("patch",))
    return _text(arguments, ("input", "patch", "command"))


def _steps(arguments: Arguments) -> list[Arguments]:
    steps = arguments.get("edits") or arguments.get("replacements")
    if not isinstance(steps, list):
        return [arguments]
    return [{**arguments, **step} if isinstance(step, dict) else {} for step in steps]


def _location(call: Call, path: str) -> str:
    """Links are followed, as the tool would follow them."""
    try:
        return os.path.realpath(os.path.join(call.folders[0], os.path.expanduser(native(path))))
    except ValueError:
        raise Unpredictable("its path cannot name a file") from None


def _current(location: str, texts: Mapping[str, str | None]) -> str:
    if location in texts or not os.path.isfile(location):
        return texts.get(location) or ""
    with open(location, "rb") as file:
        return decode(file.read(MAX_SOURCE_SIZE + 1))


def _edited(call: Call, step: Arguments, text: str) -> str:
    old, new, line = _text(step, _OLD), _text(step, _NEW), str(step.get("insert_line"))
    if (whole := _text(step, _WHOLE)) is not None:
        return whole
    if call.tool == "NotebookEdit":
        from hive_lsp.features.agents.hooks.notebook import edited_notebook

        return edited_notebook(text, step)
    if diff := _text(step, ("diff",)):
        return replacing.replace_blocks(text, diff)
    if new is not None and line.isdecimal() and len(line) < 10:
        # `editor` inserts before the line, and the other tools after it.
        return replacing.insert(text, new, int(line) - 1 if call.tool == "editor" else int(line))
    if old is not None and (old or call.tool != "editor"):
        repeats = (step.get(key) for key in ("replace_all", "allow_multiple", "expected_replacements"))
        every = any(value not in (None, False, "false", "1") and repr(value) != "1" for value in repeats)
        return replacing.replace(text, old, new or "", every=every)
    if new is not None and call.tool == "editor":
        return new
    if call.tool == "create_file":
        return ""
    raise Unpredictable("its arguments hold no text to write")


def _patched(call: Call, patch: str) -> dict[str, str | None]:
    from hive_lsp.features.agents.hooks.patch import added_text, read_patch, updated_text

    texts: dict[str, str | None] = {}
    for file in read_patch(patch):
        location = _location(call, file.path)
        if file.action == "update":
            text = updated_text(file, _current(location, texts))
            texts[location] = None
            texts[_location(call, file.moved_to or file.path)] = text
        else:
            texts[location] = added_text(file) if file.action == "add" else None
    return texts

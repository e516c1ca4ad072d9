"""Reads `.ai/hive-lsp.toml`, or the gate's settings from Hivelore's configuration."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from hive_lsp.core.memory import layout
from hive_lsp.core.memory.model import Problem
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.version import VERSION

Strictness = Literal["warn", "block"]
_POLICY = get_args(Strictness)
# A type, the allowed words, or a table. `*` stands for any name.
SCHEMA: dict[str, Any] = {
    "required_version": str,
    "exclude": list,
    "gate": {"run_commands": bool, "unrunnable": _POLICY, "weakening": _POLICY},
    "agents": {"*": {"command": list}},
    "run": {
        "agent": list,
        "repair_agent": list,
        "review_agent": list,
        "plan_agent": list,
        "max_repairs": int,
        "max_agent_calls": int,
        "max_minutes": float,
        "timeout": int,
        "gates": {"*": str},
    },
}
_HIVELORE_KEYS = {
    "runCommandSensors": "run_commands",
    "commandSensorUnrunnable": "unrunnable",
    "sensorWeakeningGate": "weakening",
}
_BACKSLASH = "write a path with / or in single quotes"
_EXPECTED = {
    list: "a list of strings",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a string",
}


class Gate(NamedTuple):
    run_commands: bool = False
    # Where one of these is not set, it depends on the case whether a change is refused.
    unrunnable: Strictness | None = None
    weakening: Strictness | None = None


class Config(NamedTuple):
    path: str
    settings: Mapping[str, Any]  # only the keys that are set, each valid under the schema

    @property
    def root(self) -> str:
        return layout.root_of(self.path)

    @property
    def exclude(self) -> tuple[str, ...]:
        return tuple(self.settings.get("exclude", ()))


def read_config(path: str, text: str, schema: Mapping[str, Any] = SCHEMA) -> tuple[Config, list[Problem]]:
    try:
        values = _hivelore_settings(text) if path.endswith(".json") else _toml(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        message = f"the configuration is ignored, because it cannot be read: {error}{_hint(text, str(error))}"
        return Config(path, {}), [Problem(path, int(line[1]) if line else 1, message, unreadable=True)]
    faults: list[tuple[str, str]] = []
    settings = _valid(values, schema, "", faults)
    problems = [Problem(path, _line_of(key, text), message) for key, message in faults]
    if "required_version" in settings:
        problems += _version_problems(path, settings["required_version"], _line_of("required_version", text))
    return Config(path, settings), problems


def _version_problems(path: str, required: str, line: int) -> list[Problem]:
    """An older program may misread the lessons, so its verdict is a refusal."""
    least = re.fullmatch(r"\s*(?:>=)?\s*v?([0-9]{1,9}(?:\.[0-9]{1,9})*)\s*", required)
    if not least:
        return [Problem(path, line, '`required_version` must be the oldest version that will do, such as ">=0.1"')]
    # Without its trailing zeros, 1.0.0 is no newer than 1.0.
    wanted = [int(part) for part in re.sub(r"(\.0+)+$", "", least[1]).split(".")]
    if wanted <= [int(part) for part in re.findall(r"[0-9]+", VERSION)]:
        return []
    cause = f"these lessons need hive-lsp {least[1]} or newer, and this is {VERSION}; upgrade hive-lsp"
    return [Problem(path, line, cause, refuses=True)]


def _hint(text: str, error: str) -> str:
    if "\0" in text:
        return "; save it as UTF-8"
    if "\xa0" in text:
        return "; look for a no-break space in place of an ordinary one"
    if "\\" in error or "hex value" in error:
        return f"; {_BACKSLASH}"
    return "; write true and false in lower case" if re.search(r"[=:] *(True|False|TRUE|FALSE)\b", text) else ""


def _misread(value: Any) -> str | None:
    """Why a list of paths is not what its author typed."""
    listed = "".join(value)
    if "\ufffd" in listed:
        return "save the file as UTF-8"
    return _BACKSLASH if re.search("[\b\t\n\f\r]", listed) else None


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


def _hivelore_settings(text: str) -> dict[str, Any]:
    import json

    document = json.loads(text)
    enforcement = document.get("enforcement") if isinstance(document, dict) else None
    found = enforcement if isinstance(enforcement, dict) else {}
    return {"gate": {ours: found[theirs] for theirs, ours in _HIVELORE_KEYS.items() if theirs in found}}


def _valid(
    table: Mapping[str, Any], schema: Mapping[str, Any], prefix: str, faults: list[tuple[str, str]]
) -> dict[str, Any]:
    settings = {}
    for key, value in table.items():
        expected = schema.get(key, schema.get("*"))
        if expected is None:
            faults.append((key, f"unknown key `{prefix}{key}`{_suggestion(key, schema)}"))
        elif isinstance(expected, dict) and isinstance(value, dict):
            settings[key] = _valid(value, expected, f"{prefix}{key}.", faults)
        elif (accepted := _accept(value, expected)) is not None:
            settings[key] = accepted
            if key in ("exclude", "vaults") and (cause := _misread(accepted)):
                faults.append((key, f"`{key}` holds a character that no path has; {cause}"))
        else:
            faults.append((key, f"`{prefix}{key}` must be {_describe(expected)}"))
    return settings


def _suggestion(key: str, schema: Mapping[str, Any]) -> str:
    home = next((name for name, table in SCHEMA.items() if isinstance(table, dict) and key in table), None)
    if home:
        return f"; it belongs under [{home}]"
    if key in SCHEMA:
        return "; it belongs at the top, above the first [table]"
    return did_you_mean(key, schema) or f"; the keys here are {', '.join(schema)}"


def _accept(value: Any, expected: Any) -> Any:
    if isinstance(expected, tuple):
        return value.strip().lower() if isinstance(value, str) and value.strip().lower() in expected else None
    if expected is list:
        items = [value] if isinstance(value, str) else value
        return items if isinstance(items, list) and all(isinstance(item, str) for item in items) else None
    if expected is float:
        return value if type(value) in (int, float) and value >= 0 else None
    return value if type(value) is expected and not (expected is int and value < 0) else None


def _describe(expected: Any) -> str:
    if isinstance(expected, tuple):
        return " or ".join(f'"{word}"' for word in expected)
    return "a table" if isinstance(expected, dict) else _EXPECTED[expected]


def _line_of(key: str, text: str) -> int:
    found = re.search(rf"(?m)^[^#\n]*?(?<![\w-]){re.escape(key)}[\"']?[ \t]*[=\].]", text)
    return text.count("\n", 0, found.start()) + 1 if found else 1

"""Adds the gate to lefthook's configuration, by whole marked lines so that taking them out restores the file.

It is a script there and not a command: lefthook skips commands when it sees no files, as for a push of another branch.
"""

import json
import tomllib
from typing import Any

import yaml

from hive_lsp.core.memory.front_matter import FormatError, read_yaml
from hive_lsp.core.memory.span import readable
from hive_lsp.features.setup import hook_script as script
from hive_lsp.repo.setup_plan import Plan

_NAMES = [
    f"{start}lefthook.{end}" for start in ("", ".", ".config/") for end in ("yml", "yaml", "toml", "json", "jsonc")
]
_SCRIPT = "hive-lsp.sh"
_MARK = "  # hive-lsp"


def config_of(plan: Plan) -> str | None:
    return next((name for name in _NAMES if plan.is_inside(name) and plan.read(name) is not None), None)


def install(plan: Plan, hook: str, why: str) -> None:
    if not (config := config_of(plan)):
        return
    text = plan.read(config) or ""
    settings = _settings(config, text)
    path = _script_path(settings, hook)
    plan.write(path, script.with_block(plan.read(path) or script.HEADER, hook), why, executable=True)
    if _has_script(settings, hook):
        return
    edited = _with_script(config, text, hook) if settings is not None else text
    if _has_script(_settings(config, edited), hook):
        plan.write(config, edited, f"lefthook runs the gate at {hook}")
        return
    entry = json.dumps({hook: {"scripts": {_SCRIPT: _entry(hook)}}})
    plan.problems.append(f"{config} could not be edited, so lefthook does NOT run the gate; add this to it: {entry}")


def uninstall(plan: Plan, hook: str) -> None:
    if not (config := config_of(plan)):
        return
    text = plan.read(config) or ""
    rest = _without_marked_lines(text)
    plan.write(config, rest, "without the gate")
    settings = _settings(config, rest)
    path = _script_path(settings, hook)
    if _has_script(settings, hook):
        plan.problems.append(f"take `{_SCRIPT}` out of {hook} in {config} by hand, then run this again")
    elif plan.is_inside(path) and script.has_block(plan.read(path) or ""):
        plan.write(path, None, f"lefthook's {hook} script")


def _entry(hook: str) -> dict[str, Any]:
    return {"runner": "sh", **({"use_stdin": True} if hook == "pre-push" else {})}


def _settings(config: str, text: str) -> dict[str, Any] | None:
    """None if it cannot be read."""
    text = readable(text).removeprefix("\ufeff")
    try:
        if config.endswith(".toml"):
            return tomllib.loads(text)
        read_yaml(text)  # for its bounds on nesting and aliases
        found = yaml.safe_load(text) or {}
    except (ValueError, RecursionError, FormatError, yaml.YAMLError):
        return None
    return found if isinstance(found, dict) else None


def _script_path(settings: dict[str, Any] | None, hook: str) -> str:
    return f"{(settings or {}).get('source_dir') or '.lefthook'}/{hook}/{_SCRIPT}"


def _has_script(settings: dict[str, Any] | None, hook: str) -> bool:
    return _SCRIPT in str((settings or {}).get(hook))


def _with_script(config: str, text: str, hook: str) -> str:
    lines = text.split("\n")
    end = len(lines) - (not lines[-1])
    if config.endswith(".toml"):
        keys = [f"{key} = {json.dumps(value)}" for key, value in _entry(hook).items()]
        at, added = end, [f'[{hook}.scripts."{_SCRIPT}"]', *keys]
    elif config.endswith((".yml", ".yaml")):
        at, added = _yaml_lines(text, hook, end)
    else:
        return text
    ending = "\r" * ("\r\n" in text)
    return "\n".join([*lines[:at], *(line + _MARK + ending for line in added), *lines[at:]])


def _yaml_lines(text: str, hook: str, at: int) -> tuple[int, list[str]]:
    """Where to insert, and what: right under the deepest of `HOOK:` and `scripts:` that is there already."""
    node, indent, missing = yaml.compose(readable(text)), 0, [hook, "scripts"]
    while missing and isinstance(node, yaml.MappingNode):
        pair = next((pair for pair in node.value if pair[0].value == missing[0]), None)
        if not pair:
            break
        key, node = pair
        missing.pop(0)
        at = key.start_mark.line + 1
        has_keys = isinstance(node, yaml.MappingNode) and node.value
        indent = node.value[0][0].start_mark.column if has_keys else key.start_mark.column + 2
    entry = f"{_SCRIPT}: {yaml.safe_dump(_entry(hook), default_flow_style=True).strip()}"
    added = [*(f"{key}:" for key in missing), entry]
    return at, [" " * (indent + 2 * depth) + line for depth, line in enumerate(added)]


def _without_marked_lines(text: str) -> str:
    """A marked key stays if someone has since put lines of their own under it."""
    kept: list[str] = []
    below = 0
    for line in reversed(text.split("\n")):
        indent = len(line) - len(line.lstrip())
        body = line.rstrip("\r")
        if body.endswith(_MARK) and not (body.removesuffix(_MARK).endswith(":") and below > indent):
            continue
        kept.append(line.replace(_MARK, "") if body.endswith(_MARK) else line)
        below = indent if line.strip() and not line.lstrip().startswith("#") else below
    return "\n".join(reversed(kept))

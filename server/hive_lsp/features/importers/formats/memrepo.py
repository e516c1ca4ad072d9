"""A memrepo's rules, briefing and skills."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from hive_lsp.core.engine.scope import entries
from hive_lsp.core.memory import prose
from hive_lsp.core.memory.fences import fenced
from hive_lsp.core.memory.model import Anchor, Sensor
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.features.importers.formats import markdown
from hive_lsp.features.importers.formats.data import located_yaml
from hive_lsp.features.importers.formats.grep import sensor_from_grep
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import (
    Draft,
    Harvest,
    InputFile,
    Malformed,
    Note,
    lesson,
    printable,
    refuse,
)

_KEYS = ("id", "rule", "tier", "check", "scope", "origin", "on_fail")
_CHOICES = {"tier": ("prose", "assertion", "gate"), "on_fail": ("block", "warn")}
_SKILL_STATUSES = {"active": "validated", "quarantined": "proposed", "retired": "deprecated"}
# memrepo writes an agent's pending shell command or read into a file here, and greps that.
_TOOL_CALLS = ".claude-hooks/"


def read_memrepo(
    rules: Sequence[InputFile], briefings: Sequence[InputFile], skills: Sequence[InputFile], codebase: Codebase
) -> Harvest:
    faults: list[str] = []
    drafts: list[Draft] = []
    skipped: list[Note] = []
    remarks: list[Note] = []
    for document in (*rules, *briefings, *skills):
        try:
            if document in rules and document.text.strip():
                drafts += [_rule(entry, document.name, remarks) for entry in _entries(document, faults)]
            elif not markdown.split_front(document)[1].strip():
                skipped.append(Note(document.name, "empty"))
            else:
                drafts.append(_page(document, codebase, is_skill=document in skills))
        except Malformed as error:
            faults.append(str(error))
    refuse(faults)
    return Harvest(drafts, skipped, tuple(remarks))


def _entries(document: InputFile, faults: list[str]) -> Iterator[dict[str, Any]]:
    listed, lines = located_yaml(document.name, document.text)
    if not isinstance(listed, list | None):
        raise Malformed(f"{document.name}:1: the rules must be a YAML list, each starting with `- id:`")
    seen = set()
    for index, entry in enumerate(listed or []):
        wrong = list(_faults(entry)) if isinstance(entry, dict) else [("", "a rule must be `key: value` lines")]
        name = entry.get("id") if isinstance(entry, dict) else None
        if isinstance(name, str) and name in seen:
            wrong.append(("id", "the id is used twice"))
        seen.add(str(name))
        for key, message in wrong:
            line = lines.get(f"{index}.{key}", lines[str(index)])
            faults.append(f"{document.name}:{line}: {name or f'rule {index + 1}'}: {message}")
        if not wrong:
            yield entry


def _faults(entry: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key in _KEYS:
        value = entry.get(key)
        texts = value if key == "scope" and isinstance(value, list) else [value]
        if value is None or value == "":
            if key != "check":
                yield key, f"`{key}` is missing{did_you_mean(key, entry.keys() - set(_KEYS)) and ', or misspelt'}"
        elif not all(isinstance(text, str) for text in texts):
            yield key, f"`{key}` must be {'a list of globs' if key == 'scope' else 'text'}"
        elif key in _CHOICES and value.strip().lower() not in _CHOICES[key]:
            yield key, f"`{key}` must be one of {', '.join(_CHOICES[key])}, not `{value}`"
    tier = str(entry.get("tier")).strip().lower()
    if tier in _CHOICES["tier"] and (tier == "gate") != bool(entry.get("check")):
        yield "check", "a gate needs a `check`" if tier == "gate" else "only a gate has a `check`"


def _rule(entry: dict[str, Any], source: str, remarks: list[Note]) -> Draft:
    name, text, check = str(entry["id"]), printable(entry["rule"]).strip(), str(entry.get("check") or "").strip()
    listed = entry["scope"] if isinstance(entry["scope"], list) else [entry["scope"]]
    scope = [glob for glob in entries("", listed) if not glob.startswith(("!", _TOOL_CALLS))]
    excluded = tuple(str(glob[1:]) for glob in listed if glob.startswith("!"))
    sensor = None
    if _TOOL_CALLS in check:
        remarks.append(Note(name, "it has no sensor, because it checks an agent's tool calls and not files"))
    elif check and not (sensor := sensor_from_grep(check, scope)):
        sensor = Sensor(kind="shell", command=f"bash -c {shlex.quote(check)}")
        remarks.append(Note(name, "its check is a command, which runs only with `run_commands = true` under [gate]"))
    severity = entry["on_fail"].strip().lower()
    memory = lesson(
        next(iter(markdown.sentences(text)), name).rstrip("."),
        text,
        check and f"## Original check\n\n{fenced(check)}",
        f"## Origin\n\n{entry['origin']}",
        slug=name,
        type="convention",
        status="validated",
        anchor=Anchor(() if {"", "**", "**/*"} & set(scope) else tuple(scope)),
        sensor=sensor and sensor._replace(severity=severity, message=text, exclude=sensor.exclude + excluded),
    )
    return Draft(f"rule/{name}", source, memory)


def _page(document: InputFile, codebase: Codebase, *, is_skill: bool) -> Draft:
    status = str(markdown.front_of(document).get("status") or "active").lower() if is_skill else "active"
    if status not in _SKILL_STATUSES:
        raise Malformed(f"{document.name}: `status` must be one of {', '.join(_SKILL_STATUSES)}, not `{status}`")
    text = markdown.split_front(document)[1].strip()
    stem = posixpath.splitext(posixpath.basename(document.name))[0]
    title = prose.title_of(text) if text.startswith("# ") else None
    memory = lesson(
        title or (stem.replace("-", " ").capitalize() if is_skill else "Project briefing"),
        text.partition("\n")[2] if title else text,
        type="skill" if is_skill else "architecture",
        status=_SKILL_STATUSES[status],
        anchor=codebase.anchor_of(text),
    )
    return Draft(f"skill/{document.name.rpartition('skills/')[2]}" if is_skill else "briefing", document.name, memory)

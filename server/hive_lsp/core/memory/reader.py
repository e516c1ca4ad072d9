"""Reads a memory file into a `Memory` and its problems."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from hive_lsp.core.memory import dates, front_matter, layout, prose
from hive_lsp.core.memory.fields import Fields, typed_rule
from hive_lsp.core.memory.model import (
    SCOPES,
    SENSOR_KINDS,
    SEVERITIES,
    STATUSES,
    TYPES,
    VALIDATORS,
    Activation,
    Anchor,
    Memory,
    Problem,
    Sensor,
    slug_of,
)
from hive_lsp.core.memory.span import normalise
from hive_lsp.core.memory.spelling import nearest
from hive_lsp.core.memory.typography import slips_in

MAX_MEMORY_SIZE = 1024 * 1024

_DERIVED = ("path", "root", "title", "body", "expires_on", "extra", "lines")
KEYS = tuple(key for key in Memory._fields if key not in _DERIVED)
SENSOR_KEYS = (*(key for key in Sensor._fields if not key.startswith("examples_")), "examples")
# Without one of these the sensor would match more than its author meant, and refuse good work.
_NARROWING_KEYS = {*SENSOR_KEYS} - {
    *("severity", "message", "flags", "transform", "rewriters", "fix", "examples", "command", "timeout_ms"),
    *("incident", "red_proven", "autogen", "last_fired", "promoted_at"),
}
# How a sensor's key is read, by the type of its field.
_READERS: dict[object, Callable[[Fields, str], Any]] = {
    str | None: Fields.word,
    tuple[str, ...]: Fields.words,
    Mapping[str, Any] | None: Fields.rule,
    int | None: Fields.number,
    bool: Fields.flag,
}
# Other top-level keys are allowed, so only near misses of the ones that decide enforcement are problems.
_ENFORCING_KEYS = ("sensor", "anchor", "status", "expires_when")
_OTHER_NAMES = dict.fromkeys(
    ("expire", "expires", "expires_at", "expires_on", "expiry", "expiration", "valid_until"), "expires_when"
)
_ANCHOR_NAMES = dict.fromkeys(("paths", "path", "files", "globs"), "paths") | dict.fromkeys(
    ("symbols", "symbol"), "symbols"
)


def read_memory(path: str, text: str) -> tuple[Memory | None, list[Problem]]:
    """A sensor that is off because of a problem is still returned; see `Problem.disables`."""
    slips: list[Problem] = []
    try:
        if len(text) > MAX_MEMORY_SIZE:
            raise front_matter.FormatError("the file is larger than 1 MiB, the limit for a memory")
        if "\0" in text:
            raise front_matter.FormatError("the file is not UTF-8 text; save it as UTF-8")
        parts = front_matter.split(normalise(text))
        first_line = parts.opening.count("\n") + 1
        slips = slips_in(path, parts.front, first_line)
        values, lines = front_matter.read_yaml(parts.front, first_line)
        if not isinstance(values, dict | None):
            raise front_matter.FormatError("the front matter must be `key: value` lines", first_line)
    except front_matter.FormatError as error:
        return None, [Problem(path, error.line, str(error), unreadable=True), *slips]
    reading = _Reading(path, values or {}, lines)
    memory = reading.memory(prose.public(parts.body).strip())
    return memory, sorted(problem._replace(memory=memory.id) for problem in (*reading.problems, *slips))


class _Reading:
    def __init__(self, path: str, values: dict[str, Any], lines: dict[str, int]) -> None:
        self.path = path
        self.lines = lines
        self.problems: list[Problem] = []
        self.top = Fields(values, "", self._wrong_value)

    def _note(self, key: str, message: str, *, unreadable: bool = False, disables: bool = False) -> None:
        self.problems.append(Problem(self.path, self._line_of(key), message, unreadable=unreadable, disables=disables))

    def _line_of(self, key: str) -> int:
        return self.lines.get(key) or self.lines.get(key.partition(".")[0], 1)

    def _unknown_key(self, section: str, key: str, meant: str | None, *, disables: bool = False) -> None:
        """`section` is empty at the top level."""
        line = self._line_of(f"{section}.{key}" if section else key)
        cause = f"unknown {section} key `{key}`" if section else f"unknown key `{key}`"
        if meant:
            cause += f"; did you mean `{meant}`?"
        respelling = (key, meant) if meant else None
        self.problems.append(Problem(self.path, line, cause, disables=disables, respelling=respelling))

    def _unusable(self, key: str, message: str) -> None:
        self._note(key, message, disables=True)

    def _wrong_value(self, key: str, message: str) -> None:
        scopes_sensor = key in ("anchor", "anchor.paths") and self._sensor_takes_anchor_scope()
        disables = scopes_sensor or key == "sensor" or key.removeprefix("sensor.") in _NARROWING_KEYS
        self._note(key, message, unreadable=True, disables=disables)

    def _sensor_takes_anchor_scope(self) -> bool:
        sensor = self.top.values.get("sensor")
        return isinstance(sensor, dict) and not sensor.get("paths")

    def memory(self, body: str) -> Memory:
        top = self.top
        root = layout.root_of(self.path)
        *folders, name = self.path[len(root + layout.MEMORIES) :].split("/")
        memory_id = top.word("id") or name[: -len(".md")]
        title = prose.title_of(body) or self._prose(top, "title") or slug_of(memory_id).replace("-", " ").capitalize()
        scope = top.choice("scope", SCOPES) or (folders[0] if folders and folders[0] in SCOPES else SCOPES[0])
        self._check_top_keys()
        return Memory(
            id=memory_id,
            path=self.path,
            root=root,
            title=title,
            body=body,
            type=top.choice("type", TYPES) or TYPES[0],
            scope=scope,
            module=top.word("module") or (folders[1] if folders[:1] == ["module"] and folders[1:] else None),
            status=top.choice("status", STATUSES) or STATUSES[0],
            anchor=self._anchor(top.section("anchor")),
            sensor=self._sensor(top.section("sensor"), title),
            activation=_activation(top.section("activation")),
            tags=top.words("tags"),
            domain=top.word("domain"),
            author=top.word("author"),
            topic=top.word("topic"),
            revision_count=top.number("revision_count") or 0,
            related_ids=top.words("related_ids"),
            created_at=self._date("created_at"),
            expires_when=(expires_when := top.word("expires_when")),
            verified_at=self._date("verified_at"),
            stale_reason=self._prose(top, "stale_reason"),
            last_read_at=self._date("last_read_at"),
            requires_human_approval=top.flag("requires_human_approval"),
            validated_by=top.choice("validated_by", VALIDATORS),
            expires_on=self._expiry(expires_when),
            extra={key: typed_rule(value) for key, value in top.values.items() if key not in KEYS},
            lines=self.lines,
        )

    @staticmethod
    def _prose(fields: Fields, key: str) -> str | None:
        return prose.public(fields.text(key) or "").strip() or None

    def _date(self, key: str) -> str | None:
        text = self.top.word(key)
        return text and (dates.parse_date(text) or text)

    def _expiry(self, text: str | None) -> str | None:
        moment = dates.parse_date(text) if text else None
        if text and not moment and dates.looks_like_date(text):
            self._note("expires_when", f"`expires_when: {text}` is ambiguous or no date; write it as YYYY-MM-DD")
        return moment

    def _check_top_keys(self) -> None:
        values = self.top.values
        for key in values.keys() - KEYS:
            name = key.lower().replace("-", "_")
            meant = name if name in KEYS else _OTHER_NAMES.get(name) or nearest(key, _ENFORCING_KEYS, cutoff=0.8)
            if meant and meant not in values:
                self._unknown_key("", key, meant, disables=meant == "anchor" and self._sensor_takes_anchor_scope())
            elif key == "pattern" or (key in ("severity", "absent", "fix", "exclude") and "sensor" in values):
                self._note(key, f"`{key}` has no effect here; indent it under `sensor:`")
            elif (inner := _ANCHOR_NAMES.get(name)) and not self._is_set("anchor", inner):
                self._note(key, f"`{key}` has no effect here; write it as `{inner}:`, indented under `anchor:`")
            elif (
                key in SENSOR_KEYS
                and key not in _ANCHOR_NAMES
                and "sensor" in values
                and not self._is_set("sensor", key)
            ):
                self._note(key, f"`{key}` has no effect here; indent it under `sensor:`")

    def _is_set(self, section: str, key: str) -> bool:
        mapping = self.top.values.get(section)
        return isinstance(mapping, dict) and bool(mapping.get(key))

    def _anchor(self, fields: Fields) -> Anchor:
        for key in fields.values.keys() - Anchor._fields:
            meant = nearest(key, Anchor._fields)
            self._unknown_key("anchor", key, meant, disables=meant == "paths" and self._sensor_takes_anchor_scope())
        return Anchor(fields.words("paths"), fields.words("symbols"), fields.word("commit"))

    def _sensor(self, fields: Fields, title: str) -> Sensor | None:
        if not fields.values:
            return None
        examples = fields.section("examples")
        for key in examples.values.keys() - {"bad", "good"}:
            self._note(f"sensor.examples.{key}", f"unknown key `{key}`; examples are `bad` or `good`")
        for key in fields.values.keys() - SENSOR_KEYS:
            meant = nearest(key, SENSOR_KEYS)
            self._unknown_key("sensor", key, meant, disables=meant in _NARROWING_KEYS)
        is_from_ast_grep = fields.word("kind") == "ast" and bool(self.top.values.get("ast_grep_id"))
        special: dict[str, Any] = {
            "kind": fields.choice("kind", SENSOR_KINDS) or SENSOR_KINDS[0],
            "severity": fields.choice("severity", SEVERITIES) or SEVERITIES[0],
            "message": self._prose(fields, "message") or title,
            "incident": self._prose(fields, "incident"),
            "flags": fields.word("flags") or "",
            "imports": tuple(statement.strip() for statement in fields.texts("imports")),
            "exact": fields.flag("exact") if fields.word("exact") else True if is_from_ast_grep else None,
            "examples_bad": examples.texts("bad"),
            "examples_good": examples.texts("good"),
            # Space at either end of these means something.
            "pattern": fields.text("pattern") or None,
            "absent": fields.text("absent") or None,
            "fix": fields.text("fix"),
        }
        types = Sensor.__annotations__
        sensor = Sensor(**special, **{key: _READERS[types[key]](fields, key) for key in types if key not in special})
        self._check_escapes(sensor)
        return sensor

    def _check_escapes(self, sensor: Sensor) -> None:
        for key, pattern in (("pattern", sensor.pattern), ("absent", sensor.absent)):
            if pattern and re.search("[\b\a\x1b]", pattern):
                self._unusable(
                    f"sensor.{key}", f"in double quotes YAML reads \\b as a backspace; put `{key}` in single quotes"
                )


def _activation(fields: Fields) -> Activation | None:
    return Activation(fields.words("keywords"), fields.words("globs"), fields.flag("always")) if fields.values else None

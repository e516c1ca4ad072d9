"""What a memory file holds, once read."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

SensorKind = Literal["regex", "ast", "shell", "test", "change", "invocation"]  # each has an entry in `engine.kinds`
Severity = Literal["warn", "block", "review"]

StoredType = Literal[
    "gotcha", "decision", "convention", "architecture", "attempt", "glossary", "skill", "session_recap"
]
StoredScope = Literal["team", "personal", "module", "shared"]
Status = Literal["draft", "proposed", "validated", "stale", "deprecated", "rejected"]
Validator = Literal["human", "agent", "auto"]

# In each list the default comes first.
TYPES: tuple[StoredType, ...] = get_args(StoredType)
SCOPES: tuple[StoredScope, ...] = get_args(StoredScope)
STATUSES: tuple[Status, ...] = get_args(Status)
SENSOR_KINDS: tuple[SensorKind, ...] = get_args(SensorKind)
SEVERITIES: tuple[Severity, ...] = ("warn", "block")  # those that a file may state
VALIDATORS: tuple[Validator, ...] = get_args(Validator)
SKIPPABLE = ("comments", "strings")

RETIRED_STATUSES: tuple[Status, ...] = ("stale", "deprecated", "rejected")
RETIRED_TAGS = ("superseded", "obsolete", "archived")

_ID_PREFIX = re.compile(rf"\d{{4}}-\d\d-\d\d-(?:(?:{'|'.join(TYPES)})-)?(?=.)")


def slug_of(memory_id: str) -> str:
    """The id without its date and type."""
    prefix = _ID_PREFIX.match(memory_id)
    return memory_id[prefix.end() :] if prefix else memory_id


class Problem(NamedTuple):
    """Something that keeps a lesson from being read or enforced as it was written."""

    path: str
    line: int
    cause: str
    memory: str | None = None
    unreadable: bool = False  # the file, or a value in it, is not in the format
    disables: bool = False  # the memory's sensor does not run
    refuses: bool = False  # the change is refused because of it
    respelling: tuple[str, str] | None = None  # an unknown key, and the key that was probably meant

    @property
    def message(self) -> str:
        return f"{self.cause} (the sensor is off until this is mended)" if self.disables else self.cause


class Anchor(NamedTuple):
    paths: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    commit: str | None = None


class Activation(NamedTuple):
    keywords: tuple[str, ...] = ()
    globs: tuple[str, ...] = ()
    always: bool = False


class Sensor(NamedTuple):
    """What finds a lesson's mistake. A field is read by its type, and is common or one of a kind's `keys`."""

    kind: SensorKind = "regex"
    severity: Severity = "warn"
    message: str = ""
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    pattern: str | None = None
    flags: str = ""
    absent: str | None = None
    skip: tuple[str, ...] = ()
    rule: Mapping[str, Any] | None = None
    language: str | None = None
    imports: tuple[str, ...] = ()
    exact: bool | None = None  # unless it is stated, only a rule imported from ast-grep is exact
    constraints: Mapping[str, Any] | None = None
    utils: Mapping[str, Any] | None = None
    transform: Mapping[str, Any] | None = None
    rewriters: Mapping[str, Any] | None = None
    fix: str | None = None
    fix_arguments: str | None = None
    examples_bad: tuple[str, ...] = ()
    examples_good: tuple[str, ...] = ()
    command: str | None = None
    timeout_ms: int | None = None
    forbid: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    sibling: str | None = None
    symbols: tuple[str, ...] = ()
    incident: str | None = None
    red_proven: bool = False
    autogen: bool = False
    last_fired: str | None = None
    promoted_at: str | None = None

    @property
    def is_command(self) -> bool:
        return self.kind in ("shell", "test")


COMMON_SENSOR_FIELDS = (
    *("kind", "severity", "message", "paths", "exclude", "examples_bad", "examples_good"),
    *("incident", "autogen", "last_fired", "promoted_at"),
)


class Memory(NamedTuple):
    """One lesson. No field holds text from inside `<private>` tags."""

    id: str
    path: str  # of its file, from the repository's root
    root: str = ""  # the folder that holds its `.ai/`, with a trailing slash; its paths are relative to this
    title: str = ""
    body: str = ""
    type: StoredType | Literal["note"] = "gotcha"
    scope: StoredScope | Literal["vault"] = "team"  # a note in a vault is read as a memory too
    module: str | None = None
    status: Status = "draft"
    anchor: Anchor = Anchor()
    sensor: Sensor | None = None
    activation: Activation | None = None
    tags: tuple[str, ...] = ()
    domain: str | None = None
    author: str | None = None
    topic: str | None = None
    revision_count: int = 0
    related_ids: tuple[str, ...] = ()
    created_at: str | None = None
    expires_when: str | None = None
    verified_at: str | None = None
    stale_reason: str | None = None
    last_read_at: str | None = None
    requires_human_approval: bool = False
    validated_by: Validator | None = None
    expires_on: str | None = None  # `expires_when` as an ISO time in UTC, where it is a date
    extra: Mapping[str, Any] = {}  # front-matter keys that the format does not name
    lines: Mapping[str, int] = {}  # the line of each key, by dotted name: "sensor.pattern", "anchor.paths.0"

    @property
    def slug(self) -> str:
        return slug_of(self.id)

    @property
    def retired_by(self) -> str | None:
        """The status or tag that switches the memory off, if any."""
        if self.status in RETIRED_STATUSES:
            return f"status {self.status}"
        return next((f"tag {tag}" for tag in self.tags if tag.lower() in RETIRED_TAGS), None)

    def is_active(self, now: str) -> bool:
        return not self.retired_by and not has_expired(self.expires_on, now)


def has_expired(expires_on: str | None, now: str) -> bool:
    """Both are ISO times in UTC, which sort as text."""
    return expires_on is not None and expires_on <= now

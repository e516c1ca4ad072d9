"""A hook's call and its answer in our own terms, and the record that translates them for one agent."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, get_args

Json = dict[str, Any]
Payload = Mapping[str, Any]
Event = Literal["start", "prompt", "before", "after", "failure", "stop", "subagent_start", "subagent_stop"]

EVENTS: tuple[Event, ...] = get_args(Event)


class Answer(NamedTuple):
    refusal: str = ""  # denies the tool, or sends a stopping agent back
    context: str = ""  # for the model
    notice: str = ""  # for the user


class HookDialect(NamedTuple):
    """How one program talks to its hooks."""

    name: str  # as the drift ledger gives it
    recognises: Callable[[Payload], bool]
    encode: Callable[["Call", Answer], Json]  # never grants a permission: to pass is to say nothing
    event_names: Mapping[str, Event]
    write_tools: tuple[str, ...]
    shell_tools: tuple[str, ...]
    context_events: tuple[Event, ...] = ("start", "after")  # those at which the model can be told something
    can_be_sent_back: bool = True
    opaque_tools: tuple[str, ...] = ()  # they write files, and their arguments do not tell what
    result_marks: str = ""  # a regex for what it puts around a command's output; its one group is the exit code

    @property
    def is_briefed_at_first_tool(self) -> bool:
        return "start" not in self.context_events


class Call(NamedTuple):
    dialect: HookDialect
    event: Event | None = None
    name: str = ""  # of the event, in the agent's words
    session: str = ""
    subagent: str = ""
    folders: tuple[str, ...] = ()  # the one that relative paths start from comes first
    tool: str = ""
    arguments: Any = None
    result: Any = None  # of the tool, once it has run
    source: str = ""  # why the session starts
    interrupted: bool = False
    channel: str = ""  # tells apart the hook files that one agent may run for the same event
    is_users: bool = False  # it comes from the user's own settings, so the repository may be a stranger's

    @property
    def takes_context(self) -> bool:
        return self.event in self.dialect.context_events


def text_in(payload: Payload, *keys: str) -> str:
    """The first of these fields that holds a text."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def event_name_in(payload: Payload) -> str:
    return text_in(payload, "hook_event_name", "hookEventName", "hookName")

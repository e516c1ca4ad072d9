"""Rules and memories as plain tuples, for the caches."""

from collections.abc import Callable
from typing import Any, TypeVar

from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.engine.scope import Scope
from hive_lsp.core.memory.config import Gate
from hive_lsp.core.memory.model import Activation, Anchor, Memory, Problem, Sensor

Record = tuple[Any, ...]
T = TypeVar("T", bound=Record)
# What a process has loaded of each memory file, by path: the file's stamp, its rule or memory, and its problems.
Held = dict[str, tuple[str, T | None, list[Problem]]]


def to_record(value: Record) -> Record:
    return tuple(tuple(item) if isinstance(item, tuple) else item for item in value)


def _reader(kind: type[T], fields: tuple[str, ...], **nested: type[Record]) -> Callable[[Record], T]:
    """Skips the constructors, since this runs for every memory on every commit."""
    places = [(fields.index(name), inner) for name, inner in nested.items()]

    def read(record: Record) -> T:
        values = list(record)
        for place, inner in places:
            values[place] = values[place] and tuple.__new__(inner, values[place])
        return tuple.__new__(kind, values)

    return read


rule_from = _reader(Rule, Rule._fields, anchor=Anchor, sensor=Sensor, scope=Scope, gate=Gate)
memory_from = _reader(Memory, Memory._fields, anchor=Anchor, sensor=Sensor, activation=Activation)

"""A request split into tasks: how a planning agent's answer is read and validated."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from hive_lsp.core.engine.scope import matches
from hive_lsp.core.memory.spelling import did_you_mean

MOST_TASKS = 20
_OBJECT_START = re.compile(r'\{\s*"')


class PlannedTask(NamedTuple):
    id: str
    task: str
    files: tuple[str, ...] = ()  # from the repository's root
    depends_on: tuple[str, ...] = ()


class BadPlan(Exception):
    """Its message lists what is wrong, for the planner and for the user."""


def read_plan(answer: str) -> list[PlannedTask]:
    """The tasks, each after those that it depends on."""
    entries = _last_plan_in(answer)
    if not isinstance(entries, list) or not 1 <= len(entries) <= MOST_TASKS:
        raise BadPlan(f"`tasks` must be a list of 1 to {MOST_TASKS} tasks")
    _refuse([f"task {number} {fault}" for number, entry in enumerate(entries, 1) for fault in _form_faults(entry)])
    tasks = [_task_from(entry) for entry in entries]
    _refuse(list(_faults(tasks)))
    return _without_shared_files(_in_order(tasks))


def _last_plan_in(answer: str) -> Any:
    """An agent may print its reasoning and its tools' output first, and put the plan in a code fence."""
    found, position, cause = [], 0, ""
    while start := _OBJECT_START.search(answer, position):
        try:
            value, position = json.JSONDecoder().raw_decode(answer, start.start())
            found += [value["tasks"]] if "tasks" in value else []
        except (ValueError, RecursionError) as error:
            position, cause = start.end(), f" ({error})"
    if not found:
        raise BadPlan(f"the answer holds no JSON object with `tasks`{cause}")
    return found[-1]


def _refuse(faults: Sequence[str]) -> None:
    if faults:
        raise BadPlan("; ".join(faults))


def _form_faults(entry: Any) -> Iterator[str]:
    if not isinstance(entry, dict):
        yield "must be an object"
        return
    # A misspelt `depends_on` would otherwise lose the order without a word.
    yield from (f"has the unknown key `{key}`" for key in entry if key not in PlannedTask._fields)
    if not _is_name(entry.get("id")):
        yield "needs an `id`"
    if not isinstance(entry.get("task"), str) or not entry["task"].strip():
        yield "needs a `task` that says what to do"
    for key in ("files", "depends_on"):
        if not isinstance(listed := entry.get(key, []), list) or not all(map(_is_name, listed)):
            yield f"must have a list of names as its `{key}`"


def _is_name(value: Any) -> bool:
    return type(value) is int or (isinstance(value, str) and bool(value.strip()) and value.isprintable())


def _task_from(entry: dict[str, Any]) -> PlannedTask:
    files = (posixpath.normpath(str(path).replace("\\", "/")) for path in entry.get("files", ()))
    needed = map(str, entry.get("depends_on", ()))
    task = entry["task"].strip().encode(errors="replace").decode().replace("\0", "")
    return PlannedTask(str(entry["id"]), task, tuple(dict.fromkeys(files)), tuple(dict.fromkeys(needed)))


def _faults(tasks: Sequence[PlannedTask]) -> Iterator[str]:
    ids = [task.id for task in tasks]
    yield from (f"several tasks have the id `{name}`" for name in dict.fromkeys(ids) if ids.count(name) > 1)
    for task in tasks:
        for name in (name for name in task.depends_on if name not in ids):
            yield f"`{task.id}` depends on `{name}`, which is no task{did_you_mean(name, ids)}"
        for path in task.files:
            if re.match(r"/|[A-Za-z]:|(?:\.\.|\.git)(?:/|$)", path):
                yield f"`{task.id}` names {path}, which is not a path from the repository's root to one of its files"


def _in_order(tasks: Sequence[PlannedTask]) -> list[PlannedTask]:
    by_id = {task.id: task for task in tasks}
    try:
        return [by_id[name] for name in TopologicalSorter({t.id: t.depends_on for t in tasks}).static_order()]
    except CycleError as error:
        raise BadPlan(f"the tasks depend on each other in a cycle: {' -> '.join(error.args[1])}") from None


def _without_shared_files(tasks: Sequence[PlannedTask]) -> list[PlannedTask]:
    """Of two tasks that would edit one file side by side, the later is made to depend on the earlier."""
    ordered: list[PlannedTask] = []
    builds_on: dict[str, set[str]] = {}  # each task's id, and those of all that it waits for
    for task in tasks:
        waits_for = {task.id}.union(*(builds_on[name] for name in task.depends_on))
        added = []
        for earlier in reversed(ordered):
            if earlier.id not in waits_for and _share_a_file(earlier, task):
                added.append(earlier.id)
                waits_for |= builds_on[earlier.id]
        builds_on[task.id] = waits_for
        ordered.append(task._replace(depends_on=(*task.depends_on, *added)))
    return ordered


def _share_a_file(one: PlannedTask, other: PlannedTask) -> bool:
    return any(a == b or matches(a, b) or matches(b, a) for a in one.files for b in other.files)

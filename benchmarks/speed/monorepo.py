"""Measures, as processor time, the work whose cost could grow with the size of a repository."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.speed.client import Client
from benchmarks.speed.commands import GATE, HIVE
from benchmarks.speed.cpu import Cost, cost_of, seconds_once_quiet, seconds_used
from benchmarks.speed.generated import (
    PACKAGES,
    Size,
    git,
    lesson_path,
    make_history,
    make_monorepo,
    path_of,
    source_of,
)
from benchmarks.speed.results import Row

_OPEN_FILE, _OPEN_TEXT = path_of(0), source_of(0)
_IDLE_SECONDS = 20
_KEYSTROKES = 200


def monorepo_rows(folder: Path, size: Size) -> Iterator[Row]:
    root = folder / "monorepo"
    make_monorepo(root, size)
    _checked(cost_of([*GATE], root), 0)  # fills the gate's caches
    with closing(Client([HIVE, "serve"], root, _OPEN_FILE)) as client:
        cold = _start_rows(client, "empty caches")
    with closing(Client([HIVE, "serve"], root, _OPEN_FILE)) as client:
        yield from _start_rows(client, "warm caches")
        yield from cold
        yield from _running_rows(client, root, size)
    yield _move_row(root, size)
    yield from _push_rows(folder / "history", size)


def _start_rows(client: Client, caches: str) -> list[Row]:
    server = client.process.pid
    if not client.open("python", f"{_OPEN_TEXT}bad0(1)\n"):
        raise SystemExit("the server missed the planted mistake")
    diagnosed = seconds_used(server)
    card = client.request(
        "textDocument/hover", {"textDocument": client.document, "position": {"line": 0, "character": 5}}
    )
    hovered = seconds_used(server)
    if not card:
        raise SystemExit("the hover gave nothing")
    return [
        Row(f"Start to the first diagnostic, {caches}", diagnosed),
        Row(f"A hover at that moment, {caches}", hovered - diagnosed),
    ]


def _running_rows(client: Client, root: Path, size: Size) -> Iterator[Row]:
    def cost(action: Callable[[], object]) -> float:
        before = seconds_once_quiet(client.process.pid)
        action()
        return seconds_once_quiet(client.process.pid) - before

    def save() -> None:
        _append(root, _OPEN_FILE)
        client.save()

    def keystroke() -> float:
        texts = (f"{_OPEN_TEXT}bad0({time.time_ns()})\n" for _ in range(_KEYSTROKES))
        return cost(lambda: list(map(client.type, texts))) / _KEYSTROKES

    yield Row("An idle server", cost(lambda: time.sleep(_IDLE_SECONDS)) / _IDLE_SECONDS * 100, unit="% of a core")
    alone = keystroke()
    yield Row("A save", cost(save))
    yield Row(f"A branch switch, {size.switched} files", cost(lambda: git(root, "checkout", "-q", "other")))
    yield Row("The first save of a lesson", cost(lambda: _append(root, lesson_path(1))))
    yield Row("A later save of a lesson", cost(lambda: _append(root, lesson_path(2))))
    git(root, "checkout", "-q", "--", ".ai")
    others = _edit_a_package(root, size)
    yield Row(f"A keystroke with {others:,} other uncommitted files", keystroke(), "with none", alone)


def _move_row(root: Path, size: Size) -> Row:
    git(root, "add", "pkg1")
    editing = _checked(cost_of([*GATE], root), 0)
    git(root, "reset", "-q", "--hard")
    git(root, "mv", "pkg1", "moved")
    # It is refused, since the sensors' scopes have not followed.
    moving = _checked(cost_of([*GATE], root), 1)
    case = f"`check --staged`, moving a folder of {size.files // PACKAGES:,} files"
    return Row(case, moving.seconds, "editing them", editing.seconds)


def _push_rows(root: Path, size: Size) -> Iterator[Row]:
    make_history(root, size)
    tip = git(root, "rev-parse", "HEAD").strip()
    refs = f"refs/heads/main {tip} refs/heads/main {'0' * len(tip)}\n"
    push = _checked(cost_of([HIVE, "check", "--hook", "pre-push"], root, refs), 0)
    yield Row(f"A first push of {size.commits:,} commits with {size.pushed_lessons} lessons", push.seconds)
    yield Row("The same, peak memory", push.megabytes, unit="MB")


def _edit_a_package(root: Path, size: Size) -> int:
    """Edits every file of `pkg1`, and returns their number."""
    numbers = range(1, size.files, PACKAGES)
    for number in numbers:
        _append(root, path_of(number))
    return len(numbers)


def _append(root: Path, path: str) -> None:
    with (root / path).open("a", encoding="utf-8") as file:
        file.write("more = 1\n")


def _checked(cost: Cost, exit_code: int) -> Cost:
    if cost.exit_code != exit_code:
        raise SystemExit(f"expected exit code {exit_code}, and got {cost.exit_code}: {cost.output[-2000:]}")
    return cost

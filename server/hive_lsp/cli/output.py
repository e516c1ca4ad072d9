"""Printing. Data goes to stdout, and remarks to stderr."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from hive_lsp.core.text.terminal import safe


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def print_json(data: Any) -> None:
    import json

    print(json.dumps(data, indent=2))


def print_file(text: str) -> None:
    """Exact in a pipe or a file, and harmless on a terminal."""
    if sys.stdout.isatty():
        print(safe(text), end="", flush=True)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()


def remark(message: str) -> None:
    print(safe(message), file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Takes how many are done, of how many. It draws only on a terminal, and only once it is first called."""
    bars: list[Any] = []

    def advance(done: int, total: int) -> None:
        if not bars:
            from rich.console import Console
            from rich.progress import Progress

            bars.append(stack.enter_context(Progress(console=Console(stderr=True), transient=True)))
            bars.append(bars[0].add_task(label))
        bars[0].update(bars[1], completed=done, total=total)

    with ExitStack() as stack:
        yield advance if sys.stderr.isatty() else None

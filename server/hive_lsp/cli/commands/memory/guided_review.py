"""`hive-lsp memory review`."""

import argparse
import sys
from collections import Counter
from typing import TYPE_CHECKING

from hive_lsp.cli.lesson_options import add_verb, open_repo
from hive_lsp.cli.output import progress_bar, remark, wants_colour
from hive_lsp.core.text.terminal import one_line, paint, plural, safe
from hive_lsp.errors import Refusal, UserError

if TYPE_CHECKING:
    from hive_lsp.cli.lesson_options import Commands
    from hive_lsp.core.engine.report import Finding
    from hive_lsp.core.memory.model import Memory
    from hive_lsp.repo.git import Repo

_OUTCOMES = {"keep": "kept", "block": "made to block", "reject": "rejected", "skip": "skipped"}
_MOST_MATCHES = 5
_MOST_LINES = 24


def add_source(parser: argparse.ArgumentParser, what: str) -> None:
    help = f"{what} of one source: an importer, such as notes or git, a stack, or the file or folder that was imported"
    parser.add_argument("--from", "--source", dest="source", metavar="SOURCE", help=help)


def add_review(commands: "Commands") -> None:
    add_source(add_verb(commands, "review", review, formats=False), "only those")


def review(args: argparse.Namespace) -> int:
    """Go through the memories that await review, on a terminal: keep, block, reject or skip each.

    Each is shown with what its sensor matches today. `block` keeps it and makes its sensor refuse new findings, after
    the proof that `sensors promote` asks for. Every answer is saved at once, so you can quit and come back.

    example:
      hive-lsp memory review --from notes
    """
    from hive_lsp.features.lessons.sources import pending
    from hive_lsp.features.sensors.matches import matches_of

    repo = open_repo()
    if not (waiting := pending(repo, args.source)):
        print("No memory awaits review.")
        return 0
    if not sys.stdin.isatty():
        raise UserError(
            "`memory review` asks on a terminal; elsewhere use `memory list --pending`, `approve` and `reject`"
        )
    with progress_bar("Matching") as progress:
        matches = matches_of(repo, waiting, progress)
    # Those with a sensor act on every commit, so they come first.
    waiting.sort(key=lambda memory: memory.sensor is None)
    answers: Counter[str] = Counter()
    for number, memory in enumerate(waiting, start=1):
        print(f"\n{_card(memory, f'{number}/{len(waiting)}', matches.get(memory.path))}\n", flush=True)
        if not (answer := _settle(repo, memory)):
            break
        answers[answer] += 1
    left = len(waiting) - answers.total() + answers["skip"]
    done = [
        f"{answers[answer]:,} {outcome}"
        for answer, outcome in _OUTCOMES.items()
        if answers[answer] and answer != "skip"
    ]
    print(f"\n{', '.join([*done, f'{left:,} left to review'])}.")
    return 0


def _card(memory: "Memory", position: str, matches: "list[Finding] | None") -> str:
    from hive_lsp.core.memory.provenance import stamp_of
    from hive_lsp.features.lessons.text import matcher_text
    from hive_lsp.features.sensors.text import match_lines

    colour = wants_colour()
    facts = filter(None, [memory.slug, memory.type, stamp_of(memory).get("source"), ", ".join(memory.anchor.paths[:3])])
    body = memory.body.removeprefix(f"# {memory.title}").strip().split("\n")
    lines = [
        paint(one_line(f"[{position}] {memory.title}"), "bold", colour),
        paint(one_line(" · ".join(facts)), "dim", colour),
        "",
        *(f"  {safe(line)}".rstrip() for line in body[:_MOST_LINES]),
    ]
    if body[_MOST_LINES:]:
        lines.append(one_line(f"  … the rest is in {memory.path}"))
    if sensor := memory.sensor:
        lines += ["", one_line(f"{sensor.severity} sensor, {sensor.kind}: {matcher_text(sensor)}")]
    if matches is not None:
        lines += [
            f"{plural(len(matches), 'match', 'matches')} today",
            *match_lines(matches[:_MOST_MATCHES], _MOST_MATCHES),
        ]
    return "\n".join(lines)


def _settle(repo: "Repo", memory: "Memory") -> str | None:
    """Asks until an answer has been carried out. None means to stop."""
    choices = [choice for choice in (*_OUTCOMES, "quit") if choice != "block" or memory.sensor]
    while True:
        print(", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices) + "? ", end="", flush=True)
        if not (line := sys.stdin.readline()):
            return None
        word, _, reason = line.strip().partition(" ")
        answer = next((choice for choice in choices if word and choice.startswith(word.lower())), None)
        if answer == "quit":
            return None
        try:
            if answer and _carry_out(repo, memory, answer, reason.strip()):
                return answer
        except (UserError, Refusal) as error:
            remark(f"Not done: {error}")


def _carry_out(repo: "Repo", memory: "Memory", answer: str, reason: str) -> bool:
    from hive_lsp.cli.commands.sensors.arm import remark_on
    from hive_lsp.features.lessons import memories
    from hive_lsp.features.sensors import arm

    if answer == "block":
        # The existing matches were just shown.
        arming = arm.promote(repo, "human", memory.path, accept_existing=True)
        remark_on(arming)
        if not arming.accepted:
            return False
    if answer in ("keep", "block"):
        memories.approve(repo, "human", memory.path)
    elif answer == "reject":
        memories.reject(repo, "human", memory.path, reason or None)
    return True

"""Show what each lesson has refused, how often it is waived, and which sensors never fire.

Refusals and warnings are counted by the git hooks of this clone; a manual check does not count.
Waivers and existing findings are those in the code today.
After `hive-lsp run`, it also shows each agent's pass rate and repair rounds.

examples:
  hive-lsp stats
  hive-lsp stats --json
"""

import argparse
from typing import TYPE_CHECKING, Any

from hive_lsp.cli.options import add_format
from hive_lsp.cli.output import print_json, progress_bar
from hive_lsp.core.memory.model import slug_of
from hive_lsp.core.text.terminal import one_line, plural

if TYPE_CHECKING:
    from hive_lsp.repo.git import Repo

_MOST_NAMED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    from hive_lsp.repo.git import find_repo

    repo = find_repo()
    sections = [section(repo) for section in _SECTIONS]
    if args.format == "json":
        print_json({key: value for data, _ in sections for key, value in data.items()})
    else:
        print("\n\n".join(text for _, text in sections if text))
    return 0


def _lessons(repo: "Repo") -> tuple[dict[str, Any], str]:
    from hive_lsp.features.gate.stats import lesson_stats

    with progress_bar("Counting") as progress:
        lessons = lesson_stats(repo, progress)
    data = {"memories": [{**one._asdict(), "never_fired": one.never_fired} for one in lessons]}
    if not lessons:
        return data, "No lesson has a sensor yet. `hive-lsp learn` makes one from a fix."
    rows = [
        f"{one.refusals:8,} {one.warnings:8,} {one.waivers:7,} {one.existing:8,}  "
        f"{(one.last_fired or '-')[:10]:10}  {one_line(slug_of(one.id))}"
        for one in lessons
        if not one.never_fired
    ]
    table = ["refusals warnings waivers existing  last fired  lesson", *rows]
    silent = [f"  {one_line(slug_of(one.id))}" for one in lessons if one.never_fired]
    more = [f"  … and {len(silent) - _MOST_NAMED:,} more; --json lists them all"] * (len(silent) > _MOST_NAMED)
    never = [f"{plural(len(silent), 'sensor')} never fired in this clone:", *silent[:_MOST_NAMED], *more]
    return data, "\n\n".join("\n".join(lines) for lines, shown in ((table, rows), (never, silent)) if shown)


def _agents(repo: "Repo") -> tuple[dict[str, Any], str]:
    from hive_lsp.features.run.record import agent_stats

    agents = agent_stats(repo)
    rows = [
        f"{one.tasks:5,} {one.pass_rate:6.0%} {one.passed_first_time:10,} {one.escalated:9,} "
        f"{one.repair_rounds:7,}  {one_line(one.agent)}"
        for one in agents
    ]
    table = "\n".join(["tasks passed first time escalated repairs  agent", *rows])
    return {"agents": [one._asdict() for one in agents]}, table if agents else ""


# Each gives its keys of the JSON, and its text.
_SECTIONS = [_lessons, _agents]

"""Show what each lesson has refused, what it still finds, and which are often waived or guard nothing.

Refusals and warnings are counted by the git hooks of this clone; a manual check does not count.
Waivers and existing findings are those in the code today.
After `hive-lsp run`, it also shows each agent's pass rate and repair rounds.

examples:
  hive-lsp stats
  hive-lsp stats --json
  hive-lsp stats --html lessons.html
"""

import argparse
from typing import TYPE_CHECKING, Any

from hive_lsp.cli.options import add_format
from hive_lsp.cli.output import print_json, progress_bar, remark
from hive_lsp.core.text.terminal import one_line, plural

if TYPE_CHECKING:
    from hive_lsp.features.stats.lessons import LessonStats, Survey
    from hive_lsp.repo.git import Repo

_MOST_NAMED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--html", metavar="FILE", help="also write one page for a team meeting, with charts")
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    from hive_lsp.features.stats.lessons import survey
    from hive_lsp.repo.git import find_repo

    repo = find_repo()
    with progress_bar("Counting") as progress:
        found = survey(repo, progress)
    if args.html is not None:
        _write_page(repo, found, args.html)
    # Each is its keys of the JSON, and its text.
    sections = [_lessons(found.lessons), _agents(repo)]
    if args.format == "json":
        print_json({key: value for data, _ in sections for key, value in data.items()})
    else:
        print("\n\n".join(text for _, text in sections if text))
    return 0


def _write_page(repo: "Repo", found: "Survey", typed: str) -> None:
    from hive_lsp.features.stats.page import stats_page
    from hive_lsp.repo.disk import typed_location

    with progress_bar("Reading the history") as progress:
        page = stats_page(repo, found, progress)
    with open(typed_location(typed), "w", encoding="utf-8", errors="replace") as file:
        file.write(page)
    remark(f"Wrote {one_line(typed)}.")


def _lessons(lessons: "list[LessonStats]") -> tuple[dict[str, Any], str]:
    data = {"memories": [one.to_json() for one in lessons]}
    if not lessons:
        return data, "No lesson has a sensor yet. `hive-lsp learn` makes one from a fix."
    rows = [
        f"{one.catches.refusals:8,} {one.catches.warnings:8,} {len(one.waivers):7,} {one.existing:8,}  "
        f"{(one.catches.last_fired or '-')[:10]:10}  {one_line(one.rule.slug)}"
        for one in lessons
        if one.existing or not one.never_fired
    ]
    blocks = [
        "\n".join(["refusals warnings waivers existing  last fired  lesson", *rows]) if rows else "",
        _named("Often waived, so narrow or retire", [one for one in lessons if one.often_waived]),
        _named(
            "Guards nothing (no file in scope, or commands are off)", [one for one in lessons if one.guards_nothing]
        ),
    ]
    silent = [one for one in lessons if one.never_fired and not (one.existing or one.guards_nothing)]
    blocks.append(_named(f"{plural(len(silent), 'sensor')} never fired in this clone", silent))
    return data, "\n\n".join(filter(None, blocks))


def _named(heading: str, lessons: "list[LessonStats]") -> str:
    lines = [f"  {one_line(one.rule.slug)}" for one in lessons[:_MOST_NAMED]]
    if len(lessons) > _MOST_NAMED:
        lines.append(f"  … and {len(lessons) - _MOST_NAMED:,} more; --json lists them all")
    return "\n".join([f"{heading}:", *lines]) if lines else ""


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

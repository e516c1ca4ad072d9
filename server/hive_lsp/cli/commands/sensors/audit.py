"""`hive-lsp sensors list`, `test` and `replay`."""

import argparse
from collections import Counter
from typing import TYPE_CHECKING

from hive_lsp.cli.lesson_options import add_verb, open_repo, positive
from hive_lsp.cli.output import print_json, progress_bar, remark, wants_colour
from hive_lsp.core.text.terminal import one_line, paint, plural, safe

if TYPE_CHECKING:
    from hive_lsp.cli.lesson_options import Commands
    from hive_lsp.features.lessons.examples import ExampleResult

_MEANINGS = {"blind": "does not fire on a bad example", "noisy": "fires on a good example"}
_MOST_LISTED = 5


def add_commands(commands: "Commands") -> None:
    add_verb(commands, "list", list_)
    parser = add_verb(commands, "test", test)
    parser.add_argument("names", nargs="*", metavar="ID", help="only these lessons' sensors")
    parser = add_verb(commands, "replay", replay)
    parser.add_argument("names", nargs="*", metavar="ID", help="default: every pattern sensor in force")
    parser.add_argument("-n", "--last", "--commits", type=positive, default=100, metavar="N", help="default: 100")


def list_(args: argparse.Namespace) -> int:
    """List the sensors, and say why any of them is off.

    example:
      hive-lsp sensors list
    """
    from hive_lsp.core.engine.kinds import kind_of
    from hive_lsp.core.engine.report import problem_json
    from hive_lsp.core.memory.prose import shorten
    from hive_lsp.features.lessons.text import matcher_text, table
    from hive_lsp.features.sensors.audit import list_sensors, unreadable_files

    repo = open_repo()
    listed, problems = list_sensors(repo), unreadable_files(repo)
    if args.format == "json":
        print_json({"sensors": [one.to_json() for one in listed], "problems": [problem_json(p) for p in problems]})
        return 0
    rows = []
    for one in listed:
        files = ", ".join(one.sensor.paths) or "every file"
        scope = files if kind_of(one.sensor).judges_commits else "agents' commands"
        what = f"{shorten(matcher_text(one.sensor), 80)} in {scope}"
        rows.append((one.memory.id, "off" if one.off else one.sensor.severity, one.sensor.kind, one.off or what))
    print(table(rows, wants_colour()) or "No lesson has a sensor; `hive-lsp sensors propose` adds one.", flush=True)
    for problem in problems:
        remark(f"{problem.path}:{problem.line}: {problem.message}")
    return 0


def test(args: argparse.Namespace) -> int:
    """Rerun every stored example, and tell a noisy sensor from a blind one.

    Exits 1 if an example fails, or a sensor cannot run. It runs no command sensor.

    example:
      hive-lsp sensors test
    """
    from hive_lsp.core.engine.report import problem_json
    from hive_lsp.core.memory.model import Problem
    from hive_lsp.features.sensors.audit import rerun_examples, unreadable_files

    repo = open_repo()
    with progress_bar("Testing") as progress:
        tested = rerun_examples(repo, args.names, progress)
    failures = [(one.memory, result) for one, results in tested for result in results if not result.passed]
    passed = sum(result.passed for _, results in tested for result in results)
    untested = [one.memory.id for one, results in tested if not results]
    problems = [] if args.names else unreadable_files(repo)
    for one in (one for one, results in tested if one.broken and not results):
        problems.append(Problem(one.memory.path, one.memory.lines.get("sensor", 1), one.broken or "", one.memory.id))
    if args.format == "json":
        listed = [{"memory": memory.id, "path": memory.path, **result.to_json()} for memory, result in failures]
        details = {"failures": listed, "untested": untested, "problems": [problem_json(p) for p in problems]}
        print_json({"passed": passed, "failed": len(failures), **details})
    else:
        lines = [_failure_text(memory.id, result) for memory, result in failures]
        lines += [one_line(f"{problem.path}:{problem.line}: {problem.message}") for problem in problems]
        kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(result.outcome for _, result in failures).items())
        without = f" {plural(len(untested), 'sensor has', 'sensors have')} no example." if untested else ""
        summary = f"Examples: {passed:,} passed, {len(failures):,} failed{kinds and f' ({kinds})'}.{without}"
        print("\n".join([*lines, summary]))
    return int(bool(failures or problems))


def _failure_text(memory_id: str, result: "ExampleResult") -> str:
    meaning = _MEANINGS.get(result.outcome) or f"cannot run: {result.cause}"
    heading = f"{paint(result.outcome, 'red', wants_colour())}: {one_line(f'{memory_id} {meaning}')}"
    return "\n".join([heading, *(f"  | {safe(line)}" for line in result.text.rstrip().split("\n"))])


def replay(args: argparse.Namespace) -> int:
    """Show which of the last commits a sensor would have refused.

    A `warn` sensor counts as if it blocked. A command runs only when its lesson is named:
    on each commit that touches its scope, with today's test files.

    example:
      hive-lsp sensors replay naive-utcnow --last 500
    """
    from hive_lsp.features.sensors import replay
    from hive_lsp.features.sensors.text import match_lines

    with progress_bar("Replaying") as progress:
        done = replay.replay(open_repo(), args.names, args.last, progress)
    if args.format == "json":
        print_json(done.to_json())
        return 0
    lines = []
    for past in done.refused:
        lines.append(f"{paint(past.commit[:10], 'yellow', wants_colour())} {past.date} {one_line(past.subject)}")
        lines += match_lines(past.findings, _MOST_LISTED, named=len(args.names) != 1)
    problems = [f"not judged: {past.commit[:10]} {p.path}: {p.message}" for past in done.commits for p in past.problems]
    summary = f"Would have refused {len(done.refused):,} of the last {plural(len(done.commits), 'commit')}."
    print("\n".join([*lines, *map(one_line, problems), summary, *done.notes]))
    return 0

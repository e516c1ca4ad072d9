"""Turn what the repository already knows into memories.

A second run adds no duplicates and keeps your edits. What is guessed arrives as `proposed`, and never blocks.

KIND         SOURCE (and what is read without one)
  adr          a file or folder of decision records (every adr/ and decisions/ folder)
  git          a range of commits (the last 5,000)
  ast-grep     a rule file, a folder or a project (the nearest sgconfig.yml)
  semgrep      a rule file or a folder (.semgrep.yml, or a semgrep/ or .semgrep/ folder)
  sarif, eslint, sonar, npm-audit
               the tool's JSON report, or - for the standard input
  github-pr    a number, OWNER/REPO, a URL or a saved answer (all review comments, through gh)
  memrepo      a memrepo, one of its projects or a rules.yaml (the current folder)
  notes        a Markdown file or folder (AGENTS.md and the agents' other instruction files)
  pack         stacks, such as django,go (those that the repository uses)
  lessons      another repository's git URL or folder, with an optional @REF (updates all that were imported)

examples:
  hive-lsp import adr --dry-run
  ruff check --output-format sarif | hive-lsp import sarif -
  hive-lsp import notes docs/post-mortems --agent local
"""

import argparse
from collections import Counter
from typing import TYPE_CHECKING, Any

from hive_lsp.cli.options import add_format
from hive_lsp.cli.output import print_json, wants_colour
from hive_lsp.core.text.terminal import one_line, paint, plural
from hive_lsp.errors import UserError

if TYPE_CHECKING:
    from hive_lsp.features.importers.formats.model import Note
    from hive_lsp.features.importers.saving import Imported

_REPORTS = ("sarif", "eslint", "sonar", "npm-audit")
_RULE_SETS = ("ast-grep", "semgrep")
_KINDS = ("adr", "git", *_RULE_SETS, *_REPORTS, "github-pr", "memrepo", "notes", "pack", "lessons")
_ONLY_FOR = {"min_severity": _REPORTS, "include_stylistic": _REPORTS, "agent": ("notes",), "limit": ("git",)}
_NAMED = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", metavar="KIND", type=str.lower, choices=_KINDS, help="what to import; see above")
    parser.add_argument("source", metavar="SOURCE", nargs="?", help="where it is")
    parser.add_argument("--dry-run", action="store_true", help="print what would be imported, and write nothing")
    parser.add_argument(
        "--min-severity", metavar="LEVEL", type=str.lower, help="reports: info, minor, major, critical or blocker"
    )
    parser.add_argument("--include-stylistic", action="store_true", default=None, help="reports: keep style rules")
    parser.add_argument("--agent", metavar="NAME", help="notes: have this agent draft the lessons")
    parser.add_argument("--limit", metavar="N", type=int, help="git: keep the best N lessons (default 30)")
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    from hive_lsp.features.importers.importing import ImportOptions, import_knowledge
    from hive_lsp.repo.disk import typed_location
    from hive_lsp.repo.git import find_repo

    given = {name: value for name in _ONLY_FOR if (value := getattr(args, name)) is not None}
    for name in given:
        if args.kind not in _ONLY_FOR[name]:
            raise UserError(f"--{name.replace('_', '-')} is only for: {', '.join(_ONLY_FOR[name])}")
    source = args.source and typed_location(args.source)
    imported = import_knowledge(find_repo(), args.kind, source, ImportOptions(args.dry_run, **given))
    left_out = _left_out(imported) if args.kind in _RULE_SETS else []
    if args.format == "json":
        print_json({**_json(imported, args.dry_run), "left_out": [note._asdict() for note in left_out]})
    else:
        print(_text(imported, left_out, args.dry_run, wants_colour()))
    return 0


def _left_out(imported: "Imported") -> "list[Note]":
    """The rules that a team runs and that hive-lsp will not."""
    from hive_lsp.features.importers.saving import ALREADY_THERE

    return [note for note in imported.skipped if note.reason != ALREADY_THERE]


def _json(imported: "Imported", dry_run: bool) -> dict[str, Any]:
    from hive_lsp.features.lessons.memories import memory_json

    reasons = Counter(note.reason for note in imported.skipped).most_common()
    return {
        "memories": [
            {**memory_json(memory), "action": action, "matches": imported.matches.get(memory.path)}
            for memory, action in imported.memories
        ],
        "skipped": [{"reason": reason, "count": count, "first": _first(imported, reason)} for reason, count in reasons],
        "remarks": [note._asdict() for note in imported.remarks],
        "dry_run": dry_run,
    }


def _first(imported: "Imported", reason: str) -> list[str]:
    return [note.item for note in imported.skipped if note.reason == reason][:_NAMED]


def _text(imported: "Imported", left_out: "list[Note]", dry_run: bool, colour: bool) -> str:
    listed = []
    for memory, action in imported.memories:
        facts = [memory.status, *([f"{memory.sensor.severity} sensor"] if memory.sensor else [])]
        if memory.path in imported.matches:
            facts.append(plural(imported.matches[memory.path], "match", "matches"))
        if memory.anchor.paths:
            facts.append(plural(len(memory.anchor.paths), "anchor"))
        verb = f"would {action[:-1]}" if dry_run else action
        details = paint(one_line(f"{memory.path}  ({', '.join(facts)})"), "dim", colour)
        listed.append(f"{paint(verb, 'green', colour)} {one_line(memory.title)}\n{' ' * len(verb)} {details}")
    remarks = [one_line(f"note: {note.item}: {note.reason}") for note in imported.remarks]
    total = plural(len(imported.memories), "memory", "memories")
    summary = [f"{'Would import' if dry_run else 'Imported'} {total}; skipped {len(imported.skipped):,}."]
    for reason, count in Counter(note.reason for note in imported.skipped).most_common():
        items = [note.item for note in left_out if note.reason == reason]
        items = items or (_first(imported, reason) if count <= _NAMED else [])
        named = f" ({', '.join(items)})" if any(item not in reason for item in items) else ""
        summary.append(f"{count:>7,}  {one_line(reason + named)}")
    ending = ""
    if dry_run:
        ending = "This was a dry run: nothing was written."
    elif any(memory.status == "proposed" for memory, _ in imported.memories):
        ending = "Next: keep or drop each with `hive-lsp memory review`. Until then no briefing or agent's file has it."
    return "\n\n".join(filter(None, ["\n".join(listed), "\n".join(remarks), "\n".join(summary), ending]))
